"""Diagonal Gaussian mixtures, one for each state, evaluated as a single matrix product.

A log density is linear in (1, x, x²), and those moments are also all that re-estimation needs.
"""

from dataclasses import dataclass

import numpy as np
from numba import njit
from numpy.typing import DTypeLike

from workers.reconstruction.clustering import kmeans
from workers.types import FloatArray

# Keeps exp() clear of subnormal numbers, which are slow, and is far below any rounding error.
LEAST_LOG_SHARE = -60.0
# A component that explains less than this many frames keeps its parameters.
LEAST_COUNT = 1e-6


def moments(points: FloatArray, dtype: DTypeLike) -> FloatArray:
    """Each frame's (1, x, x²), shape (frames, 1 + 2 × features)."""
    return np.hstack([np.ones((len(points), 1)), points, points**2], dtype=dtype)


@dataclass(frozen=True)
class Densities:
    log_emissions: FloatArray
    """Shape (frames, states)."""
    odds: FloatArray
    """Shape (states, components, frames): proportional to each component's share within its state."""
    totals: FloatArray
    """Shape (states, frames): the sum of `odds` over the components."""

    def shares(self, states: np.ndarray) -> FloatArray:
        """The posterior over the components of each frame's state, shape (frames, components)."""
        frames = np.arange(len(states))
        return self.odds[states, :, frames] / self.totals[states, frames, None]

    def weighted_moments(self, frame_moments: FloatArray, posteriors: FloatArray) -> FloatArray:
        """The moments summed under each component's posterior, shape (states, components, moments)."""
        weights = np.divide(posteriors.T, self.totals, dtype=self.odds.dtype, order="C")
        return _sparse_sums(self.odds, weights, frame_moments, float(np.finfo(self.odds.dtype).eps))


@dataclass(frozen=True)
class Mixtures:
    weights: FloatArray
    """Shape (states, components)."""
    means: FloatArray
    """Shape (states, components, features), as are the variances."""
    variances: FloatArray

    @classmethod
    def from_kmeans(
        cls, points: FloatArray, states: int, components: int, floor: float, rng: np.random.Generator
    ) -> "Mixtures":
        """Cluster the frames into states, and each state's frames into components."""
        centres, labels = kmeans(points, states, rng)
        means = np.repeat(centres[:, None], components, axis=1)
        variances = np.full_like(means, floor)
        for state in np.unique(labels):
            members = points[labels == state]
            means[state] = kmeans(members, components, rng)[0]
            variances[state] += members.var(axis=0)
        return cls(np.full((states, components), 1 / components), means, variances)

    def densities(self, frame_moments: FloatArray) -> Densities:
        states, components, _ = self.means.shape
        slopes = self.means / self.variances
        spread = (np.log(2 * np.pi * self.variances) + self.means * slopes).sum(axis=2)
        constants = np.log(self.weights) - spread / 2
        coefficients = np.concatenate(
            [constants[..., None], slopes, -0.5 / self.variances], axis=2, dtype=frame_moments.dtype
        )
        odds = (coefficients.reshape(states * components, -1) @ frame_moments.T).reshape(
            states, components, -1
        )
        peaks = _subtract_peaks(odds)
        totals = np.exp(odds, out=odds).sum(axis=1)
        return Densities((peaks + np.log(totals)).T, odds, totals)

    def reestimated(self, sums: FloatArray, floor: float, pseudocount: float) -> "Mixtures":
        """The M-step, from `Densities.weighted_moments`. No variance falls below `floor`."""
        counts = sums[..., :1]
        alive = counts > LEAST_COUNT
        means, squares = np.split(sums[..., 1:] / np.maximum(counts, LEAST_COUNT), 2, axis=2)
        weights = np.maximum(counts[..., 0] + pseudocount, np.finfo(float).tiny)
        return Mixtures(
            weights / weights.sum(axis=1, keepdims=True),
            np.where(alive, means, self.means),
            np.where(alive, np.maximum(squares - means**2, floor), self.variances),
        )


@njit(cache=True, nogil=True, fastmath=True)
def _subtract_peaks(log_odds: FloatArray) -> FloatArray:
    """Shift each state's components so that the likeliest is zero, and return the shifts."""
    states, components, frames = log_odds.shape
    peaks = log_odds[:, 0].copy()
    least = log_odds.dtype.type(LEAST_LOG_SHARE)
    for state in range(states):
        peak = peaks[state]
        for component in range(1, components):
            row = log_odds[state, component]
            for t in range(frames):
                peak[t] = max(peak[t], row[t])
        for component in range(components):
            row = log_odds[state, component]
            for t in range(frames):
                row[t] = max(row[t] - peak[t], least)
    return peaks


@njit(cache=True, nogil=True, fastmath=True)
def _sparse_sums(odds: FloatArray, weights: FloatArray, values: FloatArray, negligible: float) -> FloatArray:
    """A frame belongs to a handful of components, so skipping the rest beats a matrix product."""
    states, components, _ = odds.shape
    sums = np.zeros((states, components, values.shape[1]))
    for state in range(states):
        frames = np.flatnonzero(weights[state] > negligible)
        for component in range(components):
            total = sums[state, component]
            for t in frames:
                share = np.float64(odds[state, component, t] * weights[state, t])
                if share > negligible:
                    for moment in range(values.shape[1]):
                        total[moment] += share * values[t, moment]
    return sums
