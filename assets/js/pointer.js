// The drawing and point tools: pointer positions on the main plot, reported in its axes' units.
import { change, listen } from "./changes.js";
import { mainPlot } from "./dash.js";
import { byId, on } from "./dom.js";
import { status } from "./notices.js";

const FINGERTIP_PX = 9;
const [stage, card] = [byId("stage"), byId("main-card")];
let path = null;

const isStroke = () => ["stroke", "sketch"].includes(card.dataset.using);

function pixels(event) {
  const box = stage.getBoundingClientRect();
  return [event.clientX - box.left, event.clientY - box.top];
}

// Each axis' ends, in pixels and in its units. Plotly writes a date as text, with no time zone.
function axes() {
  const { margin, xaxis, yaxis } = mainPlot().layout;
  const [bottom, height] = [stage.clientHeight - margin.b, stage.clientHeight - margin.b - margin.t];
  const values = ({ range }) => range.map((end) => (typeof end === "string" ? Date.parse(`${end.replace(" ", "T")}${end.includes(":") ? "Z" : ""}`) : end));
  return [
    { ends: [margin.l, stage.clientWidth - margin.r], range: values(xaxis) },
    { ends: (yaxis.domain ?? [0, 1]).map((share) => bottom - share * height), range: values(yaxis) },
  ];
}

const shares = (point) => axes().map(({ ends: [from, to] }, k) => (point[k] - from) / (to - from));
const inUnits = (point) => axes().map(({ range: [low, high] }, k) => low + (high - low) * Math.min(Math.max(shares(point)[k], 0), 1));

function tap(point) {
  if (shares(point).some((share) => share < 0 || share > 1)) return; // on an axis, or among the residuals
  const reach = axes().map(({ ends, range }) => Math.abs((FINGERTIP_PX * (range[1] - range[0])) / (ends[1] - ends[0])));
  change(card.dataset.using, { at: inUnits(point), reach });
}

function choose(tool) {
  stage.querySelector(".sketch")?.remove();
  card.dataset.using = tool;
  if (tool) stage.insertAdjacentHTML("beforeend", '<svg class="sketch" aria-hidden="true"><polyline/></svg>');
  status("tool", tool && `${document.querySelector(`[data-tool="${tool}"]`).title}. <button data-tool="">Done</button>`);
}

const trace = (points) => stage.querySelector(".sketch polyline").setAttribute("points", points.join(" "));

listen("reply", () => queueMicrotask(() => card.dataset.using && !document.querySelector(`[data-tool="${card.dataset.using}"]`) && choose("")));
on("click", "[data-tool]", (button) => choose(card.dataset.using === button.dataset.tool ? "" : button.dataset.tool));
addEventListener("keydown", (event) => event.key === "Escape" && card.dataset.using && choose(""));

on("pointerdown", ".sketch", (sketch, event) => {
  if (event.button !== 0 || event.ctrlKey) return; // it opens the context menu
  sketch.setPointerCapture(event.pointerId);
  path = [pixels(event)];
});
on("pointermove", ".sketch", (_, event) => {
  if (path && isStroke()) trace((path = [...path.slice(-4000), pixels(event)]));
});
on("pointerup", ".sketch", () => {
  if (path && !isStroke()) tap(path[0]);
  else if (path?.length > 1) change(card.dataset.using, { path: path.map(inUnits) });
});
for (const type of ["pointerup", "pointercancel"]) on(type, ".sketch", () => (trace([]), (path = null)));

// On a touch screen a swipe scrolls the page, so Plotly may not take it for a zoom.
for (const type of ["touchstart", "touchmove"]) {
  stage.addEventListener(type, (event) => event.stopPropagation(), { capture: true, passive: true });
}
