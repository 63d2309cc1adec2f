"""A style model's proposals for the spans of a clip."""

from dataclasses import replace
from typing import TYPE_CHECKING

from workers.errors import InputError
from workers.judgement import Thresholds
from workers.motion.motion import Motion
from workers.spans.excerpts import excerpt, frames_to_learn
from workers.spans.span import USUAL_TIER, TimedSpan
from workers.style.body import RATE
from workers.style.descriptors import WINDOW
from workers.style.judging import judge
from workers.style.model import StyleModel

if TYPE_CHECKING:
    from workers.style.estimator import StyleClassifier


SHORTEST_PROPOSAL_SECONDS = 1.5
"""A shorter passage is a single window, which usually straddles two steps."""


def propose_spans(style: "StyleClassifier", clip: Motion, *, tier: str = USUAL_TIER) -> list[TimedSpan]:
    """Where a fitted classifier of the default recipe sees each of its labels in a clip."""
    if not hasattr(style, "model_"):
        raise InputError('Only a fitted StyleClassifier with recipe="default" proposes spans; fit one first.')
    return propose(style.model_, clip, style.operating_point_, tier)


def propose(
    model: StyleModel, motion: Motion, point: Thresholds | None = None, tier: str = USUAL_TIER
) -> list[TimedSpan]:
    """The passages of the model's timeline that it would also name if each were a clip of its own."""
    whole = judge(model, motion, point)
    if whole.label is None:
        raise InputError(whole.message)
    spans = []
    for passage in whole.details["timeline"]:
        span = TimedSpan(passage["start"], min(passage["end"], motion.seconds), passage["style"], tier)
        if span.stop_seconds - span.start_seconds < SHORTEST_PROPOSAL_SECONDS:
            continue
        frames = frames_to_learn(span, motion.fps, motion.frames, least_seconds=WINDOW / RATE)
        alone = judge(model, excerpt(motion, *frames), point)
        if alone.answered and alone.label == span.label:
            spans.append(replace(span, confidence=alone.confidence))
    return spans
