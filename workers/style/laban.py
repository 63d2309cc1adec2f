"""A dance in the terms of Laban Movement Analysis: Body, Effort, Shape and Space.

These are kinematic stand-ins. An analyst judges intention as well, which positions do not show.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from workers.style.body import (
    ANKLES,
    ELBOWS,
    HIPS,
    KNEES,
    NOSE,
    SHOULDERS,
    STAGE,
    WRISTS,
    centre,
    length,
    unit,
)
from workers.style.signals import velocity
from workers.types import BoolArray, FloatArray, IntArray

STROKE = 10  # frames: the third of a second over which a hand's path is judged direct or not
RANKS = np.linspace(0, 1, 41)


@dataclass(frozen=True)
class Measure:
    category: str
    name: str
    low: str
    high: str
    """What a dancer would call each end of the scale."""


@dataclass(frozen=True)
class Standing:
    """A clip's rank on one measure, beside the range of a style."""

    measure: Measure
    rank: float
    low: float
    middle: float
    high: float


SIZE = Measure("Space", "Size of movement", "small movements", "large movements")
MEASURES = (
    Measure("Body", "Arm work", "quiet arms", "busy arms"),
    Measure("Body", "Footwork", "quiet feet", "busy footwork"),
    Measure("Body", "Trunk work", "a calm trunk", "a mobile trunk"),
    Measure("Body", "Arms in unison", "arms that work apart", "arms that work together"),
    Measure("Effort", "Weight", "light movement", "forceful movement"),
    Measure("Effort", "Time", "sustained movement", "sudden movement"),
    Measure("Effort", "Flow", "an even flow", "stops and starts"),
    Measure("Effort", "Directness", "curling hand paths", "direct hand paths"),
    Measure("Shape", "Arm spread", "hands held close together", "wide-spread arms"),
    Measure("Shape", "Stance", "a narrow stance", "a wide stance"),
    Measure("Shape", "Rise and sink", "little bounce", "a strong bounce"),
    Measure("Shape", "Lean", "an upright back", "a leaning back"),
    SIZE,
    Measure("Space", "Hand level", "low hands", "raised hands"),
    Measure("Space", "Reach", "bent arms", "long arms"),
    Measure("Space", "Hip level", "low hips", "high hips"),
    Measure("Space", "Foot lift", "feet near the floor", "lifted feet"),
    Measure("Space", "Turning", "a steady facing", "much turning"),
    Measure("Space", "Travel", "dancing on the spot", "travel across the floor"),
)


def profile(points: FloatArray, seen: BoolArray, cuts: Sequence[int] = ()) -> FloatArray:
    """Each of `MEASURES` over the `seen` frames, in torso lengths and seconds. What is unseen is NaN."""
    seen = seen.copy()
    for cut in cuts:  # no stroke or acceleration may reach across it
        seen[max(cut - STROKE, 0) : cut + 2] = False
    velocities = velocity(points)
    speed, force = length(velocities[..., seen]), length(velocity(velocities[:, :STAGE])[..., seen])
    shown = np.flatnonzero(np.isfinite(points[0, :NOSE, 0]))
    limbs = np.intersect1d(np.r_[ELBOWS, WRISTS, KNEES, ANKLES], shown)
    limbs = limbs if len(limbs) else shown
    pace = speed[limbs].mean(axis=0) + 0.01
    hands = points[:, WRISTS]
    bounce = velocities[1, ANKLES][points[1, ANKLES].argmin(axis=0), np.arange(len(seen))]
    shoulder_line = np.diff(points[:, SHOULDERS], axis=1)
    strokes = np.flatnonzero(seen[:-STROKE])
    path = length(np.diff(hands, axis=2, prepend=hands[..., :1])).cumsum(axis=1, dtype=float)
    covered = length(hands[..., strokes + STROKE] - hands[..., strokes]).sum()
    pose = points[..., seen]
    measures = {
        "Arm work": speed[WRISTS],
        "Footwork": speed[ANKLES],
        "Trunk work": speed[SHOULDERS],
        "Arms in unison": (speed[WRISTS].min(axis=0).sum() + 0.01) / (speed[WRISTS].max(axis=0).sum() + 0.01),
        "Weight": force[limbs],
        "Time": force[limbs].mean() / pace.mean(),
        "Flow": pace.std() / pace.mean(),
        "Directness": (covered + 0.01) / (np.sum(path[:, strokes + STROKE] - path[:, strokes]) + 0.01),
        "Arm spread": length(np.diff(pose[:, WRISTS], axis=1)),
        "Stance": length(np.diff(pose[::2, ANKLES], axis=1)),
        "Rise and sink": np.abs(bounce[seen]),
        "Lean": np.arccos(unit(centre(pose[:, SHOULDERS]) - centre(pose[:, HIPS]))[1].clip(-1, 1)),
        SIZE.name: length(pose[:, shown].std(axis=2)).max(),
        "Hand level": pose[1, WRISTS] - pose[1, ANKLES].min(axis=0),
        "Reach": length(pose[:, WRISTS] - pose[:, SHOULDERS]),
        "Hip level": -pose[1, ANKLES].min(axis=0),
        "Foot lift": np.abs(np.diff(pose[1, ANKLES], axis=0)),
        "Turning": length(velocity(shoulder_line[::2])[..., seen]),
        "Travel": length(velocities[::2, STAGE, seen]),
    }
    return np.array([np.mean(measures[measure.name]) for measure in MEASURES], np.float32)


@dataclass(frozen=True, eq=False)
class Norms:
    """Profiles as ranks among the training clips, from 0 to 1, which makes the measures comparable."""

    quantiles: FloatArray
    """Shape (`RANKS`, measures)."""
    typical: FloatArray
    """Shape (styles, 3, measures): the ranks of each style's 10th, 50th and 90th percentile."""

    @classmethod
    def of(cls, profiles: FloatArray, labels: IntArray) -> Self:
        quantiles = np.quantile(profiles, RANKS, axis=0)
        ranks = _ranks(profiles, quantiles)
        typical = [
            np.quantile(ranks[labels == label], [0.1, 0.5, 0.9], axis=0) for label in np.unique(labels)
        ]
        return cls(quantiles, np.array(typical))

    def is_too_still(self, clip: FloatArray) -> bool:
        """Whether it moves clearly less than any training clip. Jitter has speed, but little size."""
        size = MEASURES.index(SIZE)
        return bool(clip[size] < 0.8 * self.quantiles[0, size])

    def compare(self, clip: FloatArray, style: int) -> list[Standing]:
        """The measures that both the clip and the training clips have."""
        rows = np.vstack([_ranks(clip[None], self.quantiles), self.typical[style]]).T.round(3)
        known = np.isfinite(rows).all(axis=1) & np.isfinite(self.quantiles).all(axis=0)
        return [Standing(MEASURES[index], *rows[index].tolist()) for index in np.flatnonzero(known)]


def _ranks(profiles: FloatArray, quantiles: FloatArray) -> FloatArray:
    columns = zip(profiles.T, quantiles.T, strict=True)
    return np.column_stack([np.interp(values, scale, RANKS) for values, scale in columns])
