"""A model's judgement of one dance: which style, how surely, when and why, or why it will not say."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from itertools import groupby
from typing import Any

import numpy as np
import plotly.graph_objects as go

from workers.errors import InputError
from workers.evaluation.recipe import Features, shares
from workers.judgement import LEAST_CONFIDENCE, Judgement, Thresholds, thresholds_of
from workers.motion.motion import Motion
from workers.names import spoken
from workers.plots import Plot, named_axis, new_figure
from workers.style.body import RATE
from workers.style.default_recipe import DefaultRecipe, has_guessed_depth, pooled, sharpened
from workers.style.descriptors import WINDOW, feature_names
from workers.style.laban import MEASURES, Norms, Standing
from workers.style.model import Head, StyleModel
from workers.style.visibility import in_words
from workers.types import FloatArray

TELLING = 0.15
"""The least difference in rank that is worth a word."""
LISTED_STYLES = 10
PLAINLY_EVERYDAY = 0.7
"""Of the way from a style to everyday movement. A dance that the model does not know often gets halfway."""


class StyleJudgement(Judgement):
    def plots(self) -> list[Plot]:
        if self.label is None:
            return []
        laban = _laban_plot(self.details["laban"], spoken(self.label))
        return [laban, _chances_plot(self.probabilities, self.answered)]


def judge(model: StyleModel, motion: Motion, point: Thresholds | None = None) -> Judgement:
    """The thresholds of `point` are on the scale of a run's probabilities, which are not calibrated."""
    try:
        clip = described(model, motion)
        head, features, by_window = _by_window(model, clip)
    except InputError as error:
        return StyleJudgement(None, 0, answered=False, message=str(error), probabilities={})
    uncalibrated = pooled(by_window)
    chances = sharpened(uncalibrated, head.limits.power)
    best, rival = np.argsort(-chances)[:2].tolist()
    names = list(map(spoken, model.styles))

    refusal = _strangeness(model, head, clip, best)
    least = thresholds_of(point, model.styles)[best] if point else LEAST_CONFIDENCE
    if not refusal and (uncalibrated if point else chances)[best] < least:
        refusal = f"Not sure enough to say; the likeliest are {names[best]} and {names[rival]}."
    rounded = [round(chance, 4) for chance in chances.tolist()]
    return StyleJudgement(
        label=model.styles[best],
        confidence=rounded[best],
        answered=not refusal,
        message=refusal or f"{names[best]}, with {rounded[best]:.0%} confidence.",
        probabilities=dict(zip(model.styles, rounded, strict=True)),
        details={
            "seconds": motion.seconds,
            "dimensions": head.dimensions,
            "reasons": _reasons(head, features, names, best, rival),
            "timeline": _timeline(
                model.styles, by_window, features["starts"], head.limits.power, motion.seconds
            ),
            "laban": [asdict(standing) for standing in head.norms.compare(features["profile"], best)],
        },
    )


def style_probabilities(model: StyleModel, motion: Motion) -> FloatArray:
    """Shape (styles,), calibrated."""
    head, _, by_window = _by_window(model, described(model, motion))
    return sharpened(pooled(by_window), head.limits.power)


def described(model: StyleModel, motion: Motion) -> dict[int, Features]:
    """Its features by their dimensions: flat, and with depth where the model can trust that."""
    has_depth = motion.dimensions == 3 and (model.learnt_guessed_depth or not has_guessed_depth(motion))
    recipes = [DefaultRecipe(dimensions, model.body) for dimensions in ((2, 3) if has_depth else (2,))]
    return {recipe.dimensions: recipe.features(motion, for_training=False) for recipe in recipes}


def _by_window(model: StyleModel, clip: dict[int, Features]) -> tuple[Head, Features, FloatArray]:
    """The first head that suits the clip, the features that it reads, and its probabilities."""
    for head in model.heads:
        if (features := clip.get(head.dimensions)) and head.suits(features["windows"]):
            return head, features, head.discriminant.probabilities(features["windows"])
    raise InputError(
        f"The clip shows only the {in_words(clip[2]['shown'])}, which this model cannot judge by; "
        "use a recording that shows more of the body."
    )


def _strangeness(model: StyleModel, head: Head, clip: dict[int, Features], best: int) -> str:
    """Why the clip is none of the model's styles, in a sentence. Empty where it may be one."""
    features, discriminant, everyday = clip[head.dimensions], head.discriminant, head.everyday
    windows = features["windows"]
    if _is_too_still(head.norms, features["profile"]):
        return "The dancer moves less than in any clip that the model learnt from."
    drifts = everyday and everyday.drift(windows, discriminant, best) > head.limits.drift
    if everyday and drifts and everyday.share_of_the_way(windows, discriminant, best) > PLAINLY_EVERYDAY:
        return "This looks more like everyday movement than like any style that the model knows."
    is_strange = discriminant.strangeness(windows, best) > head.limits.strangeness
    if drifts or is_strange or (model.gate and model.gate.is_shut(clip[2]["windows"])):
        return f"This is unlike the styles that the model knows; the nearest is {spoken(model.styles[best])}."
    return ""


def _is_too_still(norms: Norms, profile: FloatArray) -> bool:
    """Not asked of a clip that hides limbs which the training clips showed, since those may be what moves."""
    hidden = np.isnan(profile) & np.isfinite(norms.quantiles[0])
    return all(MEASURES[index].name == "Travel" for index in np.flatnonzero(hidden)) and norms.is_too_still(
        profile
    )


