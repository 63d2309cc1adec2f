"""What is known about the usual dances before any song has been heard."""

import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from workers.errors import InputError
from workers.music.dance_names import EITHER_WALTZ, OTHER_NAMES
from workers.names import spoken
from workers.types import BoolArray, IntArray


@dataclass(frozen=True)
class Dance:
    name: str
    beats_per_bar: int | None = None
    """None for a dance that is not known, until someone states it."""
    bars_per_minute: tuple[float, float] | None = None
    """The slowest and the fastest usual tempo, where known."""
    hint: str = ""
    """How to count it."""
    rhythms: tuple[str, ...] = ()
    """The keys of `RHYTHMS` that its music usually has."""

    @classmethod
    def from_json(cls, fields: Mapping[str, Any]) -> "Dance":
        """The reverse of `asdict` and JSON, which has lists for tuples."""
        tempo = fields["bars_per_minute"]
        return cls(
            **{**fields, "bars_per_minute": tempo and tuple(tempo), "rhythms": tuple(fields["rhythms"])}
        )

    @property
    def beats_per_minute(self) -> tuple[float, float] | None:
        if self.bars_per_minute is None or self.beats_per_bar is None:
            return None
        slowest, fastest = self.bars_per_minute
        return slowest * self.beats_per_bar, fastest * self.beats_per_bar

    def moves_like(self, beats_per_bar: int | None) -> bool:
        """Whether both metres go in threes or neither does. One that is unknown may be either."""
        if self.beats_per_bar is None or beats_per_bar is None:
            return True
        return (self.beats_per_bar % 3 == 0) == (beats_per_bar % 3 == 0)


@dataclass(frozen=True, eq=False)
class Repertoire:
    """The classes of a run, and the dances in each."""

    labels: list[str]
    dances: list[Dance]
    classes: IntArray
    """Each dance's index into `labels`."""

    @property
    def names(self) -> list[str]:
        """Each class as a dancer would write it."""
        names: list[set[str]] = [set() for _ in self.labels]
        for dance, label in zip(self.dances, self.classes, strict=True):
            names[label].add(dance.name)
        return [" + ".join(sorted(each)) for each in names]

    @property
    def partners(self) -> BoolArray:
        """Which classes share music, shape (classes, classes)."""
        members = np.eye(len(self.labels), dtype=bool)[self.classes]
        shared = np.array([[share_music(one, other) for other in self.dances] for one in self.dances])
        return members.T @ shared @ members

    def find(self, name: str) -> BoolArray:
        """The classes that a label or a dance's name stands for, however it is spelt."""
        key, typed = dance_key(name), name.strip().casefold()
        found = np.array([label.casefold() == typed for label in self.labels])
        if not found.any():
            for dance, label in zip(self.dances, self.classes, strict=True):
                found[label] |= dance.name.casefold() == typed or bool(key and key == dance_key(dance.name))
        if not found.any():
            raise InputError(f"The model has no dance called “{name}”; choose from {', '.join(self.labels)}.")
        return found


_TRIPLE_STEPS = "Rock step, triple step, triple step: 1, 2, 3-a-4, 5-a-6."

DANCES = {
    "waltz": Dance("Waltz", 3, (28, 31), "ONE, two, three: a long step, then rise and close.", ("waltz",)),
    "viennese_waltz": Dance(
        "Viennese waltz", 3, (56, 61), "ONE-two-three, FOUR-five-six: a full turn in two bars.", ("viennese",)
    ),
    "tango": Dance("Tango", 4, (29.5, 33), "Slow, slow, quick, quick: sharp steps with no rise.", ("tango",)),
    "foxtrot": Dance("Foxtrot", 4, (28, 33), "Slow, quick, quick: a slow takes two beats.", ("foxtrot",)),
    "quickstep": Dance("Quickstep", 4, (48, 52), "Slow, quick, quick, slow: light and fast.", ("quickstep",)),
    "chacha": Dance("Cha-cha", 4, (28, 32), "Two, three, cha-cha-ONE: break on beat two.", ("chacha",)),
    "samba": Dance("Samba", 2, (48, 53), "ONE-a-two, with a bounce on every beat.", ("samba",)),
    "rumba": Dance("Rumba", 4, (21, 27), "Two, three, four, and hold the one.", ("rumba",)),
    "paso_doble": Dance("Paso doble", 2, (57, 62), "ONE, two: march on every beat.", ("paso_doble",)),
    "jive": Dance("Jive", 4, (39, 44), "Rock step and two chassés: 1, 2, 3-a-4, 5-a-6.", ("jive",)),
    "salsa": Dance("Salsa", 4, (40, 54), "One, two, three, pause; five, six, seven, pause.", ("salsa",)),
    "bachata": Dance(
        "Bachata", 4, (28, 36), "Side, close, side, tap on four; then back again.", ("bachata",)
    ),
    "merengue": Dance("Merengue", 2, (58, 76), "One, two: a step on every beat.", ("merengue",)),
    "cumbia": Dance("Cumbia", 2, (42, 54), "Quick, quick, slow, rocking behind on each side.", ("cumbia",)),
    "zouk": Dance("Zouk", 4, (17, 24), "Slow, quick, quick.", ("dembow", "trap")),
    "polka": Dance("Polka", 2, (52, 64), "One-and-two, with a hop before the one.", ("polka",)),
    "hustle": Dance("Hustle", 4, (26, 32), "And-one, two, three.", ("disco",)),
    "discofox": Dance("Discofox", 4, (28, 34), "Step, step, tap.", ("disco", "rock")),
    "nightclub": Dance(
        "Nightclub two-step", 4, (14, 21), "Quick, quick, slow: rock behind, step aside.", ("ballad",)
    ),
    "two_step": Dance("Two-step", 4, (40, 50), "Quick, quick, slow, slow.", ("country",)),
    "triple_two": Dance(
        "Triple two", 4, (18, 23), "Walk, walk, triple step, triple step.", ("slow_shuffle",)
    ),
    "west_coast_swing": Dance(
        "West Coast swing", 4, (22, 31), "Walk, walk, triple step, anchor step.", ("funk", "shuffle")
    ),
    "east_coast_swing": Dance("East Coast swing", 4, (32, 38), _TRIPLE_STEPS, ("shuffle", "rock")),
    "jitterbug": Dance("Jitterbug", 4, (38, 48), "Slow, slow, rock step.", ("swing", "jive")),
    "boogie": Dance("Boogie-woogie", 4, (40, 52), _TRIPLE_STEPS, ("jive", "swing")),
}

