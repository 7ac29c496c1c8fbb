// The browser's half of the adapter to Dash (components/web/adapter.py): all that knows the markup of dcc's parts.
import { byId } from "./dom.js";

const SLIDER = ".dash-slider-container";
const properties = {}; // those that each dcc.Slider has now
let handled = null; // the slider that last took a key or the pointer: any other moves only because we set it
let grip = null; // how far from its centre a thumb was grabbed

export const mainPlot = () => byId("main-plot").querySelector(".js-plotly-plot");
export const setFigure = (figure) => dash_clientside.set_props("main-plot", { figure });

// A callback would report the same, but later: it passes through Dash's renderer several times.
export function onSlide(report) {
  new MutationObserver((moves) => {
    for (const { target: thumb } of moves) {
      const [name, value] = [thumb.closest(SLIDER)?.id, Number(thumb.ariaValueNow)];
      if (name !== handled || !properties[name] || properties[name].value === value) continue;
      properties[name].value = value;
      report(name, value);
    }
  }).observe(byId("controls"), { subtree: true, attributeFilter: ["aria-valuenow"] });
}
for (const type of ["pointerdown", "keydown"]) addEventListener(type, (event) => (handled = event.target.closest?.(SLIDER)?.id), true);
addEventListener("popstate", () => (handled = null));

export function setSlider(name, { props, label, text, ends }, isBusy) {
  const now = (properties[name] ??= {});
  const changed = Object.entries(props).filter(([key, value]) => now[key] !== value && !(key === "value" && isBusy));
  if (changed.length) {
    Object.assign(now, Object.fromEntries(changed));
    dash_clientside.set_props(name, Object.fromEntries(changed));
  }
  update(byId(`${name}-ends`).dataset, ends);
  describe(`#${name} [role=slider]`, { ariaLabel: label, ariaValueText: text });
}

// Writing an attribute makes the browser work out styles again, even if its value stays the same.
function update(target, values) {
  for (const [key, value] of Object.entries(values)) if (target[key] !== value) target[key] = value;
}

// Dash's sliders and upload take no label, and appear only once their own scripts have run.
const descriptions = new Map();
function describe(selector, attributes) {
  const element = document.querySelector(selector);
  descriptions.set(selector, attributes);
  if (element) update(element, attributes);
  else setTimeout(() => describe(selector, descriptions.get(selector)), 100);
}
describe("#upload input", { ariaLabel: "Choose a table file", tabIndex: -1 });

// The slider would jump to the pointer on the first move. It is told where the thumb's own value lies instead.
addEventListener("pointerdown", ({ target, clientX }) => {
  const thumb = target.closest?.("#controls [role=slider]");
  const track = thumb?.closest(".dash-slider-root").getBoundingClientRect();
  const share = thumb && (thumb.ariaValueNow - thumb.ariaValueMin) / (thumb.ariaValueMax - thumb.ariaValueMin);
  grip = thumb ? clientX - track.left - share * track.width : null;
}, true);
addEventListener("pointermove", (event) => {
  if (grip === null || !event.isTrusted || !event.target.hasPointerCapture(event.pointerId)) return;
  event.stopPropagation();
  const { pointerId, clientY } = event;
  event.target.dispatchEvent(new PointerEvent("pointermove", { bubbles: true, pointerId, clientX: event.clientX - grip, clientY }));
}, true);
