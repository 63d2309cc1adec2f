"""Training a model on all the clips. Its calibration and limits come from held-out folds alone."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Self

import numpy as np

from workers.errors import InputError
from workers.evaluation.design import Design, subset
from workers.evaluation.folds import Fold, groupings
from workers.evaluation.recipe import Features, Recipe
from workers.evaluation.sample import Sample
from workers.style.camera import AZIMUTHS
from workers.style.default_recipe import DefaultRecipe, known_columns, pooled, sharpened, training_windows
from workers.style.descriptors import essential_columns
from workers.style.discriminant import Discriminant, fit_discriminant
from workers.style.everyday import ACTIVITIES, everyday_motion
from workers.style.laban import Norms
from workers.style.model import Gate, Head, StyleModel
from workers.style.validation import StyleValidation
from workers.types import FloatArray, IntArray, Progress, ignore_progress

STRANGE_SHARE = 0.1
EVERYDAY_SHARE = 0.02
"""The most of the held-out dances that each of the two limits turns away."""
NEVER_STRANGE, NEVER_EVERYDAY = 2.4, 0.05
"""The lowest limits. Clips that are all very alike would otherwise set them absurdly tight."""
EVERYDAY_CLIPS = (15, 60)
"""Of each activity: as many as there are dances, within these bounds."""

Learn = Callable[[Sequence[Features], IntArray, IntArray], Discriminant]
"""Learns from clips, their labels and the columns to use."""


@dataclass(frozen=True, eq=False)
class TrainingSet:
    """The clips that a model learns from, and folds of those alone."""

    sample: Sample
    features: Mapping[int, Sequence[Features]]
    """Every clip's features by their dimensions: 2, and also 3 where the clips have depth."""
    folds: Sequence[Fold]
    groups: IntArray
    """Each clip's dancer, or whatever was held out first."""

    @classmethod
    def of(
        cls,
        validation: StyleValidation,
        dimensions: int,
        features_of: Callable[[int, Recipe], Features],
        progress: Progress = ignore_progress,
    ) -> Self:
        """The clips that a cross-validation was allowed to learn from."""
        design, whole = validation.design, validation.sample
        chosen = validation.intake.usable(whole) & subset(whole, design.train_on)
        sample = whole.only(chosen)
        try:
            folds = design.deal_all(sample)
        except InputError:  # a subset such as one dancer's clips has nobody to hold out
            design = Design(folds=design.folds, seed=design.seed)
            folds = design.deal_all(sample)
        features: dict[int, list[Features]] = {2: [], dimensions: []}
        for done, position in enumerate(np.flatnonzero(chosen).tolist(), start=1):
            for each, described in features.items():
                described.append(features_of(position, DefaultRecipe(each)))
            progress(done / len(sample))
        groups, *_ = groupings(sample, design.hold_out).values()
        return cls(sample, features, folds, groups)


def train_model(
    training: TrainingSet, *, guessed_depth: bool = False, seed: int = 0, progress: Progress = ignore_progress
) -> StyleModel:
    """`guessed_depth` says that some of the clips have a pose tracker's depth."""
    clips, labels, folds = training.features, training.sample.truth, training.folds
    layouts = [
        (dimensions, columns)
        for dimensions in sorted(clips, reverse=True)
        for columns in _column_choices(clips[dimensions], dimensions)
    ]
    fits = count(1)

    def fit(features: Sequence[Features], classes: IntArray, columns: IntArray) -> Discriminant:
        discriminant = fit_discriminant([training_windows(clip) for clip in features], classes, columns)
        progress(next(fits) / ((len(layouts) + 1) * (len(folds) + 1)))
        return discriminant

    heads = [_head(fit, clips[d], labels, folds, d, columns) for d, columns in layouts]
    return StyleModel(
        training.sample.classes, heads, _gate(fit, clips[2], labels, folds, seed), guessed_depth
    )


def calibrating_power(probabilities: FloatArray, truth: IntArray) -> float:
    """The power of least log loss. As in Platt's method, a few right answers do not prove certainty."""
    clips, classes = probabilities.shape
    doubt = 1 / (clips + 2)
    targets = np.eye(classes)[truth] * (1 - doubt) + doubt / classes
    powers = np.geomspace(0.02, 4, 200)
    losses = [-np.sum(targets * np.log(sharpened(probabilities, power) + 1e-12)) for power in powers]
    return float(powers[np.argmin(losses)])


def _column_choices(clips: Sequence[Features], dimensions: int) -> list[IntArray]:
    """All that the clips have, and then what any recording has, where that is less."""
    known, essential = known_columns(clips), essential_columns(dimensions)
    return [known, essential] if len(known) > len(essential) else [essential]


def _head(
    fit: Learn,
    clips: Sequence[Features],
    labels: IntArray,
    folds: Sequence[Fold],
    dimensions: int,
    columns: IntArray,
) -> Head:
    probabilities, strangeness = np.zeros((len(clips), labels.max() + 1)), []
    for fold in folds:
        partial = fit([clips[clip] for clip in fold.train.tolist()], labels[fold.train], columns)
        for clip in fold.test.tolist():
            windows = _as_filmed(clips[clip], clip)
            chances = pooled(partial.probabilities(windows))
            probabilities[clip, partial.classes] = chances
            strangeness.append(partial.strangeness(windows, int(chances.argmax())))
    tested = np.concatenate([fold.test for fold in folds])
    profiles = [np.atleast_2d(clip.get("view_profiles", clip["profile"])) for clip in clips]
    return Head(
        dimensions,
        calibrating_power(probabilities[tested], labels[tested]),
        max(_limit(strangeness, STRANGE_SHARE), NEVER_STRANGE),
        fit(clips, labels, columns),
        Norms.of(np.vstack(profiles), labels.repeat([len(views) for views in profiles])),
    )


def _gate(fit: Learn, clips: Sequence[Features], labels: IntArray, folds: Sequence[Fold], seed: int) -> Gate:
    random = np.random.default_rng(seed)
    activities = np.arange(len(ACTIVITIES)).repeat(np.clip(len(clips), *EVERYDAY_CLIPS))
    everyday = [
        DefaultRecipe(2).features(everyday_motion(ACTIVITIES[n], random)) for n in activities.tolist()
    ]

    def with_everyday(dances: IntArray) -> Discriminant:
        features = [*(clips[clip] for clip in dances.tolist()), *everyday]
        return fit(features, np.r_[labels[dances], labels.max() + 1 + activities], essential_columns(2))

    chances = []
    for fold in folds:
        partial = Gate(with_everyday(fold.train), limit=1)
        chances += [partial.chances(_as_filmed(clips[clip], clip)).sum() for clip in fold.test.tolist()]
    return Gate(with_everyday(np.arange(len(clips))), max(_limit(chances, EVERYDAY_SHARE), NEVER_EVERYDAY))


def _as_filmed(clip: Features, number: int) -> FloatArray:
    """Real video is seldom clean and square on, so held-out clips take the simulated cameras in turn."""
    return clip["views"][number % len(AZIMUTHS)].astype(np.float32) if "views" in clip else clip["windows"]


def _limit(held_out: Sequence[float], share: float) -> float:
    return float(np.quantile(held_out, 1 - share, method="higher"))
