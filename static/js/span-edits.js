// The changes that a <span-editor> makes to spans. Each says what it did, or why it could not.
import { clamp } from "./span-timeline.js";

const NEW_SPAN_SECONDS = 2;

export class SpanEdits {
  constructor(editor) {
    const { clip, layout, store, view } = editor;
    Object.assign(this, { editor, clip, layout, store, view });
  }

  // New spans

  /** From one frame towards another, as far as the tier is free. */
  create(from, to) {
    const { editor, view } = this;
    const gap = this.layout.gapAt(editor.tier, to < from ? from - 1e-6 : from);
    view.hideDraft();
    if (!gap || from === to) return view.say(gap ? "A span needs at least one frame." : "This tier has a span there. Split it, or use another tier.");
    const [start_frame, stop_frame] = [from, clamp(to, ...gap)].sort((a, b) => a - b);
    const span = { clip: this.clip.clip, tier: editor.tier, label: "", start_frame, stop_frame, proposed: false, gone: true };
    editor.choose(span);
    this.#edit("Added", span, [[span, { gone: false }]]);
    editor.player.pause();
    view.boxes.label.focus();
  }

  /** In the first free place from the player on, or else from the start. */
  add() {
    const { now, tier } = this.editor;
    const ends = this.#onTier.map((span) => span.stop_frame);
    const from = [now, ...ends.filter((end) => end > now), this.clip.first, ...ends].find((frame) => this.layout.gapAt(tier, frame)) ?? now;
    this.create(from, from + Math.round(NEW_SPAN_SECONDS * this.clip.rate));
  }

  markIn() {
    const { now } = this.editor;
    this.editor.mark = now;
    this.view.showDraft(now, now);
    this.view.say(`A new span starts at ${this.view.timeOf(now)}. Press O where it stops.`);
  }

  /** Without a mark, the span starts where the one before it stops. */
  markOut() {
    const { now, mark } = this.editor;
    const earlier = this.#onTier.findLast((span) => span.start_frame < now);
    this.editor.mark = undefined;
    this.create(mark ?? Math.max(earlier?.stop_frame ?? 0, this.clip.first), now);
  }

  split() {
    const { now, chosen } = this.editor;
    const span = [chosen, ...this.#onTier].find((each) => each && each.start_frame < now && now < each.stop_frame);
    if (!span) return this.view.say("Move the player to a moment inside the span, and split it there.");
    const later = { ...span, start_frame: now, gone: true };
    this.editor.choose(later);
    this.#edit("Split off", later, [[span, { stop_frame: now }], [later, { gone: false }]]);
    this.view.refocus();
  }

  // The chosen span

  reshape(edges) {
    const span = this.editor.chosen;
    if (!span) return this.view.say("Choose a span first.");
    const { start, stop, changes } = this.layout.reshaped(span, edges);
    if (start === span.start_frame && stop === span.stop_frame) this.view.draw();
    else this.#edit("Moved", span, changes);
  }

  nudge(frames) {
    const span = this.editor.chosen;
    this.reshape({ start: span.start_frame + frames, stop: span.stop_frame + frames });
    this.editor.goTo(span.start_frame);
  }

  rename(label) {
    const span = this.editor.chosen;
    if (label === span.label) return;
    this.editor.formerLabel ||= span.label;
    this.#edit("Named", span, [[span, { label }]]);
  }

  renameNamesakes() {
    const { namesakes, chosen } = this.editor;
    this.store.edit(namesakes.map((span) => [span, { label: chosen.label }]));
    this.view.say(`Renamed ${namesakes.length} more.`);
    this.view.refocus();
  }

  moveToTier(tier) {
    const span = this.editor.chosen;
    if (tier !== span.tier) this.#transfer("Moved", span, { tier });
  }

  accept() {
    const span = this.editor.chosen;
    if (!span?.proposed) return;
    const next = this.#after(span);
    if (this.#transfer("Accepted", span, { proposed: false })) this.#goOnTo(next ?? span);
  }

  remove() {
    const span = this.editor.chosen;
    if (!span) return;
    const next = this.#after(span);
    this.#edit("Deleted", span, [[span, { gone: true }]]);
    this.#goOnTo(span.proposed ? next : undefined);
  }

  // The whole timeline

  undo() {
    if (!this.store.canUndo) return;
    this.editor.choose(this.store.undo());
    this.view.update();
    this.view.say("Undone.");
    this.view.refocus();
  }

  addTier(name) {
    this.editor.choose(undefined, name);
    this.view.draw();
    this.view.say(`Draw on “${name}”. A tier is kept once it has a span.`);
    this.editor.timeline.axis.focus();
  }

  get #onTier() {
    return this.layout.rowmates({ tier: this.editor.tier, proposed: false });
  }

  #after(span) {
    return this.layout.rowmates(span).find((other) => other.start_frame > span.start_frame);
  }

  #edit(verb, span, changes) {
    this.store.edit(changes);
    this.view.say(`${verb} ${this.view.described(span)}.`);
  }

  /** Sets values that take a span to another row, unless a span is in its way there. */
  #transfer(verb, span, values) {
    const blocking = this.layout.rowmates({ ...span, ...values }).find((other) => other !== span && other.start_frame < span.stop_frame && other.stop_frame > span.start_frame);
    if (blocking) this.view.say(`It would overlap ${this.view.described(blocking)}. Shorten one of them first.`);
    else this.#edit(verb, span, [[span, values]]);
    return !blocking;
  }

  #goOnTo(span) {
    this.editor.choose(span);
    if (span) this.editor.goTo(span.start_frame);
    this.view.refocus();
  }
}
