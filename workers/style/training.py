"""Training a model on all the clips, in parts that workers can share. None holds all the clips at once.

`survey` chooses the heads, `fit_heads` fits them, `try_heads` tests their like on a held-out fold, and
`calibrated` sets their limits from those tests alone.
"""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import groupby
from typing import Any, Self, TypedDict, TypeVar

import numpy as np

from workers.errors import InputError
from workers.evaluation.design import Design, subset
from workers.evaluation.fields import field_for
from workers.evaluation.folds import Fold, groupings
from workers.evaluation.recipe import Features, Recipe
from workers.evaluation.sample import Sample
from workers.style.default_recipe import DefaultRecipe, pooled, sharpened, training_windows
from workers.style.discriminant import Discriminant, Moments, solve
from workers.style.everyday import space_for
from workers.style.laban import Norms
from workers.style.layouts import column_choices, having
from workers.style.model import Head, Limits, StyleModel
from workers.style.prior import usual_doubts
from workers.style.validation import StyleValidation
from workers.types import FloatArray, IntArray, Progress, ignore_progress

STRANGE_SHARE = 0.1
EVERYDAY_SHARE = 0.04
"""The most of the held-out dances that each of the two limits turns away."""
NEVER_STRANGE, NEVER_EVERYDAY = 3.6, 1.0
"""The lowest limits. Clips that are very alike, such as one dancer's, would set them too tight for others."""
ROOM_FOR_STRANGERS = 1.35
"""Folds that share their dancers cannot show how far a new dancer drifts."""
ENOUGH_TESTED = 250
"""Clips. Further folds would hardly move the limits."""
ENOUGH_VIEWS = 3600
"""Clips times simulated cameras. On AIST++, more add nothing, and a third fewer cost 2 points."""

T = TypeVar("T")


class Layout(TypedDict):
    """What one head learns from, as JSON."""

    columns: list[int]
    without: list[int]
    """The clips that lack some of those features."""


class Tested(TypedDict):
    """What a head made of a held-out clip, as JSON."""

    label: int
    probabilities: list[float]
    strangeness: float
    drift: float


@dataclass(frozen=True)
class OnDemand(Sequence[T]):
    """A list whose items are fetched each time that they are asked for."""

    fetch: Callable[[int], T]
    keys: Sequence[int]

    def __len__(self) -> int:
        return len(self.keys)

    def __getitem__(self, index: Any) -> Any:
        return self.fetch(self.keys[index])

    def __iter__(self) -> Iterator[T]:
        return map(self.fetch, self.keys)


