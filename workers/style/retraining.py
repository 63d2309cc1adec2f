"""How a style model learns from feedback: its classes' means move, then each pair's weights."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from workers.errors import InputError
from workers.evaluation.challenge import Original
from workers.evaluation.examples import LEAST_MASS, Examples
from workers.motion.motion import Motion
from workers.style.default_recipe import pooled, sharpened, training_windows
from workers.style.descriptors import FEATURE_VERSION, width
from workers.style.discriminant import SOFTNESS, Discriminant, fit_discriminant
from workers.style.judging import described
from workers.style.model import Head, StyleModel
from workers.style.prior import usual_doubts
from workers.style.training import TrainingSet
from workers.types import BoolArray, FloatArray

WINDOWS = 6
"""Feedback keeps this many of a clip's windows."""
OLD_MEAN = 0.15
"""The weight of a class's present mean, where its feedback has 1."""
STIFFNESS = 0.1
STEPS = 25


def summary(windows: Mapping[int, FloatArray], version: int = FEATURE_VERSION) -> FloatArray:
    """Windows from all through a clip: its flat features, then those with depth, or NaN where it has none."""
    parts = [windows.get(d, np.full((1, width(d)), np.nan))[:, : width(d, version)] for d in (2, 3)]
    spaced = [part[np.linspace(0, len(part) - 1, WINDOWS).round().astype(int)] for part in parts]
    return np.hstack(spaced).astype(np.float16)


def summary_of(model: StyleModel, motion: Motion) -> FloatArray:
    """With the features of the model's day, so that all the feedback on one model is of one size."""
    windows = {dimensions: each["windows"] for dimensions, each in described(model, motion).items()}
    return summary(windows, model.feature_version)


def translate(stored: FloatArray, source: StyleModel, target: StyleModel) -> FloatArray:
    """Rows of `summary_of` one model, as today's summaries for another.

    A feature that only the target has is given its middle value there, which speaks for no style.
    """
    parts = np.split(stored.reshape(len(stored), WINDOWS, -1), [width(2, source.feature_version)], axis=2)
    widened = []
    for dimensions, part in zip((2, 3), parts, strict=True):
        middle = np.full(width(dimensions), np.nan, stored.dtype)
        for head in reversed(target.heads):
            if head.dimensions == dimensions:
                middle[head.discriminant.columns] = head.discriminant.means.mean(axis=0)
        added = np.tile(middle[part.shape[2] :], (*part.shape[:2], 1))
        added[np.isnan(part[:, 0]).all(axis=1)] = np.nan
        widened += [part, added]
    return np.concatenate(widened, axis=2)


def original_dances(model: StyleModel, training: TrainingSet) -> Original:
    """The clips that the model was trained on, with the folds in which it could learn every style."""
    summaries = [
        summary({each: training_windows(clips[position]) for each, clips in training.features.items()})
        for position in range(len(training.sample))
    ]
    labels = np.array([model.styles.index(label) for label in training.sample.labels])
    folds = [fold for fold in training.folds if len(set(labels[fold.train])) == len(model.styles)]
    return Original(Examples(np.array(summaries), labels, training.groups, np.ones(len(labels))), folds)


def seen_by(head: Head, features: FloatArray) -> tuple[FloatArray, BoolArray]:
    """The head's part of each summary, and which clips have all that it needs."""
    windows = features[..., : width(2)] if head.dimensions == 2 else features[..., width(2) :]
    return windows, np.isfinite(windows[:, 0, head.discriminant.columns].sum(axis=1, dtype=float))


