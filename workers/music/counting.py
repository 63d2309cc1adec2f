"""Where in the bar the music is now, from the last few bars and a rough tempo.

The sound is laid on a grid of twelve steps to the beat, so that a rhythm looks the same at any tempo. A
network says where in the bar each step is, and a steady count is fitted to what it says.
static/js/listen/counting.js repeats this arithmetic.
"""

from base64 import b64encode
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from workers.music.ear import softmax
from workers.music.periodicity import PITCH_CLASSES
from workers.music.spectrum import BAND_HERTZ, FRAME, FRAME_RATE, HOP, ONSET_RISE, REGISTERS, Stretch
from workers.types import FloatArray

WEIGHTS = Path(__file__).with_name("counter.npz")

STEPS = 12
"""To the beat, which fits triplets and sixteenths alike."""
FEWEST_BEATS = 4
MOST_BEATS = 32
POOLS = 16
"""Neighbouring bands are pooled, which hides the key and much of the timbre."""
SPANS = (4, 12, 24, 48)
"""The harmony is compared over so many steps before and after each step."""
DILATIONS = (1, 2, 3, 6, 12, 24, 36, 48, 12, 4)
"""Each layer of the network sees a step, and the steps this far before and after it."""
PLACES = {3: (0, 3 * STEPS), 4: (3 * STEPS, 7 * STEPS)}
"""The network's outputs for each metre, one for each step of a bar."""

PACES = np.linspace(0.96, 1.04, 81)
"""How much faster than the rough tempo the music may be."""
BEAT_MEMORY = 12
BAR_MEMORY = 32
LATEST_MEMORY = 2
"""Evidence fades over so many beats: for the beat, for beat one, and for whether the music goes on."""
SURE_OF_BEAT = 0.6
SURE_OF_LATEST = 0.4
SURE_OF_ONE = 0.7
LEEWAY = 0.1
"""What is showing stays until it is this much less sure, so that it does not flicker."""

MARKS = {
    "chacha": "1 2 3 4&",
    "rumba": "(1) 2 3 4",
    "samba": "1a 2",
    "salsa": "1 2 3 (4)",
    "bachata": "1 2 3 (4)",
    "polka": "1& 2",
}
"""How a bar is counted, where that is not plain numbers. No weight changes feet on a beat in brackets."""

