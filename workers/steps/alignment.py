"""Two performances of one piece, matched moment by moment."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.ndimage import gaussian_filter1d

from workers.errors import InputError
from workers.motion.kinematics import best_rotations, opposites
from workers.motion.motion import Motion, Skeleton
from workers.motion.performance import LEAST_FRAMES, Performance, blocks, spread
from workers.steps.distances import align
from workers.steps.matching import Matching
from workers.types import FloatArray, IntArray, Progress, ignore_progress

LEAST_SHARED_JOINTS = 4
PACE_SECONDS = 1.5
MOST_WARPED = 8192

Timing = tuple[FloatArray, FloatArray]
"""Moments of the reference, and those of the other that match them, in seconds."""


@dataclass(frozen=True, eq=False)
class Alignment:
    """Distances are in the reference's units, about the hips."""

    reference: Performance
    aligned: Motion
    """The other performance with the reference's timing, size, facing and path across the floor."""
    matched_seconds: FloatArray
    """For each pose of the reference, as is the next."""
    pace: FloatArray
    """How many seconds the other takes for each second of the reference."""
    differences: FloatArray
    """For each point of `aligned`; NaN where either dancer's joint was not seen."""
    evenly_stretched: float
    """The mean difference when the other is merely stretched to the same length."""


def align_performances(
    first: Motion, second: Motion, matching: Matching | None = None, progress: Progress = ignore_progress
) -> Alignment:
    """Along a `matching` of the two, or else by time warping from their first frames to their last."""
    mirrored = bool(matching and matching.mirrored)
    reference, other = _with_shared_joints(first, _renamed(second) if mirrored else second, matching)
    pieces = _along(matching, reference) if matching else [_end_to_end(reference, other)]
    other_seconds = other.frames / second.fps
    matched = np.concatenate([seconds for _, seconds in pieces])
    nearest = np.interp(matched, other_seconds, np.arange(len(other_seconds))).round().astype(int)

    sampled, flip = spread(len(nearest)), np.diag([-1 if mirrored else 1, 1, 1][: first.dimensions])
    sample, _ = reference.poses_and_roots(sampled)
    fit = flip @ _fit(sample, other.poses_and_roots(nearest[sampled])[0] @ flip)
    evenly = np.linspace(0, len(other_seconds) - 1, len(nearest)).round().astype(int)[sampled]
    stretched = np.linalg.norm(other.poses_and_roots(evenly)[0] @ fit - sample, axis=2)
    is_observed = reference.observed_at(sampled)

    aligned, differences = _laid_over(reference, other, nearest, fit, progress)
    steps = ["Mirrored, to match another performance."] * mirrored
    steps.append("Aligned to another performance by dynamic time warping.")
    return Alignment(
        reference,
        replace(aligned, history=(*second.history, *steps)),
        matched,
        np.concatenate([_pace(*piece, first.fps) for piece in pieces]),
        differences,
        float((stretched[is_observed] if is_observed.any() else stretched).mean()),
    )


def _along(matching: Matching, reference: Performance) -> list[Timing]:
    seconds, fps = reference.frames / reference.motion.fps, reference.motion.fps
    starts = matching.seconds[[piece.start for piece in matching.pieces[1:]]]
    by_piece = np.split(seconds, np.searchsorted(seconds, starts - 0.5 / fps))
    return [
        (own, np.interp(own, matching.seconds[piece], matching.other_seconds[piece]))
        for own, piece in zip(by_piece, matching.pieces, strict=True)
    ]


def _end_to_end(reference: Performance, other: Performance) -> Timing:
    """A first guess at the timing gives the size and facing, which give a better timing, and so on."""
    rows, columns = (spread(len(each.frames), MOST_WARPED) for each in (reference, other))
    target, poses = reference.poses_and_roots(rows)[0], other.poses_and_roots(columns)[0]
    matched: FloatArray = np.linspace(0, len(poses) - 1, len(target))
    for _ in range(5):
        frames = matched.round().astype(int)
        poses = poses @ _fit(target, poses[frames])
        # A difference in build, left in, would pull the alignment towards even timing.
        build = (poses[frames] - target).mean(axis=0)
        matched = align(target.reshape(len(target), -1), (poses - build).reshape(len(poses), -1))
    seconds = reference.frames / reference.motion.fps
    others = np.interp(matched, np.arange(len(columns)), other.frames[columns] / other.motion.fps)
    return seconds, np.interp(seconds, seconds[rows], others)


