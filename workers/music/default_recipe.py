"""The default recipe: the pretrained ear, adapted to the user's songs as they would sound at a ball."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np
from scipy.ndimage import gaussian_filter1d

from workers.audio.halls import Hall, at_a_ball, change_tempo
from workers.audio.sound import Sound
from workers.evaluation.recipe import Estimate, Example, Excerpts, Features, Fit
from workers.music.adaptation import adapt
from workers.music.dances import Repertoire
from workers.music.ear import (
    PHRASE_WINDOWS,
    WINDOW,
    WINDOW_SECONDS,
    Ear,
    Hearing,
    pretrained_ear,
    softmax,
)
from workers.music.listening import MUSIC_STARTS, MUSIC_STOPS, hear_in_turn
from workers.music.model import MusicModel, combine, dance_prior, other_music_prior, raw_features
from workers.music.recipe import (
    CLEAN,
    CONDITIONS,
    SPANS,
    WINDOWS,
    Halls,
    conditions,
    excerpt_of,
    in_groups,
    song_estimate,
)
from workers.music.sketch import Sketch
from workers.types import FloatArray, IntArray, Progress, ignore_progress

BALLS = ("ball1", "ball2", "ball3")
TRAINING_VERSIONS = {CLEAN: 2} | dict.fromkeys(BALLS, 1)
"""The versions of a song that are trained on, with their weights."""
TEMPO_CHANGE = 0.04

TRUST = 0.75
"""The weight of a class's own evidence before any song has been heard."""
OWN_SONGS_REFUSED = 0.1
"""The most of its own songs that fit other music better than any of a model's dances."""
KNOWN_SONGS = 10
GUESSED_SONGS = 2
"""A dance's prior counts for this many of the user's songs, with and without a rhythm that the ear knows."""
TEMPO_BLUR = 1.2
"""A song speaks for the neighbouring candidate tempi too."""

Vectorise = Callable[[Hearing], FloatArray]


@dataclass(frozen=True)
class DefaultRecipe:
    repertoire: Repertoire
    halls: Halls = field(default_factory=Halls)
    ear: Ear = field(default_factory=pretrained_ear)

    window_seconds = WINDOW_SECONDS
    phrase_seconds = PHRASE_WINDOWS * WINDOW_SECONDS

    @property
    def feature_key(self) -> str:
        return f"default-1-{self.ear.key}-{self.halls.key}"

    def features(self, sound: Sound) -> Features:
        versions, rng = conditions(sound, self.halls.test, self.window_seconds)
        for ball in BALLS:
            # One ball is always simulated, so that the model still works outside the user's own hall.
            hall = Hall() if ball == BALLS[0] else self.halls.training
            fastest = min(1 + TEMPO_CHANGE, len(versions[CLEAN]) / WINDOW)
            played = change_tempo(versions[CLEAN], rng.uniform(1 - TEMPO_CHANGE, fastest))
            versions[ball] = at_a_ball(played, rng, hall)
        arrays = {}
        for version, samples in versions.items():
            for span, hearing in zip(SPANS, hear_in_turn(self.ear, samples), strict=True):
                arrays[f"{version}_{span}_rhythm"] = hearing.rhythm.astype(np.float16)
                arrays[f"{version}_{span}_texture"] = hearing.texture
        return arrays

    def fit(
        self, train: Sequence[Example], *, test: Sequence[Features] = (), progress: Progress = ignore_progress
    ) -> Fit:
        model = train_model(train, self.repertoire, self.ear)
        return Fit(lambda songs: [estimate(model, song) for song in songs])


def estimate(model: MusicModel, song: Features) -> Estimate:
    return song_estimate(
        {
            (condition, span): excerpts
            for condition in CONDITIONS
            for span, excerpts in zip(SPANS, _excerpts(model, song, condition), strict=True)
        }
    )


def song_probabilities(model: MusicModel, sound: Sound) -> FloatArray:
    """Shape (classes,): the mean over a song's windows, by which a run judges a whole song."""
    windows, _ = hear_in_turn(model.ear, excerpt_of(sound, WINDOW_SECONDS))
    return model.probabilities(model.features(windows)).mean(axis=0, dtype=float)


def _excerpts(model: MusicModel, song: Features, condition: str) -> tuple[Excerpts, Excerpts]:
    """What a listener would say who began at each window, and at each phrase."""
    windows, phrases = vectors(song, condition, model.features)
    chances = model.ear.kinds(_hearing(song, condition, WINDOWS))[:, 0]
    playing = np.zeros(len(phrases), bool)
    for window in range(PHRASE_WINDOWS):
        playing = chances[window::PHRASE_WINDOWS][: len(phrases)] >= np.where(
            playing, MUSIC_STOPS, MUSIC_STARTS
        )
    window_rhythm, phrase_rhythm = vectors(song, condition, lambda hearing: hearing.rhythm)
    first, later = (
        model.choose(windows, window_rhythm),
        model.choose(phrases, phrase_rhythm, after_a_phrase=True),
    )
    return (
        Excerpts(first.probabilities, first.is_known & (chances >= MUSIC_STARTS), first.named),
        Excerpts(later.probabilities, later.is_known & playing, later.named),
    )


