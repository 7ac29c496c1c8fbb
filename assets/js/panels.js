// The open panels take turns to ask the server for their content. A closed panel is not on the page at all.
import { isIdle, listen, screen } from "./changes.js";
import { busyControls } from "./controls.js";
import { all, paint, resetFields, wait } from "./dom.js";
import { reportFault } from "./notices.js";
import { drawPlot } from "./plots.js";
import { ask, pause } from "./requests.js";

const REST_FACTOR = 10; // during a drag, a panel takes about a tenth of the browser's time
const states = new WeakMap();
let preview = null; // {panel, query, key}: one panel runs ahead of the link while its own control is dragged
let running = false;
let turn = 0;

// `complete` is the key of the screen whose whole content the panel shows. Only painting sets it.
function stateOf(panel) {
  if (!states.has(panel)) states.set(panel, { complete: null, provisional: false, turn: 0, restsUntil: 0 });
  return states.get(panel);
}

export const panels = () => ["plot-panels", "side-cards", "centre-cards"].flatMap((id) => all(`#${id} [data-panel]`));
export const askPanel = (channel, panel, query, file) => ask(channel, { panel, query, file, address: location.origin + location.pathname });

const wanted = (panel) => (preview?.panel === panel ? preview : screen);
const isComplete = (panel) => stateOf(panel).complete === wanted(panel).key;
export const isProvisional = (panel) => panel.dataset.state === "provisional" && wanted(panel) === screen;

export function previewPanel(panel, query) {
  preview = { panel, query, key: query };
  update();
}

function mark(panel, busy, stale) {
  if (panel.ariaBusy !== String(busy)) panel.ariaBusy = busy;
  panel.toggleAttribute("data-stale", stale);
  panel.dataset.state = busy ? "computing" : stateOf(panel).provisional ? "provisional" : "settled";
}

listen("change", () => {
  if (preview) preview.released = true; // it lasts until the reply, so that the panel does not jump back
  for (const panel of panels()) mark(panel, true, true);
});
listen("reply", () => queueMicrotask(update)); // once the cards are on the page
listen("idle", () => {
  if (preview?.released) preview = null;
  if (!screen) return;
  for (const panel of panels().filter(isComplete)) {
    mark(panel, false, false);
    resetFields(panel, busyControls());
  }
  update();
});

async function update() {
  if (running || !screen) return;
  running = true;
  const mainPainted = new Promise((resume) => requestAnimationFrame(() => setTimeout(resume)));
  for (let due; (due = panels().filter((panel) => !isComplete(panel))).length; ) {
    const [next] = due.filter((panel) => stateOf(panel).restsUntil <= performance.now()).sort((a, b) => stateOf(a).turn - stateOf(b).turn);
    if (next) await refresh(next, mainPainted).catch((error) => (reportFault(error), wait(1000)));
    else await wait(20);
  }
  running = false;
}

async function refresh(panel, mainPainted) {
  const [{ query, key }, state] = [wanted(panel), stateOf(panel)];
  const reply = await askPanel("panel", panel.dataset.panel, query);
  await mainPainted; // the server works on a panel meanwhile, but the main plot paints first
  const current = isIdle() && (preview?.panel === panel || key === screen.key);
  state.turn = reply.more && current && panel.closest("#side-cards") ? 0 : ++turn; // the comparison finishes first
  if (panel.isConnected && (reply.html || reply.message)) {
    const start = performance.now();
    paintPanel(panel, reply, key, current);
    if (!current) state.restsUntil = performance.now() + Math.min(REST_FACTOR * (performance.now() - start), 400);
  }
  if (reply.wait) await pause(reply.wait);
}

export function paintPanel(panel, reply, key, current = true) {
  Object.assign(stateOf(panel), { complete: reply.more ? null : key, provisional: Boolean(reply.provisional) });
  mark(panel, reply.more || !current, !current);
  paint(panel, reply.html ?? `<p class="problem">${reply.message}</p>`, busyControls());
  for (const plot of all("[data-figure]", panel)) drawPlot(plot, reply.figures[plot.dataset.figure]);
  panel.dispatchEvent(new CustomEvent("panel-painted", { bubbles: true, detail: reply }));
}
