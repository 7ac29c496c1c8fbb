// Moving through a lesson by key or clicker, and what this browser remembers of lessons.
import { link } from "./address.js";
import { change, listen, screen } from "./changes.js";
import { commitTyping } from "./controls.js";
import { byId, on } from "./dom.js";

const KEYS = { ArrowRight: "forward", PageDown: "forward", ArrowLeft: "back", PageUp: "back" };
const root = document.documentElement;
const ticks = document.head.appendChild(document.createElement("style"));

// An iframe may have no storage.
function stored(name, value) {
  try {
    if (value !== undefined) localStorage.setItem(name, JSON.stringify(value));
    return JSON.parse(localStorage.getItem(name));
  } catch {
    return null;
  }
}

// A clicker sends PageDown and PageUp. In a lecture those turn the page even from a slider, whose own keys are the arrows.
addEventListener("keydown", (event) => {
  const [way, isPaging] = [KEYS[event.key], event.key.startsWith("Page")];
  if (event.key === "Escape" && !document.querySelector(":popover-open, .sketch") && "focus" in root.dataset) document.querySelector("[data-focus] .card:not([inert]) .fill")?.click();
  if (!way || !byId("lesson").firstChild || event.altKey || event.ctrlKey || event.metaKey || event.shiftKey) return;
  if (isPaging ? !("lecture" in root.dataset) : event.target.closest?.("input, select, textarea, [role=slider], [role=group][tabindex], [popover]")) return;
  event.preventDefault();
  event.stopPropagation();
  commitTyping();
  change("page", way);
}, true);

on("click", "#resume", (button) => {
  history.pushState(null, "", stored(`work ${button.dataset.lesson}`));
  dispatchEvent(new PopStateEvent("popstate"));
});

listen("idle", () => {
  const solved = new Set(stored("solved"));
  const [done, kept, resume] = [document.querySelector("[data-solved]"), document.querySelector("[data-keep]"), byId("resume")];
  if (done && !solved.has(done.dataset.solved)) stored("solved", [...solved.add(done.dataset.solved)]);
  if (kept && screen) stored(`work ${kept.dataset.keep}`, link());
  if (resume) resume.hidden = !stored(`work ${resume.dataset.lesson}`);
  const rules = [...solved].map((name) => `[data-lesson="${CSS.escape(name)}"].item::after { content: " ✓" / " solved"; color: var(--good); }`).join("");
  if (ticks.textContent !== rules) ticks.textContent = rules;
});
