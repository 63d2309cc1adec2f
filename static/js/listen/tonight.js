// Which of a model's dances are played tonight: those that its teacher ticked, or the listener's own choice.
import { className } from "./screen.js";

const EVENING_MS = 12 * 3_600_000;
const panel = document.getElementById("tonight");
const [count, boxes] = ["output", "div"].map((selector) => panel.querySelector(selector));

export class Tonight {
  #key;
  #own = null;

  constructor(endpoint) {
    this.#key = `tonight ${endpoint}`;
    try {
      this.#own = JSON.parse(localStorage.getItem(this.#key));
    } catch {} // where storage is blocked, the ticks last until the page is closed
  }

  /** The labels to choose among. The listener's own ticks lapse overnight, or when the teacher changes hers. */
  played(model) {
    const given = model.labels.filter((_, label) => !model.unticked.includes(label));
    const stands = this.#own?.until > Date.now() && this.#own.given === String(model.unticked);
    if (!stands) return given;
    const own = model.labels.filter((label) => this.#own.ticked.includes(label));
    return own.length ? own : model.labels;
  }

  unticked(model) {
    const played = this.played(model);
    return model.labels.flatMap((label, at) => (played.includes(label) ? [] : [at]));
  }

  offer(model) {
    if (!model) return;
    const played = this.unticked(model).length ? this.played(model) : [];
    const rows = model.labels.map((value, label) => {
      const row = document.createElement("label");
      row.append(Object.assign(document.createElement("input"), { type: "checkbox", value, checked: played.includes(value) }), className(model, label));
      return row;
    });
    boxes.replaceChildren(...rows);
    boxes.onchange = () => this.#keep(model);
    this.#count(model);
    panel.hidden = false;
  }

  #keep(model) {
    const ticked = [...boxes.querySelectorAll(":checked")].map(({ value }) => value);
    this.#own = { ticked, given: String(model.unticked), until: Date.now() + EVENING_MS };
    this.#count(model);
    try {
      localStorage.setItem(this.#key, JSON.stringify(this.#own));
    } catch {}
  }

  #count(model) {
    count.textContent = `${this.played(model).length}/${model.labels.length}`;
  }
}
