"""What classifying experiments share: cached features, and a verdict on each test clip."""

from collections.abc import Callable, Generator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Protocol

import numpy as np
from django.db.models import QuerySet

from apps.datasets.models import Clip, Dataset, Medium
from apps.experiments.experiment import ClipRecord, Experiment
from apps.jobs.workflow import Call, Stage
from dancesite.downloads import csv_bytes
from workers.errors import InputError
from workers.evaluation.thresholds import Guesses

FEATURE_BATCHES = 8


class Featuriser(Protocol):
    @property
    def feature_key(self) -> str: ...

    def features(self, clip: Any, /) -> Mapping[str, np.ndarray]: ...


@dataclass(frozen=True)
class Prediction:
    clip: ClipRecord
    fold: int
    predicted: str
    confidence: float
    probabilities: Sequence[float]


def fields_of(clips: Sequence[ClipRecord]) -> dict[str, list[str]]:
    names = sorted({name for clip in clips for name in clip.fields})
    return {name: [clip.fields.get(name, "") for clip in clips] for name in names}


class Classification(Experiment):
    """Its result has `classes`, and `predictions` as rows of [clip position, fold, class, probabilities]."""

    @property
    def recipe(self) -> Featuriser:
        raise NotImplementedError

    @property
    def featurisers(self) -> Sequence[Featuriser]:
        """Those whose features every usable clip must have."""
        return [self.recipe]

    @classmethod
    def choose_clips(cls, dataset: Dataset, options: dict[str, Any]) -> QuerySet[Clip]:
        return dataset.clips.ready().exclude(label="")

    def extracting(self, until: float) -> Generator[Stage, list[Any], dict[int, str]]:
        """A stage that caches every clip's features. Returns why clips are unusable, by their position."""
        positions = range(len(self.clips))
        calls = [
            Call(self.extract, positions=list(positions[n::FEATURE_BATCHES]))
            for n in positions[:FEATURE_BATCHES]
        ]
        batches = yield Stage("Computing features", calls, until)
        return dict(sorted((position, reason) for batch in batches for position, reason in batch))

    def extract(
        self, positions: Sequence[int], featurisers: Sequence[Featuriser] = ()
    ) -> list[tuple[int, str]]:
        unusable, featurisers = [], featurisers or self.featurisers
        for done, position in enumerate(positions, start=1):
            clip = self.clips[position]
            try:
                for featuriser in featurisers:
                    if not self.files.is_cached(clip.content, featuriser.feature_key):
                        self.features(clip, featuriser)
            except InputError as error:
                unusable.append((position, str(error)))
            self.progress(done / len(positions))
        return unusable

    def left_out(self, unusable: Mapping[int, str]) -> list[str]:
        return [f"“{self.clips[position].name}”: {reason}" for position, reason in unusable.items()]

    def features(self, clip: ClipRecord, featuriser: Featuriser | None = None) -> Mapping[str, np.ndarray]:
        recipe = featuriser or self.recipe
        load = self.files.sound if self.job.dataset.medium == Medium.AUDIO else self.files.motion
        return self.files.cached(
            clip.content, recipe.feature_key, lambda: recipe.features(load(clip.content))
        )

    @cached_property
    def predictions(self) -> list[Prediction]:
        classes = self.job.result["classes"]
        return [
            Prediction(self.clips[position], fold, classes[best], probabilities[best], probabilities)
            for position, fold, best, probabilities in sorted(self.job.result["predictions"])
        ]

    @property
    def has_mistakes(self) -> bool:
        return any(each.predicted != each.clip.label for each in self.predictions)

    def guesses(self) -> Guesses:
        classes = self.job.result["classes"]
        return Guesses(
            np.array([classes.index(each.predicted) for each in self.predictions]),
            np.array([each.confidence for each in self.predictions]),
            np.array([each.predicted == each.clip.label for each in self.predictions]),
            len(classes),
        )

    def tests_to_sweep(self, span: str) -> dict[str, tuple[Guesses, np.ndarray]]:
        """Each test's held-out guesses and their groups, by name, with the hardest last."""
        raise NotImplementedError

    def exports(self) -> dict[str, Callable[[], bytes]]:
        return {"predictions.csv": self.predictions_csv}

    def predictions_csv(self) -> bytes:
        fields = list(fields_of(self.clips))
        chances = [f"p({name})" for name in self.job.result["classes"]]
        rows = [
            [p.clip.name, p.clip.label, p.predicted, p.fold, *p.probabilities]
            + [p.clip.fields.get(name, "") for name in fields]
            + [p.clip.checksum]
            for p in self.predictions
        ]
        return csv_bytes([["clip", "label", "predicted", "test_fold", *chances, *fields, "checksum"], *rows])
