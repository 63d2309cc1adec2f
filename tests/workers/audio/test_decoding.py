import tracemalloc

import av
import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from workers.audio import decoding
from workers.audio.decoding import read_sound
from workers.audio.sound import Sound, sound_from_bytes, sound_to_bytes
from workers.containers import open_container, stated_seconds
from workers.errors import InputError


def write_tone(path, *, rate=44_100, channels=2, seconds=2.5):
    tone = 0.4 * np.sin(2 * np.pi * 440 * np.arange(int(rate * seconds)) / rate)
    soundfile.write(path, np.tile(tone[:, None], channels), rate)
    return path


@pytest.mark.parametrize(("rate", "channels"), [(8_000, 1), (16_000, 1), (44_100, 2), (96_000, 6)])
def test_pitch_and_length_survive_any_rate_and_layout(tmp_path, rate, channels):
    sound = read_sound(write_tone(tmp_path / "tone.wav", rate=rate, channels=channels))
    assert sound.samples.dtype == np.float32
    assert sound.seconds == pytest.approx(2.5, abs=0.005)
    assert np.abs(np.fft.rfft(sound.samples)).argmax() / sound.seconds == pytest.approx(440, abs=1)


def test_every_container_that_phones_and_browsers_produce_is_read(samples):
    sounds = [read_sound(path) for path in (samples / "audio_formats").iterdir()]
    assert len(sounds) == 11
    assert all(sound.seconds > 0.3 and sound.samples.std() > 0 for sound in sounds)


def test_files_joined_end_to_end_may_change_rate(tmp_path):
    first = write_tone(tmp_path / "a.mp3").read_bytes()
    second = write_tone(tmp_path / "b.mp3", rate=32_000, channels=1).read_bytes()
    (tmp_path / "both.mp3").write_bytes(first + second)
    assert read_sound(tmp_path / "both.mp3").seconds == pytest.approx(5, abs=0.2)


@pytest.mark.parametrize(
    "playlist",
    [
        "ffconcat version 1.0\nfile tone.mp3\n",
        "#EXTM3U\n#EXT-X-TARGETDURATION:3\n#EXTINF:3,\n{folder}/tone.mp3\n#EXT-X-ENDLIST\n",
    ],
)
@pytest.mark.parametrize("name", ["song.mp3", "song.m3u8"])
def test_a_playlist_cannot_open_another_file(tmp_path, playlist, name):
    write_tone(tmp_path / "tone.mp3")
    (tmp_path / name).write_text(playlist.format(folder=tmp_path))
    with pytest.raises(InputError):
        read_sound(tmp_path / name)


@pytest.mark.parametrize("content", [b"", b"RIFF", b"a shopping list\n" * 100])
@pytest.mark.parametrize("name", ["song.mp3", "song.wav", "song.m4a"])
def test_other_files_are_refused(tmp_path, content, name):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match="damaged"):
        read_sound(tmp_path / name)


def test_the_length_limit_holds_when_the_header_states_no_length(samples, monkeypatch):
    monkeypatch.setattr(decoding, "MAX_HOURS", 1 / 3600)
    with pytest.raises(InputError, match="longer than"):
        read_sound(samples / "audio_formats" / "chrome_no_duration.webm")


def test_a_length_that_is_only_guessed_from_a_quiet_start_refuses_nothing(tmp_path, monkeypatch):
    samples = np.r_[np.zeros(16_000 * 10), np.random.default_rng(0).normal(0, 0.2, 16_000 * 20)]
    with av.open(path := tmp_path / "set.aac", "w") as file:
        track = file.add_stream("aac", rate=16_000, layout="mono")
        frame = av.AudioFrame.from_ndarray(samples[None].astype(np.float32), "fltp", "mono")
        frame.rate = 16_000
        file.mux([*track.encode(frame), *track.encode()])
    with open_container(path) as container:
        assert stated_seconds(container) > 60
    monkeypatch.setattr(decoding, "MAX_HOURS", 60 / 3600)
    assert read_sound(path).seconds == pytest.approx(30, abs=0.2)
    monkeypatch.setattr(decoding, "MAX_HOURS", 20 / 3600)
    with pytest.raises(InputError, match="longer than"):
        read_sound(path, first_seconds=1)


@given(arrays(np.float32, st.integers(0, 50), elements=st.floats(-4, 4, width=32)))
def test_the_stored_form_keeps_sixteen_bits_of_any_level(samples):
    restored = sound_from_bytes(sound_to_bytes(Sound(samples, 16_000)))
    assert (restored.rate, restored.samples.dtype) == (16_000, np.float32)
    assert restored.samples == pytest.approx(
        samples, abs=float(np.abs(samples).max(initial=0)) / 32_000 + 1e-37
    )


def test_storing_a_long_sound_takes_little_more_memory_than_its_stored_form():
    sound = Sound(np.sin(np.arange(16_000 * 1200, dtype=np.float32)), 16_000)
    tracemalloc.start()
    stored = sound_to_bytes(sound)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 1.5 * len(stored)
    assert np.abs(sound_from_bytes(stored).samples - sound.samples).max() < 1 / 32_000


def test_an_unknown_stored_form_is_refused():
    with pytest.raises(InputError, match="import the clip again"):
        sound_from_bytes(b"DSND\x09\x00" + bytes(20))


@pytest.mark.parametrize(("suffix", "subtype"), [("wav", "PCM_16"), ("wav", "PCM_U8"), ("ogg", "VORBIS")])
def test_an_inverted_channel_makes_no_difference(tmp_path, suffix, subtype):
    seconds = np.arange(3 * 22_050) / 22_050
    voice, guitar = (0.3 * np.sin(2 * np.pi * pitch * seconds) * (seconds > 0.5) for pitch in (220, 330))
    sounds = []
    for sign in (1, -1):
        stereo = np.column_stack([voice + guitar, sign * voice])
        soundfile.write(tmp_path / f"song.{suffix}", stereo, 22_050, subtype)
        sounds.append(read_sound(tmp_path / f"song.{suffix}").samples)
    assert np.std(sounds[1] - sounds[0]) < 0.05 * np.std(sounds[0])


def test_a_real_song_with_an_inverted_channel_is_heard(samples):
    path = samples / "reported" / "inverted_channel.mp3"
    left = soundfile.read(path)[0][:, 0]
    assert read_sound(path).samples.std() == pytest.approx(2**0.5 * left.std(), rel=0.05)
