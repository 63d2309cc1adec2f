// Applies the constants that workers/music/export.py gives, step for step as spectrum.py, periodicity.py
// and ear.py do. tests/journeys/test_listen.py holds the two together.
// Every signal here is a row over time: a spectrogram is one row for each band.
import { centred, deviation, dot, joined, mean, mixed, narrowFilter, powerSpectrum, range, softmax, sum, transposed, variance } from "./arithmetic.js";

export class Ear {
  #model;
  #power;
  #bands;
  #registers;
  #pitchClasses;
  #atBeats;

  constructor(model) {
    this.#model = model;
    this.#power = powerSpectrum(model.TAPER);
    this.#bands = transposed(model.BANDS).map(narrowFilter);
    this.#registers = transposed(model.REGISTERS);
    this.#pitchClasses = transposed(model.PITCH_CLASSES);
    this.#atBeats = model.BEAT_LAGS.map((lags, tempo) => [...lags].map((lag, beat) => this.#reader(lag, model.BEAT_BLUR[tempo][beat])));
  }

  /** `rhythm` holds every rhythm's score at the first tempo, then at the second, and so on. */
  hear(samples) {
    const stretch = this.stretch(this.spectrogram(samples));
    const correlations = this.#correlations(stretch);
    const patterns = this.#atBeats.map((readers) => correlations.flatMap((correlation) => readers.map((read) => read(correlation))));
    return { rhythm: joined(patterns.map((pattern) => this.#network("rhythm", pattern))), texture: this.#texture(stretch) };
  }

  kinds({ rhythm, texture }) {
    const peak = Math.max(...rhythm);
    const clarity = peak + Math.log(dot(rhythm.map((score) => Math.exp(score - peak)), joined(this.#model.RHYTHM_PRIOR)));
    return softmax(this.#network("kind", [...texture, Math.asinh(clarity)]));
  }

  #network(name, inputs, depth = 0) {
    const biases = this.#model[`${name}_biases_${depth}`];
    const sums = mixed(inputs, this.#model[`${name}_weights_${depth}`]).map((total, at) => total + biases[at]);
    if (!(`${name}_weights_${depth + 1}` in this.#model)) return sums;
    return this.#network(name, sums.map((total) => Math.max(total, 0)), depth + 1);
  }

  spectrogram(samples) {
    const { FRAME, HOP } = this.#model;
    const frames = range(Math.floor((samples.length - FRAME) / HOP) + 1);
    const powers = frames.map((frame) => this.#power(samples, frame * HOP));
    return this.#bands.map((band) => Float64Array.from(powers, (power) => Math.sqrt(band(power))));
  }

  stretch(spectrogram) {
    const { TINY, QUIET_BAND, ONSET_RISE, ONSET_MEMORY } = this.#model;
    const volume = mean(spectrogram.map(mean)) + TINY;
    const magnitude = spectrogram.map((band) => band.map((value) => value / volume));
    const typical = magnitude.map((band) => mean(band) + QUIET_BAND);
    const loudness = magnitude.map((band, at) => band.map((value) => Math.log1p(value / typical[at])));
    const later = (band) => band.subarray(ONSET_RISE);
    const before = (band, frame) => {
      let highest = 0;
      for (let age = 0; age < ONSET_MEMORY && age <= frame; age++) highest = Math.max(highest, band[frame - age]);
      return highest;
    };
    const onsets = loudness.map((band) => later(band).map((value, frame) => Math.max(value - before(band, frame), 0)));
    return { magnitude: magnitude.map(later), typical, loudness: loudness.map(later), onsets };
  }

  #inRegisters(bands) {
    return this.#registers.map((register) => mixed(register, bands));
  }

  #correlations({ magnitude, loudness, onsets }) {
    const { LAGS, PARTS, PAIRS, OVERLAP_DAMPING, LEAST_HARMONY, LEAST_SPREAD } = this.#model;
    const frames = onsets[0].length;
    const standardised = (signal) => {
      const spread = deviation(signal) + LEAST_SPREAD;
      return centred(signal).map((value) => value / spread);
    };
    const correlation = (first, second) =>
      new Float64Array(LAGS).map((_, lag) => (lag < frames ? dot(first, second, lag) / (OVERLAP_DAMPING * frames - lag) : 0));
    const together = (signals, mixes) => {
      const own = signals.map(centred).map((signal) => correlation(signal, signal));
      const variances = signals.map(variance);
      return mixes.map((mix) => {
        const scale = dot(mix, variances) + LEAST_SPREAD ** 2;
        return mixed(mix, own).map((value) => value / scale);
      });
    };

    const roots = magnitude.map((band) => band.map(Math.sqrt));
    const pitches = this.#pitchClasses.map((pitchClass) => mixed(pitchClass, roots));
    const average = mixed(pitches.map(() => 1 / pitches.length), pitches);
    const harmony = pitches.map((pitch) => pitch.map((value, frame) => value / (average[frame] + LEAST_HARMONY)));
    const registers = this.#inRegisters(onsets).map(standardised);
    const parts = PARTS.map((part) => standardised(mixed(part, registers)));
    const voices = [...parts, standardised(parts.at(-1).map((value) => Math.max(value, 0) ** 2))];
    return [
      ...[...registers, ...this.#inRegisters(loudness).map(standardised)].map((signal) => correlation(signal, signal)),
      ...together(onsets, this.#registers),
      ...together(harmony, [harmony.map(() => 1)]),
      ...PAIRS.map(([first, second]) => correlation(voices[first], voices[second])),
    ];
  }

  /** A function that reads a correlation around one lag. */
  #reader(lag, blur) {
    const near = range(this.#model.LAGS).map((at) => Math.exp(-0.5 * ((at - lag) / blur) ** 2));
    const total = Math.max(sum(near), 1);
    return narrowFilter(near.map((weight) => (weight < this.#model.LEAST_WEIGHT ? 0 : weight / total)));
  }

  #texture({ magnitude, typical, loudness: bands, onsets: bandOnsets }) {
    const { REGISTERS, CHANGE_LAGS, HOLD_LAGS, LEAST_MAGNITUDE, LEAST_SIZE, LEAST_SPREAD } = this.#model;
    const [onsets, loudness] = [this.#inRegisters(bandOnsets), this.#inRegisters(bands)];
    const spread = onsets.map((register) => deviation(register) + LEAST_SPREAD);
    const levels = magnitude.map((band) => band.map((value) => Math.log(value + LEAST_MAGNITUDE)));
    const ridges = levels.slice(1).map((band, below) => band.map((level, frame) => level - levels[below][frame]));
    const held = (lag) => mixed(ridges.map((ridge) => dot(ridge, ridge, lag) / (ridge.length - lag)), REGISTERS.slice(1));
    const change = (signal, lag) => mean(signal.subarray(lag).map((value, frame) => Math.abs(value - signal[frame])));
    const sharpness = held(0).map((value) => value + LEAST_SPREAD);
    const sizes = [
      onsets.map(mean),
      spread,
      loudness.map(deviation),
      mixed(bands.map(deviation), REGISTERS),
      mixed(typical, REGISTERS),
      sharpness,
      ...CHANGE_LAGS.map((lag) => loudness.map((register) => change(register, lag))),
    ];
    return joined([
      joined(sizes).map((size) => Math.log(size + LEAST_SIZE)),
      onsets.map((register, at) => Math.asinh(mean(centred(register).map((swing) => swing ** 3)) / spread[at] ** 3)),
      ...HOLD_LAGS.map((lag) => held(lag).map((value, at) => value / sharpness[at])),
    ]);
  }
}
