// What a <span-editor> shows: its timeline's rows, the chosen span's boxes and buttons, and a line that says what happened.
import { clock, made } from "./span-timeline.js";

export class SpanView {
  #tiers = new Set();
  #colours = new Map();

  /** `labels` are in the dataset's order, so that a step has one colour in every clip. */
  constructor(editor, labels) {
    const { clip, layout, store, timeline } = editor;
    Object.assign(this, { editor, labels, clip, layout, store, timeline });
    this.boxes = Object.fromEntries(["label", "start", "stop", "tier"].map((name) => [name, this.#part(`#span-${name}`)]));
    for (const label of labels) this.#colourOf(label);
  }

  /** Takes the store's news. */
  update({ onlySaved, failed } = {}) {
    this.editor.ariaBusy = this.store.isSaving ? "true" : null;
    if (failed) this.say("Not saved.");
    if (!onlySaved) this.draw();
  }

  draw() {
    const { editor } = this;
    const hadFocus = this.#part(".block:focus");
    const all = this.store.spans;
    const shown = all.filter((span) => span.stop_frame > this.clip.first && span.start_frame < this.clip.end);
    for (const tier of [editor.tier, ...all.map((span) => span.tier)]) this.#tiers.add(tier);
    const rows = [...this.#tiers].sort().flatMap((tier) => [this.#row(shown, tier, false), this.#row(shown, tier, true)]);
    this.timeline.rows = rows.filter(({ proposed, blocks }) => !proposed || blocks.length);
    this.#part("[data-downloads]")?.toggleAttribute("hidden", all.every((span) => span.proposed));
    this.#part("[data-proposals]")?.toggleAttribute("hidden", !shown.some((span) => span.proposed));
    this.#offer("#span-labels", new Set([...this.labels, ...all.map((span) => span.label).filter(Boolean)]));
    this.#offer("#span-tiers", this.#tiers);
    this.#offer("#tier-chosen", this.#tiers);
    editor.choose(editor.chosen?.gone ? undefined : editor.chosen);
    if (hadFocus) this.refocus();
  }

  showChoice() {
    const { chosen: span, tier, editable, namesakes, formerLabel } = this.editor;
    this.timeline.highlight((block) => block.span === span);
    for (const element of this.timeline.querySelectorAll(".row")) {
      const row = this.timeline.rowOf(element);
      element.classList.toggle("current", row.tier === tier && !row.proposed);
    }
    for (const button of this.editor.querySelectorAll("[data-on-span]")) button.hidden = !span;
    const [start, stop] = span ? [span.start_frame, span.stop_frame].map((frame) => Number(this.layout.secondsAt(frame).toFixed(3))) : ["", ""];
    const search = this.#part("[data-search]");
    if (search) {
      search.search = new URLSearchParams({ clip: this.clip.clip, ...(span && { start, stop, label: span.label, tier }) });
      search.textContent = span ? "Find this movement" : "Search for a movement";
    }
    if (!editable) return;
    this.#part("fieldset").hidden = !span;
    for (const [name, value] of Object.entries({ label: span?.label ?? "", start, stop, tier })) this.boxes[name].value = value;
    this.#button("accept").hidden = !span?.proposed;
    this.#button("undo").disabled = !this.store.canUndo;
    this.#button("nameAlike").hidden = !namesakes.length;
    this.#button("nameAlike").textContent = `Rename the other ${namesakes.length} “${formerLabel?.slice(0, 30)}” too`;
  }

  showDraft(from, to) {
    const draft = this.#part(".draft") ?? this.#part(".current .lane").appendChild(made("span", { className: "draft" }));
    this.timeline.position(draft, this.layout.secondsAt(Math.min(from, to)), this.layout.secondsAt(Math.max(from, to)));
  }

  hideDraft() {
    this.#part(".draft")?.remove();
  }

  refocus() {
    (this.#part(".block[aria-current]") ?? this.timeline.axis).focus({ preventScroll: true });
  }

  say(text) {
    this.#part("[aria-live]").textContent = text;
  }

  timeOf(frame) {
    return clock(this.layout.secondsAt(frame), 2);
  }

  described({ label, start_frame, stop_frame }) {
    return `${label ? `“${label}”` : "the span"}, ${this.timeOf(start_frame)} to ${this.timeOf(stop_frame)}`;
  }

  #row(spans, tier, proposed) {
    const blocks = spans
      .filter((span) => span.tier === tier && span.proposed === proposed)
      .map((span) => ({ span, start: this.layout.secondsAt(span.start_frame), stop: this.layout.secondsAt(span.stop_frame), label: span.label, colour: this.#colourOf(span.label) }));
    return { tier, proposed, blocks, name: proposed ? `${tier}, proposed` : tier, className: proposed ? "proposed" : "" };
  }

  #colourOf(label) {
    if (label && !this.#colours.has(label)) this.#colours.set(label, this.#colours.size);
    return this.#colours.get(label);
  }

  #offer(selector, values) {
    this.#part(selector)?.replaceChildren(...[...values].map((value) => new Option(value, value)));
  }

  #button(action) {
    return this.#part(`[data-action="${action}"]`);
  }

  #part(selector) {
    return this.editor.querySelector(selector);
  }
}
