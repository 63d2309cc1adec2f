"""Listens window by window: gathers evidence while a song lasts, and starts afresh when it ends."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum

import numpy as np

from workers.audio.sound import Sound
from workers.music.dances import Dance
from workers.music.ear import (
    KINDS,
    PHRASE_WINDOWS,
    WINDOW,
    WINDOW_SECONDS,
    Ear,
    Hearing,
    rhythm_prior,
    softmax,
)
from workers.music.model import MusicModel, combine
from workers.music.spectrum import FRAME, HOP, spectrogram
from workers.types import FloatArray, Progress, ignore_progress

SILENCE = 1e-4
"""A root mean square 80 dB below full scale."""
MUSIC_STARTS = 0.8
MUSIC_STOPS = 0.2
"""Probabilities of music. The gap between them carries a song through its quiet bars."""
MEMORY = 10
"""Evidence fades over about this many windows."""
LEAST_AGREEMENT = 0.02
NEW_SONG_DOUBT = 3.0
"""Windows that disagree with the song so far add to a doubt; past this, a new song has begun."""
ALSO_FITS = 0.1
"""The least probability at which another dance is mentioned."""


class Reply(StrEnum):
    DANCE = "dance"
    NOT_SURE = "not_sure"
    NO_MUSIC = "no_music"
    TOO_SHORT = "too_short"


@dataclass(frozen=True, eq=False)
class Guess:
    """The best class for the song so far."""

    label: str
    dance: Dance
    beats_per_minute: float
    dances: list[Dance]
    """The best fitting dance of every class."""
    tempi: list[float]
    """The beats a minute as each of those counts them."""
    probabilities: FloatArray
    features: FloatArray
    """What the probabilities came from, and what feedback keeps."""
    named: list[int]
    """The best class, then those that share its music and are likely too."""
    is_known: bool
    """False for music that is none of the model's dances, or of tonight's."""

    @property
    def confidence(self) -> float:
        """That it is one of the classes named."""
        return min(float(self.probabilities[self.named].sum()), 1)

    @property
    def bars_per_minute(self) -> float | None:
        """None where the dance's metre is not known."""
        return self.beats_per_minute / self.dance.beats_per_bar if self.dance.beats_per_bar else None


@dataclass(frozen=True, eq=False)
class Answer:
    outcome: Reply
    start: float
    end: float
    """The seconds that the answer rests on: since the song began, or else the last window."""
    heard: str = ""
    """One of `KINDS`, or "silence"."""
    guess: Guess | None = None


@dataclass
class _FadingMean:
    value: FloatArray = field(default_factory=lambda: np.zeros(1, np.float32))
    count: int = 0

    def add(self, latest: FloatArray) -> None:
        self.count += 1
        self.value = self.value + (latest - self.value) / min(self.count, MEMORY)


@dataclass
class _Evidence:
    """The mean of something over a song's windows and over its phrases."""

    windows: _FadingMean = field(default_factory=_FadingMean)
    phrases: _FadingMean = field(default_factory=_FadingMean)

    @property
    def value(self) -> FloatArray:
        return combine(self.windows.value, self.phrases.value) if self.phrases.count else self.windows.value


@dataclass
class _Song:
    start: float
    recent: list[FloatArray] = field(default_factory=list)
    rhythm: _Evidence = field(default_factory=_Evidence)
    features: _Evidence = field(default_factory=_Evidence)
    doubt: float = 0


class Listener:
    """Hears each `WINDOW` of samples in turn. `thresholds` are the least confidence that names each class."""

    def __init__(self, model: MusicModel, thresholds: Sequence[float]) -> None:
        self._model, self._thresholds = model, thresholds
        self._seconds = 0
        self._song: _Song | None = None

    def hear(self, window: FloatArray) -> Answer:
        start, self._seconds = self._seconds, self._seconds + WINDOW_SECONDS
        if window.std() < SILENCE:
            self._song = None
            return Answer(Reply.NO_MUSIC, start, self._seconds, "silence")
        hearing = self._model.ear.hear(spectrogram(window))
        kinds = self._model.ear.kinds(hearing)
        if kinds[0] < (MUSIC_STOPS if self._song else MUSIC_STARTS):
            self._song = None
            return Answer(Reply.NO_MUSIC, start, self._seconds, KINDS[1 + kinds[1:].argmax()])

        if self._song:
            agrees = agreement(self._song.rhythm.value, hearing.rhythm)
            self._song.doubt = max(self._song.doubt - agrees, 0)
        if not self._song or self._song.doubt > NEW_SONG_DOUBT:
            self._song = _Song(start)
        song = self._song
        self._gather(song, window, hearing)
        reply, guess = conclude(
            self._model,
            self._thresholds,
            song.features.value,
            song.rhythm.value,
            after_a_phrase=song.features.phrases.count > 0,
        )
        return Answer(reply, song.start, self._seconds, KINDS[0], guess)

    def _gather(self, song: _Song, window: FloatArray, hearing: Hearing) -> None:
        song.rhythm.windows.add(hearing.rhythm)
        song.features.windows.add(self._model.features(hearing))
        song.recent = [*song.recent, window][-PHRASE_WINDOWS:]
        if len(song.recent) == PHRASE_WINDOWS:
            phrase = self._model.ear.hear(spectrogram(np.concatenate(song.recent)))
            song.rhythm.phrases.add(phrase.rhythm)
            song.features.phrases.add(self._model.features(phrase))


