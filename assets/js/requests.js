// Requests to the server's callbacks. A reply depends on its request alone, so each is repeated until it is answered.
import { wait } from "./dom.js";
import { status } from "./notices.js";
import { findTable, tableKeys } from "./tables.js";

const API = new URL("../../../api/", import.meta.url);
const REFUSALS = { 400: "it is malformed", 413: "it is too large", 500: "error 500" };
const LATE_MS = { main: 2500, panel: 8000, settle: 8000, upload: 30_000 };
const PATIENCE_MS = 15_000;
const UPLOAD_ATTEMPTS = 3; // the file itself may be what stops the server
const SLOWEST_BYTES_PER_MS = 20;
const SILENT = "The server is not answering. Your work is safe in the address, and the page keeps trying…";
const INTERCEPTED = "Another page answers in place of the server, perhaps a sign-in. Your work is safe in the address: reload.";

export const outages = new EventTarget(); // "late", whenever a reply is overdue

// The spread keeps a class that was turned away together from coming back together.
export const pause = (ms) => wait(ms * (0.5 + Math.random()));

function overdue(notice) {
  status("offline", notice);
  outages.dispatchEvent(new Event("late"));
}

// The reply, or else the notice that says why there is none.
async function post(channel, body, patience) {
  try {
    const signal = AbortSignal.timeout(Math.round(patience + body.length / SLOWEST_BYTES_PER_MS));
    const response = await fetch(API + channel, { method: "POST", headers: { "Content-Type": "application/json" }, body, signal });
    if (response.status in REFUSALS) return { message: `The server refused the request: ${REFUSALS[response.status]}.` };
    if (response.ok && response.headers.get("Content-Type") === "application/json") return await response.json();
    return response.status < 429 ? INTERCEPTED : SILENT;
  } catch {
    return SILENT;
  }
}

async function send(channel, request) {
  const body = JSON.stringify({ request: { ...request, keys: tableKeys() } });
  const timer = setTimeout(overdue, LATE_MS[channel], SILENT);
  let reply = await post(channel, body, PATIENCE_MS);
  clearTimeout(timer);
  for (let failures = 1; typeof reply === "string"; failures++) {
    if (channel === "upload" && failures === UPLOAD_ATTEMPTS) {
      reply = { message: "The server did not answer when it was sent this file. Try it again, or save it as CSV." };
      break;
    }
    if (failures > 1) overdue(reply);
    await pause(Math.min(50 * 2 ** failures, 2000));
    reply = await post(channel, body, (failures + 1) * PATIENCE_MS);
  }
  status("offline", "");
  return reply;
}

// Ask, and hand over a table if this server does not have it.
export async function ask(channel, request) {
  let reply = await send(channel, request);
  if (reply.need) reply = await send(channel, { ...request, table: await findTable(reply.need) });
  if (reply.preparing || channel === "main" || (channel === "panel" && !reply.more && request.panel === "comparison")) {
    status("preparing", reply.preparing && 'Preparing the nonlinear search. This happens once, and takes some seconds… <progress aria-label="Preparing"></progress>');
  }
  if (!reply.wait || reply.query || channel === "panel") return reply; // what there is to paint comes before the wait
  await pause(reply.wait); // the server is busy
  return channel === "upload" ? ask(channel, request) : reply;
}
