"""Which points are missing, and which gaps are short enough to fill."""

from dataclasses import replace

import numpy as np

from workers.motion.anatomy import quantile, sample_frames
from workers.motion.capture import Capture
from workers.types import BoolArray, FloatArray

LOWEST_CONFIDENCE = 0.3
LONGEST_FILLED_SECONDS = 0.25
LARGEST_COORDINATE = 1e9


def without_doubtful_points(capture: Capture) -> Capture:
    """The capture in float32, with NaN for every point that the file's writer did not really see."""
    points = capture.points.astype(np.float32, order="C", copy=not capture.zeros_are_real)
    is_sane = points.min() > -LARGEST_COORDINATE and points.max() < LARGEST_COORDINATE
    if not is_sane:
        points = np.where((np.abs(points) < LARGEST_COORDINATE).all(axis=2, keepdims=True), points, np.nan)
    capture = replace(capture, points=points)
    if capture.zeros_are_real:
        return capture
    doubtful = _placeholders(points)
    # Some writers have a confidence column that they leave at zero.
    if capture.confidence is not None and (highest := np.fmax.reduce(capture.confidence, axis=None)) > 0:
        doubtful |= capture.confidence < LOWEST_CONFIDENCE * (100 if highest > 10 else 1)
    if not doubtful.any():
        return capture
    points[doubtful] = np.nan
    return capture.noting(f"Left out {doubtful.sum():,} points with low confidence or no position.")


def _placeholders(points: FloatArray) -> BoolArray:
    """Points at exactly 0 or -1, except a joint that the rest are measured from."""
    zeros = _everywhere(points, 0)
    if zeros.any():
        sample = sample_frames(points)
        lowest, highest = (quantile(end.reduce(sample, axis=1), 0.5) for end in (np.fmin, np.fmax))
        always = zeros.mean(axis=0) > 0.9
        if always.sum() == 1 and (lowest[:2] < 0).all() and (highest[:2] > 0).all():
            zeros &= ~always | zeros.all(axis=1, keepdims=True)
    return zeros | _everywhere(points, -1)


def _everywhere(points: FloatArray, value: float) -> BoolArray:
    """The points with that value on every axis. `all(axis=2)` takes many times as long."""
    found = points[..., 0] == value
    if found.any():
        for axis in range(1, points.shape[2]):
            found &= points[..., axis] == value
    return found


def fill_short_gaps(values: FloatArray, fps: float, cuts: tuple[int, ...] = ()) -> BoolArray:
    """Bridge each joint's short gaps with straight lines, in place, and return which points were filled."""
    missing = np.isnan(values[..., 0])
    filled = np.zeros_like(missing)
    longest = max(1, int(LONGEST_FILLED_SECONDS * fps))
    for joint in np.flatnonzero(missing.any(axis=0) & ~missing.all(axis=0)):
        seen, lost = np.flatnonzero(~missing[:, joint]), np.flatnonzero(missing[:, joint])
        lost = lost[(seen[0] < lost) & (lost < seen[-1])]
        following = np.searchsorted(seen, lost)
        before, after = seen[following - 1], seen[following]
        is_one_shot = np.searchsorted(cuts, before, "right") == np.searchsorted(cuts, after, "right")
        short = (after - before - 1 <= longest) & is_one_shot
        lost, before, after = lost[short], before[short], after[short]
        share = ((lost - before) / (after - before))[:, None]
        values[lost, joint] = (1 - share) * values[before, joint] + share * values[after, joint]
        filled[lost, joint] = True
    return filled
