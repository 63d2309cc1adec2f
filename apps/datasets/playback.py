"""What the skeleton player in static/js/player.js is sent.

A long clip opens as an outline of every so many frames, and the player fetches the window that it is in.
"""

import math
from base64 import b64encode
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from django.http import Http404, HttpRequest, JsonResponse
from django.urls import reverse
from django.views.decorators.gzip import gzip_page

from apps.datasets.models import Clip
from workers.motion.anatomy import extents, quantile, sample_frames
from workers.motion.motion import Motion
from workers.motion.performance import blocks
from workers.motion.storage import frames_of
from workers.types import FloatArray

MISSING = -32768
"""Positions travel as 16-bit steps of `scale` from `origin`."""
MOST_STEPS = 65_000
STEPS_ACROSS_BODY, STEPS_ACROSS_VIDEO = 2_000, 10_000
"""Finer than a screen shows. More would only compress worse."""
WINDOW_POINTS, OUTLINE_POINTS = 20_000, 8_000


@dataclass(frozen=True)
class Video:
    """The video that the first body was tracked in."""

    src: str
    start: float = 0
    """Where in the video the clip starts, in seconds."""
    pace: float = 1
    """Seconds of video in a second of the clip, which differ once the clip's rate is corrected."""


def video_of(clip: Clip) -> Video | None:
    if not (filmed := clip.details.get("video")):
        return None
    address = reverse("clip-video", args=[clip.pk])
    return Video(address, clip.first_frame / filmed["fps"], pace=clip.details["fps"] / filmed["fps"])


@gzip_page
def playback(
    request: HttpRequest,
    bodies: Mapping[str, Motion],
    video: Video | None = None,
    stills: Sequence[float] = (),
) -> JsonResponse:
    """Named bodies, which may be opened motions, that play frame for frame.

    An outline includes the poses at `stills`, in seconds.
    """
    first = next(iter(bodies.values()))
    frames, joints = range(first.frames), len(first.skeleton.joints)
    window = math.ceil(WINDOW_POINTS / joints)
    windows = {str(number): frames[start : start + window] for number, start in enumerate(frames[::window])}
    if "window" in request.GET:
        if request.GET["window"] not in windows:
            raise Http404
        stretches = [windows[request.GET["window"]]]
    elif len(windows) == 1:
        stretches = [frames]
    else:
        stretches = [frames[round(seconds * first.fps) :][:1] for seconds in stills]
        stretches.append(frames[:: math.ceil(first.frames * joints / OUTLINE_POINTS)])
    return JsonResponse(
        {
            "bodies": [body_data(name, motion, stretches) for name, motion in bodies.items()],
            "window": window,
            "video": asdict(video) if video and first.image_points is not None else None,
        }
    )


def body_data(name: str, motion: Motion, stretches: Sequence[range]) -> dict[str, Any]:
    return {
        "name": name,
        "fps": motion.fps,
        "frames": motion.frames,
        "dimensions": motion.dimensions,
        "joints": motion.skeleton.joints,
        "bones": motion.skeleton.bones,
        "hasFilled": motion.filled is not None
        and any(motion.filled[block].any() for block in blocks(motion.frames)),
        "isInVideo": motion.image_points is not None,
        "stretches": [stretch_data(motion, frames) for frames in stretches],
    }


def stretch_data(motion: Motion, frames: range) -> dict[str, Any]:
    shown = frames_of(motion, slice(frames.start, frames.stop, frames.step))
    positions, filled, in_video = shown.positions, shown.filled, shown.image_points
    points = positions.reshape(-1, motion.dimensions)
    low, high = np.nan_to_num([np.fmin.reduce(points), np.fmax.reduce(points)])
    size = np.nan_to_num(quantile(extents(sample_frames(positions)), 0.5)).max()
    origin, scale = (
        (low + high) / 2,
        float(max((high - low).max() / MOST_STEPS, size / STEPS_ACROSS_BODY)) or 1.0,
    )
    return {
        "start": frames.start,
        "stop": frames.stop,
        "stride": frames.step,
        "origin": origin.tolist(),
        "scale": scale,
        "steps": encode_steps((positions - origin) / scale),
        "filled": None if filled is None else encode(filled),
        "inVideo": None if in_video is None else encode_steps(in_video.clip(-3, 3) * STEPS_ACROSS_VIDEO),
    }


def encode_steps(steps: FloatArray) -> str:
    """Each frame as its acceleration, which is small and so compresses well. The sums may wrap around."""
    whole = np.nan_to_num(np.rint(steps), nan=MISSING).astype("<i2")
    return encode(np.diff(whole, 2, axis=0, prepend=np.zeros((2, *whole.shape[1:]), "<i2")))


def encode(array: np.ndarray) -> str:
    return b64encode(array.tobytes()).decode()
