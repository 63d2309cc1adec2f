import { Resampler } from "./resampler.js";

// These three are made for calls, and take music for the noise that they should remove.
const UNPROCESSED = { echoCancellation: false, noiseSuppression: false, autoGainControl: false };
const PATIENCE_MS = 4000;

/**
 * Calls `onWindow` with each `window` samples at `rate`, and `onLevel` with the loudness, until `signal` aborts.
 * Rejects if the microphone is refused, taken away, or gives nothing.
 */
export async function record({ rate, window, signal, onWindow, onLevel }) {
  const context = new AudioContext(); // before any await: Safari starts one only within the tap itself
  let stream, watchdog;
  try {
    stream = await navigator.mediaDevices.getUserMedia({ audio: UNPROCESSED });
    await context.audioWorklet.addModule(new URL("tap.js", import.meta.url));
    await context.resume();
    const tap = new AudioWorkletNode(context, "tap", { channelCount: 1, channelCountMode: "explicit" });
    context.createMediaStreamSource(stream).connect(tap).connect(context.destination);
    const resampler = new Resampler(context.sampleRate, rate);
    const samples = [];

    await new Promise((resolve, reject) => {
      // A real microphone is never exactly silent; one that a call has taken gives zeros, or no samples at all.
      const expectSound = () => {
        clearTimeout(watchdog);
        watchdog = setTimeout(() => reject(new Error("The microphone gives no sound.")), PATIENCE_MS);
      };
      expectSound();
      if (signal.aborted) resolve();
      signal.addEventListener("abort", resolve);
      tap.port.onmessage = ({ data }) => {
        if (signal.aborted) return;
        const level = Math.hypot(...data) / Math.sqrt(data.length);
        if (level > 0) expectSound();
        onLevel(level);
        samples.push(...resampler.push(data));
        if (samples.length >= window) onWindow(Float32Array.from(samples.splice(0, window)));
      };
    });
  } finally {
    clearTimeout(watchdog);
    stream?.getTracks().forEach((track) => track.stop());
    context.close();
  }
}
