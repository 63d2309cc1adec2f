"""Spans as clips of their own, for a style classifier to learn from."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from workers.errors import InputError
from workers.motion.motion import Motion, cuts_within
from workers.spans.span import TimedSpan
from workers.style.visibility import SHORTEST_SECONDS


def frames_to_learn(
    span: TimedSpan, fps: float, frames: int, least_seconds: float = SHORTEST_SECONDS
) -> tuple[int, int]:
    """Its first frame and the first after it. A short span is widened about its middle."""
    start, stop = round(span.start_seconds * fps), min(round(span.stop_seconds * fps), frames)
    length = min(max(stop - start, int(np.ceil(least_seconds * fps))), frames)
    first = int(np.clip((start + stop - length) // 2, 0, frames - length))
    return first, first + length


def excerpt(motion: Motion, start: int, stop: int) -> Motion:
    def cut(values: Any) -> Any:
        return None if values is None else values[start:stop].copy()

    return replace(
        motion,
        positions=cut(motion.positions),
        filled=cut(motion.filled),
        image_points=cut(motion.image_points),
        cuts=cuts_within(slice(start, stop), motion.cuts),
    )


class SpanExamples(NamedTuple):
    clips: list[Motion]
    labels: list[str]
    hold_out: dict[str, list[Any]]


def span_examples(
    clips: Sequence[Motion],
    spans: Sequence[Sequence[TimedSpan]],
    hold_out: Mapping[str, Sequence[Any]] | None = None,
) -> SpanExamples:
    """The arguments of `fit` and `cross_validate`, from each clip's spans. Unnamed spans are left out.

    `hold_out` has a value for each clip. The result also holds out each recording, with its copies.
    """
    from workers.copies import find_copies, fingerprint

    by_clip = dict(hold_out or {})
    if any(len(values) != len(clips) for values in (spans, *by_clip.values())):
        raise InputError(
            f"Give a list of spans, and a value of each field, for each of the {len(clips)} clips."
        )
    by_clip["recording"] = find_copies([fingerprint(clip) for clip in clips]).tolist()
    named = [(position, span) for position, listed in enumerate(spans) for span in listed if span.label]
    if len(tiers := {span.tier for _, span in named}) > 1:
        raise InputError(f"The spans are in {len(tiers)} tiers; keep those of one, such as “{min(tiers)}”.")
    for position, span in named:
        if span.start_seconds >= clips[position].seconds:
            raise InputError(
                f"“{span.label}” starts after the end of the clip at index {position}; check its times."
            )
    return SpanExamples(
        [excerpt(clips[n], *frames_to_learn(span, clips[n].fps, clips[n].frames)) for n, span in named],
        [span.label for _, span in named],
        {name: [values[position] for position, _ in named] for name, values in by_clip.items()},
    )
