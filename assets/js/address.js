// The address bar is the state. One gesture, such as a drag, is one step of Back.
// While the server is silent, the changes that it has not answered wait in the address, after "#unsent=".
import { change, isIdle, listen, refused, screen, unanswered } from "./changes.js";
import { outages } from "./requests.js";
import { tableFragment } from "./tables.js";

const GESTURE_MS = 350;
const WRITE_EVERY_MS = 350; // browsers limit how often the history may be written
const UNSENT = /[#&]unsent=([^&]*)/;
let entry = location.href; // the present step of the history, without unsent changes
let recorded = null; // the key of the screen that it stands for
let unwritten = null; // {url, push}: a write that is put off, or that the browser turned down
let timer = null;
let late = false;
let last = { control: null, time: 0, press: 0 };
let [presses, held, repeating] = [0, false, false];

const screenLink = () => new URL(`?${screen.query}${tableFragment()}`, location.href).href;

function withUnsent(url, changes) {
  const unsent = changes.filter(({ control }) => control !== "link" && control !== "cancel");
  return unsent.length ? `${url}${url.includes("#") ? "&" : "#"}unsent=${encodeURIComponent(JSON.stringify(unsent))}` : url;
}

export const link = () => withUnsent(screen && !unanswered().some(({ control }) => control === "link") ? screenLink() : entry, unanswered());

export function openAddress() {
  const unsent = readUnsent();
  [entry, unwritten, last.control] = [location.href.replace(UNSENT, ""), null, null];
  change("link", location.search);
  for (const { control, value, typed } of unsent) change(String(control), value, { typed: Boolean(typed) });
}

function readUnsent() {
  try {
    return JSON.parse(decodeURIComponent(location.hash.match(UNSENT)[1])).filter(Boolean);
  } catch {
    return [];
  }
}

function write(url, { push = false, now = true } = {}) {
  unwritten = { url, push: push || Boolean(unwritten?.push) };
  if (now) flush();
  else timer ??= setTimeout(flush, WRITE_EVERY_MS);
}

function flush() {
  clearTimeout(timer);
  timer = null;
  if (!unwritten) return;
  try {
    history[unwritten.push ? "pushState" : "replaceState"](null, "", unwritten.url);
  } catch {
    // Safari throws past its limit, and others do nothing.
  }
  if (location.href === unwritten.url) unwritten = null;
  else timer = setTimeout(flush, 2 * WRITE_EVERY_MS);
}

const keepUnsent = () => late && !isIdle() && write(withUnsent(entry, [...refused, ...unanswered()]), { now: false });
outages.addEventListener("late", () => ((late = true), keepUnsent()));
listen("change", keepUnsent);

listen("reply", (reply, applied, sent) => {
  if (UNSENT.test(location.hash) || UNSENT.test(unwritten?.url)) write(entry);
  late = false;
  if (!reply.query) return;
  const control = applied.at(-1)?.control;
  const moved = sent.some((change) => change.control === "link") || screen.key !== recorded;
  recorded = screen.key;
  if (!control || control === "link" || !moved) return;
  const time = performance.now();
  const continued = control === last.control && presses === last.press && (held || time - last.time < GESTURE_MS);
  last = { control, time, press: presses };
  if (!continued) flush();
  write((entry = screenLink()), { push: !continued, now: !continued || !(held || repeating || unanswered().length) });
});

addEventListener("keydown", (event) => (repeating = event.repeat), true);
addEventListener("keyup", () => ((repeating = false), flush()), true);
addEventListener("pointerdown", () => ((held = true), presses++), true);
for (const type of ["pointerup", "pointercancel"]) {
  addEventListener(type, () => ((held = false), (last.time = performance.now()), flush()), true);
}
addEventListener("popstate", openAddress);
