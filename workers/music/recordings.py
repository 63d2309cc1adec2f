"""Judging a recording of any length: one song gets its dance, and a set gets a track list."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from itertools import combinations, groupby
from pathlib import Path

import numpy as np

from workers.audio.decoding import SAMPLE_RATE, read_passages, spooled, store_sound
from workers.audio.sound import Recording, Sound, open_stored
from workers.judgement import Judgement, Thresholds, thresholds_of
from workers.music.boundaries import Division, Piece, traits_of
from workers.music.ear import KINDS, PHRASE_WINDOWS, WINDOW, WINDOW_SECONDS, Ear, Hearing
from workers.music.judging import judgement_of
from workers.music.listening import (
    MUSIC_STARTS,
    MUSIC_STOPS,
    SILENCE,
    Answer,
    Reply,
    agreement,
    conclude,
    hear_in_turn,
    listen,
    main_answer,
    timeline,
)
from workers.music.model import MusicModel, combine
from workers.music.spectrum import spectrogram
from workers.types import FloatArray, Progress, ignore_progress, portion

PHRASE = PHRASE_WINDOWS * WINDOW
MUSIC = KINDS[0]
LISTENED_SECONDS = 63
"""A song of up to a minute gets the very answer that the Listen page gives."""
SONG_SECONDS = 8 * 60
"""A recording of up to this length may well be one song with several parts."""
MOST_PARTS = 3
MAIN_SHARE = 2 / 3
TRACK_PHRASES = 12
SAMPLED_PHRASES = 3
LEAST_MUSIC = 0.4
"""A passage's mean probability of being music."""
LEAST_AGREEMENT = -1.0
"""Log-odds. Passages that are less alike than this may belong to different songs."""

Heard = tuple[Hearing, Hearing]
"""A passage's windows, and its phrase if it is long enough for one."""


def judge_recording(
    model: MusicModel, sound: Recording, point: Thresholds | None = None, progress: Progress = ignore_progress
) -> Judgement:
    answers = answers_to(model, sound, thresholds_of(point or {}, model.labels), progress)
    return judgement_of(model, answers, is_set=is_set(answers))


def tag(
    model: MusicModel, path: Path, point: Thresholds | None = None, progress: Progress = ignore_progress
) -> tuple[Judgement, float]:
    """A file's judgement and its seconds. A song is judged from a few passages, unless they disagree.

    The answer has `tempi`: the beats a minute and to the bar, as each dance would count the song.
    """
    thresholds = thresholds_of(point or {}, model.labels)
    if sampled := _sampled(model, path, thresholds):
        answers, seconds = [sampled], sampled.end
    else:
        with spooled() as stored:
            store_sound(path, stored, portion(progress, 0, 2))
            sound = open_stored(stored)
            answers, seconds = answers_to(model, sound, thresholds, portion(progress, 1, 2)), sound.seconds
    judgement = judgement_of(model, answers, is_set=is_set(answers))
    if guess := main_answer(answers).guess:
        judgement.details["answer"]["tempi"] = {
            dance.name: [round(tempo, 1), dance.beats_per_bar]
            for dance, tempo in zip(guess.dances, guess.tempi, strict=True)
        }
    return judgement, seconds


def answers_to(
    model: MusicModel, sound: Recording, thresholds: Sequence[float], progress: Progress = ignore_progress
) -> list[Answer]:
    """One for each song, and one for each run of other sound."""
    if sound.length < WINDOW:
        return [Answer(Reply.TOO_SHORT, 0, sound.seconds)]
    division, kinds = survey(model.ear, sound, lambda share: progress(0.7 * share))
    songs = division.songs()
    if len(songs) <= 1 and sound.seconds < LISTENED_SECONDS:
        live = timeline(listen(Sound(sound.part(0, sound.length), sound.rate), model, thresholds))
        if sum(each.guess is not None for each in live) <= 1:
            return live

    def answer(song: Piece) -> Answer:
        progress(0.7 + 0.3 * song[0] / len(kinds))
        heard = [hear_in_turn(model.ear, sound.part(*part)) for part in _passages(division, song)]
        return _answer(model, thresholds, heard, song[0] * WINDOW_SECONDS, song[1] * WINDOW_SECONDS)

    tracks = list(map(answer, songs))
    labels = {track.guess.label for track in tracks if track.guess}
    if 1 < len(songs) <= MOST_PARTS and sound.seconds <= SONG_SECONDS and len(labels) == 1:
        songs = [(songs[0][0], songs[-1][1])]
        tracks = [answer(songs[0])]
    answers: list[Answer] = []
    after = 0
    for song, track in zip(songs, tracks, strict=True):
        start = division.start_seconds(song, after)
        answers += _other_sounds(kinds, after, song[0])
        answers = [replace(each, end=min(each.end, start)) for each in answers if each.start < start]
        answers.append(replace(track, start=start))
        after = song[1]
    return answers + list(_other_sounds(kinds, after, len(kinds)))


