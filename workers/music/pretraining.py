"""Trains the ear. Rhythms are learnt from synthetic arrangements alone, whose tempo and rhythm are known."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import StandardScaler

from workers.audio.decoding import SAMPLE_RATE
from workers.audio.halls import (
    Hall,
    at_a_ball,
    change_tempo,
    excerpt,
    reverberate,
    simulated_room,
    through_microphone,
)
from workers.audio.noises import applause, clatter, hiss, talk
from workers.music.ear import KINDS, PHRASE_WINDOWS, WINDOW, Ear, Network, rhythm_prior, softmax
from workers.music.periodicity import TEMPI, TEMPI_PER_OCTAVE, bar_patterns, chosen_bar_patterns, correlations
from workers.music.rhythms import RHYTHMS
from workers.music.spectrum import Stretch, spectrogram
from workers.music.synthetic import synthetic_song
from workers.types import FloatArray, IntArray

Recordings = Mapping[str, Sequence[FloatArray]]
"""Real sounds of each of `KINDS`."""

_SECONDS = 12
_HIDDEN = (128, 48)
_BATCH = 64
_NO_RHYTHM = -1
_MISTAKES = np.round(TEMPI_PER_OCTAVE * np.log2([2, 1 / 2, 3 / 2, 2 / 3, 4 / 3, 3 / 4, 3, 1 / 3])).astype(int)
_RANDOM_RIVALS = 9
_KINDS_IN_TURN = (6, 2, 1, 4)


@dataclass(frozen=True, eq=False)
class Examples:
    correlations: FloatArray
    rhythms: IntArray
    tempi: IntArray
    """Indices into `TEMPI`."""


def pretrain(recordings: Recordings, hall: Hall, *, songs: int, epochs: float = 13, seed: int = 0) -> Ear:
    rng = np.random.default_rng(seed)
    rhythm = train_rhythm_network(rhythm_examples(recordings, hall, songs, rng), epochs, rng)
    return Ear(
        rhythm, train_kind_network(rhythm, recordings, hall, songs // 3, np.random.default_rng(seed + 1))
    )


def rhythm_examples(recordings: Recordings, hall: Hall, songs: int, rng: np.random.Generator) -> Examples:
    """Windows and phrases of each song, at home and at two balls, and of some sounds without rhythm."""

    def sounds() -> Iterator[tuple[FloatArray, int, float]]:
        for number in range(songs):
            song, tempo = _song(number % len(RHYTHMS), rng)
            yield song, number % len(RHYTHMS), tempo
            if number % 10 == 0:
                yield _sound(str(rng.choice(KINDS[1:])), recordings, rng), _NO_RHYTHM, rng.choice(TEMPI)

    rows = []
    for samples, rhythm, tempo in sounds():
        for version in (samples, at_a_ball(samples, rng, hall), at_a_ball(samples, rng, Hall())):
            for length in (WINDOW, PHRASE_WINDOWS * WINDOW):
                start = rng.integers(len(version) - length)
                correlation = correlations(Stretch.of(spectrogram(version[start : start + length])))
                rows.append((correlation.astype(np.float16), rhythm, np.abs(np.log(TEMPI / tempo)).argmin()))
    return Examples(*(np.array(column) for column in zip(*rows, strict=True)))


def train_rhythm_network(examples: Examples, epochs: float, rng: np.random.Generator) -> Network:
    """AdamW on the cross-entropy of the true tempo and rhythm among rivals."""
    sizes = (bar_patterns(examples.correlations[0]).shape[1], *_HIDDEN, len(RHYTHMS))
    network = Network(
        [rng.normal(0, np.sqrt(2 / shape[0]), shape).astype(np.float32) for shape in pairwise(sizes)],
        [np.zeros(size, np.float32) for size in sizes[1:]],
    )
    parameters = [*network.weights, *network.biases]
    means, squares = ([np.zeros_like(each) for each in parameters] for _ in range(2))
    steps = int(epochs * len(examples.rhythms) / _BATCH)
    for step in range(1, steps + 1):
        rate = 3e-3 * min(step / 50, 1 - step / steps)
        gradients = _gradients(network, examples, rng)
        for parameter, gradient, mean, square in zip(parameters, gradients, means, squares, strict=True):
            mean += 0.1 * (gradient - mean)
            square += 0.01 * (gradient**2 - square)
            parameter -= rate * (mean / (np.sqrt(square / (1 - 0.99**step)) + 1e-7) + 0.15 * parameter)
    return network


def _gradients(network: Network, examples: Examples, rng: np.random.Generator) -> list[FloatArray]:
    batch = rng.integers(len(examples.rhythms), size=_BATCH)
    rhythms, truth = examples.rhythms[batch], examples.tempi[batch, None]
    # Scoring a few rivals in place of all tempi is four times as fast: the usual mistakes, and random ones.
    tempi = np.hstack([truth, truth + _MISTAKES, np.full((_BATCH, _RANDOM_RIVALS), -1)])
    tempi = np.where((tempi < 0) | (tempi >= len(TEMPI)), rng.integers(len(TEMPI), size=tempi.shape), tempi)
    # No aspect can be relied on: a real band, room or phone may weaken any of them.
    gains = rng.lognormal(0, 0.3, (_BATCH, examples.correlations.shape[1], 1)).astype(np.float32)
    patterns = chosen_bar_patterns(examples.correlations[batch] * gains, tempi)
    layers = network.activations(patterns.reshape(tempi.size, -1))

    scores = layers.pop().reshape(*tempi.shape, -1) + np.log(rhythm_prior()[tempi])
    scores[:, 1:][np.abs(tempi[:, 1:] - truth) <= 1] = -np.inf  # a neighbour of the truth is no mistake
    # The last column is "no rhythm", with a fixed score of 0. The true tempo's rhythms come first.
    error = softmax(np.pad(scores.reshape(_BATCH, -1), ((0, 0), (0, 1))))
    error[np.arange(_BATCH), rhythms] -= 1
    error[np.abs(error) < 1e-7] = 0  # denormal numbers would slow every product down
    error = error[:, :-1].reshape(tempi.size, -1) / _BATCH

    of_weights: list[FloatArray] = []
    of_biases: list[FloatArray] = []
    for depth in reversed(range(len(layers))):
        of_weights.insert(0, layers[depth].T @ error)
        of_biases.insert(0, error.sum(axis=0))
        if depth:
            error = error @ network.weights[depth].T * (layers[depth] > 0)
    return of_weights + of_biases


def train_kind_network(
    rhythm: Network, recordings: Recordings, hall: Hall, sounds: int, rng: np.random.Generator
) -> Network:
    half_ear = Ear(rhythm, Network([], []))
    cues, kinds = [], []
    for kind in np.resize(np.repeat(range(len(KINDS)), _KINDS_IN_TURN), sounds):
        samples, place = _sound(KINDS[kind], recordings, rng), hall if rng.random() < 0.5 else Hall()
        if KINDS[kind] == "music":
            elsewhere = at_a_ball(samples, rng, place)
        else:
            elsewhere = through_microphone(place.play(samples, rng, rng.uniform(10, 40)), rng)
        for window in np.concatenate([samples, elsewhere]).reshape(-1, WINDOW):
            cues.append(half_ear.cues(half_ear.hear(spectrogram(window))))
            kinds.append(kind)
    scaler = StandardScaler().fit(cues)
    fitted = MLPClassifier((32,), alpha=0.3, early_stopping=True, random_state=0).fit(
        scaler.transform(cues), kinds
    )
    fitted.coefs_[0] /= scaler.scale_[:, None]
    fitted.intercepts_[0] -= scaler.mean_ @ fitted.coefs_[0]
    return Network(
        *([layer.astype(np.float32) for layer in part] for part in (fitted.coefs_, fitted.intercepts_))
    )


def _song(rhythm: int, rng: np.random.Generator) -> tuple[FloatArray, float]:
    """A synthetic song with a studio's reverberation, and its tempo."""
    name, style = list(RHYTHMS.items())[rhythm]
    tempo = rng.uniform(*style.beats_per_minute) * rng.lognormal(0, 0.06)
    song = synthetic_song(name, seconds=_SECONDS, seed=int(rng.integers(2**31)), tempo=tempo, produced=True)
    studio = simulated_room(rng)
    studio[0] += rng.uniform(1, 4)
    return reverberate(song.samples, studio), tempo


def _sound(kind: str, recordings: Recordings, rng: np.random.Generator) -> FloatArray:
    """A sound of one kind: as often as not a real one, higher or lower than it was recorded."""
    length, real = _SECONDS * SAMPLE_RATE, recordings.get(kind)
    if real and rng.random() < 0.6:
        factor = rng.lognormal(0, 0.05 if kind == "music" else 0.2)
        recording = excerpt(real[rng.choice(len(real))], int(length * factor) + 16, rng)
        return change_tempo(recording, factor)[:length]
    match kind, rng.integers(3):
        case "music", _:
            return _song(int(rng.integers(len(RHYTHMS))), rng)[0]
        case "speech", _:
            return talk(_SECONDS, rng)
        case "applause", _:
            return applause(_SECONDS, rng)
        case _, 0:
            return clatter(_SECONDS, rng)
        case _, 1:
            return hiss(length, rng, centre=2 ** rng.uniform(5, 12), slope=rng.uniform(0, 9))
        case _:
            return Hall().crowd(length, rng)
