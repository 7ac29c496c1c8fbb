// Copying the link, or an export.
import { link } from "./address.js";
import { isIdle } from "./changes.js";
import { commitTyping } from "./controls.js";
import { byId, on, wait } from "./dom.js";
import { status } from "./notices.js";
import { linkLacksTable } from "./tables.js";

const PATIENCE_MS = 900; // a browser lets a page copy only just after a click
const NEEDS_FILE = "Copied. The table is too large for a link, so send its file too.";
let timer = null;

// navigator.clipboard is missing on a class's plain http address, and refused in most iframes.
function copy(text, done = "Copied.") {
  const put = (event) => {
    event.clipboardData.setData("text/plain", text);
    event.preventDefault();
  };
  document.addEventListener("copy", put);
  const copied = document.execCommand("copy");
  document.removeEventListener("copy", put);
  notify(copied ? done : "This browser does not let the page copy. Select the text and copy it.");
}

function notify(text) {
  status("copied", text);
  clearTimeout(timer);
  timer = setTimeout(status, 2000 + 60 * text.length, "copied", "");
}

// What was just typed belongs to what is copied, so its reply is waited for.
on("click", "[data-copy]", async (button) => {
  const [source, panel, start] = [button.dataset.copy, button.closest("[data-panel]"), performance.now()];
  const ready = () => isIdle() && (!panel || panel.dataset.state === "settled");
  commitTyping();
  while (!ready() && performance.now() - start < PATIENCE_MS) await wait(10);
  if (!source) copy(link(), linkLacksTable() ? NEEDS_FILE : undefined);
  else if (ready() && byId(source)) copy(byId(source).textContent);
  else notify("Not copied: the fit is still being computed. Try again in a moment.");
});
