"""A video's frames as a viewer sees them: upright, whole, with square pixels, and each with its time."""

import math
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer
from av.video.reformatter import VideoReformatter
from av.video.stream import VideoStream
from numpy.typing import NDArray

from workers import limits
from workers.containers import moving_picture, open_container, packets, stated_seconds
from workers.errors import InputError
from workers.types import Pixels

LONGEST_SIDE = 1280
"""The pose model looks at 256 pixels of the dancer, so more than this adds time and nothing else."""
SLACK_SECONDS = 1
SEEK_EARLY_SECONDS = 3
"""MPEG streams have no index, so a seek lands between key frames and gives nothing until the next."""

Timed = tuple[float, av.VideoFrame]


@dataclass(frozen=True)
class Picture:
    time: float
    """Seconds from the first picture."""
    pixels: Pixels


@dataclass(frozen=True)
class Footage:
    seconds: float
    """Of picture, whatever the sound and the header say."""
    fps: float
    has_steady_clock: bool
    """Recordings that were joined end to end start their clock again, so a time cannot be sought in them."""


def describe(path: Path) -> Footage:
    """Refuses a file that is cut short, before minutes are spent on tracking it."""
    with open_container(path) as container:
        stream = video_stream(container)
        fps = float(stream.guessed_rate or stream.average_rate or 30)
        # FFmpeg scales the length of a cut AVI to what is left, but keeps its header's count of frames.
        ticks = stream.frames if container.format.name == "avi" else stream.duration
        promised = float((ticks or 0) * (stream.time_base or 0)) or stated_seconds(container)
        file_end, picture_end, frames, is_steady = 0.0, -math.inf, 0, True
        for packet in packets(container):
            if (end := _end_of(packet)) is not None:
                file_end = max(file_end, end)
                if packet.stream_index == stream.index:
                    is_steady &= end > picture_end - SLACK_SECONDS
                    picture_end, frames = max(picture_end, end), frames + 1
        if promised and file_end < promised - SLACK_SECONDS:
            raise cut_short(file_end, promised)
        seconds = max(0, picture_end - first_moment(stream)) if is_steady else frames / fps
        limits.check_limit(max(frames, seconds * float(stream.average_rate or 0)), limits.FRAMES, "frames")
        return Footage(seconds, fps, is_steady)


def cut_short(seconds: float, promised: float) -> InputError:
    return InputError(
        f"The picture stops after {seconds:.0f} of {promised:.0f} s, so the file is cut short; "
        "copy it again, or save what plays as a new MP4."
    )


def _end_of(packet: av.Packet) -> float | None:
    start = packet.dts if packet.pts is None else packet.pts
    return None if start is None else float((start + (packet.duration or 0)) * (packet.time_base or 0))


def video_stream(container: InputContainer) -> VideoStream:
    stream = moving_picture(container)
    if stream is None or stream.codec_context is None:
        raise InputError("The file has no picture that can be decoded; save it again as MP4.")
    limits.check_limit(stream.width * stream.height, limits.VIDEO_PIXELS, "pixels in a frame")
    stream.codec_context.options = {"max_pixels": str(limits.VIDEO_PIXELS)}
    return stream


def first_moment(stream: VideoStream) -> float:
    """What the file's clock reads at the first picture, in seconds."""
    return float((stream.start_time or 0) * (stream.time_base or 0))


def pictures(path: Path, start: float = 0) -> Generator[Picture]:
    """One at a time, from `start` seconds on."""
    with open_container(path) as container:
        stream = video_stream(container)
        if start > SEEK_EARLY_SECONDS:
            moment = first_moment(stream) + start - SEEK_EARLY_SECONDS
            container.seek(round(moment / (stream.time_base or 1)), stream=stream)
        reformatter = VideoReformatter()
        wanted = ((time, frame) for time, frame in timed_frames(container, stream) if time >= start)
        for time, frame in _deinterlaced(wanted):
            yield Picture(time, _upright_pixels(frame, stream, reformatter))


def timed_frames(container: InputContainer, stream: VideoStream) -> Iterator[Timed]:
    """A frame whose timestamp is lacking or goes back comes one period after the last."""
    origin, period = first_moment(stream), 1 / float(stream.guessed_rate or 30)
    last = -period
    for stamp, frame in _decoded(container, stream):
        last = stamp - origin if stamp is not None and stamp - origin > last else last + period
        yield last, frame


def _decoded(container: InputContainer, stream: VideoStream) -> Iterator[tuple[float | None, av.VideoFrame]]:
    frame = None
    for packet in packets(container, stream):
        if packet.size or packet.pts is None:
            with suppress(av.InvalidDataError):  # old tapes have dropouts, and a lost frame is only a gap
                for frame in stream.decode(packet):
                    yield frame.time, frame
        elif frame:  # Theora shows a picture again with an empty packet
            yield float(packet.pts * (packet.time_base or 0)), frame


def _deinterlaced(frames: Iterable[Timed]) -> Iterator[Timed]:
    """An interlaced frame holds two moments, which would give a moving limb two places."""

    def form(timed: Timed) -> tuple[bool, int, int, str]:
        _, frame = timed
        return frame.interlaced_frame, frame.width, frame.height, frame.format.name

    for (is_interlaced, *_), alike in groupby(frames, form):
        yield from (_first_fields if is_interlaced else iter)(alike)


def _first_fields(frames: Iterable[Timed]) -> Iterator[Timed]:
    graph = av.filter.Graph()
    waiting: deque[float] = deque()  # the filter answers each frame once it has seen the next
    for time, frame in frames:
        if not graph.configured:
            source = graph.add_buffer(
                None, frame.width, frame.height, frame.format, time_base=frame.time_base
            )
            graph.link_nodes(
                source, graph.add("bwdif", "mode=send_frame"), graph.add("buffersink")
            ).configure()
        graph.vpush(frame)
        waiting.append(time)
        if len(waiting) > 1:
            yield waiting.popleft(), graph.vpull()
    graph.vpush(None)
    yield waiting.popleft(), graph.vpull()


def display_matrix(frame: av.VideoFrame) -> NDArray[np.float64]:
    """A stored pixel's (across, down) times this is where it is shown. It may turn and mirror."""
    stated = frame.side_data.get("DISPLAYMATRIX")
    return np.frombuffer(bytes(stated), np.int32).reshape(3, 3)[:2, :2] / 2**16 if stated else np.eye(2)


def _upright_pixels(frame: av.VideoFrame, stream: VideoStream, reformatter: VideoReformatter) -> Pixels:
    width = frame.width * float(stream.sample_aspect_ratio or 1)
    scale = min(1, LONGEST_SIDE / max(width, frame.height))
    even_width, even_height = (max(2, 2 * round(side * scale / 2)) for side in (width, frame.height))
    pixels = reformatter.reformat(frame, even_width, even_height, "rgb24").to_ndarray()
    matrix = display_matrix(frame)
    if abs(matrix[0, 1]) > abs(matrix[0, 0]):
        pixels, matrix = pixels.swapaxes(0, 1), matrix[::-1]
    across, down = np.where(matrix.diagonal() < 0, -1, 1)
    return np.ascontiguousarray(pixels[::down, ::across], np.uint8)
