// Gathers evidence window by window, as workers/music/listening.py and model.py do, and answers in the API's terms.
import { argmax, deviation, dot, joined, mixed, range, softmax, sum } from "./arithmetic.js";
import { Ear } from "./ear.js";

/** The export of a model, with its arrays unpacked into rows. */
export function unpacked(exported) {
  const inRows = (values, [rows, ...rest]) => {
    const size = values.length / rows;
    return rest.length ? range(rows).map((row) => inRows(values.subarray(row * size, (row + 1) * size), rest)) : values;
  };
  const array = ({ float32, shape }) => {
    const bytes = Uint8Array.from(atob(float32), (letter) => letter.charCodeAt(0));
    return inRows(Float64Array.from(new Float32Array(bytes.buffer)), shape);
  };
  return Object.fromEntries(Object.entries(exported).map(([name, value]) => [name, value.float32 ? array(value) : value]));
}

/** The mean of something over a song's windows and over its phrases, each fading over `memory` of them. */
class Evidence {
  #means = { windows: [], phrases: [] };
  counts = { windows: 0, phrases: 0 };

  constructor(memory) {
    this.memory = memory;
  }

  add(span, latest) {
    const share = 1 / Math.min(++this.counts[span], this.memory);
    this.#means[span] = latest.map((value, at) => share * value + (1 - share) * (this.#means[span][at] ?? 0));
  }

  get value() {
    const { windows, phrases } = this.#means;
    return this.counts.phrases ? mixed([0.5, 0.5], [windows, phrases]) : windows;
  }
}

export class Listener {
  #model;
  #ear;
  #anySong;
  #priors;
  #seconds = 0;
  #song = null;

  constructor(model) {
    this.#model = model;
    this.#ear = new Ear(model);
    this.#anySong = joined(model.RHYTHM_PRIOR);
    this.#priors = model.priors.map(joined);
  }

  /** `unticked` has the classes that are not played tonight. It may change while a song lasts. */
  hear(window, unticked = this.#model.unticked) {
    const { WINDOW, SAMPLE_RATE, KINDS, SILENCE, MUSIC_STARTS, MUSIC_STOPS, NEW_SONG_DOUBT, MEMORY } = this.#model;
    const start = this.#seconds;
    this.#seconds += WINDOW / SAMPLE_RATE;
    if (deviation(window) < SILENCE) return this.#noMusic(start, "silence");
    const hearing = this.#ear.hear(window);
    const [music, ...others] = this.#ear.kinds(hearing);
    if (music < (this.#song ? MUSIC_STOPS : MUSIC_STARTS)) return this.#noMusic(start, KINDS[1 + argmax(others)]);

    if (this.#song) this.#song.doubt = Math.max(this.#song.doubt - this.#agreement(hearing.rhythm), 0);
    if (!this.#song || this.#song.doubt > NEW_SONG_DOUBT) {
      this.#song = { start, doubt: 0, recent: [], rhythm: new Evidence(MEMORY), features: new Evidence(MEMORY) };
    }
    this.#gather("windows", hearing);
    const recent = (this.#song.recent = [...this.#song.recent, window].slice(-this.#model.PHRASE_WINDOWS));
    if (recent.length === this.#model.PHRASE_WINDOWS) this.#gather("phrases", this.#ear.hear(joined(recent)));
    return this.#answer(this.#song, unticked);
  }

  #noMusic(start, heard) {
    this.#song = null;
    return { outcome: "no_music", start, end: this.#seconds, heard };
  }

  #agreement(rhythm) {
    const expected = softmax(this.#song.rhythm.value.map((score, at) => score + Math.log(this.#anySong[at])));
    const heard = softmax(rhythm);
    return Math.log(dot(expected, heard) / dot(this.#anySong, heard) + this.#model.LEAST_AGREEMENT);
  }

  #gather(span, hearing) {
    this.#song.rhythm.add(span, hearing.rhythm);
    this.#song.features.add(span, this.#features(hearing));
  }

  #byClass(chances) {
    const { labels, classes } = this.#model;
    const byClass = labels.map(() => 0);
    this.#priors.forEach((prior, dance) => (byClass[classes[dance]] += dot(prior, chances)));
    return byClass;
  }

  #features({ rhythm, texture }) {
    const { centre, scale, RHYTHM_PRIOR, LEAST_SHARE } = this.#model;
    const chances = softmax(rhythm);
    const byClass = this.#byClass(chances);
    const byRhythm = RHYTHM_PRIOR[0].map(() => 0);
    chances.forEach((chance, at) => (byRhythm[at % byRhythm.length] += chance * this.#anySong[at]));
    const shares = [byClass, byRhythm].map((fits) => fits.map((fit) => Math.log(fit / sum(fits) + LEAST_SHARE)));
    return joined([...shares, texture]).map((value, at) => (value - centre[at]) / scale[at]);
  }

  #answer({ start, rhythm, features, recent }, unticked) {
    const { labels, dances, classes, weights, thresholds, partners, other_music, KINDS, FIRMNESS, ALSO_FITS, ALSO_NAMED, SURELY_UNTICKED } = this.#model;
    const firmness = features.counts.phrases ? FIRMNESS : 1;
    const scores = mixed([...features.value, 1], weights).map((score) => firmness * score);
    const probabilities = softmax(scores.map((score, label) => (unticked.includes(label) ? -Infinity : score)));
    const [best, ...others] = range(labels.length).sort((one, other) => probabilities[other] - probabilities[one]);
    const chances = softmax(rhythm.value);
    const fits = this.#priors.map((prior) => dot(prior, chances));
    const danceOf = (label) => argmax(fits.map((fit, dance) => (classes[dance] === label ? fit : -1)));
    const { name, beats_per_bar, hint } = dances[danceOf(best)];
    const beats_per_minute = this.#tempo(chances, danceOf(best));
    const named = [best, ...others.filter((label) => partners[best][label] && probabilities[label] >= ALSO_NAMED)];
    const confidence = Math.min(sum(named.map((label) => probabilities[label])), 1);
    const byClass = this.#byClass(chances);
    const notPlayed = sum(softmax(scores).filter((_, label) => unticked.includes(label) && !partners[best][label]));
    const unknown = notPlayed >= SURELY_UNTICKED || named.every((label) => byClass[label] < dot(joined(other_music), chances));
    const nameOf = (label) => dances[danceOf(label)].name;
    return {
      outcome: !unknown && confidence >= thresholds[best] ? "dance" : "not_sure",
      start,
      end: this.#seconds,
      heard: KINDS[0],
      label: labels[best],
      dance: name,
      or: named.slice(1).map(nameOf),
      unknown,
      confidence,
      beats_per_minute,
      bars_per_minute: beats_per_bar && beats_per_minute / beats_per_bar,
      beats_per_bar,
      hint,
      also_fits: others.filter((label) => probabilities[label] >= ALSO_FITS && !named.includes(label)).map(nameOf),
      probabilities: [...probabilities],
      features: [...features.value],
      recent,
    };
  }

  #tempo(chances, dance) {
    const { priors, TEMPI, TEMPO_REACH } = this.#model;
    const byTempo = priors[dance].map((rhythms, tempo) => dot(rhythms, chances, tempo * rhythms.length));
    const best = argmax(byTempo);
    const near = byTempo.map((chance, tempo) => (Math.abs(tempo - best) <= TEMPO_REACH ? chance : 0));
    return dot(near, TEMPI) / sum(near);
  }
}
