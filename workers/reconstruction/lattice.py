"""The forward–backward pass that all three HMM families share."""

from dataclasses import dataclass

import numpy as np
from numba import njit

from workers.types import FloatArray, IntArray

# No state is ever quite impossible, so that rescaling never divides by zero.
LEAST_LOG_RATIO = -230.0


@dataclass(frozen=True)
class Expectations:
    log_likelihood: float
    posteriors: FloatArray
    """Shape (frames, states)."""
    starts: FloatArray
    """How many subsequences are expected to start in each state."""
    transitions: FloatArray
    """How often each state (row) is expected to lead to each other (column)."""


def forward_backward(
    log_emissions: FloatArray, start: FloatArray, transition: FloatArray, lengths: IntArray
) -> Expectations:
    """Baum–Welch's expectations, for log emissions (frames, states) cut into subsequences of `lengths`."""
    peaks = np.ascontiguousarray(log_emissions.T).max(axis=0)
    ratios = np.subtract(log_emissions, peaks[:, None], dtype=np.float64, order="C")
    np.exp(np.maximum(ratios, LEAST_LOG_RATIO, out=ratios), out=ratios)
    forward, backward, arriving, scales = _passes(ratios, start, np.ascontiguousarray(transition), lengths)
    posteriors = forward * backward
    return Expectations(
        log_likelihood=float(np.log(scales).sum() + peaks.sum(dtype=np.float64)),
        posteriors=posteriors,
        starts=posteriors[np.cumsum(lengths) - lengths].sum(axis=0),
        transitions=transition * (forward[:-1].T @ arriving[1:]),
    )


@njit(cache=True, nogil=True, fastmath=True)
def _passes(
    emissions: FloatArray, start: FloatArray, transition: FloatArray, lengths: IntArray
) -> tuple[FloatArray, FloatArray, FloatArray, FloatArray]:
    """Scaled forward and backward variables, and the latter times the emission (zero at a first frame)."""
    frames, states = emissions.shape
    forward, backward = np.empty((frames, states)), np.ones((frames, states))
    arriving, scales = np.zeros((frames, states)), np.empty(frames)
    incoming = transition.T.copy()
    first = 0
    for length in lengths:
        for t in range(first, first + length):
            total = 0.0
            for j in range(states):
                reach = start[j]
                if t > first:
                    reach = 0.0
                    for i in range(states):
                        reach += forward[t - 1, i] * incoming[j, i]
                forward[t, j] = reach * emissions[t, j]
                total += forward[t, j]
            scales[t] = total
            for j in range(states):
                forward[t, j] /= total
        for t in range(first + length - 1, first, -1):
            for j in range(states):
                arriving[t, j] = emissions[t, j] * backward[t, j] / scales[t]
            for i in range(states):
                onward = 0.0
                for j in range(states):
                    onward += transition[i, j] * arriving[t, j]
                backward[t - 1, i] = onward
        first += length
    return forward, backward, arriving, scales
