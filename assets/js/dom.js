// Putting the server's markup on the page, and listening to it.
import { Idiomorph } from "../vendor/idiomorph-0.8.0.js";

const painted = new WeakMap();

export const byId = (id) => document.getElementById(id);
export const all = (selector, root = document) => [...root.querySelectorAll(selector)];
export const wait = (ms) => new Promise((resume) => setTimeout(resume, ms));

// Run `handle(element, event)` for events on any element, present or future, that matches the selector.
export function on(type, selector, handle) {
  document.addEventListener(type, (event) => {
    const element = event.target.closest?.(selector);
    if (element) handle(element, event);
  });
}

// Bring an element's content in line with new markup. Nodes that stay keep their focus, caret and drag.
export function paint(element, markup, busy = new Set()) {
  if (painted.get(element) !== markup) {
    const template = Object.assign(document.createElement("template"), { innerHTML: markup });
    const focused = document.activeElement;
    Idiomorph.morph(element, template.content, { morphStyle: "innerHTML", restoreFocus: false, callbacks: { beforeNodeMorphed } });
    if (focused.isConnected && focused !== document.activeElement) focused.focus({ preventScroll: true });
    painted.set(element, markup);
  }
  resetFields(element, busy);
}

// A panel, a gallery and a plot are filled by others, and what a field holds is left to `resetFields`.
function beforeNodeMorphed(node, wanted) {
  if (node.dataset?.panel || (node.dataset?.gallery && node.id === wanted.id) || node.isEqualNode(wanted)) return false;
  const isField = node.matches?.("input, textarea, option");
  if (!isField && !node.dataset?.figure) return true;
  for (const name of isField ? new Set([...node.getAttributeNames(), ...wanted.getAttributeNames()]) : ["aria-label", "style"]) {
    if (!wanted.hasAttribute(name)) node.removeAttribute(name);
    else if (node.getAttribute(name) !== wanted.getAttribute(name)) node.setAttribute(name, wanted.getAttribute(name));
  }
  if (isField && node.textContent !== wanted.textContent) node.textContent = wanted.textContent;
  return false;
}

// Show in each field what the server last said, unless its control is among the `busy` ones.
export function resetFields(element, busy) {
  for (const field of all(":is(input, select, textarea):is([data-control], [data-reread])", element)) {
    if (busy.has(field.dataset.control) || field.closest("[data-panel]") !== element.closest("[data-panel]")) continue;
    const value = field.options ? field.querySelector("[selected]")?.value : field.defaultValue;
    if (field.type === "checkbox") field.checked = field.defaultChecked;
    else if (field.value !== value) field.value = value;
  }
}
