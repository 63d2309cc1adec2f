"""A trained music model: the ear, what each dance's music is expected to be, and a linear layer on top."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, Self

import numpy as np
import orjson

from workers.errors import InputError
from workers.music.dances import DANCES, Dance, Repertoire, dance_key, share_music, without_assumed_metre
from workers.music.ear import Ear, Hearing, pretrained_ear, softmax
from workers.music.periodicity import TEMPI, tempo_prior
from workers.music.rhythms import RHYTHMS
from workers.music.sketch import Sketch
from workers.npz import from_npz, to_npz
from workers.types import BoolArray, FloatArray, IntArray

FORMAT = 3
"""Formats 1 and 2 name one dance and refuse no music. In format 1, a dance's metre could not be unknown."""
LEAST_SHARE = 1e-4
"""No dance or rhythm is ruled out more firmly than this, so that one odd window cannot outvote the rest."""
FIRMNESS = 1.25
"""A mean over several windows is more trustworthy than its scores alone would say."""
ANY_TEMPO = (70, 200)
OTHER_RHYTHM = 0.002
"""The chance of a rhythm that is not the dance's own, against one that is."""
TEMPO_REACH = 2
"""The tempo is averaged over this many candidates on each side of the best."""
ALSO_NAMED = 0.1
"""The least probability at which a dance is named beside the best, if they share music."""
SURELY_UNTICKED = 0.9
"""Music is refused where dances that are not played tonight, and do not share it, are this likely."""
ANY_MUSIC = 2
RIVAL = 0.25
"""A dance that is named must fit better than music at large, and each known dance that the model lacks, at
these weights together."""


@dataclass(frozen=True, eq=False)
class Choice:
    """What a model makes of one stretch of music, or of several along leading axes."""

    probabilities: FloatArray
    named: BoolArray
    """The best class, and those that share its music and are likely too."""
    is_known: BoolArray
    """False for music that is none of those, and merely nearer to them than to the model's others."""


@dataclass(frozen=True, eq=False)
class MusicModel:
    ear: Ear
    labels: list[str]
    """The classes that it tells apart."""
    dances: list[Dance]
    """At least one for each class, and more where classes were merged."""
    classes: IntArray
    """Each dance's index into `labels`."""
    priors: FloatArray
    """Shape (dances, tempi, rhythms): the chance of each tempo and rhythm, summing to 1 over a class."""
    centre: FloatArray
    scale: FloatArray
    weights: FloatArray
    """Shape (features + 1, classes); the last row is the bias."""
    sketch: Sketch
    """Of the vectors that it was trained on. Only retraining uses it."""
    partners: BoolArray
    """Which classes share music, shape (classes, classes)."""
    other_music: FloatArray
    """Shape (tempi, rhythms): a prior for the music that it refuses, weighed against those of its classes."""
    unticked: tuple[int, ...] = ()
    """The classes that are not played tonight. It is never stored."""

    def only(self, names: Iterable[str]) -> Self:
        """The model for an evening of these dances, by label or name. Without any, it is for all."""
        found = list(map(Repertoire(self.labels, self.dances, self.classes).find, names))
        return replace(self, unticked=tuple(np.flatnonzero(~np.any(found, axis=0)).tolist()) if found else ())

    def features(self, hearing: Hearing) -> FloatArray:
        """The standardised vector that the weights apply to. No sound can be rebuilt from it."""
        return (raw_features(hearing, self.priors, self.classes, self.ear) - self.centre) / self.scale

    def probabilities(self, features: FloatArray, *, after_a_phrase: bool = False) -> FloatArray:
        scores = features @ self.weights[:-1] + self.weights[-1]
        scores[..., list(self.unticked)] = -np.inf
        return softmax(FIRMNESS * scores if after_a_phrase else scores)

    def choose(self, features: FloatArray, rhythm: FloatArray, *, after_a_phrase: bool = False) -> Choice:
        probabilities = self.probabilities(features, after_a_phrase=after_a_phrase)
        best, labels = probabilities.argmax(axis=-1), np.arange(len(self.labels))
        named = (labels == best[..., None]) | self.partners[best] & (probabilities >= ALSO_NAMED)
        chances = softmax(rhythm, axis=(-2, -1))
        fit = (_by_class(chances, self.priors, self.classes) * named).max(axis=-1)
        is_known = fit >= np.tensordot(chances, self.other_music)
        if self.unticked:
            any_evening = self.only([]).probabilities(features, after_a_phrase=after_a_phrase)
            not_played = np.isin(labels, self.unticked) & ~self.partners[best]
            is_known &= (any_evening * not_played).sum(axis=-1) < SURELY_UNTICKED
        return Choice(probabilities, named, is_known)

    def dances_and_tempi(self, rhythm: FloatArray) -> tuple[list[Dance], list[float]]:
        """For each class: which of its dances fits best, and the beats a minute as that dance counts them."""
        fits = np.tensordot(self.priors, softmax(rhythm, axis=(0, 1)))
        best = [int(np.where(self.classes == label, fits, -1).argmax()) for label in range(len(self.labels))]
        return [self.dances[each] for each in best], tempo_of(rhythm, self.priors[best]).tolist()

    def arrays(self) -> dict[str, FloatArray]:
        return self.ear.arrays() | {name: getattr(self, name) for name in (*_ARRAYS, "other_music")}

    def to_bytes(self) -> bytes:
        return to_npz(self.stored_arrays(), compressed=True)

    def stored_arrays(self) -> dict[str, Any]:
        description = {
            "format": FORMAT,
            "labels": self.labels,
            "dances": [asdict(each) for each in self.dances],
            "partners": self.partners.tolist(),
        }
        return {"description": json.dumps(description), **self.arrays(), **asdict(self.sketch)}

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        return cls.from_arrays(from_npz(data))

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> Self:
        description = orjson.loads(arrays["description"].item())
        if description["format"] > FORMAT:
            raise InputError("The music model was saved by another version of Dancesite; train it again.")
        dances = [Dance.from_json(fields) for fields in description["dances"]]
        if description["format"] == 1:
            dances = list(map(without_assumed_metre, dances))
        own: dict[str, Any] = {name: arrays[name] for name in _ARRAYS}
        labels, is_earlier = description["labels"], description["format"] < 3
        return cls(
            Ear.from_arrays(arrays),
            labels,
            dances,
            **own,
            sketch=Sketch(arrays["means"], arrays["scatter"]),
            partners=np.zeros((len(labels),) * 2, bool) if is_earlier else np.array(description["partners"]),
            other_music=np.zeros_like(arrays["priors"][0]) if is_earlier else arrays["other_music"],
        )


