"""The default recipe, made to be right about dancers it has never seen."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import NamedTuple

import numpy as np

from workers.errors import InputError
from workers.evaluation.recipe import Estimate, Example, Features, Fit, labels_of, shares
from workers.motion.motion import Motion
from workers.style.body import Body
from workers.style.camera import AZIMUTHS, front_view, training_views
from workers.style.descriptors import FEATURE_VERSION, describe, feature_names
from workers.style.discriminant import Discriminant, fit_discriminant
from workers.style.laban import profile
from workers.style.layouts import column_choices, having
from workers.style.prior import usual_doubts
from workers.style.visibility import visible_body, window_stops
from workers.types import BoolArray, FloatArray, IntArray, Progress, ignore_progress

SHARPNESS = 2.5
"""A mean over windows is less sure than it should be. A stored model fits a further power to its own data."""


class View(NamedTuple):
    """A clip as the recipe sees it."""

    points: FloatArray
    """The body's points in the recipe's dimensions."""
    starts: IntArray
    """The first frame of each window."""
    seen: BoolArray
    """The frames that lie in a window."""
    body: Body


@dataclass(frozen=True)
class DefaultRecipe:
    dimensions: int = 3
    """With 2, a 3D clip is learnt from simulated cameras, and tested from the front."""
    body: str = "all"
    """Or the one of `PARTS` that it is limited to."""
    cameras: int = len(AZIMUTHS)
    """A large dataset can do with fewer for each clip."""

    @property
    def feature_key(self) -> str:
        return f"default{FEATURE_VERSION}-{self.dimensions}d-{self.body}-{self.cameras}"

    def view(self, motion: Motion) -> View:
        if motion.dimensions < self.dimensions:
            raise InputError("The clip has no depth; set the dimensions to 2 or leave the clip out.")
        if self.dimensions == 2 and has_guessed_depth(motion):
            motion = replace(motion, positions=motion.positions[..., :2])
        body, starts = visible_body(motion, self.body)
        seen = np.zeros(body.points.shape[2], bool)
        for start, stop in zip(starts, window_stops(starts, body.cuts, len(seen)), strict=True):
            seen[start:stop] = True
        return View(body.points if self.dimensions == 3 else front_view(body.points), starts, seen, body)

    def features(self, motion: Motion, *, for_training: bool = True) -> Features:
        points, starts, seen, body = self.view(motion)
        features = {
            "windows": describe(points, starts, body.cuts),
            "starts": starts,
            "shown": np.isfinite(body.points[0, :, 0]),
            "profile": profile(points, seen, body.cuts),
        }
        if for_training and len(body.points) > self.dimensions:
            # Seeded by the clip, so that each gets cameras of its own, and always the same ones.
            random = np.random.default_rng(zlib.crc32(motion.positions.tobytes()))
            views = training_views(body.points, random, body.cuts, self.cameras)
            by_view = describe(np.stack(views, axis=2), starts, body.cuts).swapaxes(0, 1)
            # Views overlap enough to skip windows.
            halves = [own[::-2][::-1] if number % 2 else own[::2] for number, own in enumerate(by_view)]
            features["views"] = np.array(halves, np.float16)
            features["view_profiles"] = np.array([profile(view, seen, body.cuts) for view in views])
        return features

    def fit(
        self, train: Sequence[Example], *, test: Sequence[Features] = (), progress: Progress = ignore_progress
    ) -> Fit:
        clips, labels = [example.features for example in train], labels_of(train)
        choices = column_choices(clips, labels, self.dimensions)

        fitted: dict[bytes, Discriminant] = {}

        def learnt(columns: IntArray, progress: Progress = ignore_progress) -> Discriminant:
            if (key := columns.tobytes()) not in fitted:
                able, doubts = having(clips, columns), usual_doubts(self.dimensions)
                windows = [training_windows(clip) for clip in compress(clips, able)]
                fitted[key] = fit_discriminant(windows, labels[able], columns, progress, doubts)
            return fitted[key]

        def estimate(clip: Features) -> Estimate:
            """From the fullest choice that the clip allows, or else from what little it shares with them."""
            known = np.isfinite(clip["windows"][0])
            columns = next((each for each in choices if known[each].all()), choices[0][known[choices[0]]])
            probabilities = np.zeros(labels.max() + 1)
            if len(columns):
                discriminant = learnt(columns)
                probabilities[discriminant.classes] = pooled(discriminant.probabilities(clip["windows"]))
            else:
                probabilities[labels] = 1 / len(set(labels))
            return Estimate(probabilities)

        names = np.take(feature_names(self.dimensions), choices[0]).tolist()
        importance = shares(names, learnt(choices[0], progress).separation())
        return Fit(lambda clips: list(map(estimate, clips)), importance)


def pooled(by_window: FloatArray) -> FloatArray:
    return sharpened(by_window.mean(axis=0), SHARPNESS)


def sharpened(probabilities: FloatArray, power: float) -> FloatArray:
    raised = probabilities**power
    return raised / raised.sum(axis=-1, keepdims=True)


def has_guessed_depth(motion: Motion) -> bool:
    return motion.skeleton.scheme.startswith("MediaPipe")


def training_windows(clip: Features) -> FloatArray:
    if "views" not in clip:
        return clip["windows"]
    return np.vstack([clip["windows"], *clip["views"]], dtype=np.float16)
