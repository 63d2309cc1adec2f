"""A copy that browsers can play, of a video that they cannot."""

import heapq
from collections.abc import Iterator
from contextlib import closing, suppress
from fractions import Fraction
from pathlib import Path

import av
from av.container import InputContainer, OutputContainer

from workers.containers import open_container, stated_seconds
from workers.motion.video.pictures import Picture, pictures, video_stream
from workers.types import Progress, ignore_progress

PLAYABLE = {"mov": ({"h264"}, {"aac", "mp3float"}), "matroska": ({"vp8", "vp9"}, {"opus", "vorbis"})}
"""For each container, the picture and sound codecs that every browser has."""
MILLISECOND = Fraction(1, 1000)


def plays_in_browsers(path: Path) -> bool:
    with open_container(path) as container:
        video = video_stream(container).codec_context
        picture_codecs, sound_codecs = PLAYABLE.get(container.format.name.split(",")[0], ((), ()))
        return (
            video.name in picture_codecs
            and video.pix_fmt in ("yuv420p", "yuvj420p")
            and _sound(container) in ("", *sound_codecs)
        )


def write_web_copy(path: Path, target: Path, progress: Progress = ignore_progress) -> None:
    """H.264 and AAC in MP4, showing the same pictures at the same times as the tracker saw."""
    with (
        av.open(str(target), "w", "mp4", {"movflags": "faststart"}) as output,
        open_container(path) as source,
        closing(pictures(path)) as frames,
    ):
        seconds = stated_seconds(source)
        tracks = [
            _picture_packets(frames, output),
            *([_sound_packets(source, output)] if _sound(source) else []),
        ]
        for packet in heapq.merge(*tracks, key=_time):
            progress(min(1, max(0, _time(packet)) / seconds) if seconds else 0)
            output.mux(packet)


def _time(packet: av.Packet) -> float:
    return float((packet.dts or 0) * (packet.time_base or 0))


def _sound(container: InputContainer) -> str:
    """The codec of the first sound track, or nothing if there is none that we can decode."""
    return next(
        (track.codec_context.name for track in container.streams.audio[:1] if track.codec_context), ""
    )


def _picture_packets(frames: Iterator[Picture], output: OutputContainer) -> Iterator[av.Packet]:
    stream = output.add_stream("libx264", options={"preset": "veryfast", "crf": "24"})
    stream.codec_context.time_base = MILLISECOND
    moment = -1
    for picture in frames:
        if moment < 0:
            stream.height, stream.width = picture.pixels.shape[:2]
        frame = av.VideoFrame.from_ndarray(picture.pixels, "rgb24")
        moment = max(moment + 1, round(picture.time / MILLISECOND))
        frame.pts, frame.time_base = moment, MILLISECOND
        yield from stream.encode(frame)
    yield from stream.encode()


def _sound_packets(source: InputContainer, output: OutputContainer) -> Iterator[av.Packet]:
    stream = output.add_stream("aac", rate=44100, layout="stereo")
    samples = 0
    with suppress(av.InvalidDataError, IndexError):  # a damaged sound track should not cost the picture
        for frame in source.decode(audio=0):
            frame.pts, frame.time_base = samples, Fraction(1, frame.sample_rate)
            samples += frame.samples
            yield from stream.encode(frame)
    yield from stream.encode()
