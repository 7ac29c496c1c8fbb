// Replace provisional answers with settled ones: the main plot's first, then each panel's. These requests go
// beside the others, so that a change never waits for a thorough search that it has made pointless.
import { isIdle, listen, screen } from "./changes.js";
import { byId, on, wait } from "./dom.js";
import { reportFault, say } from "./notices.js";
import { askPanel, isProvisional, paintPanel, panels } from "./panels.js";
import { show } from "./screen.js";

const CALM_MS = 80; // a drag's frames come faster than this
const SLICES_A_LOOK = 15; // a panel that takes long shows what has settled about once a second
let running = false;

const main = byId("main-card");
const next = () => isIdle() && (main.dataset.state === "provisional" ? main : panels().find(isProvisional));

async function settleAll() {
  let [calmAt, slices] = [null, 0];
  for (let part = next(); part; part = next()) {
    const { query, key } = screen;
    const stillWanted = () => key === screen.key && part === next();
    if (calmAt !== key) {
      calmAt = key;
      await wait(CALM_MS);
      continue;
    }
    let reply = await askPanel("settle", part.dataset.panel ?? "", query);
    if (reply.more && part !== main && ++slices % SLICES_A_LOOK === 0) reply = await askPanel("panel", part.dataset.panel, query);
    if (reply.more || !stillWanted()) continue;
    if (part !== main) paintPanel(part, reply, key);
    else if (reply.query) show(reply);
    else {
      main.dataset.state = "failed";
      say(reply.message);
    }
  }
}

async function settle() {
  if (running) return;
  running = true;
  await settleAll().catch(reportFault);
  running = false;
}

listen("idle", settle);
on("panel-painted", "[data-panel]", settle);
