"""What a song sounds like by the time it reaches a phone: through a room, over a crowd, into a microphone."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
import soxr
from scipy.signal import oaconvolve

from workers.audio.decoding import SAMPLE_RATE
from workers.audio.noises import clatter, clock, equalise, hiss, level, talk
from workers.types import FloatArray

TEST_SIGNAL_TO_NOISE = 5.0
"""Decibels of music over the crowd in the hall test."""


@dataclass(frozen=True, eq=False)
class Hall:
    """Recordings of real rooms (impulse responses) and crowds. Whichever is missing is simulated."""

    rooms: Sequence[FloatArray] = ()
    crowds: Sequence[FloatArray] = ()

    def room(self, rng: np.random.Generator) -> FloatArray:
        return self.rooms[rng.choice(len(self.rooms))] if self.rooms else simulated_room(rng)

    def crowd(self, length: int, rng: np.random.Generator) -> FloatArray:
        if self.crowds:
            return excerpt(self.crowds[rng.choice(len(self.crowds))], length, rng)
        return excerpt(_simulated_crowd(int(rng.integers(_SIMULATED_CROWDS))), length, rng)

    def play(self, samples: FloatArray, rng: np.random.Generator, signal_to_noise: float) -> FloatArray:
        """The samples in one of the rooms, `signal_to_noise` decibels above one of the crowds."""
        heard = reverberate(samples, self.room(rng))
        crowd = self.crowd(len(samples), rng)
        return heard + crowd * (level(heard) / level(crowd) * 10 ** (-signal_to_noise / 20))


def excerpt(samples: FloatArray, length: int, rng: np.random.Generator) -> FloatArray:
    """`length` samples from a random place, looping where the recording is too short."""
    start = rng.integers(len(samples))
    head = samples[start : start + length]
    return np.concatenate([head, np.resize(samples, length - len(head))])


def reverberate(samples: FloatArray, response: FloatArray) -> FloatArray:
    """The samples through a room, as long and as loud as before."""
    heard = oaconvolve(samples, response)[: len(samples)]
    return heard * (level(samples) / level(heard))


def impulse_response(recording: FloatArray) -> FloatArray:
    """A recorded clap or balloon, without the wait before it."""
    start = np.argmax(np.abs(recording) >= 0.05 * np.abs(recording).max())
    return recording[start : start + 4 * SAMPLE_RATE]


def simulated_room(rng: np.random.Generator) -> FloatArray:
    """An impulse response: the direct sound, early echoes and a tail whose treble dies first."""
    decay_seconds = rng.uniform(0.4, 2.6)
    time = clock(decay_seconds)
    treble = np.exp(-time * rng.uniform(0.5, 5) / decay_seconds)
    tail = hiss(len(time), rng, centre=300, slope=6) + treble * hiss(len(time), rng, centre=2000, slope=2)
    tail *= 10 ** (-3 * time / decay_seconds) * np.minimum(time / rng.uniform(0.005, 0.04), 1)
    tail /= np.linalg.norm(tail)
    tail[rng.integers(80, 1300, 8)] += rng.normal(0, 0.12, 8)
    tail[0] = 10 ** (rng.uniform(-12, 4) / 20)
    return tail


_SIMULATED_CROWDS = 8


@cache
def _simulated_crowd(number: int) -> FloatArray:
    """Twenty seconds of a party, from a few guests (number 0) to a full house."""
    rng = np.random.default_rng(number)
    speakers = [talk(20, rng) for _ in range(3)]
    length = len(speakers[0])
    babble = np.sum(
        [
            rng.lognormal(0, 0.5) * excerpt(speakers[guest % 3], length, rng)
            for guest in range(5 + 4 * number)
        ],
        axis=0,
    )
    parts = (babble, clatter(20, rng), hiss(length, rng, centre=rng.uniform(100, 600), slope=6))
    gains = (1, rng.uniform(0.05, 0.35), rng.uniform(0.1, 0.7))
    party = np.sum([part * (gain / level(part)) for part, gain in zip(parts, gains, strict=True)], axis=0)
    return reverberate(party, simulated_room(rng))


def through_microphone(samples: FloatArray, rng: np.random.Generator) -> FloatArray:
    """A phone's microphone: little bass, an uneven response, and sometimes overload."""
    hertz = 31.25 * 2.0 ** np.arange(0, 8.5, 0.5)
    bass_loss = 12 * np.log2(2 ** rng.uniform(5, 8) / hertz).clip(min=0)
    treble_loss = 18 * np.log2(hertz / rng.uniform(3500, 12000)).clip(min=0)
    heard = equalise(samples, hertz, rng.normal(0, 2.5, len(hertz)) - bass_loss - treble_loss)
    ceiling = level(heard) * rng.uniform(2, 12)
    return ceiling * np.tanh(heard / ceiling)


def change_tempo(samples: FloatArray, factor: float) -> FloatArray:
    """The samples played `factor` times as fast. The key moves with them, as if another band played."""
    return soxr.resample(samples, SAMPLE_RATE * factor, SAMPLE_RATE, quality="LQ")


def at_a_ball(samples: FloatArray, rng: np.random.Generator, hall: Hall) -> FloatArray:
    """One random evening: the training condition of the default recipe."""
    return through_microphone(hall.play(samples, rng, rng.uniform(0, 18)), rng)
