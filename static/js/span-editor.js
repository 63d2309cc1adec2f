// <span-editor> draws, moves, splits and names a clip's spans; its markup is templates/datasets/spans/editor.html.
// It keeps the choice and the player's place. Gestures call the edits, which change the store, which the view draws.
import { SpanEdits } from "./span-edits.js";
import { listen } from "./span-gestures.js";
import { SpanLayout } from "./span-layout.js";
import { SpanStore } from "./span-store.js";
import { SpanView } from "./span-view.js";

class SpanEditor extends HTMLElement {
  chosen;
  /** The tier on which a new span is drawn. */
  tier;
  /** The name that the chosen span had before it was renamed. */
  formerLabel;
  /** The frame at which a new span will start, once its end is marked too. */
  mark;
  #playUntil;

  connectedCallback() {
    const { spans, labels, ...clip } = JSON.parse(this.querySelector("script").textContent);
    Object.assign(this, { clip, editable: this.hasAttribute("editable"), tier: spans[0]?.tier ?? clip.usualTier });
    this.timeline = this.querySelector("span-timeline");
    customElements.upgrade(this.timeline);
    this.player = this.timeline.player = document.querySelector("main :is(dance-player, audio)");
    this.store = new SpanStore(this.getAttribute("api"), spans, (news) => this.view.update(news));
    this.layout = new SpanLayout(clip, this.store);
    this.view = new SpanView(this, labels);
    this.edits = new SpanEdits(this);
    this.view.draw();
    this.player.addEventListener("timeupdate", () => this.#followPlayer());
    listen(this);
  }

  // The choice

  choose(span, tier = span?.tier ?? this.tier) {
    if (span !== this.chosen) this.formerLabel = undefined;
    Object.assign(this, { chosen: span, tier });
    this.view.showChoice();
  }

  letGo() {
    this.mark = this.chosen = undefined;
    this.view.draw();
    this.view.refocus();
  }

  /** The spans that still have the name that the chosen one had. */
  get namesakes() {
    const { chosen, formerLabel } = this;
    return formerLabel && chosen ? this.layout.rowmates(chosen).filter((span) => span !== chosen && span.label === formerLabel) : [];
  }

  // The player

  /** The frame that the player shows. */
  get now() {
    return this.layout.frameAt(this.timeline.time - (0.499 * this.clip.step) / this.clip.rate);
  }

  goTo(frame) {
    this.timeline.seek(this.layout.secondsAt(frame));
  }

  step(frames) {
    this.player.pause();
    this.goTo(Math.min(this.now + frames, this.clip.end));
  }

  playChosen() {
    if (!this.chosen) return;
    this.goTo(this.chosen.start_frame);
    this.player.play();
    this.#playUntil = [this.chosen.start_frame, Math.min(this.chosen.stop_frame, this.clip.end)];
  }

  #followPlayer() {
    if (this.mark !== undefined) this.view.showDraft(this.mark, this.now);
    if (!this.#playUntil) return;
    const [start, stop] = this.#playUntil;
    if (this.now >= start - this.clip.step && this.now < stop - this.clip.step) return;
    this.#playUntil = undefined;
    this.player.pause();
  }
}

customElements.define("span-editor", SpanEditor);
