// Vectors are arrays of numbers, and matrices are arrays of rows.
export const range = (length) => Array.from({ length }, (_, at) => at);
export const mean = (values) => sum(values) / values.length;
export const variance = (values) => mean(centred(values).map((value) => value * value));
export const deviation = (values) => Math.sqrt(variance(values));
export const argmax = (values) => values.indexOf(Math.max(...values));
export const transposed = (rows) => range(rows[0].length).map((column) => Float64Array.from(rows, (row) => row[column]));

export function sum(values) {
  let total = 0;
  for (let at = 0; at < values.length; at++) total += values[at];
  return total;
}

export function centred(values) {
  const middle = mean(values);
  return values.map((value) => value - middle);
}

/** The sum of products, with `second` read `lag` places later. */
export function dot(first, second, lag = 0) {
  let total = 0;
  for (let at = Math.min(first.length, second.length - lag) - 1; at >= 0; at--) total += first[at] * second[at + lag];
  return total;
}

/** The sum of the rows, each times its weight: a vector times a matrix. */
export function mixed(weights, rows) {
  const result = new Float64Array(rows[0].length);
  rows.forEach((row, at) => {
    const weight = weights[at];
    if (weight) for (let column = 0; column < row.length; column++) result[column] += weight * row[column];
  });
  return result;
}

export function softmax(scores) {
  const peak = Math.max(...scores);
  const odds = scores.map((score) => Math.exp(score - peak));
  const total = sum(odds);
  return odds.map((each) => each / total);
}

export function joined(vectors) {
  const whole = new Float64Array(sum(vectors.map((vector) => vector.length)));
  let at = 0;
  for (const vector of vectors) {
    whole.set(vector, at);
    at += vector.length;
  }
  return whole;
}

/** A function that gives `dot(weights, signal)` quickly, where the weights are zero outside one short run. */
export function narrowFilter(weights) {
  const start = Math.max(weights.findIndex(Boolean), 0);
  const run = Float64Array.from(weights.filter(Boolean));
  return (signal) => dot(run, signal, start);
}

/** A function that gives the power at each frequency of a frame, whose taper has a power of two of samples. */
export function powerSpectrum(taper) {
  const size = taper.length;
  const bits = Math.log2(size);
  const reversed = range(size).map((at) => range(bits).reduce((flipped, bit) => (flipped << 1) | ((at >> bit) & 1), 0));
  const [cosines, sines] = [Math.cos, Math.sin].map((wave) => range(size / 2).map((at) => wave((-2 * Math.PI * at) / size)));
  return (samples, start) => {
    const real = new Float64Array(size);
    const imaginary = new Float64Array(size);
    for (let at = 0; at < size; at++) real[at] = (taper[reversed[at]] * samples[start + reversed[at]]) / size;
    for (let half = 1; half < size; half *= 2) {
      for (let step = 0; step < half; step++) {
        const cosine = cosines[(step * size) / (2 * half)];
        const sine = sines[(step * size) / (2 * half)];
        for (let even = step; even < size; even += 2 * half) {
          const odd = even + half;
          const x = cosine * real[odd] - sine * imaginary[odd];
          const y = sine * real[odd] + cosine * imaginary[odd];
          real[odd] = real[even] - x;
          imaginary[odd] = imaginary[even] - y;
          real[even] += x;
          imaginary[even] += y;
        }
      }
    }
    for (let at = 0; at < size / 2; at++) real[at] = real[at] ** 2 + imaginary[at] ** 2;
    return real.subarray(0, size / 2);
  };
}
