// Sending a chosen, dropped or pasted file to be read.
import { change } from "./changes.js";
import { byId, on } from "./dom.js";
import { reportFault, say, status } from "./notices.js";
import { ask } from "./requests.js";
import { keepTable, recallTable } from "./tables.js";

let lastFile = null;
let uploads = Promise.resolve();

async function send(file) {
  status("reading", "Reading the table…");
  const reply = await ask("upload", file);
  if (!reply.table) return say(reply.message);
  const { id, ...table } = reply.table;
  await keepTable(id, { ...table, whole: true, file }).catch(() => status("unsaved", "This browser will not store tables, so a large one is lost on reload."));
  change("table", { id, address: location.search });
}

function upload(file) {
  lastFile = file;
  uploads = uploads.then(() => send(file)).catch(reportFault).finally(() => status("reading", ""));
}

function tooLarge(file) {
  const limit = Number(byId("controls").dataset.maxBytes);
  if (file.size > limit) say(`The file is too large: the page takes tables of up to ${limit / 1e6} MB.`);
  return file.size > limit;
}

function read(blob, name) {
  if (tooLarge(blob)) return;
  const reader = new FileReader();
  reader.onload = () => upload({ name, contents: reader.result });
  reader.readAsDataURL(blob);
}

// dcc.Upload opens the file dialog. The file is taken here, so that one too large is never read, and so that
// the same file can be chosen twice.
function take(event, file) {
  event.stopPropagation();
  event.preventDefault();
  if (file) read(file, file.name);
}
addEventListener("change", (event) => {
  if (!event.target.closest("#upload")) return;
  take(event, event.target.files[0]);
  event.target.value = "";
}, true);
addEventListener("drop", (event) => event.dataTransfer.files.length && take(event, event.dataTransfer.files[0]), true);
addEventListener("dragover", (event) => event.dataTransfer.types.includes("Files") && take(event), true);

const typed = (text) => new Blob(["\ufeff", text]); // the mark leaves no doubt that this is UTF-8
addEventListener("paste", (event) => {
  const text = event.clipboardData.getData("text/plain");
  if (event.clipboardData.files.length && !text) take(event, event.clipboardData.files[0]);
  else if (text.trim().includes("\n") && !event.target.closest?.("input, textarea")) read(typed(text), "Pasted table");
});
on("click", "[data-paste]", (button) => read(typed(byId(button.dataset.paste).value), "Pasted table"));

// The Data panel's fields read the table on screen again, and a message's the file that was refused.
async function reread(field) {
  const id = field.closest("[data-table-id]")?.dataset.tableId;
  const file = id ? (await recallTable(id))?.file : lastFile;
  if (!file) return say("This browser does not have the file. Load it again to read it another way.");
  const value = field.type === "checkbox" ? field.checked : field.value || null;
  upload({ ...file, reading: { ...file.reading, [field.dataset.reread]: value } });
}
on("click", "button[data-reread]", reread);
on("change", "[data-reread]", reread);