SHARED_MUSIC = (
    ("jive", "east_coast_swing", "jitterbug", "boogie"),  # swing and rock and roll
    ("quickstep", "jitterbug", "two_step"),  # fast swing, with a bass on one and three
    ("foxtrot", "east_coast_swing", "west_coast_swing"),  # medium swing and blues
    ("chacha", "hustle", "discofox", "west_coast_swing"),  # disco and dance pop
    ("west_coast_swing", "zouk"),  # slow rhythm and blues
    ("nightclub", "triple_two"),  # country ballads
)
"""Each row has dances that people do to the same songs, where the tempo suits them."""

PAPER_DANCES = ("chacha", "jive", "samba", "tango", "waltz", "viennese_waltz")
"""The paper's five, once the two waltzes are merged."""

ANY_WALTZ = Dance("Waltz", 3, (28, 61), "ONE, two, three.", ("waltz", "viennese"))
"""For a name that does not say which waltz it is, so that its songs settle the tempo."""


def _letters(label: str) -> str:
    """Without case, accents, digits or punctuation."""
    return "".join(filter(str.isalpha, unicodedata.normalize("NFKD", label).casefold()))


_EITHER_WALTZ = set(map(_letters, EITHER_WALTZ.split(",")))
_KEYS = dict.fromkeys(_EITHER_WALTZ, "waltz") | {
    _letters(spelling): key
    for key, dance in DANCES.items()
    for spelling in (key, dance.name, *OTHER_NAMES.get(key, key).split(","))
}


def _spelling(label: str) -> str:
    """A label in two scripts, such as “Tango 探戈”, goes by its Latin letters."""
    letters = _letters(label)
    return letters if letters in _KEYS else "".join(filter(str.isascii, letters))


def dance_key(label: str) -> str | None:
    """The key in `DANCES` of a label however it is spelt: "ChaChaCha", "03 Slow Waltz", "Венский вальс"."""
    return _KEYS.get(_spelling(label))


def find_dance(label: str) -> Dance:
    """The defaults for a label. An unknown dance, as `lindy_hop` is, has a name but no metre or tempo."""
    if _spelling(label) in _EITHER_WALTZ:
        return replace(ANY_WALTZ, name=spoken(label))
    if key := dance_key(label):
        return DANCES[key]
    return Dance(spoken(label))


def share_music(one: Dance, other: Dance) -> bool:
    keys = {dance_key(one.name), dance_key(other.name)}
    return len(keys) == 2 and any(keys.issubset(row) for row in SHARED_MUSIC)


def without_assumed_metre(dance: Dance) -> Dance:
    """Release 0.1.0 stored four beats to the bar, and nothing else, for every dance that it did not know."""
    if dance != Dance(dance.name, 4):
        return dance
    return Dance(dance.name, find_dance(dance.name).beats_per_bar)


def as_told(tested: Dance, today: Dance, *, is_edited: bool) -> Dance:
    """A dance as listeners are told of it. Its metre is today's too, unless a tempo range rests on it."""
    today = today if is_edited else without_assumed_metre(today)
    metre = tested.beats_per_bar if tested.bars_per_minute else today.beats_per_bar
    return replace(tested, name=today.name, beats_per_bar=metre, hint=today.hint)
