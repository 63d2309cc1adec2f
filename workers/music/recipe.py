"""What a music recipe is: one pure function of a clip and one of a fold, so any worker can run either."""

import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from workers.audio.halls import TEST_SIGNAL_TO_NOISE, Hall
from workers.audio.sound import Sound
from workers.music.dances import Repertoire
from workers.types import BoolArray, FloatArray

Arrays = Mapping[str, FloatArray]

CLEAN, HALL = CONDITIONS = ("clean", "hall")
"""How a held-out song is tested."""
WINDOWS, PHRASES = SPANS = ("windows", "phrases")
"""How long it is listened to: for one window, or for about nine seconds."""
LONGEST_EXCERPT_SECONDS = 120
"""Of a longer clip, only the middle is used: it adds little, and would outweigh the other songs."""


@dataclass(frozen=True, eq=False)
class Halls:
    training: Hall = field(default_factory=Hall)
    test: Hall = field(default_factory=Hall)


@dataclass(frozen=True, eq=False)
class Track:
    """A described clip."""

    arrays: Arrays
    dance: int
    """An index into the repertoire's dances."""
    song: str
    weight: float = 1


@dataclass(frozen=True, eq=False)
class Verdicts:
    """A row for each stretch of one track."""

    probabilities: FloatArray
    music: BoolArray
    """Where a listener would answer at all, rather than say that there is no music."""


TrackVerdicts = dict[tuple[str, str], Verdicts]
"""By condition and span."""


class Recipe(Protocol):
    @property
    def key(self) -> str:
        """Changes whenever `describe` would give other arrays for the same sound and halls."""

    @property
    def window_seconds(self) -> int: ...

    @property
    def phrase_seconds(self) -> int: ...

    def describe(self, sound: Sound, halls: Halls) -> Arrays:
        """The features of a clip of at least one window: in each condition, and as it is trained on."""

    def test_fold(
        self, train: Sequence[Track], test: Sequence[Track], repertoire: Repertoire
    ) -> list[TrackVerdicts]:
        """Trains on some tracks, and gives its verdicts on each of the others."""


def conditions(sound: Sound, test_hall: Hall) -> tuple[dict[str, FloatArray], np.random.Generator]:
    """The clip in each condition, the same for every recipe, and a generator seeded by the clip alone."""
    samples = sound.middle(LONGEST_EXCERPT_SECONDS)
    testing, training = np.random.default_rng(zlib.crc32(samples.tobytes())).spawn(2)
    return {CLEAN: samples, HALL: test_hall.play(samples, testing, TEST_SIGNAL_TO_NOISE)}, training


def in_groups(rows: FloatArray, size: int) -> FloatArray:
    """The mean of each `size` rows in turn, leaving out those that remain."""
    whole = len(rows) // size
    return rows[: whole * size].reshape(whole, size, *rows.shape[1:]).mean(axis=1)
