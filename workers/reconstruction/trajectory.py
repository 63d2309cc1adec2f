"""From frames to few codes, and from codes back to a smooth path."""

import numpy as np
from numba import njit
from scipy.linalg import solveh_banded
from scipy.ndimage import gaussian_filter1d, uniform_filter1d

from workers.reconstruction.clustering import squared_distance
from workers.types import FloatArray, IntArray

AVERAGE_SECONDS = 1 / 6
# A velocity counts as much as the distance that it covers in this time.
VELOCITY_SECONDS = 0.1


def moving_average(path: FloatArray, fps: float) -> FloatArray:
    """The paper's smoothing: five frames at its 30 a second."""
    return uniform_filter1d(path, 2 * int(AVERAGE_SECONDS * fps / 2) + 1, axis=0, mode="nearest")


def with_velocity(path: FloatArray, fps: float) -> FloatArray:
    """Positions, then velocities: shape (frames, 2 × features)."""
    steady = gaussian_filter1d(path, VELOCITY_SECONDS * fps / 4, axis=0, mode="nearest")
    return np.hstack([path, VELOCITY_SECONDS * fps * np.gradient(steady, axis=0)])


def generate(targets: FloatArray, fps: float) -> FloatArray:
    """A smooth path from rows in the form that `with_velocity` gives."""
    positions, velocities = np.split(targets, 2, axis=1)
    scale, ones = VELOCITY_SECONDS * fps, np.ones(len(targets))
    return nearest_path(positions, velocities / scale, ones, scale**2 * ones)


def nearest_path(
    positions: FloatArray, velocities: FloatArray, position_weights: FloatArray, velocity_weights: FloatArray
) -> FloatArray:
    """The path that best meets, by weighted least squares, each frame's position and velocity (per frame)."""
    links = (velocity_weights[1:] + velocity_weights[:-1]) / 2
    pulls = links[:, None] * (velocities[1:] + velocities[:-1]) / 2
    wanted = position_weights[:, None] * positions - np.diff(pulls, axis=0, prepend=0, append=0)
    return solveh_banded([np.r_[0, -links], position_weights + np.r_[0, links] + np.r_[links, 0]], wanted)


@njit(cache=True, nogil=True, fastmath=True)
def frugal_codes(frames: FloatArray, codebook: FloatArray, price: float) -> IntArray:
    """Viterbi for the codes with the least squared error, when every change of code costs `price`."""
    costs, since = np.zeros(len(codebook)), np.zeros(len(codebook), dtype=np.int64)
    leaders, leaders_since = np.empty(len(frames), dtype=np.int64), np.empty(len(frames), dtype=np.int64)
    for t in range(len(frames)):
        changing = costs.min() + price
        for code in range(len(codebook)):
            if changing < costs[code]:
                costs[code], since[code] = changing, t
            costs[code] += squared_distance(frames, t, codebook, code)
        leaders[t] = costs.argmin()
        leaders_since[t] = since[leaders[t]]
    codes, stop = np.empty_like(leaders), len(frames)
    while stop:
        start = leaders_since[stop - 1]
        codes[start:stop] = leaders[stop - 1]
        stop = start
    return codes
