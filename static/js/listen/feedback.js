// One event for each song heard, and for each try that heard none. A tap adds the listener's verdict to it.
import { keep, uuid } from "./outbox.js";

const OUTCOMES = { dance: "answered", not_sure: "abstained", no_music: "no_music", microphone_failed: "recording_error" };
const HOLD_MS = 10_000;

/** One press of the button, or one file. */
export class Try {
  #endpoint;
  #event = null;
  #answer = null;

  constructor(endpoint) {
    this.#endpoint = endpoint;
  }

  /** Each answer is stored at once, so that closing the page loses nothing. */
  note(answer) {
    const { outcome, label: guess, confidence, version, start } = answer;
    if (!(outcome in OUTCOMES) || (outcome === "no_music" && this.#answer?.label)) return; // a pause between songs is no failure
    const sameSong = this.#event?.outcome === "no_music" || (guess && start === this.#answer?.start);
    const { id, at } = sameSong ? this.#event : { id: uuid(), at: new Date().toISOString() };
    this.#event = { id, at, version, outcome: OUTCOMES[outcome], guess, confidence };
    this.#answer = answer;
    keep(this.#endpoint, this.#event, outcome === "microphone_failed" ? 0 : HOLD_MS);
  }

  /** `verdict` is "right", "none", or "wrong" with the true `label`. The sound goes too only if a `rate` is given for it. */
  async judge({ verdict, label, rate }) {
    const { features, recent } = this.#answer;
    const event = { ...this.#event, verdict, label, features: features.map((value) => Number(value.toFixed(4))) };
    if (rate && recent) event.audio = await base64(wav(recent, rate));
    await keep(this.#endpoint, event);
  }
}

function wav(windows, rate) {
  const parts = windows.map((window) => Int16Array.from(window, (sample) => 32767 * Math.max(-1, Math.min(sample, 1))));
  const bytes = parts.reduce((sum, part) => sum + part.byteLength, 0);
  return new Blob([
    ...["RIFF", Uint32Array.of(36 + bytes), "WAVE"],
    ...["fmt ", Uint32Array.of(16), Uint16Array.of(1, 1), Uint32Array.of(rate, 2 * rate), Uint16Array.of(2, 16)],
    ...["data", Uint32Array.of(bytes)],
    ...parts,
  ]);
}

async function base64(blob) {
  return btoa(Array.from(new Uint8Array(await blob.arrayBuffer()), (byte) => String.fromCharCode(byte)).join(""));
}