def is_set(answers: Sequence[Answer]) -> bool:
    """Whether no one song can speak for the recording."""
    lengths = [answer.end - answer.start for answer in answers if answer.guess]
    if len(lengths) < 2 or len(lengths) > MOST_PARTS or answers[-1].end > SONG_SECONDS:
        return len(lengths) > 1
    return max(lengths) < MAIN_SHARE * sum(lengths)


def survey(ear: Ear, sound: Recording, progress: Progress = ignore_progress) -> tuple[Division, list[str]]:
    """With what each window holds: one of `KINDS`, or silence."""
    traits, kinds, count = [], ["silence"], sound.length // WINDOW
    for number in range(count):
        window = sound.part(number * WINDOW, (number + 1) * WINDOW)
        hearing = ear.hear(magnitudes := spectrogram(window))
        traits.append(traits_of(magnitudes, hearing.rhythm))
        chances = ear.kinds(hearing)
        is_music = chances[0] >= (MUSIC_STOPS if kinds[-1] == MUSIC else MUSIC_STARTS)
        kinds.append(
            "silence" if window.std() < SILENCE else KINDS[0 if is_music else 1 + chances[1:].argmax()]
        )
        progress((number + 1) / count)
    return Division(traits, np.array(kinds[1:]) == MUSIC), kinds[1:]


def _passages(division: Division, song: Piece) -> list[tuple[int, int]]:
    """The samples of some phrases from all over a song, or of its windows if it has no unbroken phrase."""
    windows = division.music_in(song)
    starts = [
        at for at in windows if division.is_music[at : song[1]][:PHRASE_WINDOWS].sum() == PHRASE_WINDOWS
    ]
    starts, length = (starts[::PHRASE_WINDOWS], PHRASE) if starts else (list(windows), WINDOW)
    chosen = np.linspace(0, len(starts) - 1, min(len(starts), TRACK_PHRASES)).round().astype(int)
    return [(starts[each] * WINDOW, starts[each] * WINDOW + length) for each in chosen]


def _other_sounds(kinds: Sequence[str], start: int, stop: int) -> Iterable[Answer]:
    """A snatch of music that is too short for a song counts as noise."""
    for kind, run in groupby(range(start, stop), lambda at: KINDS[-1] if kinds[at] == MUSIC else kinds[at]):
        windows = list(run)
        yield Answer(Reply.NO_MUSIC, windows[0] * WINDOW_SECONDS, (windows[-1] + 1) * WINDOW_SECONDS, kind)


def _answer(
    model: MusicModel, thresholds: Sequence[float], heard: Sequence[Heard], start: float, end: float
) -> Answer:
    windows, phrases = (
        Hearing(
            np.concatenate([each.rhythm for each in span]), np.concatenate([each.texture for each in span])
        )
        for span in zip(*heard, strict=True)
    )
    features, rhythm = model.features(windows).mean(axis=0), windows.rhythm.mean(axis=0)
    if has_phrases := len(phrases.rhythm) > 0:
        features = combine(features, model.features(phrases).mean(axis=0))
        rhythm = combine(rhythm, phrases.rhythm.mean(axis=0))
    reply, guess = conclude(model, thresholds, features, rhythm, after_a_phrase=has_phrases)
    return Answer(reply, start, end, MUSIC, guess)


def _sampled(model: MusicModel, path: Path, thresholds: Sequence[float]) -> Answer | None:
    """None unless the file has a song's length, and most of its passages are music of one rhythm."""
    heard: list[Heard] = []
    count = 0
    for is_second_look in (False, True):
        passages, seconds = read_passages(path, partial(_starts, between=is_second_look), PHRASE)
        if not passages or any(len(each) < PHRASE for each in passages):
            return None
        count += len(passages)
        hearings = (hear_in_turn(model.ear, each) for each in passages if each.std() >= SILENCE)
        heard += [each for each in hearings if model.ear.kinds(each[0])[:, 0].mean() >= LEAST_MUSIC]
        if len(most := _most_that_agree(heard)) > MAIN_SHARE * count:
            return _answer(model, thresholds, most, 0, seconds)
    return None


def _most_that_agree(heard: Sequence[Heard]) -> list[Heard]:
    """Each must agree with every other, since a passage that spans two songs agrees with both."""
    rhythms = [phrase.rhythm[0] for _, phrase in heard]
    agree = np.array([[agreement(one, other) > LEAST_AGREEMENT for other in rhythms] for one in rhythms])
    groups = (group for size in range(len(heard), 0, -1) for group in combinations(range(len(heard)), size))
    return [
        heard[each] for each in next((group for group in groups if agree[np.ix_(group, group)].all()), ())
    ]


def _starts(seconds: float, *, between: bool) -> FloatArray:
    """Of the passages of a song, or of those between and around them. Other files have none."""
    phrase = PHRASE / SAMPLE_RATE
    if not 2 * phrase < seconds <= SONG_SECONDS:
        return np.zeros(0)
    count = SAMPLED_PHRASES if seconds > 5 * phrase else 2
    shares = np.linspace(0.05, 0.95, count + 1) if between else (np.arange(count) + 0.5) / count
    return shares * (seconds - phrase - 1)
