"""A movement frame by frame, in terms that the dancer's size, facing and skeleton do not change."""

from collections.abc import Sequence

import numpy as np

from workers.motion.motion import Motion
from workers.motion.performance import blocks, bridged_at, present_points
from workers.motion.skeletons import LIMB_JOINTS
from workers.style.body import (
    HALF_HIPS,
    HALF_SHOULDERS,
    HIPS,
    LIMBS,
    NOSE,
    RATE,
    SHOULDERS,
    STAGE,
    Body,
    centre,
    cuts_among,
    length,
    resample,
    shots,
)
from workers.types import BoolArray, FloatArray

TRACK_RATE = 10

# The bones: both upper arms, forearms, thighs and shins, left before right, and then these three.
SPINE, SHOULDER_LINE, HIP_LINE = 8, 9, 10
LENGTHS = np.array([*np.repeat([size for *_, size in LIMBS], 2), 1, 2 * HALF_SHOULDERS, 2 * HALF_HIPS])
WEIGHTS = np.array([1] * 4 + [1.5] * 7, np.float32)[:, None]
"""Legs and trunk swing less than arms do, and tell as much."""
USUAL = np.array(
    [
        [0.4, -0.4, 0, 0, 0.15, -0.15, 0, 0, 0, 0.95, 0.95],
        [-0.6, -0.6, 0, 0, -0.85, -0.85, -0.85, -0.85, 0.95, 0, 0],
        [0, 0, 0.5, 0.5, 0.3, 0.3, -0.3, -0.3, 0.1, 0, 0],
    ],
    np.float32,
)[..., None]
"""Roughly where each bone points while people dance: to their left, up and forwards."""
POSE, SPEED, TURNING, STILLNESS = 0.4, 1 / 3, 1 / 3, 0.2
"""What a track makes of directions, of their change in a second, and of radians turned in a second.

The last is a constant, so that the jitter of a resting dancer is not blown up into a movement.
"""
FACING_SECONDS, SMOOTHING_SECONDS = 0.5, 0.1


def partial_body(motion: Motion) -> Body:
    """Whichever limb points the clip shows, at their own size. The others are NaN."""
    shown = [number for number, joint in enumerate(LIMB_JOINTS) if joint in motion]
    joints = np.array([motion.skeleton.joints.index(LIMB_JOINTS[number]) for number in shown], int)
    present, missing = present_points(motion.positions), np.ones((NOSE, motion.frames), bool)
    missing[shown] = ~(present if motion.filled is None else present & ~motion.filled[:])[:, joints].T
    by_frame = np.full((motion.frames, motion.dimensions, STAGE + 1), np.nan, np.float32)
    for block in blocks(motion.frames):
        by_frame[block, :, shown] = bridged_at(motion, present, np.r_[block], joints).transpose(0, 2, 1)
    times = np.arange(max(round(motion.seconds * RATE), 1)) * motion.fps / RATE
    points = resample(by_frame.transpose(1, 2, 0), times, motion.fps, motion.cuts)
    return Body(points, missing[:, times.astype(int)], cuts_among(times, motion.cuts))


def directions(body: Body) -> tuple[FloatArray, FloatArray]:
    """Where each bone points, as the dancer sees it, and how she faces in radians.

    Shapes (2 or 3, 11, frames) and (frames,). In a picture, a bone that points at the camera is short.
    """
    bones = _bones(body.points)
    lengths = length(bones)
    if len(bones) == 2:
        sizes = np.quantile(lengths, 0.9, axis=1) / LENGTHS
        size = np.median(sizes[sizes > 0]) if (sizes > 0).any() else 1
        return (bones / (size * LENGTHS[:, None])).astype(np.float32), np.zeros(bones.shape[2], np.float32)
    x, y, z = bones / (lengths + 1e-9)
    leftwards = np.nansum([x[SHOULDER_LINE:], z[SHOULDER_LINE:]], axis=1)
    facing = np.unwrap(np.arctan2(leftwards[1], leftwards[0]))
    # Smoothed, so that a twist of the trunk is seen as one and does not swing every limb the other way.
    steady = smoothed(facing, FACING_SECONDS, body.cuts)
    cos, sin = np.cos(steady), np.sin(steady)
    return np.stack([x * cos + z * sin, y, z * cos - x * sin]), facing


def unseen_bones(body: Body) -> BoolArray:
    """Shape (11, frames): true where either end only bridges a gap."""
    return np.isnan(_bones(np.where(body.missing, np.nan, 0)[None])[0])


def track(body: Body, rate: int = TRACK_RATE) -> FloatArray:
    """Shape (frames, features), at a `rate` that divides `RATE`. The product of two rows is their likeness.

    Rows have a length of 1, or of 0 where no bone is seen.
    """
    pointing, facing = directions(body)
    pointing, seen = smoothed(np.nan_to_num(pointing), SMOOTHING_SECONDS, body.cuts), ~unseen_bones(body)
    parts = [POSE * (pointing - USUAL[: len(pointing)]), SPEED * _change(pointing, body.cuts)]
    turning = np.arcsinh(TURNING * _change(smoothed(facing, 3 * SMOOTHING_SECONDS, body.cuts), body.cuts))
    rows = np.vstack(
        [*np.concatenate(parts) * WEIGHTS * seen, turning, np.full_like(turning, STILLNESS)], dtype=np.float32
    )
    return (rows * seen.any(axis=0) / length(rows))[:, :: RATE // rate].T


def movement(rows: FloatArray) -> FloatArray:
    """How much of each row of a track is movement and not pose, from 0 to 1."""
    pose_columns = (rows.shape[1] - 2) // 2
    return np.linalg.norm(rows[:, pose_columns:-1], axis=1)


def smoothed(values: FloatArray, seconds: float, cuts: Sequence[int] = ()) -> FloatArray:
    """Along the last axis, which is time at `RATE`."""
    from scipy.ndimage import gaussian_filter1d

    parts = [gaussian_filter1d(shot, seconds * RATE, mode="nearest") for _, shot in shots(values, cuts)]
    return np.concatenate(parts, axis=-1)


def _change(values: FloatArray, cuts: Sequence[int]) -> FloatArray:
    parts = [
        np.gradient(shot, axis=-1) * RATE if shot.shape[-1] > 1 else np.zeros_like(shot)
        for _, shot in shots(values, cuts)
    ]
    return np.concatenate(parts, axis=-1)


def _bones(points: FloatArray) -> FloatArray:
    limbs = [points[:, end] - points[:, start] for start, end, _ in LIMBS]
    lines = [-np.diff(points[:, pair], axis=1) for pair in (SHOULDERS, HIPS)]
    return np.concatenate([*limbs, centre(points[:, SHOULDERS]) - centre(points[:, HIPS]), *lines], axis=1)
