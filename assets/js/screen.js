// Puts the main loop's replies on the page: the plot, the markup around it, and the sliders.
import { change, listen, refused, screen } from "./changes.js";
import { busyControls } from "./controls.js";
import { setSlider } from "./dash.js";
import { all, byId, on, paint } from "./dom.js";
import { say, status } from "./notices.js";
import { drawMain } from "./redrawing.js";

const SEARCH_NOTICE_MS = 80; // a shorter search needs no notice
let drawn = null; // the last reply that had a screen
let wereUnfolded = [];
let wasLed = false; // by a link or a lesson, to a whole new screen
let justTyped = null; // a control whose text stays as it was typed, until the next change
let searchingSince = null;
let revealing = null; // a card that was just opened, and will grow when its panel arrives

listen("searching", (reply) => showProgress(!reply.preparing, reply.progress));
on("click", "#cancel", () => change("cancel"));

function showProgress(searching, share) {
  searchingSince = searching ? (searchingSince ?? performance.now()) : null;
  const long = searching && performance.now() - searchingSince > SEARCH_NOTICE_MS;
  const bar = `<progress aria-label="Search"${share ? ` value="${Number(share)}"` : ""}></progress>`;
  byId("main-card").toggleAttribute("data-searching", searching);
  status("working", long && `Searching… ${bar}${screen ? ' <button id="cancel">Cancel</button>' : ""}`);
}

listen("reply", (reply, applied) => {
  showProgress(false);
  say(reply.message);
  justTyped = applied.at(-1)?.typed ? applied.at(-1).control : null;
  if (!reply.query) return drawn && paintAround(drawn);
  const [opened, before] = [all(".card.opened"), drawn];
  if (before?.task !== reply.task) for (const id of ["plot-panels", "centre-cards", "side-cards"]) paint(byId(id), "");
  wasLed = applied.some(({ control }) => ["link", "lesson", "page", "task"].includes(control));
  show(reply);
  revealing = before && cardToReveal(all(".card.opened").find((card) => !opened.includes(card)), applied);
  revealing?.scrollIntoView({ block: "nearest" });
});

export function show(reply) {
  drawn = reply;
  drawMain(reply.figure);
  byId("main-card").dataset.state = reply.provisional ? "provisional" : "settled";
  if (byId("main-card").dataset.task !== reply.task) byId("main-card").dataset.task = reply.task;
  byId("controls").style.setProperty("--family", reply.colour);
  document.documentElement.toggleAttribute("data-present", reply.present);
  arrange(reply);
  paintAround(reply);
  // The style sheet could ask this with :has(), but would then ask again for each mark that the main plot draws.
  setModes({ cards: byId("centre-cards").querySelector(".opened") ? "opened" : byId("centre-cards").hasChildNodes(), tall: Boolean(reply.slots.beneath || reply.slots["plot-panels"]) });
}

function setModes(modes) {
  const { dataset } = document.documentElement;
  for (const [name, value] of Object.entries(modes)) {
    if (!value) delete dataset[name];
    else if (dataset[name] !== String(value)) dataset[name] = value;
  }
}

// A folded group opens when a link sets one of its controls. Only another link or lesson closes it again.
function arrange({ modes, unfolded, figure }) {
  const { dataset } = document.documentElement;
  const restaged = (dataset.focus ?? null) !== modes.focus;
  setModes(modes);
  byId("main-card").inert = Boolean(modes.focus) && modes.focus !== "plot";
  for (const group of all("#controls details")) {
    const wanted = unfolded.includes(group.id);
    if (restaged || wasLed || (wanted && !wereUnfolded.includes(group.id))) group.open = wanted;
  }
  [wereUnfolded, wasLed] = [unfolded, false];
  const { t, r, b, l } = figure.layout.margin;
  byId("overlay").style.inset = `${t}px ${r}px ${b}px ${l}px`;
}

function paintAround({ slots, sliders }) {
  const busy = busyControls().add(justTyped);
  for (const [id, markup] of Object.entries(slots)) paint(byId(id), markup, busy);
  for (const [name, slider] of Object.entries(sliders)) setSlider(name, slider, busy.has(`slide:${name}`));
  for (const field of all(":is(input[type=text], textarea)[data-control]")) {
    const text = refused.find(({ control }) => control === field.dataset.control)?.value;
    if (field.ariaInvalid !== String(text !== undefined)) field.ariaInvalid = text !== undefined;
    if (text !== undefined && field !== document.activeElement) field.value = text; // it may come from the address
  }
}

// A view that the user opens is brought into sight. One that a lesson opens may not push the lesson out of it.
function cardToReveal(card, applied) {
  const byLesson = applied.some(({ control }) => control === "lesson" || control === "page");
  const lesson = byId("lesson").firstElementChild;
  const lessonStays = lesson && getComputedStyle(byId("side")).position === "sticky" && getComputedStyle(byId("side")).display !== "contents";
  return byLesson && !lessonStays ? lesson : card;
}

on("panel-painted", ".card", (card) => {
  if (card !== revealing) return;
  card.scrollIntoView({ block: "nearest" });
  revealing = null;
});
