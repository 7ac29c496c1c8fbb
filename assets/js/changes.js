// The main loop. It keeps one request with the user's changes in flight, and then sends those made meanwhile.
import { reportFault } from "./notices.js";
import { ask, pause } from "./requests.js";
import { useTable } from "./tables.js";

const BATCH = 24; // changes in one request
const REPLACE_ALL = ["link", "task", "cancel"]; // these make all earlier changes pointless
const TURN_PAGE = ["lesson", "page"]; // these keep them, as they may be a student's answer
const listeners = { change: [], searching: [], reply: [], idle: [] };
let pending = []; // not yet sent
let inFlight = [];
let running = false;

export let refused = []; // typed text that the server turned down: it stays in its field and is sent again
export let screen = null; // what the main plot shows: its `query`, and a `key` that also names its table

export const isIdle = () => !running;
export const unanswered = () => [...inFlight.filter((change) => !isOutdated(change)), ...pending];

export const listen = (type, listener) => listeners[type].push(listener);

function emit(type, ...details) {
  for (const listener of listeners[type]) {
    try {
      listener(...details);
    } catch (error) {
      reportFault(error);
    }
  }
}

// `latest` marks a control of which only the newest value matters.
export function change(control, value, { typed = false, latest = typed } = {}) {
  if (REPLACE_ALL.includes(control)) [pending, refused] = [[], []];
  if (TURN_PAGE.includes(control)) refused = [];
  refused = refused.filter((change) => change.control !== control);
  if (latest) pending = pending.filter((change) => change.control !== control);
  pending.push({ control, value, typed, latest });
  if (!running) run();
  emit("change");
}

const isOutdated = (change) =>
  pending.some((newer) => REPLACE_ALL.includes(newer.control) || (newer.latest && newer.control === change.control));

function setRunning(now) {
  running = now;
  document.documentElement.toggleAttribute("data-idle", !now);
}

async function run() {
  setRunning(true);
  for (let again = false; again || pending.length; ) again = await exchange().catch(reportFault);
  setRunning(false);
  emit("idle");
}

// One request and its reply. The result says whether the server has more to give.
async function exchange() {
  const changes = (inFlight = [...refused, ...pending.splice(0, BATCH).filter(({ control }) => control !== "cancel")]);
  const reply = await ask("main", { query: screen?.query ?? "", changes }).finally(() => (inFlight = []));
  if (pending.some(({ control }) => control === "link")) return false; // the address has moved on
  if (reply.more && !reply.query) {
    pending.unshift(...changes.filter((change) => !isOutdated(change)));
    refused = [];
    emit("searching", reply);
    return true;
  }
  const left = reply.refused?.map((number) => changes[number]) ?? (reply.query ? [] : changes);
  refused = left.filter((change) => change.typed && !isOutdated(change));
  if (reply.query) {
    useTable(reply.table);
    screen = { query: reply.query, key: `${reply.query} ${reply.table?.key}` };
  }
  emit("reply", reply, changes.filter((change) => !left.includes(change)), changes);
  if (reply.wait) await pause(reply.wait);
  return reply.more;
}
