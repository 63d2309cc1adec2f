import { CountIn } from "./count_in.js";
import { Try } from "./feedback.js";
import { Listener, unpacked } from "./listener.js";
import { record } from "./microphone.js";
import { receipts } from "./outbox.js";
import { notify, show } from "./screen.js";
import { isWithdrawn, judge } from "./server.js";
import { Songs } from "./songs.js";
import { shortened } from "./sound_files.js";
import { Tonight } from "./tonight.js";

const { endpoint, feedback, worker, rate, window, upload } = JSON.parse(document.getElementById("settings").textContent);
const LONGEST_MS = 5 * 60_000; // a phone put away in a pocket must not listen all evening
const LINK_CHECK_MS = 20_000;
const button = document.getElementById("listen");
const songs = new Songs({ endpoint: feedback, rate, stopListening: () => session.abort() });
const tonight = new Tonight(endpoint);
let session = new AbortController();
let attempt;
let withdrawn = false;
let newest = endpoint ? fetchModel() : withdraw();

/** The model as the server has it now, or as the service worker last saw it. Null if neither has it. */
async function fetchModel() {
  const response = await fetch(endpoint).catch(() => null);
  if (response?.status === 404) withdraw();
  const model = response?.ok ? await response.json().then(unpacked, () => null) : null;
  tonight.offer(model);
  return model;
}

function refreshModel() {
  if (withdrawn || document.hidden || !navigator.onLine) return;
  fetchModel().then((model) => model && (newest = Promise.resolve(model)));
  keepForOffline();
}

function tellWorker(message) {
  if (worker) navigator.serviceWorker?.ready.then(({ active }) => active.postMessage(message)).catch(() => {});
}

function keepForOffline() {
  tellWorker({ page: location.href, endpoint });
}

/** Stops for good, and leaves no model on the device. The outbox goes on delivering what it holds. */
function withdraw() {
  withdrawn = true;
  session.abort();
  show({ outcome: "withdrawn" });
  songs.forget();
  for (const control of [button, document.querySelector("footer")]) control.hidden = true;
  tellWorker({ endpoint, withdrawn });
}

async function checkLink() {
  if (await isWithdrawn(endpoint)) withdraw();
}

/** Ends whatever was going on, so that its late answers are dropped. */
function begin() {
  session.abort();
  session = new AbortController();
  attempt = new Try(feedback);
  document.getElementById("consent").checked = false;
  notify();
  answer({ outcome: "listening" });
  return session;
}

function answer(entry, model) {
  if (entry.outcome === "withdrawn") return withdraw();
  show(entry);
  songs.follow(attempt?.note(entry) ?? null, model);
}

async function listen() {
  const own = begin();
  const { signal } = own;
  const limit = setTimeout(() => own.abort(), LONGEST_MS);
  const checking = setInterval(checkLink, LINK_CHECK_MS);
  const loading = newest.then(async (model) => model ?? (await (newest = fetchModel())));
  const countIn = new CountIn(signal);
  let listener;

  async function onWindow(samples) {
    const model = await loading;
    if (signal.aborted) return;
    if (!model) {
      own.abort();
      return answer({ outcome: "unreachable" });
    }
    listener ??= new Listener(model);
    const entry = listener.hear(samples, tonight.unticked(model));
    answer({ ...entry, version: model.version }, model);
    countIn.follow(entry, model);
  }

  signal.addEventListener("abort", () => listener || answer({ outcome: "too_short" }));
  const onLevel = (level) => button.style.setProperty("--level", Math.min(3 * Math.sqrt(level), 1));
  button.setAttribute("aria-pressed", true);
  // At once, for the browser may still be opening the microphone, or asking whether it may.
  signal.addEventListener("abort", () => button.setAttribute("aria-pressed", false));
  checkLink();
  try {
    await record({ rate, window, signal, onWindow, onBlock: (...block) => countIn.hear(...block), onLevel });
  } catch {
    const version = (await loading)?.version;
    if (signal.aborted) return;
    own.abort();
    answer({ outcome: "microphone_failed", version });
  } finally {
    own.abort();
    clearTimeout(limit);
    clearInterval(checking);
  }
}

button.onclick = () => {
  if (!isSecureContext) answer({ outcome: "insecure" });
  else if (button.matches("[aria-pressed=true]")) session.abort();
  else listen();
};

document.querySelector("[type=file]").onchange = async ({ target }) => {
  const [file] = target.files;
  if (!file) return;
  const { signal } = begin();
  const sendable = upload ? await shortened(file, { ...upload, rate }) : file;
  const model = await newest;
  const entry = sendable ? await judge(endpoint, sendable, model ? tonight.played(model) : [], signal) : { outcome: "too_large" };
  target.value = "";
  if (!signal.aborted) answer(entry, model);
};

receipts.addEventListener("receipt", ({ detail }) => detail.endpoint === feedback && detail.withdrawn && withdraw());
document.querySelector("select")?.addEventListener("change", ({ target }) => target.form.submit());
document.addEventListener("visibilitychange", refreshModel);
addEventListener("online", refreshModel);
if (!isSecureContext && !withdrawn) answer({ outcome: "insecure" });

if (worker) {
  navigator.serviceWorker?.register(worker).then(keepForOffline, () => {}); // offline, it is there already
  navigator.serviceWorker?.addEventListener("controllerchange", keepForOffline); // a newer one may keep more
  navigator.storage?.persist?.().catch(() => {}); // or WebKit deletes all that is stored after a week without a visit
}
