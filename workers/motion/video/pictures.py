"""A video's frames as a viewer sees them: upright, with square pixels, and each with its time."""

from collections.abc import Generator, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

import av
import numpy as np
from av.container import InputContainer
from av.video.reformatter import VideoReformatter
from av.video.stream import VideoStream
from numpy.typing import NDArray

from workers import limits
from workers.containers import open_container, stated_seconds
from workers.errors import InputError

LONGEST_SIDE = 1280
"""The pose model looks at 256 pixels of the dancer, so more than this adds time and nothing else."""
SLACK_SECONDS = 1


@dataclass(frozen=True)
class Picture:
    time: float
    """Seconds from the start of the file."""
    pixels: NDArray[np.uint8]
    """Shape (height, width, 3), RGB."""


@dataclass(frozen=True)
class Footage:
    seconds: float
    """0 if the file does not say, as when a browser recorded it."""
    fps: float


def describe(path: Path) -> Footage:
    """Refuses a file that is cut short, before minutes are spent on tracking it."""
    with open_container(path) as container:
        stream = video_stream(container)
        own_seconds = float((stream.duration or 0) * (stream.time_base or 0))
        seconds = own_seconds or stated_seconds(container)
        footage = Footage(seconds, float(stream.guessed_rate or stream.average_rate or 30))
        limits.check_limit(seconds * float(stream.average_rate or 0), limits.FRAMES, "frames")
        # FFmpeg scales the length of a cut AVI to what is left, but keeps its header's count of frames.
        promised = (
            float(stream.frames * (stream.time_base or 0)) if container.format.name == "avi" else seconds
        )
        if promised and (end := max(map(_end_of, _packets(container)), default=0)) < promised - SLACK_SECONDS:
            raise cut_short(end, promised)
        return footage


def cut_short(seconds: float, promised: float) -> InputError:
    return InputError(
        f"The picture stops after {seconds:.0f} of {promised:.0f} s, so the file is cut short; "
        "copy it again, or save what plays as a new MP4."
    )


def _packets(container: InputContainer, *streams: VideoStream) -> Iterator[av.Packet]:
    with suppress(IndexError):  # at the end of a file in which damage looked like the start of a new stream
        yield from container.demux(*streams)


def _end_of(packet: av.Packet) -> float:
    return float(((packet.pts or packet.dts or 0) + (packet.duration or 0)) * (packet.time_base or 0))


def video_stream(container: InputContainer) -> VideoStream:
    stream = next(iter(container.streams.video), None)
    if stream is None or stream.codec_context is None:
        raise InputError("The file has no picture that can be decoded; save it again as MP4.")
    limits.check_limit(stream.width * stream.height, limits.VIDEO_PIXELS, "pixels in a frame")
    stream.codec_context.options = {"max_pixels": str(limits.VIDEO_PIXELS)}
    return stream


def pictures(path: Path, start: float = 0) -> Generator[Picture]:
    """One at a time, from `start` seconds on."""
    with open_container(path) as container:
        stream = video_stream(container)
        if start:
            container.seek(round(start * av.time_base) + (container.start_time or 0))
        reformatter = VideoReformatter()
        for time, frame in _timed(container, stream):
            if time >= start:
                yield Picture(time, _upright_pixels(frame, stream, reformatter))


def _timed(container: InputContainer, stream: VideoStream) -> Iterator[tuple[float, av.VideoFrame]]:
    """A frame whose timestamp is lacking or goes back comes one period after the last."""
    origin = (container.start_time or 0) / av.time_base
    period = 1 / float(stream.guessed_rate or 30)
    last = -period
    for frame in chain.from_iterable(map(_decoded, _packets(container, stream))):
        last = frame.time - origin if frame.time is not None and frame.time - origin > last else last + period
        yield last, frame


def _decoded(packet: av.Packet) -> list[Any]:
    """Old tapes have dropouts, and a frame lost to one is only a gap."""
    try:
        return packet.decode()
    except av.InvalidDataError:
        return []


def _upright_pixels(
    frame: av.VideoFrame, stream: VideoStream, reformatter: VideoReformatter
) -> NDArray[np.uint8]:
    width = frame.width * float(stream.sample_aspect_ratio or 1)
    scale = min(1, LONGEST_SIDE / max(width, frame.height))
    even_width, even_height = (max(2, 2 * round(side * scale / 2)) for side in (width, frame.height))
    pixels = reformatter.reformat(frame, even_width, even_height, "rgb24").to_ndarray()
    return np.ascontiguousarray(np.rot90(pixels, round(frame.rotation / 90)), np.uint8)
