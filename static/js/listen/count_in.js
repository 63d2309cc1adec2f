// Shows the count in time with the music. The browser's own animations run it on between one look at the sound
// and the next, so it keeps time while the page is busy.
import { joined, range } from "./arithmetic.js";
import { Counter } from "./counting.js";

const SCREEN_DELAY_MS = 30; // about two frames pass before what is drawn can be seen
const LOOK_EVERY_MS = 1000;
const STALE_MS = 2500;
const LONGEST_SECONDS = 36; // more than the counter reads at the slowest tempo
const panel = document.getElementById("count");
const beats = panel.querySelector("ol");
const marksByHint = new Map(JSON.parse(document.getElementById("counts").textContent));

export class CountIn {
  #counter;
  #answer;
  #blocks = [];
  #lookedAt = -Infinity;
  #animations = [];
  #stale;

  /** It counts until `signal` aborts. */
  constructor(signal) {
    signal.addEventListener("abort", () => this.follow({}));
  }

  /** The page's latest answer, and the model that gave it. */
  follow(answer, model) {
    if (model?.counter) this.#counter ??= new Counter(model);
    const before = this.#answer;
    this.#answer = this.#counter && answer.outcome === "dance" && [2, 3, 4].includes(answer.beats_per_bar) ? answer : null;
    panel.hidden = !this.#answer;
    this.#catchUp();
    this.#counter?.keep(Math.min(answer.end - answer.start, LONGEST_SECONDS));
    if (this.#answer && ["start", "dance", "hint"].every((part) => answer[part] === before?.[part])) return;
    this.#show("nothing");
    this.#lookedAt = -Infinity;
    if (this.#answer) draw(answer);
  }

  /** `heardAt` is when the last of the samples reached the microphone, on the clock of `performance.now()`. */
  hear(samples, heardAt) {
    this.#blocks.push(samples);
    if (!this.#answer || heardAt - this.#lookedAt < LOOK_EVERY_MS) return;
    this.#lookedAt = heardAt;
    const endedAt = heardAt - 1000 * this.#catchUp();
    const count = this.#counter.count(this.#answer.beats_per_minute, this.#answer.beats_per_bar);
    this.#show(count ? this.#counter.shown(count, panel.dataset.shown) : "nothing");
    for (const animation of this.#animations) {
      animation.playbackRate = count.beats_per_minute / 60;
      animation.startTime = endedAt - SCREEN_DELAY_MS - (count.beat * 60_000) / count.beats_per_minute;
    }
    clearTimeout(this.#stale);
    this.#stale = setTimeout(() => this.#show("nothing"), STALE_MS); // the phone has paused the microphone
  }

  #catchUp() {
    const samples = joined(this.#blocks.splice(0));
    return this.#counter?.hear(samples);
  }

  #show(shown) {
    if (shown === panel.dataset.shown) return;
    panel.dataset.shown = shown;
    for (const animation of this.#animations.splice(0)) animation.cancel();
    if (shown === "count") this.#animations = [...beats.querySelectorAll("b")].map((light, beat, all) => flash(light, beat, all.length, 1));
    if (shown === "pulse") this.#animations = [flash(panel.querySelector("i"), 0, 1, 0.5)];
  }
}

function draw({ hint, beats_per_bar }) {
  const usual = marksByHint.get(hint);
  const marks = usual?.length === beats_per_bar ? usual : range(beats_per_bar).map((beat) => String(beat + 1));
  const element = (tag, textContent) => Object.assign(document.createElement(tag), { textContent });
  beats.replaceChildren(
    ...marks.map((mark) => {
      const beat = element("li", mark);
      beat.append(element("b", mark));
      return beat;
    }),
  );
}

/** Lights up for `length` beats, on one beat of every bar. The animation's time runs at a second to the beat. */
function flash(light, beat, beatsPerBar, length) {
  const isCalm = matchMedia("(prefers-reduced-motion)").matches;
  const [lit, faded] = isCalm ? [{ opacity: 1 }, { opacity: 1 }] : [{ opacity: 1, scale: 1.18 }, { opacity: 0.6, scale: 1 }];
  const offset = length / beatsPerBar;
  return light.animate([lit, { ...faded, offset }, { opacity: 0, offset }, { opacity: 0 }], {
    duration: 1000 * beatsPerBar,
    delay: 1000 * (beat - beatsPerBar),
    iterations: Infinity,
  });
}
