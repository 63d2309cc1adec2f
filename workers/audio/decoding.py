"""Reads the sound of any ordinary audio or video file."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, groupby
from pathlib import Path
from typing import IO, TYPE_CHECKING

import numpy as np

from workers.audio.sound import Sound
from workers.containers import open_container, stated_seconds
from workers.errors import InputError
from workers.types import FloatArray, Progress, ignore_progress

if TYPE_CHECKING:
    from av import AudioFrame, AudioStream
    from av.container import InputContainer

AUDIO_SUFFIXES = frozenset({
    ".aac", ".ac3", ".aif", ".aifc", ".aiff", ".amr", ".ape", ".au", ".caf", ".flac", ".m4a", ".m4b",
    ".mka", ".mp2", ".mp3", ".oga", ".ogg", ".opus", ".w64", ".wav", ".weba", ".wma", ".wv",
})  # fmt: skip
"""Suffixes that only ever hold sound. Video containers (.mp4, .webm, .3gp) are read too."""

SAMPLE_RATE = 16_000
MAX_HOURS = 6
_LOUDEST = 32768  # some programs write floating-point WAV files at the scale of 16-bit ones


def read_sound(
    source: Path | IO[bytes], progress: Progress = ignore_progress, *, first_seconds: float = np.inf
) -> Sound:
    """The file's first audio track, as mono at `SAMPLE_RATE`."""
    samples = bytearray()  # grows in place, where joining a list of blocks would need twice the memory
    with open_container(source) as container:
        if not container.streams.audio:
            raise InputError("The file has no sound track; choose a recording with sound.")
        stated = stated_seconds(container)
        _check_length(stated)
        for block in _mono_blocks(_frames(container, container.streams.audio[0])):
            samples += np.nan_to_num(block, posinf=0, neginf=0).clip(-_LOUDEST, _LOUDEST).tobytes()
            seconds = len(samples) / block.itemsize / SAMPLE_RATE
            _check_length(seconds)  # a header may state no length, or a false one
            progress(min(seconds / stated, 1) if stated else 0)
            if seconds >= first_seconds:
                break
    if not samples:
        raise InputError("The file's sound track is empty or damaged; record or export it again.")
    return Sound(np.frombuffer(samples, np.float32), SAMPLE_RATE)


def _check_length(seconds: float) -> None:
    if seconds > MAX_HOURS * 3600:
        raise InputError(f"The recording is longer than {MAX_HOURS} hours; split it into shorter files.")


def _frames(container: "InputContainer", track: "AudioStream") -> Iterator["AudioFrame"]:
    import av

    for packet in container.demux(track):
        # Like any player, pass over a damaged packet: a stray tag or a cut-off ending is common.
        with suppress(av.InvalidDataError):
            yield from packet.decode()


def _mono_blocks(frames: Iterator["AudioFrame"]) -> Iterator[FloatArray]:
    """Blocks of up to a second. Files joined end to end may change rate or channels on the way."""
    import av

    for _, alike in groupby(frames, lambda frame: (frame.format.name, frame.layout.name, frame.rate)):
        resampler = av.AudioResampler("flt", "mono", SAMPLE_RATE, frame_size=SAMPLE_RATE)
        for frame in chain(alike, [None]):
            for block in resampler.resample(frame):
                yield block.to_ndarray()[0]
