import { Try } from "./feedback.js";
import { Listener, unpacked } from "./listener.js";
import { record } from "./microphone.js";
import { offerDances, show } from "./screen.js";
import { judge } from "./server.js";

const { endpoint, feedback, worker, rate, window } = JSON.parse(document.getElementById("settings").textContent);
const LONGEST_MS = 5 * 60_000; // a phone put away in a pocket must not listen all evening
const [button, consent, dialog] = ["#listen", "#consent", "dialog"].map((selector) => document.querySelector(selector));
let session = new AbortController();
let attempt;
let newest = fetchModel();

/** The model as the server has it now, or as the service worker last saw it. Null if neither has it. */
async function fetchModel() {
  const response = await fetch(endpoint).catch(() => null);
  return response?.ok ? response.json().then(unpacked, () => null) : null;
}

function refreshModel() {
  if (document.hidden || !navigator.onLine) return;
  fetchModel().then((model) => model && (newest = Promise.resolve(model)));
  keepForOffline();
}

function keepForOffline() {
  if (worker) navigator.serviceWorker?.ready.then(({ active }) => active.postMessage([location.href, endpoint]));
}

/** Ends whatever was going on, so that its late answers are dropped. */
function begin() {
  session.abort();
  session = new AbortController();
  attempt = new Try(feedback);
  consent.checked = false;
  show({ outcome: "listening" });
  return session.signal;
}

function answer(entry) {
  attempt.note(entry);
  consent.disabled = !entry.recent;
  show(entry);
}

async function listen() {
  const signal = begin();
  const limit = setTimeout(() => session.abort(), LONGEST_MS);
  const loading = newest.then(async (model) => model ?? (await (newest = fetchModel())));
  let listener;

  async function onWindow(samples) {
    const model = await loading;
    if (signal.aborted) return;
    if (!model) {
      session.abort();
      return show({ outcome: "unreachable" });
    }
    if (!listener) offerDances(model);
    listener ??= new Listener(model);
    answer({ ...listener.hear(samples), version: model.version });
  }

  signal.addEventListener("abort", () => listener || show({ outcome: "too_short" }));
  const onLevel = (level) => button.style.setProperty("--level", Math.min(3 * Math.sqrt(level), 1));
  button.setAttribute("aria-pressed", true);
  try {
    await record({ rate, window, signal, onWindow, onLevel });
  } catch {
    const version = (await loading)?.version;
    if (signal.aborted) return;
    session.abort();
    answer({ outcome: "microphone_failed", version });
  } finally {
    clearTimeout(limit);
    button.setAttribute("aria-pressed", false);
  }
}

async function giveVerdict(verdict, label) {
  session.abort();
  await attempt.judge({ verdict, label, rate: consent.checked && rate });
  document.getElementById("verdict").hidden = true;
  document.getElementById("thanks").hidden = false;
  navigator.storage?.persist?.();
}

button.onclick = () => {
  if (!isSecureContext) show({ outcome: "insecure" });
  else if (button.matches("[aria-pressed=true]")) session.abort();
  else listen();
};

document.querySelector("[type=file]").onchange = async ({ target }) => {
  const [file] = target.files;
  if (!file) return;
  const signal = begin();
  const [entry, model] = await Promise.all([judge(endpoint, file, signal), newest]);
  target.value = "";
  if (model) offerDances(model);
  if (!signal.aborted) answer(entry);
};

document.getElementById("right").onclick = () => giveVerdict("right");
for (const opener of document.querySelectorAll(".correct")) {
  opener.onclick = () => {
    session.abort(); // so that the verdict is on the answer that was showing
    dialog.showModal();
  };
}
dialog.onsubmit = ({ submitter: { name, value } }) => {
  if (name === "label") giveVerdict("wrong", value);
  if (name === "none") giveVerdict("none");
};

document.querySelector("select")?.addEventListener("change", ({ target }) => target.form.submit());
document.addEventListener("visibilitychange", refreshModel);
addEventListener("online", refreshModel);
if (!isSecureContext) show({ outcome: "insecure" });

if (worker) navigator.serviceWorker?.register(worker).then(keepForOffline, () => {}); // offline, it is there already
