"""Songs whose tempo and rhythm fit another of a dataset's dances far better than their own."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from workers.music.dances import Dance, share_music
from workers.music.ear import softmax
from workers.music.model import dance_prior, tempo_of
from workers.types import FloatArray

KNOWN_SONGS = 10
"""What is known of a dance counts for this many of the dataset's songs."""
LEAST_ODDS = 30
"""How many times better another dance must fit."""
FEWEST_SONGS = 3
"""Of a dance that is not known, before anything is held against one of them."""
LEAST_FIT = 1e-7
TEMPO_SPREAD = np.array([1, 4, 8, 11, 8, 4, 1]) / 37


@dataclass(frozen=True)
class LabelCheck:
    beats_per_minute: float
    """As its label counts them."""
    likelier: str = ""
    """The label that it sounds like, if its own is doubtful."""


def check_labels(
    labels: Sequence[str], rhythms: Sequence[FloatArray], dances: Mapping[str, Dance]
) -> list[LabelCheck]:
    """Each song has a label and rhythm scores. `dances` has each label, the empty one too."""
    names = list(dances)
    known = np.array([dance_prior(dance) for dance in dances.values()])
    classes = list(map(names.index, labels))
    counts = np.bincount(classes, minlength=len(names))

    def heard_as(own: int, rhythm: FloatArray) -> FloatArray:
        """The song's share of its label's tempi and rhythms, spread to the tempi nearby."""
        chances = softmax(rhythm + np.log(known[own]), axis=(0, 1))
        return np.apply_along_axis(np.convolve, 0, chances, TEMPO_SPREAD, "same")

    totals = KNOWN_SONGS * known
    for own, rhythm in zip(classes, rhythms, strict=True):
        totals[own] += heard_as(own, rhythm)
    is_settled = [
        bool(name) and (bool(dances[name].bars_per_minute) or count > FEWEST_SONGS)
        for name, count in zip(names, counts, strict=True)
    ]
    findings = []
    for own, rhythm in zip(classes, rhythms, strict=True):
        others = totals.copy()
        others[own] = (others[own] - heard_as(own, rhythm)).clip(min=0)  # a song may not vouch for itself
        fits = np.tensordot(others, softmax(rhythm, axis=(0, 1))) / others.sum(axis=(1, 2)) + LEAST_FIT
        best = int(np.argmax(fits * is_settled))
        one, other = dances[names[own]], dances[names[best]]
        is_doubtful = is_settled[own] and fits[best] > LEAST_ODDS * fits[own]
        is_doubtful = is_doubtful and one.name != other.name and not share_music(one, other)
        findings.append(LabelCheck(float(tempo_of(rhythm, known[own])), names[best] if is_doubtful else ""))
    return findings
