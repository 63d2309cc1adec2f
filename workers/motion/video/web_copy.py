"""A copy that browsers can play, of a video that they cannot."""

from contextlib import closing, suppress
from fractions import Fraction
from itertools import chain
from pathlib import Path

import av
from av.container import OutputContainer

from workers.containers import open_container
from workers.motion.video.pictures import pictures, video_stream

PLAYABLE = {"mov": ({"h264"}, {"aac", "mp3float"}), "matroska": ({"vp8", "vp9"}, {"opus", "vorbis"})}
"""For each container, the picture and sound codecs that every browser has."""
MILLISECOND = Fraction(1, 1000)


def plays_in_browsers(path: Path) -> bool:
    with open_container(path) as container:
        video = video_stream(container).codec_context
        picture_codecs, sound_codecs = PLAYABLE.get(container.format.name.split(",")[0], ((), ()))
        sounds = [stream.codec_context for stream in container.streams.audio[:1]]
        return (
            video.name in picture_codecs
            and video.pix_fmt in ("yuv420p", "yuvj420p")
            and all(sound is not None and sound.name in sound_codecs for sound in sounds)
        )


def write_web_copy(path: Path, target: Path) -> None:
    """H.264 and AAC in MP4, showing the same pictures at the same times as the tracker saw."""
    with (
        av.open(str(target), "w", "mp4", {"movflags": "faststart"}) as output,
        closing(pictures(path)) as frames,
    ):
        video = output.add_stream("libx264", options={"preset": "veryfast", "crf": "24"})
        video.codec_context.time_base = MILLISECOND
        first = next(frames)
        video.height, video.width = first.pixels.shape[:2]
        _copy_sound(path, output)
        moment = -1
        for picture in chain([first], frames):
            frame = av.VideoFrame.from_ndarray(picture.pixels, "rgb24")
            moment = max(moment + 1, round(picture.time / MILLISECOND))
            frame.pts, frame.time_base = moment, MILLISECOND
            output.mux(video.encode(frame))
        output.mux(video.encode())


def _copy_sound(path: Path, output: OutputContainer) -> None:
    with open_container(path) as container:
        if not container.streams.audio or container.streams.audio[0].codec_context is None:
            return
        sound = output.add_stream("aac", rate=44100, layout="stereo")
        with suppress(av.InvalidDataError):  # a damaged sound track should not cost the picture
            for frame in container.decode(audio=0):
                frame.pts = None
                output.mux(sound.encode(frame))
        output.mux(sound.encode())
