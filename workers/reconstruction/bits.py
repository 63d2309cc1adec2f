"""How many bits discrete codes take: the length that an arithmetic coder reaches, to within two bits."""

import numpy as np
from scipy.signal import lfilter
from scipy.special import gammaln

from workers.types import FloatArray, IntArray

RECENT_WEIGHT = 0.2
MEMORY = 0.85
LEAST_SIZE = 1e-4


def path_bits(path: IntArray, codes: int) -> float:
    """A code for each frame, sent as "the same again" or as the new code. Both recipes are measured so."""
    changes = np.diff(path) != 0
    arrivals = np.bincount(path[np.r_[True, changes]], minlength=codes)
    return _adaptive_bits(np.bincount(changes, minlength=2)) + _adaptive_bits(arrivals)


def level_bits(levels: IntArray, usual_sizes: FloatArray) -> float:
    """Rows of integers, each a sign and a geometric size whose mean blends the usual with those just sent."""
    sizes = np.abs(levels)
    recent = lfilter([0, 1 - MEMORY], [1, -MEMORY], sizes, zi=usual_sizes[:, :1])[0]
    means = (1 - RECENT_WEIGHT) * usual_sizes + RECENT_WEIGHT * recent + LEAST_SIZE
    sent = sizes > 0
    return float(np.log2(1 + means).sum() + (sizes[sent] * np.log2(1 + 1 / means[sent]) + 1).sum())


def _adaptive_bits(counts: IntArray) -> float:
    """Symbols predicted from the counts so far (the Krichevsky–Trofimov estimator), in closed form."""
    prior = len(counts) / 2
    nats = gammaln(counts.sum() + prior) - gammaln(prior) - (gammaln(counts + 0.5) - gammaln(0.5)).sum()
    return float(nats / np.log(2))
