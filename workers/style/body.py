"""The same joints at the same size and frame rate, whatever recorded the dance."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from workers.errors import InputError
from workers.motion.motion import Motion
from workers.motion.performance import shots_of
from workers.motion.skeletons import LIMB_JOINTS, SIDES
from workers.types import BoolArray, FloatArray

RATE = 30
CUTOFF_HZ = 10
"""Below what 24 frames a second can carry, so that video and 120 Hz capture of one dance look alike."""

# A body's points: six pairs, left then right, and two points that a recording may lack.
SHOULDERS, ELBOWS, WRISTS, HIPS, KNEES, ANKLES = (slice(pair, pair + 2) for pair in range(0, 12, 2))
NOSE = 12
STAGE = 13
"""A spot fixed in the room. Seen from the hips, it moves as the dancer travels."""
# The style recipe adds two more pairs, each from the first of these joints that a skeleton has.
TOES, HANDS = slice(14, 16), slice(16, 18)
EXTREMITIES = (("toe",), ("hand_tip", "index", "hand"))
POINTS = 18
OTHER_SIDE = [point if point in (NOSE, STAGE) else point ^ 1 for point in range(POINTS)]

# An average adult, in torso lengths.
HALF_SHOULDERS, HALF_HIPS, NECK, UPPER_ARM, FOREARM, THIGH, SHIN = 0.33, 0.21, 0.38, 0.5, 0.45, 0.74, 0.71
FOOT, HAND = 0.3, 0.2
LIMBS = (
    (SHOULDERS, ELBOWS, UPPER_ARM),
    (ELBOWS, WRISTS, FOREARM),
    (HIPS, KNEES, THIGH),
    (KNEES, ANKLES, SHIN),
)


@dataclass(frozen=True, eq=False)
class Body:
    points: FloatArray
    """Shape (2 or 3, points, frames) at `RATE`, in torso lengths, from the hips or else the shoulders.

    A point is NaN throughout where the recording does not give it.
    """
    missing: BoolArray
    """Shape (12, frames): the limb points that only bridge a gap."""
    cuts: tuple[int, ...] = ()
    """The frames that begin a new shot of a video."""


def standard_body(motion: Motion) -> Body:
    """The points up to `STAGE`, of a recording that shows every limb."""
    for joint in LIMB_JOINTS:
        if np.isnan(motion[joint].sum(axis=1)).all():
            name = joint.replace("_", " ")
            raise InputError(f"The {name} is never seen; use a recording that shows the whole body.")
    return body_of(motion, recorded_points(motion)[:, : STAGE + 1])


def recorded_points(motion: Motion) -> FloatArray:
    """Shape (2 or 3, `POINTS`, frames), as recorded, and NaN where they were not."""
    unknown = np.full_like(motion.positions[:, 0].T, np.nan)

    def first_of(*joints: str) -> FloatArray:
        return next((motion[joint].T for joint in joints if joint in motion), unknown)

    # A flat picture cannot tell the dancer's travel from the camera's.
    stage = unknown if motion.hip_centred or motion.dimensions == 2 else np.zeros_like(unknown)
    ends = [first_of(*(f"{side}_{part}" for part in parts)) for parts in EXTREMITIES for side in SIDES]
    return np.stack([*map(first_of, LIMB_JOINTS), first_of("nose"), stage, *ends], axis=1)


def body_of(motion: Motion, points: FloatArray) -> Body:
    """From some of `recorded_points`, which it overwrites."""
    missing = np.isnan(points.sum(axis=0))
    frames = np.arange(motion.frames)
    for joint in np.flatnonzero(missing.any(axis=1) & ~missing.all(axis=1)):
        seen = ~missing[joint]
        for shot in shots_of(motion):
            # A joint that a whole shot hides still needs some place.
            known = frames[shot][seen[shot]] if seen[shot].any() else frames[seen]
            points[:, joint, shot] = [np.interp(frames[shot], known, x[known]) for x in points[:, joint]]
    points -= anchor(points)
    points[:, STAGE] -= points[:, STAGE, :1]
    times = frame_times(motion)
    points = standard_size(resample(points, times, motion.fps, motion.cuts))
    return Body(points, missing[:NOSE, times.astype(int)], cuts_among(times, motion.cuts))


def frame_times(motion: Motion) -> FloatArray:
    """The frames of its body, counted in those of the recording."""
    return np.arange(round(motion.seconds * RATE)) * motion.fps / RATE


def has(points: FloatArray, *pairs: slice) -> bool:
    return all(np.isfinite(points[0, pair, 0]).all() for pair in pairs)


def anchor(points: FloatArray) -> FloatArray:
    return centre(points[:, HIPS if has(points, HIPS) else SHOULDERS])


def cuts_among(times: FloatArray, cuts: Sequence[int]) -> tuple[int, ...]:
    """Those of `times`, by position, that are the first of a new shot."""
    return tuple((np.flatnonzero(np.diff(np.searchsorted(cuts, times, "right"))) + 1).tolist())


def shots(values: np.ndarray, cuts: Sequence[int]) -> list[tuple[int, np.ndarray]]:
    """Each shot's first frame, and its part of `values`, whose last axis is time."""
    return [(start, values[..., start:stop]) for start, stop in pairwise((0, *cuts, values.shape[-1]))]


