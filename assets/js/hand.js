// Dragging a handle of "Beat the optimiser" changes that view alone. So while the pointer is down only that view is
// asked for, without the main plot and the other panels, and the link changes once, on release.
import { change, screen } from "./changes.js";
import { byId, on } from "./dom.js";
import { previewPanel } from "./panels.js";

const SLIDERS = "#hand input[type=range]";
let held = null; // the slider under the pointer
let moved = false;

function link() {
  const query = new URLSearchParams(screen.query);
  const width = byId("hand-width");
  query.set("hand.centres", [...document.querySelectorAll("#hand .handles input")].map((handle) => handle.value));
  if (width) query.set("hand.width", width.value);
  query.delete("hand.continue");
  return String(query);
}

on("pointerdown", SLIDERS, (slider) => ([held, moved] = [slider, false]));

addEventListener("input", (event) => {
  if (event.target !== held) return;
  event.stopPropagation();
  moved = true;
  previewPanel(held.closest("[data-panel]"), link());
}, true);

function release() {
  if (held && moved) change(held.dataset.control, held.value, { latest: true });
  held = null;
}
for (const type of ["pointerup", "pointercancel"]) addEventListener(type, release, true);