def _timeline(
    styles: list[str], by_window: FloatArray, starts: np.ndarray, power: float, seconds: float
) -> list[dict[str, Any]]:
    """Each window is judged with those that overlap it. Gaps in the recording stay gaps."""
    firsts, lasts = np.searchsorted(starts, [starts - WINDOW + 1, starts + WINDOW])
    chances = sharpened(np.array([pooled(by_window[a:b]) for a, b in zip(firsts, lasts, strict=True)]), power)
    halfway = (starts[:-1] + starts[1:] + WINDOW) / 2
    overlapping = np.diff(starts) < WINDOW
    opens = np.r_[starts[0], np.where(overlapping, halfway, starts[1:])] / RATE
    closes = np.r_[np.where(overlapping, halfway, starts[:-1] + WINDOW), starts[-1] + WINDOW] / RATE
    closes = closes.clip(max=seconds)
    passages, best = np.r_[0, np.cumsum(~overlapping)], chances.argmax(axis=1)
    entries = []
    for (_, style), group in groupby(range(len(starts)), lambda window: (passages[window], best[window])):
        windows = list(group)
        start, end = round(float(opens[windows[0]]), 2), round(float(closes[windows[-1]]), 2)
        confidence = round(float(chances[windows, style].mean()), 3)
        entries.append({"start": start, "end": end, "style": styles[style], "confidence": confidence})
    return entries


def _reasons(head: Head, clip: Features, styles: Sequence[str], best: int, rival: int) -> list[str]:
    """Traits from the Laban profile, which describe the clip, and then what the classifier itself weighed."""
    own, against = (head.norms.compare(clip["profile"], style) for style in (best, rival))
    names = [feature_names(head.dimensions)[column] for column in head.discriminant.columns.tolist()]
    weighed = list(shares(names, head.discriminant.evidence(clip["windows"], best, rival)))[:3]
    return [
        *_traits(own, against, styles[best], styles[rival]),
        f"Between {styles[best]} and {styles[rival]}, the model weighed most: {'; '.join(weighed)}.",
    ]


def _traits(own: list[Standing], against: list[Standing], style: str, rival: str) -> Iterator[str]:
    shared = [one for one in sorted(own, key=_agreement, reverse=True)[:3] if _agreement(one) > TELLING**2]
    for one in shared:
        yield f"{_trait(one, beside=0.5).capitalize()}, as is usual in {style}."

    ordinary = {one.measure for one in own if _departure(one) <= 0 and one not in shared}
    contrasts = [one for one in against if one.measure in ordinary and _departure(one) > 0]
    if clearest := sorted(contrasts, key=_departure, reverse=True)[:2]:
        yield f"Unlike most {rival}: {' and '.join(_trait(one, beside=one.middle) for one in clearest)}."

    odd = max(own, key=_departure)
    if _departure(odd) > TELLING:
        yield f"Unusual for {style}: {_trait(odd, beside=odd.middle)}."


def _agreement(standing: Standing) -> float:
    """Large where the clip and the style both stand out, and in the same direction."""
    return (standing.rank - 0.5) * (standing.middle - 0.5)


def _departure(standing: Standing) -> float:
    """How far outside the style's range the clip is; negative inside it."""
    return max(standing.low - standing.rank, standing.rank - standing.high)


def _trait(standing: Standing, beside: float) -> str:
    return standing.measure.high if standing.rank > beside else standing.measure.low


def _chances_plot(probabilities: Mapping[str, float], answered: bool) -> Plot:
    styles = sorted(probabilities, key=lambda style: -probabilities[style])[:LISTED_STYLES]
    bars = go.Bar(
        x=[probabilities[style] for style in styles],
        y=list(range(len(styles))),
        orientation="h",
        texttemplate="%{x:.0%}",
        hoverinfo="skip",
        marker_opacity=1 if answered else 0.45,
        textposition="auto" if answered else "outside",
        cliponaxis=False,
    )
    layout = {
        "xaxis": {"tickformat": ".0%", "range": [0, 1], "fixedrange": True},
        "yaxis": named_axis(list(map(spoken, styles)), autorange="reversed", showgrid=False, fixedrange=True),
        "height": 560,
    }
    caption = "Calibrated on held-out clips." if answered else "If it had to be one of the model's styles."
    return Plot("probabilities", "How likely each style is", new_figure(bars, layout), caption)


def _laban_plot(laban: Sequence[Mapping[str, Any]], style: str) -> Plot:
    measures = [standing["measure"] for standing in laban]
    rows = [[measure["category"] for measure in measures], [measure["name"] for measure in measures]]
    ends = [f"from {measure['low']} to {measure['high']}" for measure in measures]
    usual = go.Bar(
        name="The style's usual range",
        base=[standing["low"] for standing in laban],
        x=[standing["high"] - standing["low"] for standing in laban],
        y=rows,
        orientation="h",
        opacity=0.35,
        width=0.6,
        hoverinfo="skip",
    )
    clip = go.Scatter(
        name="This clip",
        x=[standing["rank"] for standing in laban],
        y=rows,
        text=ends,
        mode="markers",
        marker={"size": 11, "symbol": "diamond"},
        hovertemplate="%{x:.0%} of the way<br>%{text}<extra></extra>",
    )
    scale = {"tickvals": [0, 0.5, 1], "ticktext": ["Least", "Middle", "Most"], "range": [-0.04, 1.04]}
    layout = {
        "xaxis": {"fixedrange": True, **scale},
        "yaxis": {"autorange": "reversed", "showgrid": False, "fixedrange": True, "dividercolor": "gray"},
        "height": 560,
    }
    caption = f"Its place among all the training clips, beside the middle 80% of those of {style}."
    return Plot("laban", "Laban profile", new_figure([usual, clip], layout), caption)