_pool = np.eye(POOLS, dtype=np.float32)[np.arange(len(BAND_HERTZ)) * POOLS // len(BAND_HERTZ)]
POOLING = _pool / _pool.sum(axis=0)


class Shown(IntEnum):
    NOTHING = 0
    PULSE = 1
    """The beats without their numbers."""
    COUNT = 2


@dataclass(frozen=True)
class Count:
    beat: float
    """Where in the bar the sound ends, in beats: 0 is beat one, and 1.5 is halfway from two to three."""
    beats_per_minute: float
    beats_per_bar: int
    on_beat: float
    """How well the last bars fit these beats, up to 1."""
    lately: float
    """The same for the last beats alone."""
    on_one: float
    """The chance that beat one is the right one of them."""

    def shown(self, before: Shown = Shown.NOTHING) -> Shown:
        """As much as it is sure of."""
        if min(self.on_beat - SURE_OF_BEAT, self.lately - SURE_OF_LATEST) < -LEEWAY * (before >= Shown.PULSE):
            return Shown.NOTHING
        return Shown.PULSE if self.on_one - SURE_OF_ONE < -LEEWAY * (before == Shown.COUNT) else Shown.COUNT


def find_count(
    spectrogram: FloatArray,
    beats_per_minute: float,
    beats_per_bar: int | None,
    layers: Sequence[FloatArray] | None = None,
) -> Count | None:
    """None unless there are `FEWEST_BEATS`, and two, three or four to the bar."""
    frames_per_beat = 60 * FRAME_RATE / beats_per_minute
    beats = min(int((len(spectrogram) - ONSET_RISE) / frames_per_beat), MOST_BEATS)
    if beats < FEWEST_BEATS or beats_per_bar not in (2, 3, 4):
        return None
    inputs = on_grid(spectrogram, np.arange(-beats * STEPS, 1) * frames_per_beat / STEPS)
    first, last = PLACES[3 if beats_per_bar == 3 else 4]
    chances = softmax(activations(layers or pretrained_layers(), inputs)[-1][:, first:last])
    chances = chances.reshape(len(inputs), -1, beats_per_bar * STEPS).sum(axis=1)  # two bars of two are one
    # The sound goes on for half a frame after the middle of the last frame.
    ages = (np.arange(len(inputs))[::-1] + 0.5) / STEPS + (FRAME / 2 / HOP - 0.5) / frames_per_beat
    return _steady_count(chances, ages, beats_per_minute)


def on_grid(spectrogram: FloatArray, edges: FloatArray) -> FloatArray:
    """The network's inputs, shape (steps, inputs). The steps' `edges` are frames from the end, up to 0."""
    stretch = Stretch.of(spectrogram[-int(ONSET_RISE + 1 - edges[0]) :])
    heard = np.hstack([stretch.onsets @ POOLING, stretch.loudness])
    steps = _means(heard, len(heard) + edges[:-1], len(heard) + edges[1:])
    onsets, loudness = steps[:, :POOLS], steps[:, POOLS:]
    loudness = loudness - loudness.mean(axis=0)

    totals, at = _totals(loudness), np.arange(len(loudness))
    changes = []
    for span in SPANS:
        change = (
            totals[np.minimum(at + span, len(at))] - 2 * totals[at] + totals[np.maximum(at - span, 0)]
        ) / span
        # The spread over bands is large where notes change, and nil where all grow louder together.
        spread = np.sqrt(np.maximum(change**2 @ REGISTERS - (change @ REGISTERS) ** 2, 0))
        changes += [spread, (change @ PITCH_CLASSES).std(axis=1, keepdims=True) / 2]
    parts = (onsets, loudness @ POOLING, np.hstack(changes))
    return np.hstack([(part - part.mean(axis=0)) / (part.std() + 0.01) for part in parts])


def _totals(rows: FloatArray) -> FloatArray:
    return np.concatenate([np.zeros_like(rows[:1]), rows.cumsum(axis=0)])


def _means(rows: FloatArray, starts: FloatArray, stops: FloatArray) -> FloatArray:
    """Of the rows from each start to its stop, neither of which need be whole."""
    totals = _totals(rows)

    def up_to(places: FloatArray) -> FloatArray:
        whole = places.astype(int).clip(0, len(rows) - 1)
        return totals[whole] + rows[whole] * (places - whole).astype(np.float32)[:, None]

    return (up_to(stops) - up_to(starts)) / (stops - starts).astype(np.float32)[:, None]


def activations(layers: Sequence[FloatArray], inputs: FloatArray, songs: int = 1) -> list[FloatArray]:
    """What each layer reads, and then the scores. The rows are the steps of several `songs`, interleaved.

    A layer's last row is its bias. A hidden layer has three blocks of rows: for earlier, present and later.
    """
    state, read = inputs @ layers[0][:-1] + layers[0][-1], [inputs]
    for layer, dilation in zip(layers[1:-1], DILATIONS, strict=True):
        active, reach = np.maximum(state, 0), dilation * songs
        earlier, present, later = np.split(layer[:-1], 3)
        state += active @ present + layer[-1]
        state[reach:] += active[:-reach] @ earlier
        state[:-reach] += active[reach:] @ later
        read.append(active)
    read.append(np.maximum(state, 0))
    return [*read, read[-1] @ layers[-1][:-1] + layers[-1][-1]]


def _steady_count(chances: FloatArray, ages: FloatArray, beats_per_minute: float) -> Count:
    """`chances` has a row for each step, `ages` beats ago, and a column for each place in the bar."""

    def fading(memory: float) -> FloatArray:
        weights = np.exp(-ages / memory)
        return weights / weights.sum()

    # Each step points to its place within the beat, as a clock's hand would. Wound on to the present at the
    # right pace, all the hands point one way.
    places = np.arange(chances.shape[1]) / STEPS
    hands = chances @ np.exp(2j * np.pi * places) * np.exp(2j * np.pi * PACES[:, None] * ages)
    together = hands @ fading(BEAT_MEMORY)
    best = np.abs(together).argmax()
    within = np.angle(together[best]) / (2 * np.pi)
    lately = hands[best] @ fading(LATEST_MEMORY) * np.exp(-2j * np.pi * within)

    beats_per_bar = chances.shape[1] // STEPS
    beat_now = np.floor(places + PACES[best] * ages[:, None] - within + 0.5).astype(int) % beats_per_bar
    votes = np.bincount(beat_now.ravel(), (chances * fading(BAR_MEMORY)[:, None]).ravel())
    return Count(
        beat=float((votes.argmax() + within) % beats_per_bar),
        beats_per_minute=float(beats_per_minute * PACES[best]),
        beats_per_bar=beats_per_bar,
        on_beat=float(np.abs(together[best])),
        lately=float(lately.real),
        on_one=float(votes.max()),
    )


@cache
def _stored_layers() -> list[tuple[np.ndarray, FloatArray]]:
    """A byte for each weight, and a scale for each row."""
    with np.load(WEIGHTS) as stored:
        return [(stored[f"bytes_{depth}"], stored[f"scales_{depth}"]) for depth in range(len(stored) // 2)]


@cache
def pretrained_layers() -> list[FloatArray]:
    return [weights * scales[:, None] for weights, scales in _stored_layers()]


def exported() -> dict[str, Any]:
    """The constants and weights, as JSON for a browser."""
    names = (
        "STEPS FEWEST_BEATS MOST_BEATS SPANS DILATIONS BEAT_MEMORY BAR_MEMORY LATEST_MEMORY "
        "SURE_OF_BEAT SURE_OF_LATEST SURE_OF_ONE LEEWAY"
    )
    return {name: globals()[name] for name in names.split()} | {
        "PLACES": {str(metre): outputs for metre, outputs in PLACES.items()},
        "PACES": PACES.tolist(),
        "POOLING": POOLING.tolist(),
        "layers": [
            {"int8": b64encode(weights.tobytes()).decode(), "scales": scales.tolist()}
            for weights, scales in _stored_layers()
        ],
    }
