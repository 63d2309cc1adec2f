import { Resampler } from "./resampler.js";

// These three are made for calls, and take music for the noise that they should remove.
const UNPROCESSED = { echoCancellation: false, noiseSuppression: false, autoGainControl: false };
const PATIENCE_MS = 4000;
const LEAST_DELAY_SECONDS = 0.04; // browsers report less than a microphone takes, or nothing
const CLOCK_BLOCKS = 24;

/**
 * Calls `onWindow` with each `window` samples at `rate`, and `onLevel` with the loudness. `onBlock` gets the samples as
 * they come, and the time at which the last reached the microphone. It ends when `signal` aborts,
 * or when the system has paused it and will not resume without a tap.
 * Rejects if the microphone is refused, taken away, or gives nothing.
 */
export async function record({ rate, window, signal, onWindow, onBlock, onLevel }) {
  const context = new AudioContext(); // before any await: Safari starts one only within the tap itself
  const ended = new AbortController();
  let stream, watchdog;
  try {
    stream = await navigator.mediaDevices.getUserMedia({ audio: UNPROCESSED });
    await context.audioWorklet.addModule(new URL("tap.js", import.meta.url));
    const tap = new AudioWorkletNode(context, "tap", { channelCount: 1, channelCountMode: "explicit" });
    context.createMediaStreamSource(stream).connect(tap).connect(context.destination);
    const [track] = stream.getAudioTracks();
    const resampler = new Resampler(context.sampleRate, rate);
    const delay = Math.max(track.getSettings().latency ?? 0, LEAST_DELAY_SECONDS);
    const samples = [];
    let clock = soundClock(context.sampleRate, delay);
    let began = false;
    keepScreenOn(ended.signal);

    await new Promise((resolve, reject) => {
      const giveUp = () => {
        if (document.hidden) return; // it gets another chance when the page is shown
        if (began && context.state !== "running") resolve();
        else reject(new Error("The microphone gives no sound."));
      };
      const expectSound = () => {
        clearTimeout(watchdog);
        watchdog = setTimeout(giveUp, PATIENCE_MS);
      };
      // iOS suspends the context when the screen dims or another app is in front.
      const resume = () => {
        expectSound();
        if (context.state === "running") return;
        samples.length = 0; // a gap within a window would break its rhythm
        clock = soundClock(context.sampleRate, delay);
        context.resume().catch(() => {});
      };
      context.addEventListener("statechange", resume, { signal: ended.signal });
      document.addEventListener("visibilitychange", resume, { signal: ended.signal });
      resume();
      if (signal.aborted) resolve();
      signal.addEventListener("abort", resolve);
      tap.port.onmessage = ({ data }) => {
        // Zeros are silence, unless the system says that it has taken the microphone, as it does for a call.
        if (signal.aborted || ended.signal.aborted || track.muted || track.readyState === "ended") return;
        began = true;
        expectSound();
        onLevel(Math.hypot(...data) / Math.sqrt(data.length));
        const block = resampler.push(data);
        onBlock(block, clock(data.length, performance.now()));
        samples.push(...block);
        if (samples.length >= window) onWindow(Float32Array.from(samples.splice(0, window)));
      };
    });
  } finally {
    ended.abort();
    clearTimeout(watchdog);
    stream?.getTracks().forEach((track) => track.stop());
    context.close();
  }
}

/**
 * A function from each block's length and time of arrival to when its sound ended, `delay` seconds before it could have
 * arrived. A busy page receives blocks late but never early, so the promptest of the last few sets the clock.
 */
export function soundClock(rate, delay) {
  let [elapsed, origins] = [0, []];
  return (length, arrival) => {
    elapsed += (1000 * length) / rate;
    origins = [...origins, arrival - elapsed].slice(-CLOCK_BLOCKS);
    return Math.min(...origins) + elapsed - 1000 * delay;
  };
}

/** Until `signal` aborts. The browser takes the lock back whenever the page is hidden, and may refuse it to save power. */
function keepScreenOn(signal) {
  const hold = async () => {
    const lock = await navigator.wakeLock?.request("screen").catch(() => null);
    if (signal.aborted) lock?.release();
    else signal.addEventListener("abort", () => lock?.release());
  };
  document.addEventListener("visibilitychange", () => document.hidden || hold(), { signal });
  hold();
}