_ARRAYS = ("classes", "priors", "centre", "scale", "weights")


def raw_features(hearing: Hearing, priors: FloatArray, classes: IntArray, ear: Ear) -> FloatArray:
    """How well each class's tempi and rhythms fit, how well each rhythm does, and the texture."""
    chances = softmax(hearing.rhythm, axis=(-2, -1))
    by_class = _by_class(chances, priors, classes)
    by_rhythm = np.einsum("...tr,tr->...r", chances, ear.prior)
    shares = [np.log(fit / fit.sum(axis=-1, keepdims=True) + LEAST_SHARE) for fit in (by_class, by_rhythm)]
    return np.concatenate([*shares, hearing.texture], axis=-1, dtype=np.float32)


def _by_class(chances: FloatArray, priors: FloatArray, classes: IntArray) -> FloatArray:
    return np.tensordot(chances, priors, axes=((-2, -1), (1, 2))) @ np.eye(classes.max() + 1)[classes]


def tempo_of(rhythm: FloatArray, priors: FloatArray) -> FloatArray:
    """The beats a minute under one dance's prior, or several. The prior settles halves and doubles."""
    chances = (softmax(rhythm, axis=(0, 1)) * priors).sum(axis=-1)
    chances *= np.abs(np.arange(len(TEMPI)) - chances.argmax(axis=-1)[..., None]) <= TEMPO_REACH
    return chances @ TEMPI / chances.sum(axis=-1)


def combine(windows: FloatArray, phrases: FloatArray) -> FloatArray:
    """Windows and phrases count equally. Each argument is a mean: of features, or of rhythm scores."""
    return (windows + phrases) / 2


def dance_prior(dance: Dance, ear: Ear | None = None) -> FloatArray:
    """The chance of each tempo and rhythm, from what is known of a dance. Shape (tempi, rhythms)."""
    usual = np.array(
        [
            name in dance.rhythms if dance.rhythms else dance.moves_like(RHYTHMS[name].beats_per_bar)
            for name in (ear or pretrained_ear()).rhythms
        ]
    )
    chance = np.outer(tempo_prior(dance.beats_per_minute or ANY_TEMPO), usual + OTHER_RHYTHM)
    return (chance / chance.sum()).astype(np.float32)


def other_music_prior(dances: Sequence[Dance], ear: Ear, unfamiliar: Sequence[FloatArray] = ()) -> FloatArray:
    """For a model of these dances. A known dance that shares music with any of them is no rival.

    Nor is the nearest to any `unfamiliar` song, given as its chance of each tempo and rhythm.
    """
    priors = {key: dance_prior(dance, ear) for key, dance in DANCES.items()}
    keys = {dance_key(dance.name) for dance in dances}
    keys |= {list(priors)[np.tensordot(list(priors.values()), song).argmax()] for song in unfamiliar}
    rivals = [
        priors[key]
        for key, rival in DANCES.items()
        if key not in keys and not any(share_music(rival, dance) for dance in dances)
    ]
    return (ANY_MUSIC * ear.prior + RIVAL * np.sum(rivals, axis=0)).astype(np.float32)
