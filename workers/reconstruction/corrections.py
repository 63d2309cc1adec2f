"""What an HMM's codes miss, sent as whole numbers within a budget of bits.

A dance keeps reaching poses that its training frames lack, and no codebook has those. Its spectrum
changes far less, so a cosine transform in time, rounded, describes new movement cheaply.
"""

from dataclasses import dataclass

import numpy as np
from scipy.fft import dct, idct

from workers.reconstruction.bits import level_bits
from workers.types import FloatArray, IntArray

HIGHEST_HERTZ = 12.0
ROUNDING = 0.26  # well under a half, as a zero is much cheaper to send than a one
# Sent ahead of the levels: which step, and how much of the usual movement the HMM has left to correct.
STEPS = np.geomspace(1e-3, 1e3, 1024)
GAINS = (1.0, 0.6, 0.3, 0.15)
HEADER_BITS = float(np.log2(len(STEPS) * len(GAINS)))


@dataclass(frozen=True)
class Corrections:
    levels: IntArray
    """Shape (components, frequencies)."""
    step: float
    bits: float

    def path(self, frames: int) -> FloatArray:
        return idct(self.levels * self.step, n=frames, norm="ortho").T


@dataclass(frozen=True)
class Spectrum:
    """How much each component usually moves at each frequency."""

    hertz: FloatArray
    sizes: FloatArray
    fps: float

    @classmethod
    def fit(cls, paths: list[FloatArray], fps: float) -> "Spectrum":
        """From paths of equal length, averaged in bands that widen with frequency."""
        sizes = np.mean([np.abs(dct(path.T, norm="ortho")) for path in paths], axis=0)
        hertz = _frequencies(sizes.shape[1], fps)
        _, starts, widths = np.unique(
            np.floor(3 * np.log(hertz + 0.3)), return_index=True, return_counts=True
        )
        return cls(
            np.add.reduceat(hertz, starts) / widths, np.add.reduceat(sizes, starts, axis=1) / widths, fps
        )

    def encode(self, path: FloatArray, budget: float) -> Corrections:
        """The finest rounding of `path` that fits in `budget` bits."""
        hertz = _frequencies(len(path), self.fps)
        hertz = hertz[hertz <= max(HIGHEST_HERTZ, hertz[0])]
        coefficients = dct(path.T, norm="ortho")[:, : len(hertz)]
        usual = np.array([np.interp(hertz, self.hertz, row) for row in self.sizes]) + 1e-12
        best, finest = _rounded(coefficients, usual, STEPS[-1]), len(STEPS) - 1
        for gain in GAINS:
            # Bisect, starting just under the best step so far: most gains fail there and cost one trial.
            coarse, fine, trial = finest, -1, finest - 1
            while coarse - fine > 1:
                corrections = _rounded(coefficients, gain * usual, STEPS[trial])
                if corrections.bits <= budget:
                    best, coarse = corrections, trial
                else:
                    fine = trial
                trial = (coarse + fine) // 2
            finest = coarse
        return best


def _frequencies(frames: int, fps: float) -> FloatArray:
    return (np.arange(frames) + 0.5) / frames * fps / 2


def _rounded(coefficients: FloatArray, usual: FloatArray, step: float) -> Corrections:
    levels = (coefficients / step + np.copysign(ROUNDING, coefficients)).astype(np.int64)
    # The mean size of a Laplace variable, rounded in the same way.
    ratios = np.minimum(step / usual, 50)
    usual_sizes = np.exp((ROUNDING - 1) * ratios) / -np.expm1(-ratios)
    return Corrections(levels, step, HEADER_BITS + level_bits(levels, usual_sizes))
