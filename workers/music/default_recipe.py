"""The default recipe: the pretrained ear, adapted to the user's songs as they would sound at a ball."""

import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.ndimage import gaussian_filter1d

from workers.audio.halls import Hall, at_a_ball, change_tempo
from workers.audio.sound import Sound
from workers.music.adaptation import adapt
from workers.music.dances import Repertoire
from workers.music.ear import (
    PHRASE_WINDOWS,
    PRETRAINED,
    WINDOW,
    WINDOW_SECONDS,
    Hearing,
    pretrained_ear,
    softmax,
)
from workers.music.listening import MUSIC_STARTS, MUSIC_STOPS, hear_in_turn
from workers.music.model import MusicModel, combine, dance_prior, raw_features
from workers.music.recipe import (
    CLEAN,
    CONDITIONS,
    SPANS,
    WINDOWS,
    Arrays,
    Halls,
    Track,
    TrackVerdicts,
    Verdicts,
    conditions,
    in_groups,
)
from workers.music.sketch import Sketch
from workers.types import FloatArray, IntArray

BALLS = ("ball1", "ball2", "ball3")
TRAINING_VERSIONS = {CLEAN: 2} | dict.fromkeys(BALLS, 1)
"""The versions of a song that are trained on, with their weights."""
TEMPO_CHANGE = 0.04

TRUST = 0.6
"""The weight of a class's own evidence before any song has been heard."""
KNOWN_SONGS = 10
GUESSED_SONGS = 2
"""A dance's prior counts for this many of the user's songs, with and without a rhythm that the ear knows."""
TEMPO_BLUR = 1.2
"""A song speaks for the neighbouring candidate tempi too."""

Features = Callable[[Hearing], FloatArray]


@dataclass(frozen=True)
class DefaultRecipe:
    window_seconds = WINDOW_SECONDS
    phrase_seconds = PHRASE_WINDOWS * WINDOW_SECONDS

    @property
    def key(self) -> str:
        return f"default-1-{zlib.crc32(PRETRAINED.read_bytes()):08x}"

    def describe(self, sound: Sound, halls: Halls) -> Arrays:
        versions, rng = conditions(sound, halls.test)
        for ball in BALLS:
            # One ball is always simulated, so that the model still works outside the user's own hall.
            hall = Hall() if ball == BALLS[0] else halls.training
            fastest = min(1 + TEMPO_CHANGE, len(versions[CLEAN]) / WINDOW)
            played = change_tempo(versions[CLEAN], rng.uniform(1 - TEMPO_CHANGE, fastest))
            versions[ball] = at_a_ball(played, rng, hall)
        arrays = {}
        for version, samples in versions.items():
            for span, hearing in zip(SPANS, hear_in_turn(pretrained_ear(), samples), strict=True):
                arrays[f"{version}_{span}_rhythm"] = hearing.rhythm.astype(np.float16)
                arrays[f"{version}_{span}_texture"] = hearing.texture
        return arrays

    def test_fold(
        self, train: Sequence[Track], test: Sequence[Track], repertoire: Repertoire
    ) -> list[TrackVerdicts]:
        model = train_model(train, repertoire)
        return [
            {
                (condition, span): verdicts
                for condition in CONDITIONS
                for span, verdicts in zip(SPANS, _verdicts(model, track, condition), strict=True)
            }
            for track in test
        ]


def _verdicts(model: MusicModel, track: Track, condition: str) -> tuple[Verdicts, Verdicts]:
    """What a listener would say who began at each window, and at each phrase."""
    windows, phrases = vectors(track, condition, model.features)
    chances = model.ear.kinds(_hearing(track, condition, WINDOWS))[:, 0]
    playing = np.zeros(len(phrases), bool)
    for window in range(PHRASE_WINDOWS):
        playing = chances[window::PHRASE_WINDOWS][: len(phrases)] >= np.where(
            playing, MUSIC_STOPS, MUSIC_STARTS
        )
    return (
        Verdicts(model.probabilities(windows), chances >= MUSIC_STARTS),
        Verdicts(model.probabilities(phrases, after_a_phrase=True), playing),
    )


