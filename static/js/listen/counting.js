// Finds where in the bar the music is, step for step as workers/music/counting.py does.
import { argmax, centred, deviation, dot, joined, mixed, range, softmax, sum, transposed } from "./arithmetic.js";
import { Ear } from "./ear.js";

const TURN = 2 * Math.PI;
const modulo = (value, period) => ((value % period) + period) % period;

export class Counter {
  #model;
  #ear;
  #layers;
  #unheard = []; // samples that frames still need
  #bands;

  constructor(model) {
    this.#model = { ...model, ...model.counter };
    this.#ear = new Ear(model);
    this.#bands = model.REGISTERS.map(() => new Float64Array());
    this.#layers = model.counter.layers.map(({ int8, scales }) => {
      const weights = Int8Array.from(atob(int8), (letter) => letter.charCodeAt(0));
      const columns = weights.length / scales.length;
      return scales.map((scale, row) => Float64Array.from(weights.subarray(row * columns, (row + 1) * columns), (weight) => weight * scale));
    });
  }

  /** Adds samples to the song so far. Returns how many seconds at their end no frame covers yet. */
  hear(samples) {
    const { FRAME, HOP, SAMPLE_RATE } = this.#model;
    const waiting = joined([this.#unheard, samples]);
    const latest = this.#ear.spectrogram(waiting);
    this.#unheard = waiting.subarray(latest[0].length * HOP);
    this.#bands = this.#bands.map((band, at) => joined([band, latest[at]]));
    return (this.#unheard.length - FRAME + HOP) / SAMPLE_RATE;
  }

  /** Forgets all but the last `seconds`. */
  keep(seconds) {
    const { HOP, SAMPLE_RATE } = this.#model;
    this.#bands = this.#bands.map((band) => band.subarray(-Math.ceil((seconds * SAMPLE_RATE) / HOP)));
  }

  /** As much as it is sure of: "nothing", "pulse" or "count". */
  shown({ on_beat, lately, on_one }, before) {
    const { SURE_OF_BEAT, SURE_OF_LATEST, SURE_OF_ONE, LEEWAY } = this.#model;
    if (Math.min(on_beat - SURE_OF_BEAT, lately - SURE_OF_LATEST) < -LEEWAY * (before !== "nothing")) return "nothing";
    return on_one - SURE_OF_ONE < -LEEWAY * (before === "count") ? "pulse" : "count";
  }

  /** The count at the end of the last frame, or null. */
  count(beatsPerMinute, beatsPerBar) {
    const { FRAME, HOP, SAMPLE_RATE, ONSET_RISE, STEPS, FEWEST_BEATS, MOST_BEATS, PLACES } = this.#model;
    const framesPerBeat = (60 * SAMPLE_RATE) / HOP / beatsPerMinute;
    const steps = STEPS * Math.min(Math.floor((this.#bands[0].length - ONSET_RISE) / framesPerBeat), MOST_BEATS);
    if (steps < FEWEST_BEATS * STEPS || ![2, 3, 4].includes(beatsPerBar)) return null;
    const inputs = this.#onGrid(range(steps + 1).map((edge) => ((edge - steps) * framesPerBeat) / STEPS));
    const chances = this.#scores(transposed(inputs)).map((scores) => {
      const inBar = new Float64Array(beatsPerBar * STEPS);
      softmax(scores.subarray(...PLACES[beatsPerBar === 3 ? 3 : 4])).forEach((chance, place) => (inBar[place % inBar.length] += chance));
      return inBar;
    });
    const ages = range(steps).map((step) => (steps - step - 0.5) / STEPS + (FRAME / 2 / HOP - 0.5) / framesPerBeat);
    return this.#steadyCount(chances, ages, beatsPerMinute, beatsPerBar);
  }

  /** A row over the steps for each input. */
  #onGrid(edges) {
    const { ONSET_RISE, SPANS, POOLING, REGISTERS, PITCH_CLASSES } = this.#model;
    const stretch = this.#ear.stretch(this.#bands.map((band) => band.subarray(-Math.floor(ONSET_RISE + 1 - edges[0]))));
    const through = (filters, bands) => transposed(filters).map((filter) => mixed(filter, bands));
    const onsets = through(POOLING, stretch.onsets).map((signal) => means(signal, edges));
    const loudness = stretch.loudness.map((signal) => centred(means(signal, edges)));

    const [totals, steps] = [loudness.map(runningTotals), edges.length - 1];
    const changes = SPANS.flatMap((span) => {
      const change = totals.map((total) =>
        total.subarray(0, steps).map((here, at) => (total[Math.min(at + span, steps)] - 2 * here + total[Math.max(at - span, 0)]) / span),
      );
      const squares = through(REGISTERS, change.map((band) => band.map((value) => value * value)));
      return [
        ...through(REGISTERS, change).map((register, at) => register.map((value, step) => Math.sqrt(Math.max(squares[at][step] - value * value, 0)))),
        Float64Array.from(transposed(through(PITCH_CLASSES, change)), (pitches) => deviation(pitches) / 2),
      ];
    });
    return [onsets, through(POOLING, loudness), changes].flatMap((part) => {
      const spread = deviation(joined(part)) + 0.01;
      return part.map((signal) => centred(signal).map((value) => value / spread));
    });
  }

  #scores(inputs) {
    const [first, last, one] = [this.#layers[0], this.#layers.at(-1), [1]];
    const rectified = (values) => values.map((value) => Math.max(value, 0));
    let states = inputs.map((step) => mixed(joined([step, one]), first));
    const nothing = new Float64Array(states[0].length);
    this.#model.DILATIONS.forEach((reach, depth) => {
      const active = states.map(rectified);
      states = states.map((state, at) => {
        const around = joined([active[at - reach] ?? nothing, active[at], active[at + reach] ?? nothing, one]);
        return mixed(around, this.#layers[depth + 1]).map((change, unit) => state[unit] + change);
      });
    });
    return states.map((state) => mixed(joined([rectified(state), one]), last));
  }

  #steadyCount(chances, ages, beatsPerMinute, beatsPerBar) {
    const { STEPS, PACES, BEAT_MEMORY, BAR_MEMORY, LATEST_MEMORY } = this.#model;
    const [forBeat, forBar, forLatest] = [BEAT_MEMORY, BAR_MEMORY, LATEST_MEMORY].map((memory) => softmax(ages.map((age) => -age / memory)));
    const places = range(beatsPerBar * STEPS).map((place) => place / STEPS);
    const [across, up] = [Math.cos, Math.sin].map((wave) => places.map((place) => wave(TURN * place)));
    const hands = chances.map((step) => polar(dot(step, across), dot(step, up)));
    const together = (pace, weights) => {
      const part = (wave) => sum(hands.map(({ length, turns }, step) => weights[step] * length * wave(TURN * (turns + pace * ages[step]))));
      return polar(part(Math.cos), part(Math.sin));
    };
    const pace = PACES[argmax(PACES.map((each) => together(each, forBeat).length))];
    const [{ length, turns: within }, latest] = [together(pace, forBeat), together(pace, forLatest)];

    const votes = new Float64Array(beatsPerBar);
    chances.forEach((step, at) =>
      step.forEach((chance, place) => (votes[modulo(Math.floor(places[place] + pace * ages[at] - within + 0.5), beatsPerBar)] += chance * forBar[at])),
    );
    return {
      beat: modulo(argmax(votes) + within, beatsPerBar),
      beats_per_minute: beatsPerMinute * pace,
      beats_per_bar: beatsPerBar,
      on_beat: length,
      lately: latest.length * Math.cos(TURN * (latest.turns - within)),
      on_one: Math.max(...votes),
    };
  }
}

function polar(across, up) {
  return { length: Math.hypot(across, up), turns: Math.atan2(up, across) / TURN };
}

function runningTotals(signal) {
  const totals = new Float64Array(signal.length + 1);
  signal.forEach((value, at) => (totals[at + 1] = totals[at] + value));
  return totals;
}

/** Of the signal between each edge and the next. Edges are frames from its end, and need not be whole. */
function means(signal, edges) {
  const totals = runningTotals(signal);
  const upTo = edges.map((edge) => {
    const whole = Math.min(Math.trunc(signal.length + edge), signal.length - 1);
    return totals[whole] + signal[whole] * (signal.length + edge - whole);
  });
  return Float64Array.from(edges.slice(1), (edge, at) => (upTo[at + 1] - upTo[at]) / (edge - edges[at]));
}
