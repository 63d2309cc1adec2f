"""Reads the sound of any ordinary audio or video file."""

import io
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, groupby
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import IO, TYPE_CHECKING, cast

import numpy as np

from workers.audio.sound import Sound, SoundFile, write_stored
from workers.containers import open_container, packets, stated_seconds
from workers.errors import InputError
from workers.types import FloatArray, Progress, ignore_progress

if TYPE_CHECKING:
    from av import AudioFrame, AudioLayout
    from av.container import InputContainer

AUDIO_SUFFIXES = frozenset({
    ".aac", ".ac3", ".aif", ".aifc", ".aiff", ".amr", ".ape", ".au", ".caf", ".flac", ".m4a", ".m4b",
    ".mka", ".mp2", ".mp3", ".oga", ".ogg", ".opus", ".w64", ".wav", ".weba", ".wma", ".wv",
})  # fmt: skip
"""Suffixes that only ever hold sound. Video containers (.mp4, .webm, .3gp) are read too."""

SAMPLE_RATE = 16_000
MAX_HOURS = 6
_WITHOUT_LENGTH = ("aac", "mp3")
"""FFmpeg may guess their length from the first bit rate, and so many times too long after a quiet start."""
_STEREO_GAIN = 0.5**0.5  # FFmpeg's, for each channel in its mix to mono
_LOUDEST = 32768  # some programs write floating-point WAV files at the scale of 16-bit ones
_JOINED_SECONDS = 2
_SETTLING = SAMPLE_RATE // 10  # a decoder that starts in mid-file is silent or wrong for a moment
_IN_MEMORY_BYTES = 16 * 2**20


def read_sound(
    source: Path | IO[bytes], progress: Progress = ignore_progress, *, first_seconds: float = np.inf
) -> Sound:
    """The file's first audio track, as mono at `SAMPLE_RATE`."""
    _decode(source, samples := io.BytesIO(), progress, first_seconds)
    return Sound(np.frombuffer(samples.getbuffer(), np.float32), SAMPLE_RATE)


def store_sound(source: Path, stored: IO[bytes], progress: Progress = ignore_progress) -> None:
    """Write the same in its stored form, in memory that does not grow with its length."""
    with spooled() as samples:
        _decode(source, samples, progress)
        write_stored(SoundFile(samples, SAMPLE_RATE, "f4"), stored)


def spooled() -> IO[bytes]:
    """A temporary file that holds a song in memory and an evening on disk."""
    return SpooledTemporaryFile(_IN_MEMORY_BYTES)


def read_passages(
    source: Path, starts: Callable[[float], Iterable[float]], length: int
) -> tuple[list[FloatArray], float]:
    """At most `length` samples from about each of `starts(seconds)`, and the seconds that the file states."""
    passages = []
    with open_container(source) as container:
        _require_sound(container)
        for start in starts(seconds := stated_seconds(container)):
            samples, polarity = io.BytesIO(), _Polarity()
            for _ in polarity.attempts(samples):
                container.seek(int(start * 1e6) + (container.start_time or 0))
                _copy(container, polarity, samples, ignore_progress, (_SETTLING + length) / SAMPLE_RATE)
            passages.append(np.frombuffer(samples.getbuffer(), np.float32)[_SETTLING:][:length])
    return passages, seconds


def _decode(
    source: Path | IO[bytes], samples: IO[bytes], progress: Progress, first_seconds: float = np.inf
) -> None:
    _check_before_decoding(source)
    polarity = _Polarity()
    for _ in polarity.attempts(samples):
        with open_container(source) as container:
            _copy(container, polarity, samples, progress, first_seconds)
    if not samples.tell():
        raise InputError("The file's sound track is empty or damaged; record or export it again.")


def _check_before_decoding(source: Path | IO[bytes]) -> None:
    with open_container(source) as container:
        _require_sound(container)
        seconds, track = stated_seconds(container), container.streams.audio[0]
        if seconds > MAX_HOURS * 3600 and container.format.name in _WITHOUT_LENGTH:
            seconds = sum(each.duration or 0 for each in packets(container, track)) * float(
                track.time_base or 0
            )
    _check_length(seconds)


