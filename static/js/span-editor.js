// <span-editor> draws, moves, splits and names a clip's spans; its markup is templates/datasets/spans/editor.html.
import { drag, onKey } from "./span-gestures.js";
import { SpanLayout } from "./span-layout.js";
import { SpanStore } from "./span-store.js";
import { clamp, clock, made } from "./span-timeline.js";

const NEW_SPAN_SECONDS = 2;

class SpanEditor extends HTMLElement {
  #chosen;
  #tier;
  #tiers = new Set();
  #colours = new Map();
  #mark;
  #renamed;
  #playUntil;

  connectedCallback() {
    const { spans, labels, ...clip } = JSON.parse(this.querySelector("script").textContent);
    Object.assign(this, { clip, labels, editable: this.hasAttribute("editable") });
    this.timeline = this.querySelector("span-timeline");
    customElements.upgrade(this.timeline);
    this.player = this.timeline.player = document.querySelector("main :is(dance-player, audio)");
    this.boxes = Object.fromEntries(["label", "start", "stop", "tier"].map((name) => [name, this.querySelector(`#span-${name}`)]));
    this.store = new SpanStore(this.getAttribute("api"), spans, (news) => this.#changed(news));
    this.layout = new SpanLayout(clip, this.store);
    for (const label of labels) this.#colourOf(label); // the dataset's order, so that a step has one colour in every clip
    this.#tier = spans[0]?.tier ?? clip.usualTier;
    this.draw();
    this.#listen();
  }

  /** The frame that the player shows. */
  get #now() {
    return this.layout.frameAt(this.timeline.time - (0.499 * this.clip.step) / this.clip.rate);
  }

  goTo(frame) {
    this.timeline.seek(this.layout.secondsAt(frame));
  }

  // Drawing

  #colourOf(label) {
    if (label && !this.#colours.has(label)) this.#colours.set(label, this.#colours.size);
    return this.#colours.get(label);
  }

