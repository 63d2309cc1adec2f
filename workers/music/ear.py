"""The pretrained half of every model: which rhythm is playing at which tempo, and whether it is music."""

import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import numpy as np

from workers.audio.decoding import SAMPLE_RATE
from workers.music.periodicity import LEAST_SPREAD, bar_patterns, correlations, tempo_prior
from workers.music.rhythms import RHYTHMS
from workers.music.spectrum import REGISTERS, Stretch
from workers.types import FloatArray

WINDOW_SECONDS = 3
WINDOW = WINDOW_SECONDS * SAMPLE_RATE
PHRASE_WINDOWS = 3
"""A window holds a bar or two. A phrase of three windows also shows how the bars repeat."""

KINDS = ("music", "speech", "applause", "noise")
PRETRAINED = Path(__file__).with_name("ear.npz")
CHANGE_LAGS = (1, 3, 8, 24)
HOLD_LAGS = (4, 12, 32)
LEAST_MAGNITUDE = 0.01
LEAST_SIZE = 1e-3


@dataclass(frozen=True, eq=False)
class Network:
    """Dense layers with a rectifier between them."""

    weights: Sequence[FloatArray]
    biases: Sequence[FloatArray]

    def activations(self, inputs: FloatArray) -> list[FloatArray]:
        """The inputs, each hidden layer and the outputs."""
        layers = [inputs]
        for depth, (weights, biases) in enumerate(zip(self.weights, self.biases, strict=True), start=1):
            sums = layers[-1] @ weights + biases
            layers.append(np.maximum(sums, 0) if depth < len(self.weights) else sums)
        return layers

    def __call__(self, inputs: FloatArray) -> FloatArray:
        return self.activations(inputs)[-1]

    def arrays(self, name: str) -> dict[str, FloatArray]:
        return {
            f"{name}_{part}_{depth}": array
            for part, layers in (("weights", self.weights), ("biases", self.biases))
            for depth, array in enumerate(layers)
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, FloatArray], name: str) -> "Network":
        depths = range(sum(key.startswith(f"{name}_weights_") for key in arrays))
        return cls(
            [arrays[f"{name}_weights_{n}"] for n in depths], [arrays[f"{name}_biases_{n}"] for n in depths]
        )


@dataclass(frozen=True, eq=False)
class Hearing:
    """What the ear made of one stretch, or of several along leading axes."""

    rhythm: FloatArray
    """Shape (..., tempi, rhythms): the log-odds of each rhythm at each tempo against no rhythm at all."""
    texture: FloatArray


@dataclass(frozen=True, eq=False)
class Ear:
    rhythm: Network
    """From the bar pattern at one tempo to a score for each of its rhythms."""
    kind: Network
    """From a window's cues to a score for each of `KINDS`."""

    @property
    def rhythms(self) -> list[str]:
        """The keys of `RHYTHMS` that there were when it was trained."""
        return list(RHYTHMS)[: len(self.rhythm.biases[-1])]

    @property
    def prior(self) -> FloatArray:
        return rhythm_prior(len(self.rhythm.biases[-1]))

    @cached_property
    def key(self) -> str:
        """For the name of anything that is cached from what it heard."""
        return f"{zlib.crc32(b''.join(each.tobytes() for each in self.arrays().values())):08x}"

    def hear(self, spectrogram: FloatArray) -> Hearing:
        stretch = Stretch.of(spectrogram)
        return Hearing(self.rhythm(bar_patterns(correlations(stretch))), texture(stretch))

    def cues(self, window: Hearing) -> FloatArray:
        """The texture, and how clearly there is any rhythm: what tells music from other sound."""
        clarity = np.arcsinh(log_sum_exp(window.rhythm + np.log(self.prior), axis=(-2, -1)))
        return np.concatenate([window.texture, clarity[..., None]], axis=-1)

    def kinds(self, window: Hearing) -> FloatArray:
        """The probability of each of `KINDS`."""
        return softmax(self.kind(self.cues(window)))

    def arrays(self) -> dict[str, FloatArray]:
        return self.rhythm.arrays("rhythm") | self.kind.arrays("kind")

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, FloatArray]) -> "Ear":
        return cls(Network.from_arrays(arrays, "rhythm"), Network.from_arrays(arrays, "kind"))


@cache
def pretrained_ear() -> Ear:
    with np.load(PRETRAINED) as arrays:
        return Ear.from_arrays(arrays)


@cache
def rhythm_prior(count: int = len(RHYTHMS)) -> FloatArray:
    """The chance of each tempo and of the first rhythms before anything is heard, shape (tempi, count)."""
    usual = list(RHYTHMS.values())[:count]
    return np.column_stack([tempo_prior(each.beats_per_minute, 0.05) for each in usual]) / count


# SciPy has both, but the web process listens without loading it.
def log_sum_exp(values: FloatArray, axis: int | tuple[int, ...] = -1) -> FloatArray:
    peak = values.max(axis=axis, keepdims=True)
    return np.log(np.exp(values - peak).sum(axis=axis)) + peak.squeeze(axis)


def softmax(values: FloatArray, axis: int | tuple[int, ...] = -1) -> FloatArray:
    odds = np.exp(values - values.max(axis=axis, keepdims=True))
    return odds / odds.sum(axis=axis, keepdims=True)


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
