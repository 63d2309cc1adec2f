"""Where one shot of a video ends and the next begins."""

from collections.abc import Sequence

import numpy as np
from scipy.ndimage import maximum_filter

from workers.motion.video.appearance import axis
from workers.motion.video.sightings import Sightings
from workers.types import FloatArray, IntArray, Pixels

CELLS, SAMPLES_A_CELL = 24, 3
CHANGED_CELL = 0.06
NEIGHBOURS = 6
"""Enough frames to span those that a slow camera's video repeats."""
SUDDEN = 2.0
LEAST_CHANGE, NEW_VIEW = 0.02, 0.35
"""Shares of the picture that change. A key frame changes all of it, but too slightly to count."""
LEAP = 0.05
"""How far a body moves in one frame, as a share of its size."""
DISSOLVE_SECONDS = (0.4, 0.8, 1.6, 3.2)
"""The spans that are tested. One finds a dissolve that lasts from about half as long to as long."""
MOST_UNBLENDED, MOST_LIKENESS = 0.3, 0.4
"""How much of a dissolve's change is no blend of its ends, and how far those ends correlate."""


def thumbnail(pixels: Pixels) -> FloatArray:
    rows, columns = (
        np.linspace(0, side - 1, CELLS * SAMPLES_A_CELL).astype(int) for side in pixels.shape[:2]
    )
    samples = pixels.take(rows, axis=0).take(columns, axis=1).astype(np.float32)
    strips = samples.reshape(CELLS, SAMPLES_A_CELL, -1).sum(axis=1)
    return strips.reshape(CELLS, CELLS, SAMPLES_A_CELL, 3).sum(axis=2) / (255 * SAMPLES_A_CELL**2)


def change_between(before: FloatArray, after: FloatArray) -> FloatArray:
    """The mean difference of two thumbnails, from 0 to 1, and the share of their cells that changed."""
    differences = np.abs(after - before).mean(axis=2)
    return np.array([differences.mean(), (differences > CHANGED_CELL).mean()])


def is_sudden(changes: Sequence[FloatArray]) -> bool:
    """Whether the last change is far greater than those before it, as at a cut, a flash or a caption."""
    *before, last = (amount for amount, _ in changes[-NEIGHBOURS - 1 :])
    return bool(len(before) > 1 and last > SUDDEN * max(before) and changes[-1][1] > LEAST_CHANGE)


def find_cuts(seen: Sightings, fps: float) -> IntArray:
    """The frames that begin a new shot: the picture changes all at once, and the view or its people with it.

    A flash changes the picture twice, and a caption leaves the people where they were.
    """
    amounts, shares = seen.changes.T
    others = np.arange(-NEIGHBOURS, NEIGHBOURS + 1) != 0
    usual = maximum_filter(amounts, footprint=others, mode="constant")
    sudden = np.flatnonzero((amounts > SUDDEN * usual) & (shares > LEAST_CHANGE))
    cuts = sudden[[frame > 0 and _is_cut(seen, frame, shares[frame]) for frame in sudden.tolist()]]
    return np.union1d(cuts, find_dissolves(seen.greys, fps))


def grey(small: FloatArray) -> Pixels:
    return (255 * small.mean(axis=2)).astype(np.uint8)


def find_dissolves(greys: Pixels, fps: float) -> IntArray:
    """The middle frame of each. The briefest span that shows one places it best."""
    middles: list[int] = []
    for seconds in DISSOLVE_SECONDS:
        quarter = max(1, round(seconds * fps / 4))
        found = []
        for frame in range(2 * quarter, len(greys) - 2 * quarter, max(1, quarter // 2)):
            if (share := _blend(greys[frame - 2 * quarter : frame + 2 * quarter + 1 : quarter])) is not None:
                found.append((abs(share - 0.5), frame))
        for _, frame in sorted(found):
            if all(abs(frame - other) > 4 * quarter for other in middles):
                middles.append(frame)
    return np.array(sorted(middles), int)


def _blend(greys: Pixels) -> float | None:
    """The last picture's share in the middle one, if the five lead from one view to another by blending.

    A moving camera gives no blend of its first and last views, and a change of lighting keeps its pattern.
    """
    pictures = greys / np.float32(255)
    steps = (pictures[1:] - pictures[0]).reshape(4, -1)
    between, whole = steps[:3], steps[3]
    if (np.abs(whole) > CHANGED_CELL).mean() < NEW_VIEW:
        return None
    shares = between @ whole / (whole @ whole)
    unblended = np.abs(between - shares[:, None] * whole).mean(axis=1).max() / np.abs(whole).mean()
    if unblended > MOST_UNBLENDED or abs(shares[1] - 0.5) > 0.2:
        return None
    return float(shares[1]) if _is_new_pattern(greys[0], greys[-1]) else None


def _is_new_pattern(before: Pixels, after: Pixels) -> bool:
    first, last = (each.ravel() - each.mean() for each in (before, after))
    return bool(first @ last < MOST_LIKENESS * np.sqrt(first @ first * (last @ last)))


def _is_cut(seen: Sightings, frame: int, changed: float) -> bool:
    if changed > NEW_VIEW and _is_new_pattern(*seen.greys[frame - 1 : frame + 1]):
        return True
    before, after = (np.flatnonzero(seen.frames == each) for each in (frame - 1, frame))
    if not len(before) or not len(after):
        return changed > NEW_VIEW or len(before) != len(after)
    moves = np.linalg.norm(axis(seen.image[before])[:, None] - axis(seen.image[after]), axis=3).mean(axis=2)
    least_leap = LEAP / 3 if changed > NEW_VIEW else LEAP  # stage lights change all, and move nobody
    return bool(np.median(moves.min(axis=1) / seen.sizes[before]) > least_leap)
