"""The default recipe, made to be right about dancers it has never seen."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import cycle

import numpy as np

from workers import limits
from workers.errors import InputError
from workers.motion.motion import Motion
from workers.style.body import RATE, Body, standard_body
from workers.style.camera import front_view, training_views
from workers.style.descriptors import WINDOW, describe, feature_names, window_starts
from workers.style.discriminant import fit_discriminant
from workers.style.laban import profile
from workers.style.recipe import Features, FoldResult, shares
from workers.types import FloatArray, IntArray, Progress, ignore_progress

FEATURE_VERSION = 3
"""Raise it when the features change. Caches then refill, and older stored models ask to be trained again."""
SHARPNESS = 2.5
"""A mean over windows is less sure than it should be. A stored model fits a further power to its own data."""


@dataclass(frozen=True)
class DefaultRecipe:
    dimensions: int = 3
    """With 2, a 3D clip is learnt from six simulated cameras, and tested from the front."""

    @property
    def feature_key(self) -> str:
        return f"default{FEATURE_VERSION}-{self.dimensions}d"

    def features(self, motion: Motion, *, for_training: bool = True) -> Features:
        if motion.dimensions < self.dimensions:
            raise InputError("The clip has no depth; set the dimensions to 2 or leave the clip out.")
        if self.dimensions == 2 and has_guessed_depth(motion):
            motion = replace(motion, positions=motion.positions[..., :2])
        body = judgeable_body(motion)
        starts = window_starts(body)
        seen = np.zeros(body.points.shape[2], bool)
        seen[starts[:, None] + np.arange(WINDOW)] = True
        points = body.points if self.dimensions == 3 else front_view(body.points)
        features = {"windows": describe(points, starts), "starts": starts, "profile": profile(points, seen)}
        if for_training and motion.dimensions > self.dimensions:
            # Seeded by the clip, so that each gets cameras of its own, and always the same ones.
            views = training_views(body.points, np.random.default_rng(zlib.crc32(motion.positions.tobytes())))
            halves = cycle([starts[::2], starts[::-2][::-1]])  # views overlap enough to skip windows
            features["views"] = np.array(list(map(describe, views, halves)), np.float16)
            features["view_profiles"] = np.array([profile(view, seen) for view in views])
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
            pooled(discriminant.probabilities(clip["windows"])) for clip in test
        ]
        names = np.take(feature_names(self.dimensions), columns).tolist()
        return FoldResult(probabilities, shares(names, discriminant.separation()))


def pooled(by_window: FloatArray) -> FloatArray:
    return sharpened(by_window.mean(axis=0), SHARPNESS)


def sharpened(probabilities: FloatArray, power: float) -> FloatArray:
    raised = probabilities**power
    return raised / raised.sum(axis=-1, keepdims=True)


def has_guessed_depth(motion: Motion) -> bool:
    return motion.skeleton.scheme.startswith("MediaPipe")


def judgeable_body(motion: Motion) -> Body:
    if round(motion.seconds * RATE) < WINDOW:
        raise InputError(
            f"The clip lasts {np.floor(motion.seconds * 10) / 10:g} s, which is too short to judge a style; "
            f"use one of at least {WINDOW / RATE:g} s."
        )
    limits.check_limit(motion.seconds, limits.FRAMES // RATE, "seconds of movement")
    return standard_body(motion)


def training_windows(clip: Features) -> FloatArray:
    if "views" not in clip:
        return clip["windows"]
    return np.vstack([clip["windows"], *clip["views"]], dtype=np.float16)


def known_columns(clips: Sequence[Features]) -> IntArray:
    """The features that every clip has."""
    return np.flatnonzero(np.isfinite([clip["windows"][0] for clip in clips]).all(axis=0))
