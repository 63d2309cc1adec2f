"""How a stretch of sound repeats, and what that looks like within the bar at every possible tempo."""

from functools import cache

import numpy as np

from workers.music.spectrum import BAND_HERTZ, FRAME_RATE, REGISTERS, FilterBank, Stretch
from workers.types import FloatArray, IntArray

LAGS = 288
"""4.5 seconds: two bars of a slow waltz."""
TEMPI_PER_OCTAVE = 36
TEMPI = 60 * 2 ** (np.arange(2 * TEMPI_PER_OCTAVE) / TEMPI_PER_OCTAVE)
"""The candidate tempi, in beats a minute."""

_subdivisions = np.array([1 / 4, 1 / 3, 1 / 2, 2 / 3, 3 / 4, 1])
_bars = [2.25, 2.5, 2.75, 3, 3.5, 4, 4.5, 5, 6, 7, 8, 9, 12]
BEATS = np.sort(np.r_[_subdivisions, 1 + _subdivisions, _bars, 1 / 8, 7 / 8, 9 / 8])
"""The distances at which a bar pattern is read. Nothing falls on the eighths of a beat: they are controls."""

BEAT_LAGS = 60 / TEMPI[:, None] * BEATS * FRAME_RATE
BEAT_BLUR = 0.6 + 0.006 * BEAT_LAGS
LEAST_WEIGHT = 1e-6

_tuned = (BAND_HERTZ > 200) & (BAND_HERTZ < 2200)
PITCH_CLASSES = (
    np.eye(12, dtype=np.float32)[np.round(12 * np.log2(BAND_HERTZ / 440)).astype(int) % 12] * _tuned[:, None]
)

PARTS = np.array([[1, 0.5, 0, 0, 0], [0, 0.5, 1, 0, 0], [0, 0, 0, 1, 1], [1, 1, 1, 1, 1]], np.float32)
"""Mixes the registers' onsets into bass, middle, treble and the whole band. The band's accents come fifth."""
PAIRS = np.array([(0, 1), (1, 0), (0, 2), (2, 0), (1, 2), (2, 1), (3, 3), (4, 4), (3, 4), (4, 3)])
"""Which part is followed by which: bass then middle tells oom-pah-pah from its mirror image."""

OVERLAP_DAMPING = 1.25
"""Dividing by the overlap alone would blow up the longest lags, which rest on a few frames."""
LEAST_HARMONY = 1e-6
LEAST_SPREAD = 1e-4


@cache
def at_beats() -> FloatArray:
    """Reads a correlation at `BEATS` for each tempo, shape (tempi, lags, beats)."""
    spreads = np.abs(np.arange(LAGS)[:, None] - BEAT_LAGS[:, None]) / BEAT_BLUR[:, None]
    near = np.exp(-0.5 * spreads.clip(max=6) ** 2)
    near[near < LEAST_WEIGHT] = 0  # denormal numbers would slow every product down
    return (near / np.maximum(near.sum(axis=1, keepdims=True), 1)).astype(np.float32)


@cache
def _beat_filters() -> FilterBank:
    return FilterBank(np.hstack(list(at_beats())), blocks=12)


def correlations(stretch: Stretch) -> FloatArray:
    """How strongly each of 26 aspects of the sound recurs after each lag, shape (aspects, `LAGS`)."""
    frames = len(stretch.onsets)
    lags = min(frames, LAGS)
    harmony = np.sqrt(stretch.magnitude) @ PITCH_CLASSES
    harmony /= harmony.mean(axis=1, keepdims=True) + LEAST_HARMONY
    registers = _standardised((stretch.onsets @ REGISTERS).T)
    parts = _standardised(PARTS @ registers)
    accents = _standardised(np.maximum(parts[-1:], 0) ** 2)

    def spectrum(signals: FloatArray) -> np.ndarray:
        size = -(-(frames + lags) // 128) * 128
        return np.fft.rfft(_centred(signals), size, norm="ortho")

    def together(signals: FloatArray, mix: FloatArray) -> FloatArray:
        """The power spectrum of each mix of signals, whose transform is their summed autocorrelation."""
        return (
            mix
            @ np.abs(spectrum(signals)) ** 2
            / (mix @ signals.var(axis=1, keepdims=True) + LEAST_SPREAD**2)
        )

    voices = spectrum(np.vstack([parts, accents]))
    products = np.vstack(
        [
            np.abs(spectrum(np.vstack([registers, _standardised((stretch.loudness @ REGISTERS).T)]))) ** 2,
            together(stretch.onsets.T, REGISTERS.T),
            together(harmony.T, np.ones((1, 12), np.float32)),
            voices[PAIRS[:, 0]].conj() * voices[PAIRS[:, 1]],
        ]
    )
    sums = np.fft.irfft(products, norm="forward")[:, :lags]
    result = np.zeros((len(sums), LAGS), np.float32)
    result[:, :lags] = sums / (OVERLAP_DAMPING * frames - np.arange(lags))
    return result


def bar_patterns(correlation: FloatArray) -> FloatArray:
    """The correlations in beats instead of seconds, shape (tempi, aspects × beats).

    A rhythm gives the same row at its own tempo, whatever that tempo is.
    """
    patterns = _beat_filters()(correlation).reshape(len(correlation), len(TEMPI), len(BEATS))
    return patterns.swapaxes(0, 1).reshape(len(TEMPI), -1)


def chosen_bar_patterns(batch: FloatArray, tempi: IntArray) -> FloatArray:
    """Some rows of the bar patterns of many correlations. `tempi` has a row of indices for each."""
    patterns = _beat_filters()(batch.reshape(-1, LAGS)).reshape(*batch.shape[:2], len(TEMPI), len(BEATS))
    return patterns[np.arange(len(batch))[:, None], :, tempi].reshape(*tempi.shape, -1)


def tempo_prior(beats_per_minute: tuple[float, float], leeway: float = 0.035) -> FloatArray:
    """The chance of each of `TEMPI`: even within the range, falling off over `leeway`, never quite nil."""
    slowest, fastest = beats_per_minute
    outside = np.maximum(np.log(slowest / TEMPI), np.log(TEMPI / fastest)).clip(min=0)
    chance = np.exp(-0.5 * (outside / leeway) ** 2) + 0.02 * np.exp(-0.5 * (outside / 0.15) ** 2) + 1e-6
    return (chance / chance.sum()).astype(np.float32)


def _centred(signals: FloatArray) -> FloatArray:
    return signals - signals.mean(axis=1, keepdims=True)


def _standardised(signals: FloatArray) -> FloatArray:
    return _centred(signals) / (signals.std(axis=1, keepdims=True) + LEAST_SPREAD)
