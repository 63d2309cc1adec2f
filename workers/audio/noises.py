"""Synthetic sounds that are not music: talk, a crowd, applause and a steady rush."""

import numpy as np
from scipy import fft

from workers.audio.decoding import SAMPLE_RATE
from workers.types import FloatArray

_OCTAVES = 31.25 * 2.0 ** np.arange(9)


def level(samples: FloatArray) -> float:
    """The root mean square, never quite zero."""
    return float(np.sqrt(np.mean(np.square(samples)))) + 1e-12


def equalise(samples: FloatArray, hertz: FloatArray, decibels: FloatArray) -> FloatArray:
    """Applies a gain curve that runs through the given points."""
    size = fft.next_fast_len(len(samples), real=True)
    gain = np.interp(fft.rfftfreq(size, 1 / SAMPLE_RATE), hertz, 10 ** (decibels / 20)).astype(np.float32)
    return fft.irfft(fft.rfft(samples, size) * gain, size)[: len(samples)]


def hiss(length: int, rng: np.random.Generator, *, centre: float, slope: float) -> FloatArray:
    """Noise at level 1 that falls by `slope` decibels an octave on both sides of `centre` hertz."""
    white = rng.standard_normal(length, dtype=np.float32)
    coloured = equalise(white, _OCTAVES, -slope * np.abs(np.log2(_OCTAVES / centre)))
    return coloured / level(coloured)


def add_at(track: FloatArray, seconds: float, sound: FloatArray, gain: float = 1) -> None:
    start = max(round(seconds * SAMPLE_RATE), 0)
    room = track[start : start + len(sound)]
    room += float(gain) * sound[: len(room)]


def clock(seconds: float) -> FloatArray:
    """The time of each sample."""
    return np.arange(max(round(seconds * SAMPLE_RATE), 2), dtype=np.float32) / SAMPLE_RATE


def syllable(seconds: float, hertz: FloatArray | float, rng: np.random.Generator) -> FloatArray:
    """A random vowel at a steady or moving pitch, often after a consonant."""
    time = clock(seconds)
    buzz = (np.cumsum(np.broadcast_to(hertz, time.shape) / SAMPLE_RATE) % 1 - 0.5).astype(np.float32)
    first, second = rng.uniform(300, 850), rng.uniform(1000, 2300)
    formants = np.array([80, first, (first + second) / 2, second, 2500, 3000, 4500, 8000])
    vowel = equalise(buzz, formants, np.array([-8, 6, -6, 6, -6, 3, -12, -24]))
    rise, fall = time / rng.uniform(0.02, 0.08), (time[-1] - time) / 0.06
    vowel *= np.minimum(np.minimum(rise, fall), 1) / level(vowel)
    if rng.random() < 0.4:
        consonant = hiss(1024, rng, centre=rng.uniform(2500, 7000), slope=12) * np.hanning(1024)
        add_at(vowel, 0, consonant, rng.uniform(0.1, 0.5))
    return vowel


def talk(seconds: float, rng: np.random.Generator) -> FloatArray:
    """One speaker: syllables of uneven length, in phrases."""
    track, pitch, now = np.zeros_like(clock(seconds)), rng.uniform(90, 250), rng.uniform(0, 0.3)
    while now < seconds:
        length = rng.uniform(0.08, 0.32)
        glide = pitch * np.geomspace(rng.uniform(0.8, 1.3), rng.uniform(0.8, 1.3), len(clock(length)))
        add_at(track, now, syllable(length, glide, rng), rng.lognormal(0, 0.5))
        now += length + (rng.uniform(0.2, 1) if rng.random() < 0.12 else rng.uniform(-0.02, 0.05))
    return track


def applause(seconds: float, rng: np.random.Generator) -> FloatArray:
    track, time = np.zeros_like(clock(seconds)), clock(0.04)
    for _ in range(rng.integers(4, 30)):
        clap = hiss(len(time), rng, centre=rng.uniform(800, 2500), slope=7) * np.exp(-time / 0.006)
        gaps = rng.uniform(0.18, 0.36) * rng.lognormal(0, 0.12, int(seconds * 6))
        loudness = rng.lognormal(0, 0.5)
        for moment in np.cumsum(gaps) - rng.uniform(0, gaps[0]):
            add_at(track, moment, clap, loudness)
    return track


def clatter(seconds: float, rng: np.random.Generator) -> FloatArray:
    """Glasses, cutlery and chairs, at random moments."""
    track, time = np.zeros_like(clock(seconds)), clock(0.3)
    for moment in rng.uniform(0, seconds, 1 + rng.poisson(1.5 * seconds)):
        ring = np.sin(2 * np.pi * rng.uniform(1500, 6500) * time)
        knock = hiss(len(time), rng, centre=2 ** rng.uniform(7, 12), slope=6)
        hit = (ring if rng.random() < 0.5 else knock) * np.exp(-time / rng.uniform(0.005, 0.06))
        add_at(track, moment, hit, rng.lognormal(0, 0.8))
    return track