def standard_size(points: FloatArray) -> FloatArray:
    """Centred points on a body of average build. A flat picture hides lengths, so it is only scaled."""
    torso = _torso_length(points)
    if not torso > 0:
        raise InputError("The body's joints are all in the same place; check how they are named.")
    points, neck = points / torso, centre(points[:, SHOULDERS]) / torso
    if len(points) == 2:
        return points

    def resized(bones: FloatArray, size: float) -> FloatArray:
        return bones * (size / (np.median(length(bones), axis=1, keepdims=True) + 1e-6))

    built = points.copy()
    built[:, HIPS] = resized(points[:, HIPS], HALF_HIPS)
    built[:, SHOULDERS] = neck + resized(points[:, SHOULDERS] - neck, HALF_SHOULDERS)
    built[:, [NOSE]] = neck + resized(points[:, [NOSE]] - neck, NECK)
    ends = [(ANKLES, TOES, FOOT), (WRISTS, HANDS, HAND)] if points.shape[1] == POINTS else []
    for start, end, size in (*LIMBS, *ends):
        if has(points, start, end):
            built[:, end] = built[:, start] + resized(points[:, end] - points[:, start], size)
    return built


def _torso_length(points: FloatArray) -> float:
    """Measured, or else told from the limbs. A picture shortens a bone that points at the camera."""
    is_flat = len(points) == 2
    if has(points, HIPS, SHOULDERS):
        return float(np.quantile(length(centre(points[:, SHOULDERS])), 0.8 if is_flat else 0.5))
    sizes = [
        np.quantile(length(points[:, end] - points[:, start]), 0.9 if is_flat else 0.5) / size
        for start, end, size in LIMBS
        if has(points, start, end)
    ]
    return float(np.mean(sizes))


def resample(points: FloatArray, times: FloatArray, fps: float, cuts: Sequence[int] = ()) -> FloatArray:
    """Lanczos interpolation at `times`, given in source frames, keeping only what is below the cutoff."""
    lobes, spacing = 3, max(fps / (2 * CUTOFF_HZ), 1)
    reach = int(np.ceil(lobes * spacing))
    nearby = times.astype(int)[:, None] + np.arange(1 - reach, reach + 1)
    offsets = ((nearby - times[:, None]) / spacing).astype(np.float32)
    weights = np.sinc(offsets) * np.sinc(offsets / lobes) * (np.abs(offsets) < lobes)
    weights /= weights.sum(axis=1, keepdims=True)
    edges, shot = np.array([0, *cuts, points.shape[2]]), np.searchsorted(cuts, times, "right")[:, None]
    nearby = nearby.clip(edges[shot], edges[shot + 1] - 1)
    by_frame = np.ascontiguousarray(points.reshape(-1, points.shape[2]).T, dtype=np.float32)
    resampled = np.zeros((len(times), by_frame.shape[1]), np.float32)
    for frames, weight in zip(nearby.T, weights.T, strict=True):
        resampled += by_frame.take(frames, axis=0) * weight[:, None]
    return np.ascontiguousarray(resampled.T).reshape(*points.shape[:2], -1)


def mirrored(points: FloatArray) -> FloatArray:
    reflection = points.take(OTHER_SIDE[: points.shape[1]], axis=1)
    reflection[0] *= -1
    return reflection


def centre(pair: FloatArray) -> FloatArray:
    return (pair[:, :1] + pair[:, 1:]) / 2


def length(vectors: FloatArray) -> FloatArray:
    return np.sqrt(dot(vectors, vectors))


def dot(one: FloatArray, other: FloatArray) -> FloatArray:
    return np.einsum("i...,i...->...", one, other)


def unit(vectors: FloatArray) -> FloatArray:
    return vectors / (length(vectors) + 1e-6)