def _hearing(track: Track, version: str, span: str) -> Hearing:
    rhythm, texture = (track.arrays[f"{version}_{span}_{part}"] for part in ("rhythm", "texture"))
    return Hearing(rhythm.astype(np.float32), texture)


def vectors(track: Track, version: str, features: Features) -> tuple[FloatArray, FloatArray]:
    """The features that a listener has after each window alone, and after each phrase."""
    windows, phrases = (features(_hearing(track, version, span)) for span in SPANS)
    return windows, combine(in_groups(windows, PHRASE_WINDOWS), phrases)


def train_model(tracks: Sequence[Track], repertoire: Repertoire) -> MusicModel:
    priors, classes = Priors(tracks, repertoire), repertoire.classes
    # A song always fits a prior that it helped to shape, so it is judged by the other songs' alone.
    features, labels, shares = training_rows(
        tracks, classes, lambda track: partial(raw_features, priors=priors.without(track), classes=classes)
    )
    count = len(repertoire.labels)
    centre, scale = features.mean(axis=0), features.std(axis=0) + 1e-3
    centre[:count], scale[:count] = 0, 1  # the classes' evidence is already on one scale
    standardised = (features - centre) / scale
    weights = TRUST * np.eye(len(centre) + 1, count, dtype=np.float32)
    untrained = MusicModel(
        pretrained_ear(),
        repertoire.labels,
        repertoire.dances,
        classes,
        priors.of_all(),
        centre,
        scale,
        weights,
        Sketch.of(standardised, labels, shares / np.bincount(labels, shares)[labels]),
    )
    return adapt(untrained, standardised, labels, shares)


def training_rows(
    tracks: Sequence[Track], classes: IntArray, features_for: Callable[[Track], Features]
) -> tuple[FloatArray, IntArray, FloatArray]:
    """The feature vectors, labels and shares that `adapt` takes. Long and short songs count alike."""
    blocks, labels, shares = [], [], []
    for track in tracks:
        features = features_for(track)
        for version, weight in TRAINING_VERSIONS.items():
            block = np.vstack(vectors(track, version, features))
            blocks.append(block)
            labels.append(np.full(len(block), classes[track.dance]))
            shares.append(np.full(len(block), track.weight * weight / len(block)))
    return np.vstack(blocks), np.concatenate(labels), np.concatenate(shares)


class Priors:
    """Each dance's prior, moved towards the tempi and rhythms of its songs."""

    def __init__(self, tracks: Sequence[Track], repertoire: Repertoire) -> None:
        self.classes = repertoire.classes
        self.known = np.array(
            [
                dance_prior(dance) * (KNOWN_SONGS if dance.rhythms else GUESSED_SONGS)
                for dance in repertoire.dances
            ]
        )
        self.by_song = {(track.song, track.dance): self._heard_in(track) for track in tracks}
        self.heard = np.zeros_like(self.known)
        for (_, dance), heard in self.by_song.items():
            self.heard[dance] += heard

    def of_all(self) -> FloatArray:
        return self._normalised(self.heard)

    def without(self, track: Track) -> FloatArray:
        others = self.heard.copy()
        others[track.dance] -= self.by_song[track.song, track.dance]
        return self._normalised(others.clip(min=0))

    def _heard_in(self, track: Track) -> FloatArray:
        rhythm = _hearing(track, CLEAN, WINDOWS).rhythm.mean(axis=0)
        chances = softmax(rhythm + np.log(self.known[track.dance]), axis=(0, 1))
        return track.weight * gaussian_filter1d(chances, TEMPO_BLUR, axis=0)

    def _normalised(self, heard: FloatArray) -> FloatArray:
        counts = self.known + heard
        totals = np.bincount(self.classes, counts.sum(axis=(1, 2))).astype(np.float32)
        return counts / totals[self.classes, None, None]
