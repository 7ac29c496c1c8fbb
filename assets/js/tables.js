// A student's own tables, kept in this browser in the packed form that the server gave.
const MAX_KEYS = 16;
const held = new Map(); // id -> {key, packed, whole, file}: a table from a link is an excerpt, and has no file
let onScreen = null;
let offered = null; // the table last sent, before the server has confirmed its id

const succeeds = (request) =>
  new Promise((resolve, reject) => Object.assign(request, { onsuccess: () => resolve(request.result), onerror: reject }));

async function stored(mode) {
  const opening = indexedDB.open("basis-explorer");
  opening.onupgradeneeded = () => opening.result.createObjectStore("tables");
  return (await succeeds(opening)).transaction("tables", mode).objectStore("tables");
}

const store = (id) => stored("readwrite").then((tables) => succeeds(tables.put(held.get(id), id)));

export const recallTable = async (id) => held.get(id) ?? (await stored("readonly").then((tables) => succeeds(tables.get(id))).catch(() => null));
export const tableKeys = () => Object.fromEntries([...held].slice(-MAX_KEYS).map(([id, { key }]) => [id, key]));
export const tableFragment = () => (onScreen?.inLink ? `#table=${onScreen.inLink}` : "");
export const linkLacksTable = () => Boolean(onScreen && !onScreen.inLink);

function hold(id, table) {
  held.delete(id); // the newest come last
  held.set(id, table);
}

export function keepTable(id, table) {
  hold(id, table);
  return store(id);
}

export async function findTable(id) {
  offered = (await recallTable(id)) ?? { packed: new URLSearchParams(location.hash.slice(1)).get("table") ?? "", fromLink: true };
  return offered.packed;
}

// Told of each screen's table, or that it has none.
export function useTable(table) {
  onScreen = table;
  if (!table) return;
  const { fromLink, ...known } = held.get(table.id) ?? offered ?? {};
  hold(table.id, { ...known, key: table.key, whole: table.whole });
  if (fromLink && table.whole) store(table.id).catch(() => {}); // the next link has fewer columns
}

// Another link to the same table may hold other columns.
addEventListener("popstate", () => held.forEach(({ whole }, id) => whole || held.delete(id)), true);
