"""A clip made ready for modelling: cleaned, centred on the hips and split in time."""

from dataclasses import dataclass, replace
from functools import cached_property, reduce
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from workers.errors import InputError
from workers.motion.motion import Motion
from workers.types import BoolArray, FloatArray, IntArray

FOLDS = 5
LEAST_FRAMES = 20
SUBSEQUENCE_SECONDS = 4.0
BLOCK_FRAMES = 1024
SAMPLED_FRAMES = 4096


class Split(NamedTuple):
    """Indices into a performance's poses. Each is a stretch of time, as nearby frames are alike."""

    training: IntArray
    validation: IntArray
    test: IntArray


@dataclass(frozen=True, eq=False)
class Performance:
    motion: Motion
    """It may be an opened one, which stays in storage."""
    frames: IntArray
    """The clip's frames that show the dancer. Each has a pose."""
    joints: IntArray
    """The clip's joints that are seen often enough to model."""
    present: BoolArray
    """The `present_points` of the whole clip."""

    @classmethod
    def of(cls, motion: Motion, within: IntArray | None = None) -> "Performance":
        """Of all the clip's frames, or those `within` a passage."""
        present = present_points(motion.positions)
        within, shown = (np.arange(motion.frames), present) if within is None else (within, present[within])
        sightings = shown.sum(axis=0)
        joints = np.flatnonzero(sightings > sightings.max(initial=0) / 4)
        frames = within[shown[:, joints].sum(axis=1) > len(joints) / 2]
        if len(frames) < LEAST_FRAMES:
            raise InputError(
                f"The clip shows the dancer in {len(frames)} frames; choose one with at least {LEAST_FRAMES}."
            )
        return cls(motion, frames, joints[present[frames].any(axis=0)[joints]], present)

    @property
    def names(self) -> list[str]:
        return [self.motion.skeleton.joints[joint] for joint in self.joints]

    def poses_and_roots(self, part: IntArray | slice) -> tuple[FloatArray, FloatArray]:
        """Some of the `poses` and `roots`, without the memory that all of them take."""
        positions = bridged_at(self.motion, self.present, self.frames[part], self.joints)
        hips = [self.names.index(hip) for hip in ("left_hip", "right_hip") if hip in self.names]
        roots = (positions[:, hips] if len(hips) == 2 else positions).mean(axis=1)
        positions -= roots[:, None]
        return positions, roots

    @cached_property
    def poses(self) -> FloatArray:
        """Shape (frames, joints, dimensions), relative to `roots`, with gaps bridged."""
        poses = np.empty((len(self.frames), len(self.joints), self.motion.dimensions))
        for block in blocks(len(poses)):
            poses[block] = self.poses_and_roots(block)[0]
        return poses

    @cached_property
    def roots(self) -> FloatArray:
        return np.concatenate([self.poses_and_roots(block)[1] for block in blocks(len(self.frames))])

    @cached_property
    def observed(self) -> BoolArray:
        """Shape (frames, joints). Errors are measured on these points alone."""
        return self.observed_at(slice(None))

    def observed_at(self, part: IntArray | slice) -> BoolArray:
        frames, filled = self.frames[part], self.motion.filled
        return (self.present[frames] if filled is None else self.present[frames] & ~filled[frames])[
            :, self.joints
        ]

    @cached_property
    def height(self) -> float:
        """The body's size, in the clip's units: its longest side, in all but the most stretched poses."""
        poses, _ = self.poses_and_roots(spread(len(self.frames)))
        return float(np.quantile(np.ptp(poses, axis=1).max(axis=1), 0.9))

    def split(self) -> Split:
        """The first 70% trains, the next 15% chooses between models, and the last 15% tests the choice."""
        count = len(self.poses)
        return Split(*np.split(np.arange(count), [round(0.7 * count), round(0.85 * count)]))

    def folds(self) -> list[tuple[IntArray, IntArray]]:
        """Each fifth in turn, as (the other four, that fifth)."""
        everything = np.arange(len(self.poses))
        return [(np.setdiff1d(everything, fifth), fifth) for fifth in np.array_split(everything, FOLDS)]

    def subsequences(self, part: IntArray) -> IntArray:
        """The lengths that cut `part` into a few seconds each, and wherever time jumps."""
        longest = max(2, round(SUBSEQUENCE_SECONDS * self.motion.fps))
        frames = self.frames[part]
        stretches = np.split(
            part, np.flatnonzero((np.diff(frames) > 1) | np.isin(frames[1:], self.motion.cuts)) + 1
        )
        pieces = (np.array_split(stretch, -(-len(stretch) // longest)) for stretch in stretches)
        return np.array([len(piece) for stretch in pieces for piece in stretch])

    def errors(self, part: IntArray, estimate: FloatArray) -> FloatArray:
        """Each joint's distance from where it was seen, shape (frames, joints); NaN where it was not."""
        return np.where(self.observed[part], np.linalg.norm(estimate - self.poses[part], axis=2), np.nan)

    def joint_error(self, part: IntArray, estimate: FloatArray) -> float:
        distances = np.linalg.norm(estimate - self.poses[part], axis=2)
        observed = self.observed[part]
        return float(distances[observed].mean() if observed.any() else distances.mean())

    def on_clip(self, values: FloatArray) -> FloatArray:
        """Values by pose and joint, laid out over all of the clip's frames and joints with NaN between."""
        laid_out = np.full((*self.motion.positions.shape[:2], *values.shape[2:]), np.nan, dtype=np.float32)
        laid_out[np.ix_(self.frames, self.joints)] = values
        return laid_out

    def as_motion(self, poses: FloatArray, step: str) -> Motion:
        """Poses put back on the dancer's own path across the floor. Every point is marked as estimated."""
        positions = self.on_clip(poses + self.roots[:, None])
        filled = present_points(positions)
        history = (*self.motion.history, step)
        return replace(self.motion, positions=positions, filled=filled, image_points=None, history=history)


def blocks(frames: int) -> list[slice]:
    """Stretches that are short enough for the work on each to need little memory."""
    return [slice(start, min(start + BLOCK_FRAMES, frames)) for start in range(0, frames, BLOCK_FRAMES)]


def spread(frames: int, most: int = SAMPLED_FRAMES) -> IntArray:
    """Every frame or, of more than `most`, that many from the first to the last."""
    return np.linspace(0, frames - 1, min(frames, most)).round().astype(int)


def shots_of(motion: Motion) -> list[slice]:
    return [slice(start, stop) for start, stop in pairwise((0, *motion.cuts, motion.frames))]


def present_points(positions: FloatArray) -> BoolArray:
    """Shape (frames, joints): the points that are not missing."""
    present = np.empty(positions.shape[:2], bool)
    for block in blocks(len(positions)):  # several times as fast as `all` along so short an axis
        present[block] = reduce(np.logical_and, np.isfinite(positions[block]).transpose(2, 0, 1))
    return present


def observed_points(motion: Motion) -> BoolArray:
    """Shape (frames, joints): the points that are neither missing nor estimated."""
    present = present_points(motion.positions)
    return present if motion.filled is None else present & ~motion.filled[:]


def without_estimates(motion: Motion) -> Motion:
    """Only what was observed: every filled point is a gap again. The positions may be the clip's own."""
    if motion.filled is None:
        return motion
    positions = motion.positions.copy()
    positions[motion.filled] = np.nan
    return replace(motion, positions=positions, filled=None)


def bridged_at(motion: Motion, present: BoolArray, frames: IntArray, joints: IntArray) -> FloatArray:
    """Positions with straight lines across gaps, and the nearest value at either end of a shot.

    A joint that a whole shot hides still needs some place, and takes it from the others.
    """
    positions = motion.positions[frames].take(joints, axis=1).astype(np.float64)
    lost = ~present[frames][:, joints]
    for column in np.flatnonzero(lost.any(axis=0)):
        if not len(known := np.flatnonzero(present[:, joints[column]])):
            continue
        at = frames[lost[:, column]]
        before, after = known.take(np.searchsorted(known, at) + np.array([[-1], [0]]), mode="clip")
        shots = np.searchsorted(motion.cuts, [before, after, at], "right")
        has_before, has_after = shots[:2] == shots[2]
        ends = (
            np.where(has_after > has_before, after, before),
            np.where(has_before > has_after, before, after),
        )
        share = ((at - ends[0]) / np.maximum(ends[1] - ends[0], 1)).clip(0, 1)[:, None]
        edges, of_ends = np.unique(np.concatenate(ends), return_inverse=True)
        start, stop = np.split(motion.positions[edges][:, joints[column]][of_ends], 2)
        positions[lost[:, column], column] = (1 - share) * start + share * stop
    return positions


def bridge_gaps(positions: FloatArray) -> FloatArray:
    """Straight lines across every gap, and the nearest value at either end. Unseen joints stay missing."""
    bridged = positions.astype(np.float64)
    present = present_points(bridged)
    for joint in np.flatnonzero(present.any(axis=0) & ~present.all(axis=0)):
        known, missing = np.flatnonzero(present[:, joint]), np.flatnonzero(~present[:, joint])
        for coordinate in bridged[:, joint].T:
            coordinate[missing] = np.interp(missing, known, coordinate[known])
    return bridged
