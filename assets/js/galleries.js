// A gallery's thumbnails are fetched when it opens.
import { screen } from "./changes.js";
import { paint } from "./dom.js";
import { reportFault } from "./notices.js";
import { askPanel } from "./panels.js";
import { pause } from "./requests.js";

async function fill(gallery) {
  let reply;
  while ((reply = await askPanel("panel", gallery.dataset.gallery, screen.query)).more) await pause(reply.wait ?? 0);
  paint(gallery, reply.html ?? reply.message);
}

addEventListener("beforetoggle", ({ target, newState }) => target.dataset?.gallery && newState === "open" && fill(target).catch(reportFault), true);
