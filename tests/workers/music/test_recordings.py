"""Sets are divided into their songs, and a song in a library is judged from passages."""

import tracemalloc

import numpy as np
import pytest

from workers.audio.decoding import read_passages, read_sound, store_sound
from workers.audio.noises import applause
from workers.audio.sound import Sound, open_stored, sound_to_wav
from workers.music import recordings
from workers.music.estimator import MusicClassifier
from workers.music.judging import judge
from workers.music.recordings import judge_recording, tag
from workers.music.synthetic import synthetic_song
from workers.music.track_lists import cue_sheet

RATE = 16_000


def song(rhythm, seconds, seed=7):
    return synthetic_song(rhythm, seconds=seconds, seed=seed).samples


def saved(folder, *parts):
    (path := folder / "sound.wav").write_bytes(sound_to_wav(Sound(np.concatenate(parts), RATE)))
    return path


def test_a_short_song_gets_the_answer_of_a_live_listener(model):
    sound = Sound(song("jive", 20), RATE)
    assert judge_recording(model, sound) == judge(model, sound)


def test_songs_are_found_across_a_crossfade_and_around_applause(model):
    first, second, turn = song("samba", 32), song("jive", 32), np.linspace(0, np.pi / 2, 4 * RATE)
    fade = first[-len(turn) :] * np.cos(turn) + second[: len(turn)] * np.sin(turn)
    clapping = applause(9, np.random.default_rng(0))
    parts = [first[: -len(turn)], fade, second[len(turn) :], clapping, song("waltz", 30)]
    details = judge_recording(model, Sound(np.concatenate(parts, dtype=np.float32), RATE)).details
    assert [each.get("dance", each["heard"]) for each in details["timeline"]] == [
        "Samba",
        "Jive",
        "applause",
        "Waltz",
    ]
    assert [each["start"] for each in details["tracks"]] == pytest.approx([0, 30, 69], abs=3)


def test_a_song_is_tagged_from_passages_but_a_medley_is_heard_whole(model, tmp_path, monkeypatch):
    medley, seconds = tag(model, saved(tmp_path, song("samba", 24), song("waltz", 24)))
    assert ([each["dance"] for each in medley.details["tracks"]], seconds) == (["Samba", "Waltz"], 48)
    monkeypatch.delattr(recordings, "store_sound")
    single, seconds = tag(model, saved(tmp_path, song("jive", 40)))
    assert (single.label, seconds) == ("jive", 40)


def test_a_passage_that_spans_two_songs_does_not_make_them_one(samples, tmp_path):
    songs = (min((samples / "music" / dance).iterdir()) for dance in ("jive", "samba"))
    path = saved(tmp_path, *(read_sound(each).samples for each in songs))
    medley, _ = tag(MusicClassifier.starter().model_, path)
    assert (medley.label, len(medley.details["tracks"])) == (None, 2)


def test_passages_come_from_where_they_were_asked_for(tmp_path):
    path = saved(tmp_path, np.linspace(0, 1, 100 * RATE, dtype=np.float32))
    passages, _ = read_passages(path, lambda seconds: [seconds / 2, 10, 99.5], RATE)
    assert [100 * each[0] for each in passages] == pytest.approx([50, 10, 99.5], abs=0.5)
    assert [len(each) == RATE for each in passages] == [True, True, False]


def test_a_long_recording_is_stored_in_less_memory_than_it_takes(tmp_path):
    path = saved(tmp_path, np.sin(np.arange(1500 * RATE, dtype=np.float32)))
    with (tmp_path / "stored").open("w+b") as stored:
        tracemalloc.start()
        store_sound(path, stored)
        _, peak = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        assert (open_stored(stored).seconds, peak < path.stat().st_size / 1.5) == (1500, True)


def test_a_cue_sheet_counts_minutes_past_the_hour_and_keeps_names_on_their_line():
    track = {
        "outcome": "dance",
        "dance": 'A "b"\nTRACK',
        "or": ["C"],
        "beats_per_bar": 3,
        "bars_per_minute": 29,
    }
    assert cue_sheet([track | {"start": 0}, track | {"start": 6001.2}], "set.mp3").decode().splitlines()[
        -3:
    ] == [
        "  TRACK 02 AUDIO",
        "    TITLE \"A 'b' TRACK, or C, 29 bars a minute\"",
        "    INDEX 01 100:01:15",
    ]
