"""What is known about the usual dances before any song has been heard."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from workers.names import spoken
from workers.types import IntArray


@dataclass(frozen=True)
class Dance:
    name: str
    beats_per_bar: int = 4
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
        if self.bars_per_minute is None:
            return None
        slowest, fastest = self.bars_per_minute
        return slowest * self.beats_per_bar, fastest * self.beats_per_bar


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
    "salsa": Dance("Salsa", 4, (40, 54), "One, two, three, pause; five, six, seven, pause."),
    "bachata": Dance("Bachata", 4, (28, 36), "Side, close, side, tap on four; then back again."),
    "merengue": Dance("Merengue", 2, (58, 76), "One, two: a step on every beat."),
    "cumbia": Dance("Cumbia", 2, (42, 54), "Quick, quick, slow, rocking behind on each side."),
    "zouk": Dance("Zouk", 4, (17, 24), "Slow, quick, quick."),
    "polka": Dance("Polka", 2, (52, 64), "One-and-two, with a hop before the one."),
    "hustle": Dance("Hustle", 4, (26, 32), "And-one, two, three."),
    "discofox": Dance("Discofox", 4, (28, 34), "Step, step, tap."),
    "nightclub": Dance("Nightclub two-step", 4, (14, 21), "Quick, quick, slow: rock behind, step aside."),
    "two_step": Dance("Two-step", 4, (40, 50), "Quick, quick, slow, slow."),
    "triple_two": Dance("Triple two", 4, (18, 23), "Walk, walk, triple step, triple step."),
    "west_coast_swing": Dance("West Coast swing", 4, (22, 31), "Walk, walk, triple step, anchor step."),
    "east_coast_swing": Dance("East Coast swing", 4, (32, 38), _TRIPLE_STEPS),
    "jitterbug": Dance("Jitterbug", 4, (38, 48), "Slow, slow, rock step."),
    "boogie": Dance("Boogie-woogie", 4, (40, 52), _TRIPLE_STEPS, ("jive",)),
}  # fmt: skip

PAPER_DANCES = ("chacha", "jive", "samba", "tango", "waltz", "viennese_waltz")
"""The paper's five, once the two waltzes are merged."""

_ALIASES = {
    "waltz": ("slow waltz", "english waltz", "langsamer walzer", "valse lente", "vals lento"),
    "viennese_waltz": ("viennese", "vienna waltz", "wiener walzer", "valse viennoise", "vals vienés"),
    "foxtrot": ("slow foxtrot", "slowfox", "foxtrott"),
    "chacha": ("cha-cha-cha",),
    "rumba": ("rhumba", "rumba international", "rumba american", "rumba misc"),
    "paso_doble": ("paso",),
    "west_coast_swing": ("wcswing", "wcs"),
    "east_coast_swing": ("ecs",),
}


def _letters(label: str) -> str:
    return re.sub("[^a-z]", "", unicodedata.normalize("NFKD", label).casefold())


_KEYS = {
    _letters(spelling): key
    for key, dance in DANCES.items()
    for spelling in (key, dance.name, *_ALIASES.get(key, ()))
}


def dance_key(label: str) -> str | None:
    """The key in `DANCES` of a label however it is spelt: "ChaChaCha", "03 Slow Waltz", "Rumba-American"."""
    return _KEYS.get(_letters(label))


def find_dance(label: str) -> Dance:
    """The defaults for a label. An unknown dance, such as `lindy_hop`, is “Lindy hop” at any tempo."""
    if key := dance_key(label):
        return DANCES[key]
    return Dance(spoken(label))
