"""Synthetic dance music: a random band plays a random arrangement of a rhythm."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache

import numpy as np

from workers.audio.decoding import SAMPLE_RATE
from workers.audio.noises import add_at, clock, hiss, level, syllable
from workers.audio.sound import Sound
from workers.music.rhythms import RHYTHMS, Rhythm
from workers.types import FloatArray

_STEPS_PER_BEAT = 4
_FORCE = {"X": 1.0, "x": 0.7, "o": 0.4, ".": 0.0}
_PLAIN_CHORDS = "x............... x.......x....... x...x...x...x... x.o.x.o.x.o.x.o. x.....x........."
_SCALE = (0, 2, 4, 5, 7, 9, 11)

Instrument = Callable[[int, int], FloatArray]
"""Plays a degree of the scale for a number of steps."""


def synthetic_song(
    rhythm: str, *, seconds: float = 30, seed: int = 0, tempo: float | None = None, produced: bool = False
) -> Sound:
    """A song in one of `RHYTHMS`, at `tempo` beats a minute or else in the middle of the rhythm's range.

    A `produced` song is more like a record: it may have a drum machine, a freer singer and effects.
    """
    style = RHYTHMS[rhythm]
    rng = np.random.default_rng([seed, list(RHYTHMS).index(rhythm)])
    band = _Band(style, seconds, tempo or float(np.mean(style.beats_per_minute)), produced, rng)
    mix = np.zeros_like(clock(seconds))
    for track, decibels in band.tracks():
        gain = 10 ** (rng.normal(decibels, 5 if produced else 4) / 20) / level(track)
        mix += gain * (band.in_the_studio(track) if produced else track)
    return Sound(0.9 * np.tanh(mix * (rng.uniform(0.15, 0.5) / level(mix))), SAMPLE_RATE)


@dataclass
class _Band:
    rhythm: Rhythm
    seconds: float
    tempo: float
    produced: bool
    rng: np.random.Generator

    def __post_init__(self) -> None:
        rng = self.rng
        self.bar = self.rhythm.beats_per_bar * _STEPS_PER_BEAT
        self.step_seconds = 60 / self.tempo / _STEPS_PER_BEAT
        self.steps = np.arange(int(self.seconds / self.step_seconds) + 1)
        off_beat = rng.uniform(0.6, 0.7) if rng.random() < self.rhythm.swing else 0.5
        beats, within = np.divmod(self.steps / _STEPS_PER_BEAT, 1)
        self.times = (beats + np.interp(within, [0, 0.5, 1], [0, off_beat, 1])) * 60 / self.tempo
        if self.rhythm.lilt and rng.random() < self.rhythm.lilt:
            self.times[1::2] += rng.uniform(0.15, 0.36) * self.step_seconds
        self.programmed = self.produced and rng.random() < self.rhythm.programmed
        rubato = rng.exponential(0.015 * self.rhythm.legato) * (rng.random() < 0.5)
        self.times += (
            (not self.programmed)
            * rubato
            * np.sin(rng.uniform(0.5, 2) * self.times + rng.uniform(0, 2 * np.pi))
        )
        self.looseness = rng.uniform(0.002, 0.014) / (4 if self.programmed else 1)
        self.key = rng.uniform(65, 125)
        bars_per_chord = rng.choice([1, 2] if self.bar * self.step_seconds > 1.6 else [1, 2, 2, 4])
        self.chord_steps = int(self.bar * bars_per_chord)
        self.roots = (
            np.cumsum(rng.choice([0, 1, 3, 3, 4, 5], len(self.steps)))[self.steps // self.chord_steps] % 7
        )

    def tracks(self) -> Iterator[tuple[FloatArray, float]]:
        """Each player's track, with its usual level in decibels."""
        rhythm, rng = self.rhythm, self.rng
        if rng.random() < rhythm.drums:
            kit = rng.normal(-10 * rhythm.legato + 2, 3) + 4 * self.programmed
            yield self._drum(rhythm.kick, hertz=(45, 80), ring=(0.03, 0.15), noise=0.1, centre=1500), kit
            yield self._drum(rhythm.snare, hertz=(160, 330), ring=(0.02, 0.1), noise=2, centre=2200), kit - 4
            yield (
                self._drum(rhythm.cymbal, hertz=(5000, 7000), ring=(0.015, 0.15), noise=9, centre=7000),
                kit - 13,
            )
            yield (
                self._drum(rhythm.percussion, hertz=(180, 1600), ring=(0.015, 0.08), noise=0.4, centre=2500),
                kit - 7,
            )
            if rhythm.bell:
                yield (
                    self._drum(rhythm.bell, hertz=(300, 2500), ring=(0.02, 0.1), noise=0.2, centre=3000),
                    kit - 8,
                )
        yield self._bass(), -1
        for _ in range(rng.integers(1, 3)):
            yield self._chords(), -4
        if rng.random() < rhythm.legato:
            yield self._strings(), -5
        for decibels in (0, -6):
            if rng.random() < 0.75:
                yield self._melody(), decibels

    def in_the_studio(self, track: FloatArray) -> FloatArray:
        """Now and then a player rests for some bars, has an echo in time, or is left out."""
        rng, step = self.rng, round(self.step_seconds * SAMPLE_RATE)
        match rng.integers(16):
            case 0 | 1:
                start = rng.integers(len(track) // (self.bar * step) + 1) * self.bar * step
                track[start : start + rng.integers(1, 5) * self.bar * step] = 0
            case 2 if not self.rhythm.swing:
                delay = rng.integers(2, 5) * step
                track[delay:] += rng.uniform(0.1, 0.4) * track[:-delay]
            case 3:
                track *= 0.05
        return track

    def _forces(self, patterns: str) -> FloatArray:
        """How hard each step is played: one of the patterns, with a player's habits and whims."""
        rng = self.rng
        pattern = np.array([_FORCE[mark] for mark in rng.choice(patterns.split())])
        if not pattern.any() or rng.random() < 0.08:
            return np.zeros(len(self.steps))
        habit = np.tile(pattern, 2) * rng.lognormal(0, 0.2, 2 * len(pattern))
        habit[::2] += 0.5 * (rng.random(len(pattern)) < 0.05)
        if self.programmed and rng.random() < 0.8:
            return np.resize(habit, len(self.steps))
        forces = np.resize(habit, len(self.steps)) * (rng.random(len(self.steps)) > rng.uniform(0, 0.15))
        forces[::2] += 0.5 * (rng.random(len(forces[::2])) < rng.uniform(0, 0.1))
        return forces * rng.lognormal(0, 0.2, len(forces))

    def _play(
        self, forces: FloatArray, note: Callable[[int, int], FloatArray], looser: float = 1
    ) -> FloatArray:
        """A track with `note(step, steps until the next note)` at every step that has force."""
        track = np.zeros_like(clock(self.seconds))
        played = np.flatnonzero(forces)
        moments = self.times[played] + self.rng.normal(0, looser * self.looseness, len(played))
        for step, gap, moment in zip(played, np.diff(played, append=len(forces)), moments, strict=True):
            add_at(track, moment, note(int(step), min(int(gap), 16)), forces[step])
        return track

    def _drum(
        self,
        patterns: str,
        *,
        hertz: tuple[float, float],
        ring: tuple[float, float],
        noise: float,
        centre: float,
    ) -> FloatArray:
        rng = self.rng
        decay, pitch = np.exp(rng.uniform(*np.log(ring))).item(), np.exp(rng.uniform(*np.log(hertz))).item()
        time = clock(5 * decay)
        skin = np.sin(2 * np.pi * pitch * (time + 0.01 * (1 - np.exp(-time / 0.02))))
        rattle = hiss(len(time), rng, centre=centre * rng.lognormal(0, 0.3), slope=rng.uniform(3, 9))
        hit = (skin + noise * rng.lognormal(0, 0.5) * rattle) * np.exp(-time / decay)
        forces = self._forces(patterns)
        if self.produced and rng.random() < 0.4:  # an accent is another stroke: an open cymbal, or a slap
            accent = (skin + 2 * noise * rattle) * np.exp(-time / (2 * decay)) * (1 - time / time[-1])
            return self._play(forces, lambda step, gap: accent if forces[step] > 0.85 else hit)
        return self._play(forces, lambda step, gap: hit)

    def _hertz(self, degree: int) -> float:
        octave, note = divmod(degree, len(_SCALE))
        return self.key * 2 ** (octave + _SCALE[note] / 12)

    def _instrument(self, *, bowed: bool, brightness: float = 1) -> Instrument:
        rng = self.rng
        overtones = np.arange(1, 25)
        strengths = rng.lognormal(0, 0.5, len(overtones)) / overtones ** (rng.uniform(0.7, 2) / brightness)
        attack = rng.uniform(0.02, 0.06 + 0.2 * self.rhythm.legato) if bowed else rng.uniform(0.002, 0.015)
        decay = 5 if bowed else rng.uniform(0.15, 1)
        held = float(np.clip(rng.normal(0.25 + self.rhythm.legato, 0.25), 0.2, 1.5))
        waver = rng.uniform(0.002, 0.01) if bowed else 0

        @cache
        def play(degree: int, steps: int) -> FloatArray:
            hertz, seconds = self._hertz(degree), steps * self.step_seconds * held
            time = clock(seconds + 0.08)
            cycle = np.fft.irfft(np.r_[0, strengths * (overtones * hertz < 7000)] * 512j, 1024).astype(
                np.float32
            )
            turns = hertz * (time + waver / 35 * np.sin(rng.uniform(30, 40) * time))
            wave = cycle[(turns * 1024).astype(np.int32) & 1023]
            return (
                wave * np.exp(-time / decay) * np.minimum(time / attack, (time[-1] - time) / 0.08).clip(max=1)
            )

        return play

    def _bass(self) -> FloatArray:
        play = self._instrument(bowed=self.rng.random() < 0.15, brightness=0.6)
        line = self.roots - 7 + np.resize(self.rng.choice([0, 0, 2, 4, 4, 7], 2 * self.bar), len(self.steps))
        line[:: self.chord_steps] = self.roots[:: self.chord_steps] - 7
        return self._play(self._forces(self.rhythm.bass), lambda step, gap: play(int(line[step]), gap))

    def _triads(self, *, bowed: bool) -> Instrument:
        play, lowest = self._instrument(bowed=bowed), int(self.rng.integers(5, 14))
        return cache(
            lambda root, steps: np.sum(
                [play(lowest + (root + up - lowest) % 7, steps) for up in (0, 2, 4)], axis=0
            )
        )

    def _chords(self) -> FloatArray:
        forces = self._forces(self.rhythm.chords)
        if self.produced and self.rhythm.beats_per_bar == 4 and self.rng.random() < 0.15:
            forces = self._forces(_PLAIN_CHORDS)
        if self.rng.random() < 0.5 * self.rhythm.legato:
            pluck = self._instrument(bowed=False)
            broken = self.roots + 7 + np.resize(self.rng.choice([0, 2, 4, 7, 9], self.bar), len(self.steps))
            return self._play(forces, lambda step, gap: pluck(int(broken[step]), 2 * gap))
        strum = self._triads(bowed=self.rng.random() < 0.15)
        return self._play(forces, lambda step, gap: strum(int(self.roots[step]), min(gap, 6)))

    def _strings(self) -> FloatArray:
        bow = self._triads(bowed=True)
        return self._play(
            1.0 * (self.steps % self.bar == 0), lambda step, gap: bow(int(self.roots[step]), gap)
        )

    def _melody(self) -> FloatArray:
        rng, steps = self.rng, self.steps
        busy = rng.uniform(0.3, 1) * (1.3 - 0.6 * self.rhythm.legato)
        sixteenths = 0.25 * rng.random() * (self.tempo < 135 and self.rhythm.swing < 0.3)
        chance = np.select(
            [steps % self.bar == 0, steps % 4 == 0, steps % 2 == 0],
            [0.85, 0.8 * busy, 60 / self.tempo * busy],
            sixteenths * busy,
        )
        if self.produced and rng.random() < 0.6:
            quickest = 1 if self.tempo < 115 and self.rhythm.swing < 0.3 else 2
            chance += rng.uniform(0.4, 1) * (0.6 * busy * (steps % quickest == 0) - chance)
        phrases = (rng.random(len(steps)) > 0.2)[steps // self.bar]
        forces = (rng.random(len(steps)) < chance) * phrases * rng.lognormal(0, 0.3, len(steps))
        tune = self.roots % 4 + rng.integers(9, 17) + rng.choice([0, 0, 1, 2, 2, 3, 4], len(steps))
        if self.produced and rng.random() < 0.3:  # a riff
            forces, tune = (np.resize(each[: 2 * self.bar], len(steps)) for each in (forces, tune))
        if rng.random() < 0.5:
            play = self._instrument(bowed=rng.random() < 0.6)
            return self._play(forces, lambda step, gap: play(int(tune[step]), gap), looser=2)

        def sing(step: int, gap: int) -> FloatArray:
            seconds = min(gap, 10) * self.step_seconds
            time = clock(seconds)
            pitch = self._hertz(int(tune[step]) - 3) * (
                1 + 0.015 * np.sin(35 * time) - 0.05 * np.exp(-time / 0.04)
            )
            return syllable(seconds, pitch, rng)

        return self._play(forces, sing, looser=3)
