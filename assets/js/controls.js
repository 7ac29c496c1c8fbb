// Controls report to the main loop.
import { change, refused, unanswered } from "./changes.js";
import { onSlide } from "./dash.js";
import { byId, on } from "./dom.js";

const TYPING_PAUSE_MS = 600;
const TEXT = "[data-control]:is([type=text], [type=number], textarea)";
const typing = new Map(); // a field -> the timer that will commit it
let grabbed = null;

// The controls that the user is working in, which a reply must leave alone.
export function busyControls() {
  const fields = [...typing.keys()].map((field) => field.dataset.control);
  return new Set([...fields, grabbed, ...[...refused, ...unanswered()].map(({ control }) => control)]);
}

export const commitTyping = () => [...typing.keys()].forEach(commit);

function stopTyping(field) {
  clearTimeout(typing.get(field));
  typing.delete(field);
}

function commit(field) {
  stopTyping(field);
  const value = field.type === "number" ? field.value || field.defaultValue : field.value;
  change(field.dataset.control, value, { typed: field.type !== "number", latest: true });
}

on("input", TEXT, (field, event) => {
  if (field.type === "number" && !event.inputType) return commit(field); // its arrows
  stopTyping(field);
  const halfTyped = field.type === "number" && !field.value;
  typing.set(field, halfTyped ? null : setTimeout(commit, TYPING_PAUSE_MS, field));
});
on("keydown", TEXT, (field, event) => {
  if (event.key !== "Enter" || field.type === "textarea") return;
  event.preventDefault();
  commit(field);
  byId(field.dataset.submit)?.click();
});
on("focusout", TEXT, (field) => typing.has(field) && commit(field));
addEventListener("popstate", () => [...typing.keys()].forEach(stopTyping));

onSlide((name, position) => change(`slide:${name}`, position, { latest: true }));
on("pointerdown", "input[type=range]", (field) => (grabbed = field.dataset.control));
for (const type of ["pointerup", "pointercancel"]) addEventListener(type, () => (grabbed = null));
on("input", "input[type=range][data-control]", (field) => change(field.dataset.control, field.value, { latest: true }));
on("change", "select[data-control], input[type=checkbox][data-control]", (field) =>
  change(field.dataset.control, field.options ? field.value : field.checked, { latest: true }),
);

on("click", "button[data-control]", (button) => {
  commitTyping();
  button.closest("[popover]")?.hidePopover();
  byId(button.dataset.then)?.focus({ preventScroll: true }); // this button is about to go
  change(button.dataset.control, JSON.parse(button.dataset.value));
});
on("click", "tr[data-family]", (row, event) => event.target.closest("button") || row.querySelector(".choose")?.click());
on("click", '#lesson a[href^="#figure-"]', (link, event) => {
  event.preventDefault();
  change("figure", Number(link.hash.split("-")[1]));
});
