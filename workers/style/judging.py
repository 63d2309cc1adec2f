"""A model's judgement of one clip: which style, how surely, when and why, or why it will not say."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from workers.motion.motion import Motion
from workers.style.body import RATE
from workers.style.default import DefaultRecipe, has_guessed_depth, pooled, sharpened
from workers.style.descriptors import WINDOW, feature_names
from workers.style.everyday import ACTIVITIES
from workers.style.laban import Standing
from workers.style.model import Head, StyleModel
from workers.style.recipe import Features, shares
from workers.types import FloatArray

LEAST_CONFIDENCE = 0.5
TELLING = 0.15
"""How far from the middle rank a measure must lie to be worth a word."""


@dataclass(frozen=True)
class Span:
    start: float
    end: float
    style: str
    confidence: float


@dataclass(frozen=True)
class Judgement:
    style: str
    probabilities: dict[str, float]
    refusal: str
    """Why it abstains, in a sentence; empty when it answers."""
    timeline: list[Span]
    laban: list[Standing]
    reasons: list[str]
    dimensions: int


def judge(model: StyleModel, motion: Motion, thresholds: Sequence[float] = ()) -> Judgement:
    """`thresholds`, by style and on the scale of a run's probabilities, replace `LEAST_CONFIDENCE`."""
    has_depth = motion.dimensions == 3 and (model.learnt_guessed_depth or not has_guessed_depth(motion))
    clip = {d: DefaultRecipe(d).features(motion, for_training=False) for d in ((2, 3) if has_depth else (2,))}
    return judge_features(model, clip, thresholds)


def judge_features(
    model: StyleModel, clip: dict[int, Features], thresholds: Sequence[float] = ()
) -> Judgement:
    head = next(h for h in model.heads if h.dimensions in clip and h.suits(clip[h.dimensions]["windows"]))
    features = clip[head.dimensions]
    by_window = head.discriminant.probabilities(features["windows"])
    uncalibrated = pooled(by_window)
    probabilities = sharpened(uncalibrated, head.power)
    best, rival = np.argsort(-probabilities)[:2].tolist()
    is_sure = (
        uncalibrated[best] >= thresholds[best] if thresholds else probabilities[best] >= LEAST_CONFIDENCE
    )
    activities = model.gate.chances(clip[2]["windows"])

    refusal = ""
    if activities.sum() > model.gate.limit:
        refusal = (
            f"This looks more like {ACTIVITIES[activities.argmax()]} than any style that the model knows."
        )
    elif head.discriminant.strangeness(features["windows"], best) > head.strangest:
        refusal = f"This is unlike the styles that the model knows; the nearest is {model.styles[best]}."
    elif not is_sure:
        refusal = f"Not sure enough to say; the likeliest are {model.styles[best]} and {model.styles[rival]}."

    laban = head.norms.compare(features["profile"], best)
    tipping = _tipping(head, features["windows"], best, rival)
    return Judgement(
        style=model.styles[best],
        probabilities=dict(zip(model.styles, probabilities.tolist(), strict=True)),
        refusal=refusal,
        timeline=_timeline(model.styles, by_window, features["starts"], head.power),
        laban=laban,
        reasons=[
            *_resemblances(laban, model.styles[best]),
            f"Between {model.styles[best]} and {model.styles[rival]}, the model weighed most: {tipping}.",
        ],
        dimensions=head.dimensions,
    )


def _timeline(styles: list[str], by_window: FloatArray, starts: np.ndarray, power: float) -> list[Span]:
    """Each window is judged with those that overlap it. Gaps in the recording stay gaps."""
    firsts, lasts = np.searchsorted(starts, [starts - WINDOW + 1, starts + WINDOW])
    chances = sharpened(np.array([pooled(by_window[a:b]) for a, b in zip(firsts, lasts, strict=True)]), power)
    halfway = (starts[:-1] + starts[1:] + WINDOW) / 2
    overlapping = np.diff(starts) < WINDOW
    opens = np.r_[starts[0], np.where(overlapping, halfway, starts[1:])] / RATE
    closes = np.r_[np.where(overlapping, halfway, starts[:-1] + WINDOW), starts[-1] + WINDOW] / RATE
    passages, best = np.r_[0, np.cumsum(~overlapping)], chances.argmax(axis=1)
    spans = []
    for (_, style), group in groupby(range(len(starts)), lambda window: (passages[window], best[window])):
        windows = list(group)
        start, end, confidence = opens[windows[0]], closes[windows[-1]], chances[windows, style].mean()
        spans.append(
            Span(round(float(start), 2), round(float(end), 2), styles[style], round(float(confidence), 3))
        )
    return spans


def _resemblances(laban: list[Standing], style: str) -> list[str]:
    """The traits in which the clip and the style stand out together, and the one where they differ most."""

    def trait(standing: Standing, is_high: bool) -> str:
        return standing.measure.high if is_high else standing.measure.low

    def agreement(standing: Standing) -> float:
        return (standing.rank - 0.5) * (standing.middle - 0.5)

    def departure(standing: Standing) -> float:
        return max(standing.low - standing.rank, standing.rank - standing.high)

    shared = [one for one in sorted(laban, key=agreement, reverse=True)[:3] if agreement(one) > TELLING**2]
    sentences = [f"{trait(one, one.rank > 0.5).capitalize()}, as is usual in {style}." for one in shared]
    odd = max(laban, key=departure)
    if departure(odd) > TELLING:
        sentences.append(f"{trait(odd, odd.rank > odd.high).capitalize()}, by the standards of {style}.")
    return sentences


def _tipping(head: Head, windows: FloatArray, best: int, rival: int) -> str:
    subjects = [feature_names(head.dimensions)[column] for column in head.discriminant.columns.tolist()]
    weighed = shares(subjects, head.discriminant.evidence(windows, best, rival))
    return "; ".join(list(weighed)[:3])
