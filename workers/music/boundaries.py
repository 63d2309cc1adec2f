"""Where one song ends and the next begins, in a recording of several.

The recording is cut wherever its sound changes. Neighbouring pieces are then joined again, the likeliest
pair first, for as long as any pair is more likely to be one song than two.
"""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from workers.music.ear import WINDOW_SECONDS, softmax
from workers.music.periodicity import PITCH_CLASSES, TEMPI_PER_OCTAVE, correlations
from workers.music.spectrum import TINY, Stretch
from workers.types import BoolArray, FloatArray, IntArray

LAGS = slice(8, 160)
"""From an eighth of a second to 2.5 seconds."""
ONSET_ASPECTS = slice(10, 15)
MOMENTS = 12
"""The level is measured this many times in a window."""
SHORTEST = 3
"""Windows. Less is no song of its own."""
LONGEST_BREAK = 5
"""Windows without music that one song may hold."""
LONGEST_INTRODUCTION = 10
"""Windows before its beat starts that are counted to a song, if a lull comes before them."""
NEAR = 5
"""Windows on each side of a cut, by which its suddenness is judged."""
LULL, DEEPEST = 2, 5
"""Bels below the music."""
SCALES = {"pulse": 1.5, "tempo": 1, "tone": 0.25, "key": 0.7}
"""They make the traits' changes count about equally."""

FIRST_WEIGHTS = [
    1.23, 0.13, -3.17, -1.86, -0.66, 0.12, -3.47, -2.19, 0.28, 2.09, -1.08, -0.04, 2.69, -1.01, 1.09,
    -0.04, -0.51, -1.43,
]  # fmt: skip
WEIGHTS = [
    -3.56, -2.55, -1.36, -2.5, -0.57, -0.27, -2.55, -2.19, 1.03, 3.78, -0.59, -0.1, 1.3, -2.05, 1.32,
    1.35, 0.1, -1.21, -2.67, 1.36,
]  # fmt: skip
"""Of `Division.cues`, for the log-odds that two pieces are one song, without `Habits` and with them.

`python -m benchmarks.sets --fit` prints both.
"""

Piece = tuple[int, int]
"""Its first window, and the one after its last."""


class Traits(NamedTuple):
    """What tells songs apart. Of one window, or of many along a first axis."""

    pulse: FloatArray
    tempo: FloatArray
    tone: FloatArray
    key: FloatArray
    levels: FloatArray


class Habits(NamedTuple):
    """How a set is played, as a first division shows it."""

    song_windows: float
    lull: float
    """How quiet it gets between songs. Where songs end in silence, a change without any is no new song."""


def traits_of(magnitudes: FloatArray, rhythm: FloatArray) -> Traits:
    """From a window's spectrogram and rhythm scores."""
    stretch = Stretch.of(magnitudes)
    tempi = softmax(rhythm, axis=(0, 1)).sum(axis=1).reshape(-1, TEMPI_PER_OCTAVE).sum(axis=0)
    tone, power = np.log(stretch.typical), (magnitudes**2).sum(axis=1)
    return Traits(
        pulse=_unit(correlations(stretch)[ONSET_ASPECTS, LAGS].mean(axis=0)),
        tempo=np.sqrt(tempi),
        tone=tone - tone.mean(),
        key=_unit(np.sqrt(stretch.magnitude).mean(axis=0) @ PITCH_CLASSES / PITCH_CLASSES.sum(axis=0)),
        levels=np.log10([moment.mean() + TINY for moment in np.array_split(power, MOMENTS)]),
    )