def conclude(
    model: MusicModel,
    thresholds: Sequence[float],
    features: FloatArray,
    rhythm: FloatArray,
    *,
    after_a_phrase: bool,
) -> tuple[Reply, Guess]:
    """What to say of a song, from the means of its features and of its rhythm scores."""
    choice = model.choose(features, rhythm, after_a_phrase=after_a_phrase)
    probabilities, is_known = choice.probabilities, bool(choice.is_known)
    named = sorted(np.flatnonzero(choice.named).tolist(), key=lambda label: -probabilities[label])
    best = named[0]
    dances, tempi = model.dances_and_tempi(rhythm)
    guess = Guess(
        model.labels[best], dances[best], tempi[best], dances, tempi, probabilities, features, named, is_known
    )
    return Reply.DANCE if is_known and guess.confidence >= thresholds[best] else Reply.NOT_SURE, guess


def agreement(song: FloatArray, window: FloatArray) -> float:
    """The log-odds that a window has the song's tempo and rhythm, and not those of any song at all."""
    any_song = rhythm_prior(song.shape[1])
    expected = softmax(song + np.log(any_song), axis=(0, 1))
    heard = softmax(window, axis=(0, 1))
    return float(np.log((expected * heard).sum() / (any_song * heard).sum() + LEAST_AGREEMENT))


def listen(
    sound: Sound, model: MusicModel, thresholds: Sequence[float], progress: Progress = ignore_progress
) -> list[Answer]:
    """The answer after each window of a recording."""
    listener, answers, count = Listener(model, thresholds), [], len(sound.samples) // WINDOW
    for window in sound.samples[: count * WINDOW].reshape(count, WINDOW):
        answers.append(listener.hear(window))
        progress(len(answers) / count)
    return answers or [Answer(Reply.TOO_SHORT, 0, sound.seconds)]


def timeline(answers: Sequence[Answer]) -> list[Answer]:
    """The last word on each song, and one entry for each run of other sound."""
    entries: list[Answer] = []
    for answer in answers:
        last = entries[-1] if entries else None
        if last and (answer.start == last.start if answer.guess else answer.heard == last.heard):
            entries[-1] = replace(answer, start=last.start)
        else:
            entries.append(answer)
    return entries


def main_answer(entries: Sequence[Answer]) -> Answer:
    """One answer for a whole timeline: its longest song, or else its longest sound."""
    return max(entries, key=lambda entry: (entry.guess is not None, entry.end - entry.start))


def hear_in_turn(ear: Ear, samples: FloatArray) -> tuple[Hearing, Hearing]:
    """Every window of at least one, and every phrase, end to end. Each is heard just as a listener would."""
    magnitudes = spectrogram(samples)
    spans = []
    for length in (WINDOW, PHRASE_WINDOWS * WINDOW):
        starts = range(0, len(samples) - length + 1, length)
        spans.append(
            [ear.hear(magnitudes[start // HOP : (start + length - FRAME) // HOP + 1]) for start in starts]
        )
    first = spans[0][0]
    windows, phrases = (
        Hearing(
            np.array([each.rhythm for each in span], np.float32).reshape(-1, *first.rhythm.shape),
            np.array([each.texture for each in span], np.float32).reshape(-1, *first.texture.shape),
        )
        for span in spans
    )
    return windows, phrases


def rhythm_of(ear: Ear, samples: FloatArray) -> FloatArray:
    """The rhythm scores of a whole song, from which `tempo_of` reads its tempo as any dance counts it."""
    windows, phrases = hear_in_turn(ear, samples)
    return (phrases if len(phrases.rhythm) else windows).rhythm.mean(axis=0)
