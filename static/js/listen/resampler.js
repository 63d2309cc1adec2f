// Brings a stream from the device's rate to ours with a windowed sinc. Browsers cannot all do that well themselves.
const ZERO_CROSSINGS = 16;
const PHASES = 256;

export class Resampler {
  #step;
  #reach;
  #kernels;
  #pending;
  #position = 0;

  constructor(from, to) {
    this.#step = from / to;
    const width = Math.max(this.#step, 1);
    this.#reach = Math.ceil(ZERO_CROSSINGS * width);
    this.#kernels = Array.from({ length: PHASES + 1 }, (_, phase) =>
      Float32Array.from({ length: 2 * this.#reach + 1 }, (_, tap) => {
        const distance = tap - this.#reach - phase / PHASES;
        const angle = (Math.PI * distance) / width;
        const taper = Math.cos((Math.PI * distance) / (2 * this.#reach + 2)) ** 2;
        return ((angle ? Math.sin(angle) / angle : 1) * taper) / width;
      }),
    );
    this.#pending = new Array(this.#reach).fill(0);
  }

  /** The samples at our rate that this block completes. */
  push(block) {
    const input = [...this.#pending, ...block];
    const output = [];
    for (; this.#position + 2 * this.#reach + 1 < input.length; this.#position += this.#step) {
      const start = Math.floor(this.#position);
      const kernel = this.#kernels[Math.round((this.#position - start) * PHASES)];
      let sum = 0;
      for (let tap = 0; tap < kernel.length; tap++) sum += kernel[tap] * input[start + tap];
      output.push(sum);
    }
    const used = Math.floor(this.#position);
    this.#pending = input.slice(used);
    this.#position -= used;
    return output;
  }
}
