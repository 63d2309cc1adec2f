import numpy as np
import orjson
import pytest

from workers.audio.decoding import SAMPLE_RATE
from workers.audio.halls import Hall
from workers.audio.noises import level, talk
from workers.music.counting import MARKS, SURE_OF_ONE, Count, Shown, exported, find_count
from workers.music.dances import DANCES
from workers.music.spectrum import FRAME, HOP, spectrogram
from workers.music.synthetic import synthetic_song


def in_a_hall(rhythm, tempo, seconds, seed=0):
    song = synthetic_song(rhythm, seconds=seconds, tempo=tempo, seed=seed)
    return Hall().play(song.samples, np.random.default_rng(seed), 8)


def test_from_a_rough_tempo_it_counts_most_songs_and_every_count_is_right():
    songs = [
        ("waltz", 87, 3, 12.4),
        ("viennese", 178, 3, 9.1),
        ("chacha", 120, 4, 11.2),
        ("samba", 100, 2, 10),
    ]
    seconds_off = []
    for rhythm, tempo, metre, seconds in songs:
        for seed, error in enumerate([0.975, 1.025, 0.99, 1.01]):
            heard = spectrogram(in_a_hall(rhythm, tempo, seconds, seed))
            count = find_count(heard, error * tempo, metre)
            beats = ((len(heard) - 1) * HOP + FRAME) / SAMPLE_RATE * tempo / 60
            if count.shown() == Shown.COUNT:
                seconds_off.append(((count.beat - beats + metre / 2) % metre - metre / 2) * 60 / tempo)
                assert count.beats_per_minute == pytest.approx(tempo, rel=0.01)
    assert len(seconds_off) > 8
    assert np.abs(seconds_off).max() < 0.07


@pytest.mark.parametrize("tempo", [90, 104, 135, 160])
def test_it_is_not_sure_at_a_tempo_that_the_song_does_not_have(tempo):
    assert not find_count(spectrogram(in_a_hall("chacha", 120, 12)), tempo, 4).shown(Shown.COUNT)


def test_it_is_not_sure_of_talk_or_silence_or_once_the_song_has_stopped():
    song, speech = in_a_hall("chacha", 120, 11.2), talk(12, np.random.default_rng(0))
    stopped = np.concatenate([song, speech[: 2 * SAMPLE_RATE] * level(song) / level(speech)])
    for samples in (speech, np.zeros_like(song), stopped):
        assert not find_count(spectrogram(samples), 120, 4).shown(Shown.COUNT)


def test_there_is_no_count_without_a_whole_bar_or_a_usual_metre():
    heard = spectrogram(in_a_hall("chacha", 120, 6))
    assert [find_count(heard[:120], 120, 4), find_count(heard, 120, None), find_count(heard, 120, 7)] == [
        None
    ] * 3


def test_a_beat_without_its_one_is_a_pulse_and_what_is_showing_does_not_flicker():
    nearly = Count(0, 120, 4, on_beat=0.9, lately=0.9, on_one=SURE_OF_ONE - 0.05)
    assert [nearly.shown(before) for before in Shown] == [Shown.PULSE, Shown.PULSE, Shown.COUNT]


def test_each_dance_has_a_mark_for_each_beat():
    assert all(len(marks.split()) == DANCES[key].beats_per_bar for key, marks in MARKS.items())


def test_a_phone_downloads_little_for_it():
    assert len(orjson.dumps(exported())) < 200_000
