"""The default recipe, made to be right about dancers it has never seen."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from workers.errors import InputError
from workers.motion.motion import Motion
from workers.style.body import RATE, Body, standard_body
from workers.style.camera import front_view, training_views
from workers.style.descriptors import WINDOW, describe, feature_names, window_starts
from workers.style.discriminant import fit_discriminant
from workers.style.recipe import Features, FoldResult, shares
from workers.types import FloatArray, IntArray, Progress, ignore_progress

FEATURE_VERSION = 1


@dataclass(frozen=True)
class DefaultRecipe:
    dimensions: int = 3
    """With 2, a 3D clip is learnt from six simulated cameras, and tested from the front."""

    @property
    def feature_key(self) -> str:
        return f"default{FEATURE_VERSION}-{self.dimensions}d"

    def features(self, motion: Motion) -> Features:
        if motion.dimensions < self.dimensions:
            raise InputError("The clip has no depth; set the dimensions to 2 or leave the clip out.")
        body = judgeable_body(motion)
        starts = window_starts(body)
        if self.dimensions == 3:
            return {"windows": describe(body.points, starts)}
        features = {"windows": describe(front_view(body.points), starts)}
        if motion.dimensions == 3:
            # Seeded by the clip, so that each gets cameras of its own, and always the same ones.
            random = np.random.default_rng(zlib.crc32(motion.positions.tobytes()))
            described = [describe(view, starts[::2]) for view in training_views(body.points, random)]
            features["views"] = np.vstack(described, dtype=np.float16)
        return features

    def fit_predict(
        self,
        train: Sequence[Features],
        labels: IntArray,
        test: Sequence[Features],
        *,
        classes: int,
        seed: int = 0,
        progress: Progress = ignore_progress,
    ) -> FoldResult:
        columns = known_columns([*train, *test])
        discriminant = fit_discriminant([training_windows(clip) for clip in train], labels, columns, progress)
        probabilities = np.zeros((len(test), classes))
        probabilities[:, discriminant.classes] = [
            discriminant.probabilities(clip["windows"]).mean(axis=0) for clip in test
        ]
        names = np.take(feature_names(self.dimensions), columns).tolist()
        return FoldResult(probabilities, shares(names, discriminant.separation()))


def judgeable_body(motion: Motion) -> Body:
    if round(motion.seconds * RATE) < WINDOW:
        raise InputError(
            f"The clip lasts {np.floor(motion.seconds * 10) / 10:g} s, which is too short to judge a style; "
            f"use one of at least {WINDOW / RATE:g} s."
        )
    return standard_body(motion)


def training_windows(clip: Features) -> FloatArray:
    return clip.get("views", clip["windows"])


def known_columns(clips: Sequence[Features]) -> IntArray:
    """The features that every clip has."""
    return np.flatnonzero(np.isfinite([clip["windows"][0] for clip in clips]).all(axis=0))
