// Events wait here, across reloads, until the server has them. It knows an event by its id, so sending one twice is harmless.
import { post } from "./server.js";

const RETRY_MS = 20_000;
const HOPELESS = [400, 404, 413]; // malformed, or the model is gone

const finished = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

const opening = indexedDB.open("listen");
opening.onupgradeneeded = () => opening.result.createObjectStore("outbox", { keyPath: "event.id" });
const database = finished(opening);
const outbox = async () => (await database).transaction("outbox", "readwrite").objectStore("outbox");

/** crypto.randomUUID is missing over plain HTTP, where a file can still be judged. */
export function uuid() {
  const digits = [...crypto.getRandomValues(new Uint8Array(32))].map((byte) => (byte % 16).toString(16)).join("");
  return digits.replace(/(.{8})(.{4}).(.{3}).(.{3})/, "$1-$2-4$3-8$4-");
}

/** Stores an event in place of any with its id. It is not sent for `holdMs`, in case it changes again. */
export async function keep(endpoint, event, holdMs = 0) {
  const store = await outbox();
  store.put({ endpoint, event, due: Date.now() + holdMs, revision: uuid() });
  await new Promise((resolve, reject) => Object.assign(store.transaction, { oncomplete: resolve, onabort: reject }));
  if (!holdMs) flush();
}

async function send({ endpoint, event, revision }) {
  const listener = (localStorage.listener ??= uuid());
  const response = await post(endpoint, new Blob([JSON.stringify({ listener, events: [event] })], { type: "application/json" }));
  // A venue's sign-in page also answers 200, so only the server's own receipt counts.
  if (!(response.ok ? "received" in (await response.json()) : HOPELESS.includes(response.status))) return;
  const store = await outbox();
  const stored = await finished(store.get(event.id));
  if (stored?.revision === revision) store.delete(event.id); // else a verdict was added meanwhile
}

let flushing = Promise.resolve();

/** One flush at a time, so that an older state of an event never overtakes a newer one. */
function flush() {
  flushing = flushing
    .then(async () => {
      for (const entry of await finished((await outbox()).getAll())) {
        if (navigator.onLine && entry.due <= Date.now()) await send(entry);
      }
    })
    .catch(() => {}); // no connection: the next flush tries again
}

addEventListener("online", flush);
setInterval(flush, RETRY_MS);
flush();