  #changed({ onlySaved, failed } = {}) {
    this.ariaBusy = this.store.isSaving ? "true" : null;
    if (failed) this.#say("Not saved.");
    if (!onlySaved) this.draw();
  }

  draw() {
    const hadFocus = this.timeline.querySelector(".block:focus");
    const all = this.store.spans;
    const shown = all.filter((span) => span.stop_frame > this.clip.first && span.start_frame < this.clip.end);
    for (const tier of [this.#tier, ...all.map((span) => span.tier)]) this.#tiers.add(tier);
    const row = (tier, proposed) => ({
      tier,
      proposed,
      name: proposed ? `${tier}, proposed` : tier,
      className: proposed ? "proposed" : "",
      blocks: shown
        .filter((span) => span.tier === tier && span.proposed === proposed)
        .map((span) => ({ span, start: this.layout.secondsAt(span.start_frame), stop: this.layout.secondsAt(span.stop_frame), label: span.label, colour: this.#colourOf(span.label) })),
    });
    const rows = [...this.#tiers].sort().flatMap((tier) => [row(tier, false), row(tier, true)]);
    this.timeline.rows = rows.filter(({ proposed, blocks }) => !proposed || blocks.length);
    this.querySelector("[data-downloads]")?.toggleAttribute("hidden", all.every((span) => span.proposed));
    this.querySelector("[data-proposals]")?.toggleAttribute("hidden", !shown.some((span) => span.proposed));
    const offer = (selector, values) => this.querySelector(selector)?.replaceChildren(...[...values].map((value) => new Option(value, value)));
    offer("#span-labels", new Set([...this.labels, ...all.map((span) => span.label).filter(Boolean)]));
    offer("#span-tiers", this.#tiers);
    offer("#tier-chosen", this.#tiers);
    this.choose(this.#chosen?.gone ? undefined : this.#chosen);
    if (hadFocus) this.refocus();
  }

  choose(span, tier = span?.tier ?? this.#tier) {
    if (span !== this.#chosen) this.#renamed = undefined;
    this.#chosen = span;
    this.#tier = tier;
    this.timeline.highlight((block) => block.span === span);
    for (const row of this.timeline.querySelectorAll(".row")) row.classList.toggle("current", this.#isCurrent(row));
    for (const button of this.querySelectorAll("[data-on-span]")) button.hidden = !span;
    const [start, stop] = span ? [span.start_frame, span.stop_frame].map((frame) => Number(this.layout.secondsAt(frame).toFixed(3))) : ["", ""];
    const search = this.querySelector("[data-search]");
    if (search) {
      search.search = new URLSearchParams({ clip: this.clip.clip, ...(span && { start, stop, label: span.label, tier: span.tier }) });
      search.textContent = span ? "Find this movement" : "Search for a movement";
    }
    if (!this.editable) return;
    this.querySelector("fieldset").hidden = !span;
    for (const [name, value] of Object.entries({ label: span?.label ?? "", start, stop, tier: this.#tier })) this.boxes[name].value = value;
    this.#button("accept").hidden = !span?.proposed;
    this.#button("undo").disabled = !this.store.canUndo;
    const alike = this.#alike().length;
    Object.assign(this.#button("nameAlike"), { hidden: !alike, textContent: `Rename the other ${alike} “${this.#renamed?.slice(0, 30)}” too` });
  }

  #isCurrent(row) {
    const { tier, proposed } = this.timeline.rowOf(row);
    return tier === this.#tier && !proposed;
  }

  /** Those that still have the name that the chosen span had. */
  #alike() {
    return this.#renamed && this.#chosen ? this.layout.rowmates(this.#chosen).filter((span) => span !== this.#chosen && span.label === this.#renamed) : [];
  }

  #button(action) {
    return this.querySelector(`[data-action="${action}"]`);
  }

  refocus() {
    (this.timeline.querySelector(".block[aria-current]") ?? this.timeline.axis).focus({ preventScroll: true });
  }

  #say(text) {
    this.querySelector("[aria-live]").textContent = text;
  }

  #described({ label, start_frame, stop_frame }) {
    return `${label ? `“${label}”` : "the span"}, ${clock(this.layout.secondsAt(start_frame), 2)} to ${clock(this.layout.secondsAt(stop_frame), 2)}`;
  }

  showDraft(from, to) {
    const lane = this.timeline.querySelector(".current .lane");
    const draft = this.timeline.querySelector(".draft") ?? lane.appendChild(made("span", { className: "draft" }));
    this.timeline.position(draft, this.layout.secondsAt(Math.min(from, to)), this.layout.secondsAt(Math.max(from, to)));
  }

  // Edits

  #edit(verb, span, changes) {
    this.store.edit(changes);
    this.#say(`${verb} ${this.#described(span)}.`);
  }

  /** From one frame towards another, as far as the tier is free. */
  create(from, to) {
    const gap = this.layout.gapAt(this.#tier, to < from ? from - 1e-6 : from);
    this.timeline.querySelector(".draft")?.remove();
    if (!gap || from === to) return this.#say(gap ? "A span needs at least one frame." : "This tier has a span there. Split it, or use another tier.");
    const [start_frame, stop_frame] = [from, clamp(to, ...gap)].sort((a, b) => a - b);
    const span = { clip: this.clip.clip, tier: this.#tier, label: "", start_frame, stop_frame, proposed: false, gone: true };
    this.#chosen = span;
    this.#edit("Added", span, [[span, { gone: false }]]);
    this.player.pause();
    this.boxes.label.focus();
  }

  reshape(edges) {
    const span = this.#chosen;
    if (!span) return this.#say("Choose a span first.");
    const { start, stop, changes } = this.layout.reshaped(span, edges);
    if (start === span.start_frame && stop === span.stop_frame) this.draw();
    else this.#edit("Moved", span, changes);
  }

  nudge(frames) {
    const span = this.#chosen;
    this.reshape({ start: span.start_frame + frames, stop: span.stop_frame + frames });
    this.goTo(span.start_frame);
  }

  /** Sets values that take a span to another row, unless a span is in its way there. */
  #transfer(verb, span, values) {
    const blocking = this.layout.rowmates({ ...span, ...values }).find((other) => other !== span && other.start_frame < span.stop_frame && other.stop_frame > span.start_frame);
    if (blocking) this.#say(`It would overlap ${this.#described(blocking)}. Shorten one of them first.`);
    else this.#edit(verb, span, [[span, values]]);
    return !blocking;
  }

  #goToSpan(span) {
    this.choose(span);
    if (span) this.goTo(span.start_frame);
    this.refocus();
  }

  letGo() {
    this.#mark = this.#chosen = undefined;
    this.draw();
    this.refocus();
  }

  #step(frames) {
    this.player.pause();
    this.goTo(Math.min(this.#now + frames, this.clip.end));
  }

  actions = {
    toggle: () => (this.player.paused ? this.player.play() : this.player.pause()),
    frameBack: () => this.#step(-this.clip.step),
    frameOn: () => this.#step(this.clip.step),
    secondBack: () => this.#step(-Math.round(this.clip.rate)),
    secondOn: () => this.#step(Math.round(this.clip.rate)),
    play: () => {
      if (!this.#chosen) return;
      this.goTo(this.#chosen.start_frame);
      this.player.play();
      this.#playUntil = [this.#chosen.start_frame, Math.min(this.#chosen.stop_frame, this.clip.end)];
    },
    markIn: () => {
      this.#mark = this.#now;
      this.showDraft(this.#mark, this.#mark);
      this.#say(`A new span starts at ${clock(this.layout.secondsAt(this.#mark), 2)}. Press O where it stops.`);
    },
    markOut: () => {
      const earlier = this.layout.rowmates({ tier: this.#tier, proposed: false }).findLast((span) => span.start_frame < this.#now);
      const from = this.#mark ?? Math.max(earlier?.stop_frame ?? 0, this.clip.first);
      this.#mark = undefined;
      this.create(from, this.#now);
    },
    add: () => {
      const ends = this.layout.rowmates({ tier: this.#tier, proposed: false }).map((span) => span.stop_frame);
      const from = [this.#now, ...ends.filter((end) => end > this.#now), this.clip.first, ...ends].find((frame) => this.layout.gapAt(this.#tier, frame)) ?? this.#now;
      this.create(from, from + Math.round(NEW_SPAN_SECONDS * this.clip.rate));
    },
    beginHere: () => this.reshape({ start: this.#now }),
    endHere: () => this.reshape({ stop: this.#now }),
    split: () => {
      const frame = this.#now;
      const isHere = (span) => span && span.start_frame < frame && frame < span.stop_frame;
      const span = [this.#chosen, ...this.layout.rowmates({ tier: this.#tier, proposed: false })].find(isHere);
      if (!span) return this.#say("Move the player to a moment inside the span, and split it there.");
      const later = { ...span, start_frame: frame, gone: true };
      this.#chosen = later;
      this.#edit("Split off", later, [[span, { stop_frame: frame }], [later, { gone: false }]]);
      this.refocus();
    },
    remove: () => {
      const span = this.#chosen;
      if (!span) return;
      const next = this.layout.rowmates(span).find((other) => other.start_frame > span.start_frame);
      this.#edit("Deleted", span, [[span, { gone: true }]]);
      this.#goToSpan(span.proposed ? next : undefined);
    },
    accept: () => {
      const span = this.#chosen;
      if (!span?.proposed) return;
      const next = this.layout.rowmates(span).find((other) => other.start_frame > span.start_frame);
      if (this.#transfer("Accepted", span, { proposed: false })) this.#goToSpan(next ?? span);
    },
    nameAlike: () => {
      const changes = this.#alike().map((span) => [span, { label: this.#chosen.label }]);
      this.store.edit(changes);
      this.#say(`Renamed ${changes.length} more.`);
      this.refocus();
    },
    undo: () => {
      if (!this.store.canUndo) return;
      this.#chosen = this.store.undo();
      this.#changed();
      this.#say("Undone.");
      this.refocus();
    },
    addTier: () => {
      const box = this.querySelector("#tier-name");
      if (!box.value.trim()) return box.focus();
      [this.#tier, this.#chosen] = [oneLine(box.value), undefined];
      box.value = "";
      this.draw();
      this.#say(`Draw on “${this.#tier}”. A tier is kept once it has a span.`);
      this.timeline.axis.focus();
    },
  };

  // Input

  #listen() {
    const { timeline, player } = this;
    timeline.addEventListener("choose", ({ detail: { span } }) => {
      this.choose(span);
      if (span.proposed && span.confidence) this.#say(`Proposed with ${Math.round(100 * span.confidence)}% confidence: ${this.#described(span)}.`);
    });
    player.addEventListener("timeupdate", () => {
      if (this.#mark !== undefined) this.showDraft(this.#mark, this.#now);
      if (!this.#playUntil) return;
      const [start, stop] = this.#playUntil;
      if (this.#now >= start - this.clip.step && this.#now < stop - this.clip.step) return;
      this.#playUntil = undefined;
      player.pause();
    });
    this.addEventListener("click", ({ target }) => this.actions[target.dataset.action]?.());
    document.addEventListener("keydown", (event) => this.isConnected && onKey(this, event));
    if (!this.editable) return;
    timeline.querySelector(".rows").onpointerdown = (event) => event.button || drag(this, event);
    for (const [name, box] of Object.entries(this.boxes)) {
      box.onchange = () => this.#typed(name, box);
      box.onkeydown = (event) => {
        if (event.isComposing || !["Enter", "Escape"].includes(event.key)) return;
        if (event.key === "Escape") this.choose(this.#chosen);
        event.preventDefault();
        event.stopPropagation();
        box.blur(); // which sends the change
        this.refocus();
      };
    }
  }

  #typed(name, box) {
    const span = this.#chosen;
    const text = oneLine(box.value);
    if (!span) return;
    if (name === "label" && text !== span.label) {
      this.#renamed ??= span.label;
      this.#edit("Named", span, [[span, { label: text }]]);
    } else if (name === "tier" && text && text !== span.tier) this.#transfer("Moved", span, { tier: text });
    else if (box.type === "number" && text) this.reshape({ [name]: this.layout.frameAt(box.valueAsNumber) });
    this.choose(this.#chosen);
  }
}

const oneLine = (text) => text.trim().split(/\s+/).join(" ");

customElements.define("span-editor", SpanEditor);