def _hearing(song: Features, version: str, span: str) -> Hearing:
    rhythm, texture = (song[f"{version}_{span}_{part}"] for part in ("rhythm", "texture"))
    return Hearing(rhythm.astype(np.float32), texture)


def vectors(song: Features, version: str, vectorise: Vectorise) -> tuple[FloatArray, FloatArray]:
    """The features that a listener has after each window alone, and after each phrase."""
    windows, phrases = (vectorise(_hearing(song, version, span)) for span in SPANS)
    return windows, combine(in_groups(windows, PHRASE_WINDOWS), phrases)


def train_model(songs: Sequence[Example], repertoire: Repertoire, ear: Ear | None = None) -> MusicModel:
    """`ear` is the one that heard the songs."""
    priors = Priors(songs, repertoire, ear or pretrained_ear())
    features, labels, shares = training_rows(songs, priors)
    count = len(repertoire.labels)
    centre, scale = features.mean(axis=0), features.std(axis=0) + 1e-3
    centre[:count], scale[:count] = 0, 1  # the classes' evidence is already on one scale
    standardised = (features - centre) / scale
    weights = TRUST * np.eye(len(centre) + 1, count, dtype=np.float32)
    untrained = MusicModel(
        priors.ear,
        repertoire.labels,
        repertoire.dances,
        repertoire.classes,
        priors.of_all(),
        centre,
        scale,
        weights,
        Sketch.of(standardised, labels, shares / np.bincount(labels, shares)[labels]),
        repertoire.partners,
        _other_music(songs, repertoire, priors),
    )
    return adapt(untrained, standardised, labels, shares)


def _other_music(songs: Sequence[Example], repertoire: Repertoire, priors: "Priors") -> FloatArray:
    """Weakened until the user's own songs pass, since a school may play what is unusual for its dances."""
    chances = [softmax(_mean_rhythm(song), axis=(0, 1)) for song in songs]
    heard = list(zip(songs, chances, strict=True))
    unfamiliar = [chance for song, chance in heard if not repertoire.dances[song.label].rhythms]
    other = other_music_prior(repertoire.dances, priors.ear, unfamiliar)
    odds = [
        np.tensordot(priors.without(song), chance).max() / np.vdot(other, chance) for song, chance in heard
    ]
    return other * min(1, float(np.quantile(odds, OWN_SONGS_REFUSED)))


def _mean_rhythm(song: Example) -> FloatArray:
    return _hearing(song.features, CLEAN, WINDOWS).rhythm.mean(axis=0)


def training_rows(songs: Sequence[Example], priors: "Priors") -> tuple[FloatArray, IntArray, FloatArray]:
    """The feature vectors, labels and shares that `adapt` takes. Long and short songs count alike."""
    blocks, labels, shares = [], [], []
    for song in songs:
        # A song always fits a prior that it helped to shape, so it is judged by the other songs' alone.
        vectorise = partial(raw_features, priors=priors.without(song), classes=priors.classes, ear=priors.ear)
        for version, weight in TRAINING_VERSIONS.items():
            block = np.vstack(vectors(song.features, version, vectorise))
            blocks.append(block)
            labels.append(np.full(len(block), priors.classes[song.label]))
            shares.append(np.full(len(block), song.weight * weight / len(block)))
    return np.vstack(blocks), np.concatenate(labels), np.concatenate(shares)


class Priors:
    """Each dance's prior, moved towards the tempi and rhythms of its songs."""

    def __init__(self, songs: Sequence[Example], repertoire: Repertoire, ear: Ear) -> None:
        self.classes, self.ear = repertoire.classes, ear
        self.known = np.array(
            [
                dance_prior(dance, ear) * (KNOWN_SONGS if dance.rhythms else GUESSED_SONGS)
                for dance in repertoire.dances
            ]
        )
        self.by_song = {(song.group, song.label): self._heard_in(song) for song in songs}
        self.heard = np.zeros_like(self.known)
        for (_, dance), heard in self.by_song.items():
            self.heard[dance] += heard

    def of_all(self) -> FloatArray:
        return self._normalised(self.heard)

    def without(self, song: Example) -> FloatArray:
        others = self.heard.copy()
        others[song.label] -= self.by_song[song.group, song.label]
        return self._normalised(others.clip(min=0))

    def _heard_in(self, song: Example) -> FloatArray:
        chances = softmax(_mean_rhythm(song) + np.log(self.known[song.label]), axis=(0, 1))
        return song.weight * gaussian_filter1d(chances, TEMPO_BLUR, axis=0)

    def _normalised(self, heard: FloatArray) -> FloatArray:
        counts = self.known + heard
        totals = np.bincount(self.classes, counts.sum(axis=(1, 2))).astype(np.float32)
        return counts / totals[self.classes, None, None]
