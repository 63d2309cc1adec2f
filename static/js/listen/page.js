import { record } from "./microphone.js";
import { judge, wavFile } from "./server.js";

const { endpoint, rate, window, recentWindows } = JSON.parse(document.getElementById("settings").textContent);
const LONGEST_MS = 5 * 60_000; // a phone put away in a pocket must not listen all evening
const button = document.getElementById("listen");
const list = (names, type) => new Intl.ListFormat(document.documentElement.lang, { type }).format(names);
let session = new AbortController();

function show({ outcome, heard, also_fits: others = [], bars_per_minute: bars, ...rest }) {
  const slots = { ...rest, bars_per_minute: Math.round(bars), also_fits: list(others, "conjunction") };
  if (rest.dance) slots.candidates = list([rest.dance, ...others], "disjunction");
  for (const section of document.querySelectorAll("[data-state]")) section.hidden = section.dataset.state !== outcome;
  for (const line of document.querySelectorAll("[data-heard]")) line.hidden = line.dataset.heard !== heard;
  for (const slot of document.querySelectorAll(`[data-state=${outcome}] [data-slot]`)) {
    const value = slots[slot.dataset.slot];
    if (slot instanceof HTMLMeterElement) slot.value = value;
    else if (slot.textContent !== String(value)) slot.textContent = value; // or a screen reader would repeat it
  }
}

/** Ends whatever was going on, so that its late answers are dropped. */
function begin() {
  session.abort();
  session = new AbortController();
  show({ outcome: "listening" });
  return session.signal;
}

async function listen() {
  const signal = begin();
  const limit = setTimeout(() => session.abort(), LONGEST_MS);
  let recent = [];
  let asking = false;
  let answered = false;

  async function onWindow(samples) {
    recent = [...recent, samples].slice(-recentWindows);
    if (asking) return; // on a slow network, skip a turn rather than queue
    asking = true;
    const { latest } = await judge(endpoint, wavFile(recent, rate), signal);
    asking = false;
    if (signal.aborted) return;
    answered = true;
    show(latest);
  }

  signal.addEventListener("abort", () => answered || show({ outcome: recent.length ? "unreachable" : "too_short" }));
  const onLevel = (level) => button.style.setProperty("--level", Math.min(3 * Math.sqrt(level), 1));
  button.setAttribute("aria-pressed", true);
  try {
    await record({ rate, window, signal, onWindow, onLevel });
  } catch {
    if (signal.aborted) return;
    session.abort();
    show({ outcome: "microphone_failed" });
  } finally {
    clearTimeout(limit);
    button.setAttribute("aria-pressed", false);
  }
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
  const { answer } = await judge(endpoint, file, signal);
  if (!signal.aborted) show(answer);
  target.value = "";
};

document.querySelector("select")?.addEventListener("change", ({ target }) => target.form.submit());
if (!isSecureContext) show({ outcome: "insecure" });
