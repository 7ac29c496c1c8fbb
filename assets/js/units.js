// A fit's parts: pointing at one lights it up wherever it appears, and Play asks for one step after another.
import { change, isIdle, listen } from "./changes.js";
import { mainPlot } from "./dash.js";
import { byId, on, wait } from "./dom.js";

const FRAME_MS = 45;
const REST_MS = 320; // on each finished fit, and short enough to stay one step of Back
const lighting = document.head.appendChild(document.createElement("style"));
const watched = new WeakSet();
let playing = null;

// A style sheet outlasts any redrawing.
function light(unit) {
  const [caption, k] = [document.querySelector("#network .caption"), Number.parseInt(unit)];
  const node = document.querySelector(`#network .unit[data-unit="${k}"]`);
  if (caption) caption.textContent = node?.ariaLabel ?? caption.dataset.hint;
  lighting.textContent = k >= 0 ? `[data-unit="${k}"] { --lit: 1; } .traceunit-${k} .js-line { stroke-width: 0.25rem !important; } [data-unit]:not([data-unit="${k}"]), [class*="traceunit-"]:not(.traceunit-${k}) { opacity: 0.3 !important; }` : "";
}

for (const type of ["pointerover", "focusin"]) on(type, "[data-unit]", (part) => light(part.dataset.unit));
on("pointerout", "[data-unit]", () => light(document.activeElement.closest("[data-unit]:focus-visible")?.dataset.unit));
on("focusout", "[data-unit]", () => light());
on("pointerover", ".js-plotly-plot", (plot) => {
  if (watched.has(plot) || !plot.on) return;
  watched.add(plot);
  plot.on("plotly_hover", ({ points: [{ data }] }) => light(data.uid?.match(/^unit-(\d+)$/)?.[1]));
  plot.on("plotly_unhover", () => light());
  // The handles stand along the whole axis, so they wait while it is zoomed.
  if (plot === mainPlot()) plot.on("plotly_relayout", (moved) => "autosize" in moved || (zoomedAt = "xaxis.range[0]" in moved ? plot.layout.uirevision : null, hideHandles()));
});
let zoomedAt = null;
const hideHandles = (revision = mainPlot()?.layout?.uirevision) => (byId("overlay").hidden = zoomedAt !== null && zoomedAt === revision);
listen("reply", ({ figure }) => figure && hideHandles(figure.layout.uirevision));

function setPlaying(run) {
  playing = run;
  byId("main-card").toggleAttribute("data-playing", Boolean(run));
}

async function play() {
  const run = {};
  setPlaying(run);
  do {
    const paced = wait(FRAME_MS);
    run.sending = true;
    change("play");
    run.sending = false;
    while (!isIdle()) await wait(5);
    await (byId("play")?.dataset.stage === "resting" ? wait(REST_MS) : paced);
  } while (playing === run && ["resting", "sliding"].includes(byId("play")?.dataset.stage) && !byId("message").textContent);
  if (playing === run) setPlaying(null);
}

on("click", "#play", () => (playing ? setPlaying(null) : play()));
listen("change", () => playing && !playing.sending && setPlaying(null));
