// What the page tells the user: why something was refused, and what it is waiting for.
import { byId, paint } from "./dom.js";

const reasons = new Map();

export const say = (markup) => paint(byId("message"), markup ?? "");

// One line for each reason. Without markup, the reason's line goes.
export function status(reason, markup) {
  if (markup) reasons.set(reason, `<p id="${reason}">${markup}</p>`);
  else if (!reasons.delete(reason)) return;
  paint(byId("status"), [...reasons.values()].join(""));
}

export function reportFault(error) {
  console.error(error);
  status("fault", "Part of the page failed, and may be out of date. Reload it: the address holds your work.");
}

// The notices stay in view with the header, so the layout needs their heights.
const heights = new ResizeObserver((entries) => {
  for (const { target } of entries) document.documentElement.style.setProperty(`--${target.id}`, `${target.offsetHeight}px`);
});
for (const id of ["header", "notices"]) heights.observe(byId(id));