class StyleLearner:
    def probabilities(self, model: StyleModel, features: FloatArray) -> FloatArray:
        chances, open_ = np.zeros((len(features), len(model.styles))), np.ones(len(features), bool)
        for head in model.heads:
            windows, suited = seen_by(head, features)
            for clip in np.flatnonzero(suited & open_):
                by_window = head.discriminant.probabilities(windows[clip].astype(np.float32))
                chances[clip, head.discriminant.classes] = sharpened(pooled(by_window), head.limits.power)
            open_ &= ~suited
        return chances

    def recall(self, model: StyleModel) -> None:
        """`adapt` already starts from each class's mean, which is all that it remembers."""

    def adapt(self, model: StyleModel, examples: Examples, firmness: float) -> StyleModel:
        heads = []
        for head in model.heads:
            windows, suited = seen_by(head, examples.features)
            usable = replace(examples, features=windows)[suited]
            heads.append(replace(head, discriminant=_adapted(head.discriminant, usable, firmness)))
        return replace(model, heads=heads)

    def retrain(self, model: StyleModel, examples: Examples) -> StyleModel:
        return self.adapt(model, examples, firmness=1)

    def refit(self, model: StyleModel, examples: Examples) -> StyleModel:
        heads = []
        for head in model.heads:
            windows, suited = seen_by(head, examples.features)
            labels = examples.labels[suited]
            if len(np.unique(labels)) == len(model.styles):
                columns, doubts = head.discriminant.columns, usual_doubts(head.dimensions)
                fitted = fit_discriminant(list(windows[suited]), labels, columns, doubts=doubts)
                # The head's limit of strangeness was measured along its own axes.
                heads.append(replace(head, discriminant=replace(fitted, axes=head.discriminant.axes)))
        if not heads:
            missing = np.delete(model.styles, np.unique(examples.labels))[0]
            raise InputError(
                f"No feedback on “{missing}” is left to learn from; review some, or add the original data."
            )
        return replace(model, heads=heads)


def _adapted(old: Discriminant, examples: Examples, firmness: float) -> Discriminant:
    if not len(examples):
        return old
    masses = examples.masses(len(old.classes))
    windows = examples.features[..., old.columns].astype(np.float32)
    shares = (examples.weights * (examples.labels == old.classes[:, None])).astype(np.float32)
    inertia = OLD_MEAN * firmness
    means = (shares @ windows.mean(axis=1) + inertia * old.means) / (shares.sum(axis=1) + inertia)[:, None]
    spread = (windows - means[examples.labels, None]).std(axis=(0, 1)) + means.std(axis=0) + 1e-3

    weights = old.weights.copy()
    for pair, (first, second) in enumerate(zip(*old.pairs, strict=True)):
        if min(masses[first], masses[second]) >= LEAST_MASS:
            own = np.isin(examples.labels, [first, second])
            signs = np.where(examples.labels[own] == first, 1, -1).astype(np.float32)
            offsets = (windows[own] - (means[first] + means[second]) / 2) * signs[:, None, None]
            weights[pair] += _change_of_weights(
                offsets, examples.weights[own], weights[pair], spread, firmness
            )
    return replace(old, weights=weights, means=means)


def _change_of_weights(
    offsets: FloatArray, shares: FloatArray, weights: FloatArray, spread: FloatArray, firmness: float
) -> FloatArray:
    """Logistic regression for one pair, held towards its weights. Each offset should score above zero."""
    from scipy.optimize import minimize
    from scipy.special import expit

    rows = offsets.reshape(-1, len(weights))
    margins, inputs = rows @ weights / SOFTNESS, rows / spread
    shares, stiffness = (shares / shares.sum() / WINDOWS).repeat(WINDOWS), STIFFNESS * firmness

    def loss(change: FloatArray) -> tuple[float, FloatArray]:
        scores = margins + inputs @ change.astype(np.float32)
        gradient = stiffness * change - (shares * expit(-scores)).astype(np.float32) @ inputs
        return float(shares @ np.logaddexp(0, -scores) + stiffness / 2 * change @ change), gradient

    change = minimize(loss, np.zeros(len(weights)), jac=True, method="L-BFGS-B", options={"maxiter": STEPS}).x
    return SOFTNESS * change / spread
