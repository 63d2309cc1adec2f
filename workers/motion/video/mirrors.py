"""Telling a dancer from their image in a mirror, which wears their clothes and moves with them, reversed."""

from itertools import combinations

import numpy as np
from scipy.ndimage import uniform_filter1d

from workers.motion.video.appearance import ANKLES, ELBOWS, HIPS, KNEES, WRISTS, unlike
from workers.motion.video.sightings import Sightings
from workers.types import FloatArray, IntArray

SAME_CLOTHES = 0.07
TOGETHER, REVERSED = 0.5, -0.25
"""Correlations between two people: the least of their limbs' heights, and the most of left less right."""
COMPARED_PEOPLE = 12
CLEARLY_SMALLER = 0.15
"""As a log of the ratio. Partners take turns to look the larger, and would be exchanged each time."""


def find_images(seen: Sightings, people: list[IntArray], cuts: IntArray, fps: float) -> set[int]:
    """Which people are mirror images. The poses of each and its dancer are shared out anew, in place.

    An image lies beyond the mirror, so it is the smaller of the two.
    """
    images: set[int] = set()
    for one, other in combinations(range(min(len(people), COMPARED_PEOPLE)), 2):
        if images.isdisjoint((one, other)) and _mirror_each_other(seen, people[one], people[other], fps):
            people[one], people[other] = _near_and_far(seen, people[one], people[other], cuts, fps)
            images.add(other)
    return images


def _at_once(seen: Sightings, one: IntArray, other: IntArray) -> IntArray:
    """The rows of the frames that show both, shape (2, frames)."""
    _, first, second = np.intersect1d(seen.frames[one], seen.frames[other], return_indices=True)
    return np.array([one[first], other[second]])


def _mirror_each_other(seen: Sightings, one: IntArray, other: IntArray, fps: float) -> bool:
    """Only heights are compared, since a mirror may show the front of a dancer whose back we see."""
    both = _at_once(seen, one, other)
    if (
        both.shape[1] < fps
        or unlike(*np.ma.masked_invalid(seen.colours[both]).mean(axis=1).filled(np.nan)) > SAME_CLOTHES
    ):
        return False
    heights = seen.image[both][..., 1]
    limbs = heights[..., [ELBOWS, WRISTS, KNEES, ANKLES]] - heights[..., HIPS].mean(axis=-1)[..., None, None]
    limbs /= seen.sizes[both][..., None, None]
    return _correlation(limbs.sum(axis=-1)) > TOGETHER and _correlation(np.diff(limbs)) < REVERSED


def _correlation(pair: FloatArray) -> float:
    """Large strays count no more than middling ones, since a few misread frames would outweigh the rest."""
    steady = uniform_filter1d(pair, 3, axis=1)
    one, other = np.tanh((steady - np.median(steady, axis=1, keepdims=True)) / 0.02).reshape(2, -1)
    return float(one @ other / (np.sqrt(one @ one * (other @ other)) + 1e-6))


def _near_and_far(
    seen: Sightings, one: IntArray, other: IntArray, cuts: IntArray, fps: float
) -> tuple[IntArray, IntArray]:
    """One who is seen alone is compared with the size midway between the two, which is at the mirror."""
    rows, both = np.union1d(one, other), _at_once(seen, one, other)
    ratios = np.log(seen.sizes[both[0]] / seen.sizes[both[1]])
    if np.median(np.abs(ratios)) < CLEARLY_SMALLER:
        return (one, other) if np.median(ratios) >= 0 else (other, one)
    sizes, shots = np.log(seen.sizes[rows]), np.searchsorted(cuts, seen.frames[rows], "right")
    midway = np.full(len(rows), np.nan)
    midway[np.searchsorted(rows, both)] = np.log(seen.sizes[both]).mean(axis=0)
    nearness = np.ones(len(rows))  # a shot that never shows both is taken to show the dancer
    for shot in np.unique(shots[np.isfinite(midway)]):
        own = shots == shot
        nearness[own] = sizes[own] - np.nan_to_num(midway[own], nan=np.nanmedian(midway[own]))
    for run in np.split(
        np.arange(len(rows)), np.flatnonzero(np.diff(seen.trails[rows]) | np.diff(shots)) + 1
    ):
        nearness[run] = uniform_filter1d(nearness[run], max(1, round(fps)))

    def side(sign: int) -> IntArray:
        surest_first = rows[np.argsort(-sign * nearness)][: np.count_nonzero(sign * nearness > 0)]
        return surest_first[np.unique(seen.frames[surest_first], return_index=True)[1]]

    return side(1), side(-1)
