"""What a human body is like, as evidence of which point is which joint."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from workers.motion.skeletons import SCHEMES, SIDES
from workers.types import FloatArray, IntArray

SAMPLED_FRAMES = 64
TOLERATED_MISFIT = 0.35

# Shortest and longest, with the mean length of the first five as 1. They allow for foreshortening.
_PROPORTIONS = {
    ("{}_shoulder", "{}_elbow"): (0.55, 1.0),
    ("{}_elbow", "{}_wrist"): (0.45, 0.95),
    ("{}_hip", "{}_knee"): (0.8, 1.4),
    ("{}_knee", "{}_ankle"): (0.75, 1.4),
    ("{}_shoulder", "{}_hip"): (1.05, 1.85),
    ("left_shoulder", "right_shoulder"): (0.05, 1.7),
    ("left_hip", "right_hip"): (0.02, 1.1),
    ("{}_shoulder", "nose"): (0.3, 1.3),
    ("{}_shoulder", "head"): (0.3, 1.3),
    ("{}_shoulder", "neck"): (0.02, 0.9),
    ("{}_hip", "pelvis"): (0.01, 0.6),
    ("{}_ear", "nose"): (0.05, 0.7),
    ("{}_wrist", "{}_hand"): (0.01, 0.5),
    ("{}_ankle", "{}_toe"): (0.05, 0.8),
}
_LONG_BONES = 5 * len(SIDES)


def sample_frames(points: FloatArray, count: int = SAMPLED_FRAMES) -> FloatArray:
    """Evenly spread frames, from among those that show anything."""
    spread = points[:: max(1, len(points) // (8 * count))]
    seen = spread[np.isfinite(spread[..., 0]).any(axis=1)]
    return seen[:: max(1, len(seen) // count)].astype(float)


def quantile(values: FloatArray, share: float) -> FloatArray:
    """Along the first axis, ignoring NaN; many times as fast as `np.nanquantile` on small arrays."""
    if not len(values):
        return np.full(values.shape[1:], np.nan)
    ordered = np.sort(values, axis=0)
    if not np.isnan(ordered[-1]).any():  # NaN is sorted last
        return ordered[round(share * (len(values) - 1))]
    rank = (share * (len(values) - 1 - np.isnan(ordered).sum(axis=0))).round().astype(int)
    return np.take_along_axis(ordered, rank[None], axis=0)[0]


def unit(vectors: FloatArray) -> FloatArray:
    return vectors / np.sqrt((vectors * vectors).sum(axis=-1, keepdims=True))


def extents(points: FloatArray) -> FloatArray:
    """The size of each pose along each axis, shape (poses, dimensions)."""
    return np.fmax.reduce(points, axis=1) - np.fmin.reduce(points, axis=1)


def best_scheme(points: FloatArray, numbers: Sequence[int] | None = None) -> tuple[str, float]:
    """The scheme that makes the points most like a body, and its misfit; ("", inf) if none makes a body.

    `numbers` says which of a scheme's joints the points are, when they are only some of them.
    """
    count = points.shape[1]
    candidates = {
        scheme: joints if numbers is None else tuple(joints[number] for number in numbers)
        for scheme, joints in SCHEMES.items()
        if (len(joints) == count if numbers is None else len(joints) > max(numbers))
    }
    if not candidates:
        return "", np.inf
    sample = sample_frames(points)
    # Depth that was estimated from one camera can be far out, so the picture's plane gets a try of its own.
    misfits = {
        scheme: min(_misfit(sample, joints), _misfit(sample[..., :2], joints))
        for scheme, joints in candidates.items()
    }
    best = min(misfits, key=misfits.__getitem__)
    return (best, misfits[best]) if misfits[best] < TOLERATED_MISFIT else ("", np.inf)


def _misfit(sample: FloatArray, joints: tuple[str, ...]) -> float:
    """How far, in all, the body's lengths lie outside human proportions, as logarithms."""
    ends, bounds, is_long = _measurable(joints)
    lengths = quantile(np.linalg.norm(sample[:, ends[:, 0]] - sample[:, ends[:, 1]], axis=2), 0.75)
    long_bones = is_long & (lengths > 0)
    if long_bones.sum() < _LONG_BONES / 2:
        return np.inf
    scale = lengths[long_bones].sum() / bounds[long_bones].mean(axis=1).sum()
    shares = np.maximum(lengths / scale, 1e-3)
    return float(np.nansum(np.abs(np.log(shares / shares.clip(*bounds.T)))))


@cache
def _measurable(joints: tuple[str, ...]) -> tuple[IntArray, FloatArray, np.ndarray]:
    rows = [
        (joints.index(start.format(side)), joints.index(end.format(side)), *bounds, order < 5)
        for order, ((start, end), bounds) in enumerate(_PROPORTIONS.items())
        for side in SIDES
        if start.format(side) in joints and end.format(side) in joints
    ]
    table = np.array(rows, float).reshape(-1, 5)
    return table[:, :2].astype(int), table[:, 2:4], table[:, 4] > 0


def distance_spreads(points: FloatArray) -> tuple[FloatArray, FloatArray]:
    """The usual distance between each two points, and how much it varies; both (joints, joints)."""
    sample = sample_frames(points, count=32 if points.shape[1] < 200 else 4)
    distances = np.linalg.norm(sample[:, :, None] - sample[:, None], axis=3)
    return quantile(distances, 0.5), quantile(distances, 0.9) - quantile(distances, 0.1)


def rigid_bones(points: FloatArray) -> tuple[tuple[int, int], ...]:
    """Bones for points without names: the tree of the shortest, steadiest distances (Prim's algorithm)."""
    usual, spread = distance_spreads(points)
    cost = np.nan_to_num(usual + 5 * spread, nan=np.inf)
    nearest = np.full(len(cost), np.isfinite(cost).sum(axis=1).argmax())
    outside = np.arange(len(cost)) != nearest
    bones = []
    while np.isfinite(reach := np.where(outside, cost[nearest, np.arange(len(cost))], np.inf)).any():
        joint = int(reach.argmin())
        bones.append((int(nearest[joint]), joint))
        outside[joint] = False
        nearest[cost[joint] < reach] = joint
    return tuple(bones)