def _pace(seconds: FloatArray, other_seconds: FloatArray, fps: float) -> FloatArray:
    if len(seconds) < 2:
        return np.ones(len(seconds))
    return gaussian_filter1d(np.gradient(other_seconds, seconds), PACE_SECONDS * fps)


def _laid_over(
    reference: Performance, other: Performance, nearest: IntArray, fit: FloatArray, progress: Progress
) -> tuple[Motion, FloatArray]:
    """The other's `nearest` poses on the reference's path, and how far each point is from the reference's."""
    clip = reference.motion
    positions = np.full((clip.frames, len(reference.joints), clip.dimensions), np.nan, np.float32)
    differences, filled = np.full_like(positions[..., 0], np.nan), np.zeros(positions.shape[:2], bool)
    for block in blocks(len(nearest)):
        progress(block.start / len(nearest))
        (own, roots), poses = reference.poses_and_roots(block), other.poses_and_roots(nearest[block])[0] @ fit
        frames, is_seen = reference.frames[block], other.observed_at(nearest[block])
        positions[frames], filled[frames] = poses + roots[:, None], ~is_seen
        distances = np.linalg.norm(own - poses, axis=2)
        differences[frames] = np.where(is_seen & reference.observed_at(block), distances, np.nan)
    skeleton = _part_of(clip.skeleton, reference.joints.tolist())
    return replace(
        clip, positions=positions, skeleton=skeleton, filled=filled, image_points=None
    ), differences


def _with_shared_joints(first: Motion, second: Motion, matching: Matching | None) -> list[Performance]:
    if matching:
        both = [
            Performance.of(motion, _frames_during(motion, [seconds[piece] for piece in matching.pieces]))
            for motion, seconds in ((first, matching.seconds), (second, matching.other_seconds))
        ]
    else:
        both = [Performance.of(first), Performance.of(second)]
    shared = [name for name in both[0].names if name in both[1].names]
    if len(shared) < LEAST_SHARED_JOINTS:
        raise InputError(f"The clips share {len(shared)} joints by name; name their joints alike first.")
    both = [replace(each, joints=each.joints[[*map(each.names.index, shared)]]) for each in both]
    if not all(each.height for each in both):
        raise InputError("The joints that the clips share are too seldom seen apart; choose other clips.")
    return both


def _frames_during(motion: Motion, pieces: list[FloatArray]) -> IntArray:
    is_during = np.zeros(motion.frames, bool)
    for seconds in pieces:
        first, last = np.rint(seconds[[0, -1]] * motion.fps).astype(int)
        is_during[max(min(first, last + 1 - LEAST_FRAMES), 0) : max(last + 1, LEAST_FRAMES)] = True
    return np.flatnonzero(is_during)


def _fit(reference: FloatArray, poses: FloatArray) -> FloatArray:
    """The matrix that scales the poses and turns them about the vertical, so that they suit the reference."""
    turn = np.eye(poses.shape[2])
    if len(turn) == 3:
        shape, target = (each[..., ::2].reshape(-1, 2) for each in (poses, reference))
        turn[::2, ::2] = best_rotations(shape, target[None])[0].T
    return turn * np.linalg.norm(reference, axis=2).mean() / np.linalg.norm(poses, axis=2).mean()


def _renamed(motion: Motion) -> Motion:
    """With the names that its joints have in a mirror."""
    joints = motion.skeleton.joints
    return replace(
        motion, skeleton=replace(motion.skeleton, joints=tuple(joints[twin] for twin in opposites(joints)))
    )


def _part_of(skeleton: Skeleton, kept: list[int]) -> Skeleton:
    bones = tuple((kept.index(a), kept.index(b)) for a, b in skeleton.bones if a in kept and b in kept)
    return Skeleton(tuple(skeleton.joints[joint] for joint in kept), bones)
