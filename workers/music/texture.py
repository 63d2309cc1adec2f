"""What a stretch sounds like, apart from its rhythm: struck or bowed, tuned or noisy, bright or dull."""

import numpy as np

from workers.music.periodicity import LEAST_SPREAD
from workers.music.spectrum import REGISTERS, Stretch
from workers.types import FloatArray

CHANGE_LAGS = (1, 3, 8, 24)
HOLD_LAGS = (4, 12, 32)
LEAST_MAGNITUDE = 0.01
LEAST_SIZE = 1e-3


def texture(stretch: Stretch) -> FloatArray:
    """Fourteen measures of each of the five registers."""
    onsets, loudness = stretch.onsets @ REGISTERS, stretch.loudness @ REGISTERS
    strength, spread = onsets.mean(axis=0), onsets.std(axis=0) + LEAST_SPREAD
    swings = onsets - strength
    # Notes are ridges along the spectrum; a held note keeps its ridge in place, unlike speech or noise.
    ridges = np.diff(np.log(stretch.magnitude + LEAST_MAGNITUDE), axis=1)
    sharpness = (ridges * ridges).mean(axis=0) @ REGISTERS[1:] + LEAST_SPREAD
    sizes = [
        strength,
        spread,
        loudness.std(axis=0),
        stretch.loudness.std(axis=0) @ REGISTERS,
        stretch.typical @ REGISTERS,
        sharpness,
        *(np.abs(loudness[lag:] - loudness[:-lag]).mean(axis=0) for lag in CHANGE_LAGS),
    ]
    shapes = [
        np.arcsinh((swings * swings * swings).mean(axis=0) / spread**3),
        *((ridges[lag:] * ridges[:-lag]).mean(axis=0) @ REGISTERS[1:] / sharpness for lag in HOLD_LAGS),
    ]
    return np.concatenate([np.log(np.concatenate(sizes) + LEAST_SIZE), *shapes])
