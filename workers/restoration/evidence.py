"""What one shot shows of the dancer, for restoration to learn from."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.sparse import csr_array

from workers.motion.kinematics import looseness, opposites, stretchiness
from workers.motion.motion import Motion
from workers.motion.performance import blocks, bridged_at, observed_points
from workers.types import BoolArray, FloatArray, IntArray

LEAST_TRACKED_STRETCHINESS = 0.12
SAMPLED_FRAMES = 256


class Kinematics(NamedTuple):
    """Each has shape (frames, joints, dimensions)."""

    positions: FloatArray
    velocities: FloatArray
    accelerations: FloatArray
    sways: FloatArray
    """Each joint's offset from its own slower path."""


@dataclass(frozen=True, eq=False)
class Evidence:
    """Frame numbers go on past the end into the mirror image, where a left arm learns what the right does.

    It holds one copy of the positions. All else is worked out for the frames that a gap asks about.
    """

    motion: Motion
    """With its gaps bridged."""
    observed: BoolArray

    @classmethod
    def of(cls, shot: Motion) -> "Evidence":
        # Stored joint by joint, as it is always asked about a few joints in every frame.
        observed = np.asfortranarray(observed_points(shot))
        evidence = cls(replace(shot, positions=shot.positions.copy(), filled=None), observed)
        evidence._bridge(np.arange(len(shot.skeleton.joints)))
        return evidence

    def _bridge(self, joints: IntArray) -> None:
        joints = joints[self.observed[:, joints].any(axis=0)]
        incomplete = np.flatnonzero(~self.observed[:, joints].all(axis=1))
        for frames in (incomplete[block] for block in blocks(len(incomplete))):
            self.motion.positions[np.ix_(frames, joints)] = bridged_at(
                self.motion, self.observed, frames, joints
            )

    @contextmanager
    def hiding(self, frames: slice, joints: IntArray) -> Iterator["Evidence"]:
        """As it would be had these points never been seen. It shares its arrays with this one meanwhile."""
        positions, observed = self.motion.positions[frames].copy(), self.observed[frames].copy()
        self.observed[frames, joints] = False
        self._bridge(joints)
        try:
            yield Evidence(self.motion, self.observed)
        finally:
            self.motion.positions[frames], self.observed[frames] = positions, observed
            self._bridge(joints)

    @property
    def frames(self) -> int:
        return self.motion.frames

    @property
    def fps(self) -> float:
        return self.motion.fps

    @property
    def names(self) -> tuple[str, ...]:
        return self.motion.skeleton.joints

    @cached_property
    def twins(self) -> IntArray:
        return np.array(opposites(self.names))

    def as_observed(self, frames: IntArray | slice) -> FloatArray:
        return np.where(self.observed[frames, :, None], self.motion.positions[frames], np.nan)

    @cached_property
    def sample(self) -> FloatArray:
        return self.as_observed(slice(None, None, max(1, self.frames // SAMPLED_FRAMES)))

    @cached_property
    def looseness(self) -> FloatArray:
        return looseness(self.sample)

    @cached_property
    def is_tracked(self) -> bool:
        """Its bones change length, as they do when a tracker guesses each joint from a picture."""
        return stretchiness(self.sample, self.motion.skeleton.bones, self.names) > LEAST_TRACKED_STRETCHINESS

    def shows(self, joints: IntArray) -> BoolArray:
        """For each frame, the mirrored ones too, whether all these joints were observed."""
        has_sides = (self.twins != np.arange(len(self.twins))).any()
        own, mirrored = (self.observed[:, each].all(axis=1) for each in (joints, self.twins[joints]))
        return np.r_[own, mirrored & has_sides]

    def positions(self, frames: IntArray) -> FloatArray:
        return self._mirrored(self.motion.positions[frames % self.frames], frames)

    def kinematics(self, frames: IntArray) -> Kinematics:
        filters = self._gaussian(0.04, 1), self._gaussian(0.06, 2), self._gaussian(0.03) - self._gaussian(0.3)
        return Kinematics(self.positions(frames), *(self._filtered(frames, weights) for weights in filters))

    def _gaussian(self, seconds: float, order: int = 0) -> FloatArray:
        """A filter's weights, with room for the widest."""
        impulse = np.pad([1.0], round(4 * max(0.3 * self.fps, 0.8)) + 1)
        return gaussian_filter1d(impulse, max(seconds * self.fps, 0.8), order=order)[::-1]

    def _filtered(self, frames: IntArray, weights: FloatArray) -> FloatArray:
        positions, middle = self.motion.positions, len(weights) // 2
        weights[middle] -= weights.sum()  # a truncated derivative filter leaks a little offset
        taps = np.flatnonzero(weights)
        nearby = ((frames % self.frames)[:, None] + taps - middle).clip(0, self.frames - 1)
        values = np.tile(weights[taps].astype(positions.dtype), len(frames))
        rows = csr_array(
            (values, nearby.ravel(), len(taps) * np.arange(len(frames) + 1)), (len(frames), self.frames)
        )
        return self._mirrored(
            (rows @ positions.reshape(self.frames, -1)).reshape(-1, *positions.shape[1:]), frames
        )

    def _mirrored(self, values: FloatArray, frames: IntArray) -> FloatArray:
        values, is_mirrored = values.astype(np.float64), frames >= self.frames
        values[is_mirrored] = values[is_mirrored].take(self.twins, axis=1)
        values[is_mirrored, :, 0] *= -1
        return values