class Division:
    def __init__(self, windows: Sequence[Traits], is_music: BoolArray) -> None:
        self.is_music = is_music
        self.traits = Traits(*map(np.array, zip(*windows, strict=True)))
        self.levels = self.traits.levels.ravel()

    def songs(self) -> list[Piece]:
        pieces = self.pieces()
        songs = self._songs(pieces, None)
        for _ in range(2):
            if len(songs) > 2:
                songs = self._songs(pieces, self.habits(songs))
        return songs

    def start_seconds(self, song: Piece, after: int) -> float:
        """The end of any lull before a song and since window `after`, or else its first window."""
        first = max(after - 1, song[0] - LONGEST_INTRODUCTION, 0) * MOMENTS
        levels = self.levels[first : (song[0] + 1) * MOMENTS]
        depth = np.percentile(self.levels[song[0] * MOMENTS : song[1] * MOMENTS], 75) - levels.min()
        if depth < LULL:
            return song[0] * WINDOW_SECONDS
        last_quiet = np.flatnonzero(levels <= levels.min() + depth / 4)[-1]
        return float(first + last_quiet + 1) * WINDOW_SECONDS / MOMENTS

    def pieces(self) -> list[Piece]:
        """Each run of music, cut at its sharpest changes."""
        pieces: list[Piece] = []
        for start, stop in (
            np.flatnonzero(np.diff(np.r_[False, self.is_music, False])).reshape(-1, 2).tolist()
        ):
            places = range(start + SHORTEST, stop - SHORTEST + 1)
            sharpness = {at: self._change((start, at), (at, stop)) + self._lull(at, at) for at in places}
            cuts = {start, stop}
            for at in sorted(sharpness, key=sharpness.__getitem__, reverse=True):
                if cuts.isdisjoint(range(at - SHORTEST + 1, at + SHORTEST)):
                    cuts.add(at)
            pieces += pairwise(sorted(cuts))
        return pieces

    def habits(self, songs: Sequence[Piece]) -> Habits:
        lengths = np.sort([stop - start for start, stop in songs])
        usual = lengths[np.searchsorted(lengths.cumsum(), lengths.sum() / 2)]
        return Habits(
            usual, float(np.median([self._lull(one[1], other[0]) for one, other in pairwise(songs)]))
        )

    def cues(self, first: Piece, second: Piece, habits: Habits | None) -> FloatArray:
        shorter, longer = sorted((self.music_in(first), self.music_in(second)), key=len)
        lull = self._lull(first[1], second[0])
        cues = [1, 1 / len(shorter), np.log(len(shorter)), np.log1p(second[0] - first[1]), lull]
        cues.append(_log(self._change(first, second)))
        for name in SCALES:
            few, many = (getattr(self.traits, name)[windows] for windows in (shorter, longer))
            distances = (few**2).sum(axis=1)[:, None] + (many**2).sum(axis=1) - 2 * few @ many.T
            cues += [
                _unit(few.mean(axis=0)) @ _unit(many.mean(axis=0)),
                _log(_distance(few, many)),
                _log(np.median(distances.min(axis=1))),  # a chorus that comes back has its like
            ]
        if habits:
            cues += [np.log(min(len(shorter) / habits.song_windows, 1)), max(habits.lull - lull, 0)]
        return np.array(cues)

    def music_in(self, piece: Piece) -> IntArray:
        return piece[0] + np.flatnonzero(self.is_music[slice(*piece)])

    def _songs(self, pieces: Sequence[Piece], habits: Habits | None) -> list[Piece]:
        weights = WEIGHTS if habits else FIRST_WEIGHTS
        found = joined(pieces, lambda first, second: float(self.cues(first, second, habits) @ weights))
        least = max(SHORTEST, habits.song_windows / 8 if habits else 0)
        return [song for song in found if song[1] - song[0] >= least] or found

    def _change(self, first: Piece, second: Piece) -> float:
        before = slice(max(first[0], first[1] - NEAR), first[1])
        after = slice(second[0], min(second[0] + NEAR, second[1]))
        weight = 1 / (1 / (before.stop - before.start) + 1 / (after.stop - after.start))
        return weight * sum(
            scale**2 * _distance(getattr(self.traits, name)[before], getattr(self.traits, name)[after])
            for name, scale in SCALES.items()
        )

    def _lull(self, stop: int, start: int) -> float:
        """How far the level falls, in bels, between two windows or within two seconds of them."""
        reach = 2 * MOMENTS // WINDOW_SECONDS
        around = np.sort(self.levels[max(stop - NEAR, 0) * MOMENTS : (start + NEAR) * MOMENTS])
        between = self.levels[max(stop * MOMENTS - reach, 0) : start * MOMENTS + reach]
        quietest = np.convolve(10**between, np.ones(3) / 3, "valid").min()
        return float(min(around[len(around) * 3 // 4] - np.log10(quietest), DEEPEST))


def joined(pieces: Sequence[Piece], log_odds: Callable[[Piece, Piece], float]) -> list[Piece]:
    def odds_at(at: int) -> float:
        first, second = left[at : at + 2]
        return log_odds(first, second) if second[0] - first[1] <= LONGEST_BREAK else -np.inf

    left = list(pieces)
    odds = list(map(odds_at, range(len(left) - 1)))
    while odds and odds[at := int(np.argmax(odds))] > 0:
        left[at : at + 2] = [(left[at][0], left[at + 1][1])]
        del odds[at]
        for pair in range(max(at - 1, 0), min(at + 1, len(odds))):
            odds[pair] = odds_at(pair)
    return left


def _unit(values: FloatArray) -> FloatArray:
    swings = values - values.mean()
    return swings / (np.linalg.norm(swings) + TINY)


def _distance(one: FloatArray, other: FloatArray) -> float:
    return float(((one.mean(axis=0) - other.mean(axis=0)) ** 2).sum())


def _log(distance: float) -> float:
    return float(np.log(distance + 0.01))
