// Where a clip's spans lie, and where they may go. It counts in frames of the untrimmed clip, so that a page
// that was opened before a trim still puts spans in their place.
import { clamp } from "./span-timeline.js";

export class SpanLayout {
  constructor(clip, store) {
    Object.assign(this, { clip, store });
  }

  frameAt(seconds) {
    const { first, end, rate, step } = this.clip;
    return Math.min(first + Math.round((seconds * rate) / step) * step, end);
  }

  secondsAt(frame) {
    const { first, end, rate } = this.clip;
    return (clamp(frame, first, end) - first) / rate;
  }

  rowmates({ tier, proposed }) {
    return this.store.spans.filter((span) => span.tier === tier && span.proposed === proposed);
  }

  /** The frames round a moment that a tier leaves free, or nothing if a span is there. */
  gapAt(tier, frame) {
    const spans = this.rowmates({ tier, proposed: false });
    const low = Math.max(this.clip.first, spans.findLast((span) => span.start_frame <= frame)?.stop_frame ?? 0);
    const high = Math.min(this.clip.end, spans.find((span) => span.start_frame > frame)?.start_frame ?? Infinity);
    return low <= frame && frame < high ? [low, high] : undefined;
  }

  /** The edit that gives a span new edges. It shortens a neighbour in its way, and with `joined` one that it touches follows. */
  reshaped(span, { start = span.start_frame, stop = span.stop_frame, joined = false }) {
    const { first, end, step } = this.clip;
    const mates = this.rowmates(span);
    const [before, after] = [mates[mates.indexOf(span) - 1], mates[mates.indexOf(span) + 1]];
    const low = Math.min(span.start_frame, Math.max(first, before ? before.start_frame + step : 0));
    const high = Math.max(span.stop_frame, Math.min(end, after ? after.stop_frame - step : Infinity));
    if (start === span.start_frame) stop = clamp(stop, Math.min(Math.max(start, first) + step, span.stop_frame), high);
    else if (stop === span.stop_frame) start = clamp(start, low, Math.max(Math.min(stop, end) - step, span.start_frame));
    else {
      const shift = clamp(start - span.start_frame, low - span.start_frame, high - span.stop_frame);
      [start, stop] = [span.start_frame + shift, span.stop_frame + shift];
    }
    const [shrinking, growing] = [[], []]; // in this order, so that no two overlap on the way
    if (before && start < before.stop_frame) shrinking.push([before, { stop_frame: start }]);
    else if (joined && before?.stop_frame === span.start_frame && start > span.start_frame) growing.push([before, { stop_frame: start }]);
    if (after && stop > after.start_frame) shrinking.push([after, { start_frame: stop }]);
    else if (joined && after?.start_frame === span.stop_frame && stop < span.stop_frame) growing.push([after, { start_frame: stop }]);
    return { start, stop, changes: [...shrinking, [span, { start_frame: start, stop_frame: stop }], ...growing] };
  }
}