@dataclass(frozen=True, eq=False)
class TrainingSet:
    """The clips that a model learns from, and folds of those alone."""

    sample: Sample
    features: Mapping[int, Sequence[Features]]
    """Every clip's features by their dimensions: 3 where the clips have depth, and 2."""
    folds: Sequence[Fold]
    groups: IntArray
    """Each clip's dancer, or whatever was held out first."""
    body: str = "all"

    @classmethod
    def of(
        cls,
        validation: StyleValidation,
        recipe: DefaultRecipe,
        features_of: Callable[[int, Recipe], Features],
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

        def described(recipe: Recipe) -> Sequence[Features]:
            return OnDemand(lambda position: features_of(position, recipe), np.flatnonzero(chosen).tolist())

        features = {each.dimensions: described(each) for each in recipes_for(recipe, len(whole))}
        groups, *_ = groupings(sample, design.hold_out).values()
        return cls(sample, features, folds, groups, recipe.body)

    @property
    def holds_out_dancers(self) -> bool:
        dancers = np.array(self.sample.fields.get(field_for("dancer", self.sample.fields), ()))
        return len(dancers) > 0 and not any(
            np.isin(dancers[f.test], dancers[f.train]).any() for f in self.folds
        )

    @cached_property
    def calibration_folds(self) -> list[Fold]:
        """As few as test enough clips, each sharing as little as it can with those before it."""
        chosen, rest = list(self.folds[:1]), list(self.folds[1:])
        while rest and (len(chosen) < 2 or sum(len(fold.test) for fold in chosen) < ENOUGH_TESTED):
            unrelated = [sum(np.isin(fold.test, each.train).mean() for each in chosen) for fold in rest]
            chosen.append(rest.pop(int(np.argmax(unrelated))))
        return chosen


def recipes_for(recipe: DefaultRecipe, clips: int) -> list[DefaultRecipe]:
    """Those whose features a model needs: its run's, and a flat one for video."""
    if recipe.dimensions == 2:
        return [recipe]
    cameras = min(math.ceil(ENOUGH_VIEWS / clips), recipe.cameras)
    return [recipe, replace(recipe, dimensions=2, cameras=cameras)]


def train_model(training: TrainingSet, *, guessed_depth: bool = False) -> StyleModel:
    """All the parts, one after another. `guessed_depth` says that some clips have a pose tracker's depth."""
    heads = []
    for dimensions in sorted(training.features, reverse=True):
        layouts = survey(training, dimensions)
        tests = [try_heads(training, dimensions, layouts, fold) for fold in training.calibration_folds]
        heads += calibrated(training, fit_heads(training, dimensions, layouts), tests)
    return StyleModel(training.sample.classes, heads, guessed_depth, training.body)


def survey(training: TrainingSet, dimensions: int) -> list[Layout]:
    clips = [{"windows": clip["windows"][:1].astype(np.float16)} for clip in training.features[dimensions]]
    return [
        Layout(columns=columns.tolist(), without=np.flatnonzero(~having(clips, columns)).tolist())
        for columns in column_choices(clips, training.sample.truth, dimensions)
    ]


def fit_heads(
    training: TrainingSet, dimensions: int, layouts: Sequence[Layout], progress: Progress = ignore_progress
) -> list[Head]:
    labels, profiles = training.sample.truth, {}

    def noting_profiles(position: int) -> Features:
        clip = training.features[dimensions][position]
        profiles[position] = np.atleast_2d(clip.get("view_profiles", clip["profile"]))
        return clip

    heads, everyone = [], np.arange(len(labels))
    for layout, fitted in zip(
        layouts, _fits(noting_profiles, labels, everyone, dimensions, layouts, progress), strict=True
    ):
        assert fitted
        learnt = np.setdiff1d(everyone, layout["without"])
        own = [profiles[position] for position in learnt.tolist()]
        norms = Norms.of(np.vstack(own), labels[learnt].repeat([len(views) for views in own]))
        heads.append(Head(dimensions, fitted, norms, Limits()))
    return heads


def try_heads(
    training: TrainingSet,
    dimensions: int,
    layouts: Sequence[Layout],
    fold: Fold,
    progress: Progress = ignore_progress,
) -> list[list[Tested]]:
    """For each layout, what a head that learnt only the fold's training clips makes of its test clips."""
    clips, labels = training.features[dimensions], training.sample.truth
    fits = list(_fits(clips.__getitem__, labels, fold.train, dimensions, layouts, progress))
    spaces = [space_for(dimensions, np.array(layout["columns"])) for layout in layouts]
    tests: list[list[Tested]] = [[] for _ in layouts]
    for position in fold.test.tolist():
        windows = _as_filmed(clips[position], position)
        for layout, fitted, space, tested in zip(layouts, fits, spaces, tests, strict=True):
            if fitted and position not in layout["without"]:
                chances = np.zeros(labels.max() + 1)
                chances[fitted.classes] = pooled(fitted.probabilities(windows))
                best = int(chances[fitted.classes].argmax())
                drift = space.drift(windows, fitted, best) if space else 0
                tested.append(
                    Tested(
                        label=int(labels[position]),
                        probabilities=chances.tolist(),
                        strangeness=fitted.strangeness(windows, best),
                        drift=drift,
                    )
                )
    return tests


def calibrated(
    training: TrainingSet, heads: Sequence[Head], by_fold: Sequence[Sequence[Sequence[Tested]]]
) -> list[Head]:
    """With the limits that follow from `try_heads` on each fold."""
    least_drift = NEVER_EVERYDAY * (1 if training.holds_out_dancers else ROOM_FOR_STRANGERS)
    return [
        replace(head, limits=_limits([clip for fold in by_fold for clip in fold[number]], least_drift))
        for number, head in enumerate(heads)
    ]


def calibrating_power(probabilities: FloatArray, truth: IntArray) -> float:
    """The power of least log loss. As in Platt's method, a few right answers do not prove certainty."""
    clips, classes = probabilities.shape
    doubt = 1 / (clips + 2)
    targets = np.eye(classes)[truth] * (1 - doubt) + doubt / classes
    powers = np.geomspace(0.02, 4, 200)
    losses = [-np.sum(targets * np.log(sharpened(probabilities, power) + 1e-12)) for power in powers]
    return float(powers[np.argmin(losses)])


def _fits(
    features_of: Callable[[int], Features],
    labels: IntArray,
    clips: IntArray,
    dimensions: int,
    layouts: Sequence[Layout],
    progress: Progress,
) -> Iterator[Discriminant | None]:
    """One for each layout, if two classes have it. Those that learn from the same clips read them once."""
    done = 0
    for without, group in groupby(layouts, lambda layout: layout["without"]):
        able, choices = np.setdiff1d(clips, without), [np.array(layout["columns"]) for layout in group]
        if len(np.unique(labels[able])) < 2:
            yield from [None] * len(choices)
            continue
        windows = OnDemand(lambda position: training_windows(features_of(position)), able.tolist())
        report = partial(lambda start, share: progress((start + share) / len(layouts)), done)
        moments = Moments.of(windows, labels[able], np.unique(np.concatenate(choices)), report)
        for columns in choices:
            yield solve(moments.only(columns), usual_doubts(dimensions))
            progress((done := done + 1) / len(layouts))
        del moments  # before the next are gathered


def _as_filmed(clip: Features, number: int) -> FloatArray:
    """Real video is seldom clean and square on, so held-out clips take the simulated cameras in turn."""
    return (
        clip["views"][number % len(clip["views"])].astype(np.float32) if "views" in clip else clip["windows"]
    )


def _limits(tested: Sequence[Tested], least_drift: float) -> Limits:
    def passed_by(share: float, values: Sequence[float]) -> float:
        return float(np.quantile(values or [0], 1 - share, method="higher"))

    if not tested:
        return Limits()
    probabilities, truth = [clip["probabilities"] for clip in tested], [clip["label"] for clip in tested]
    # A clip that is taken for another style drifts far from that one, and refusing it is no loss.
    right = [clip for clip in tested if np.argmax(clip["probabilities"]) == clip["label"]]
    return Limits(
        calibrating_power(np.array(probabilities), np.array(truth)),
        max(passed_by(STRANGE_SHARE, [clip["strangeness"] for clip in tested]), NEVER_STRANGE),
        max(passed_by(EVERYDAY_SHARE, [clip["drift"] for clip in right]), least_drift),
    )