def _copy(
    container: "InputContainer", polarity: "_Polarity", samples: IO[bytes], progress: Progress, most: float
) -> None:
    """Write float32 samples from where the container stands, for at least `most` seconds if it lasts."""
    stated = stated_seconds(container)
    for block in _mono_blocks(polarity.watch(_joined(sound_frames(container), most)), polarity.subtracts):
        if not np.abs(block).max(initial=0) <= _LOUDEST:
            block = np.nan_to_num(block, posinf=0, neginf=0).clip(-_LOUDEST, _LOUDEST)
        samples.write(block.tobytes())
        seconds = samples.tell() / block.itemsize / SAMPLE_RATE
        _check_length(seconds)  # a header may state no length, or a false one
        progress(min(seconds / stated, 1) if stated else 0)


class _Polarity:
    """Finds a stereo channel that was wired the wrong way round, and so would cancel the other in mono."""

    EVERY = 31
    """Looking at one sample in so many costs little beside decoding them."""
    INVERTED_BELOW = -0.2
    """A correlation. Channels that have nothing in common come to about 0."""

    def __init__(self) -> None:
        self.products = np.zeros((2, 2))
        self.subtracts = False

    def attempts(self, samples: IO[bytes]) -> Iterator[None]:
        """One, and if that finds a channel inverted, another with `samples` emptied."""
        yield
        if self.products[0, 1] < self.INVERTED_BELOW * np.sqrt(self.products.diagonal().prod()):
            self.subtracts = True
            samples.seek(0)
            samples.truncate()
            yield

    def watch(self, frames: Iterator["AudioFrame"]) -> Iterator["AudioFrame"]:
        for frame in frames:
            if frame.layout.nb_channels == 2:
                raw = frame.to_ndarray()
                channels = (raw if frame.format.is_planar else raw.reshape(-1, 2).T)[:, :: self.EVERY]
                if np.isfinite(channels).all():
                    swings = channels - channels.mean(axis=1, keepdims=True, dtype=float)
                    self.products += swings @ swings.T
            yield frame


def _require_sound(container: "InputContainer") -> None:
    if not container.streams.audio:
        raise InputError("The file has no sound track; choose a recording with sound.")


def _check_length(seconds: float) -> None:
    if seconds > MAX_HOURS * 3600:
        raise InputError(f"The recording is longer than {MAX_HOURS} hours; split it into shorter files.")


def sound_frames(container: "InputContainer") -> Iterator["AudioFrame"]:
    """Those of the first sound track."""
    import av

    for packet in packets(container, container.streams.audio[0]):
        try:
            yield from packet.decode()
        except av.InvalidDataError:
            continue  # as any player does: a stray tag or a cut-off ending is common


def sound_form(frame: "AudioFrame") -> tuple[str, "AudioLayout", int]:
    """Files joined end to end may change it on the way, and a resampler takes only one."""
    return frame.format.name, frame.layout, frame.rate


def _joined(frames: Iterator["AudioFrame"], seconds: float) -> Iterator["AudioFrame"]:
    """Enough of them for `seconds`, a few seconds to a frame: converting a frame has a fixed cost."""
    import av

    for (_, _, rate), alike in groupby(frames, sound_form):
        waiting = av.AudioFifo()
        for frame in alike:
            frame.pts = None
            waiting.write(frame)
            if waiting.samples >= rate * min(seconds, _JOINED_SECONDS):
                seconds -= waiting.samples / rate
                yield cast("AudioFrame", waiting.read())
                if seconds <= 0:
                    return
        if rest := waiting.read():
            seconds -= rest.samples / rate
            yield rest


def _mono_blocks(frames: Iterator["AudioFrame"], inverted: bool) -> Iterator[FloatArray]:
    import av

    for (_, layout, _), alike in groupby(frames, sound_form):
        subtract = inverted and layout.nb_channels == 2
        target = ("fltp", "stereo") if subtract else ("flt", "mono")
        resampler = av.AudioResampler(*target, SAMPLE_RATE)
        for frame in chain(alike, [None]):
            for block in resampler.resample(frame):
                channels = block.to_ndarray()
                yield (channels[0] - channels[1]) * _STEREO_GAIN if subtract else channels[0]
