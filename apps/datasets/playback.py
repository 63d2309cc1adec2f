"""What the skeleton player in static/js/player.js is sent."""

import math
from base64 import b64encode
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from workers.motion.motion import Motion

MISSING = -32768
"""Positions travel as 16-bit steps of `scale` from `origin`, which is far finer than a screen."""
STEPS_ACROSS_VIDEO = 10_000
MOST_POINTS = 4_000_000


@dataclass(frozen=True)
class Video:
    """The video that the first body was tracked in."""

    src: str
    start: float = 0
    """Where in the video the clip starts, in seconds."""
    pace: float = 1
    """Seconds of video in a second of the clip, which differ once the clip's rate is corrected."""


def player_data(bodies: Mapping[str, Motion], video: Video | None = None) -> dict[str, Any]:
    """Named bodies that play together, each at its own frame rate. `video` is shown if they came from one."""
    data: dict[str, Any] = {"bodies": [body_data(name, motion) for name, motion in bodies.items()]}
    first = next(iter(bodies.values()))
    if video and first.image_points is not None:
        shares = first.image_points[:: stride_of(first)].clip(-3, 3)
        data["video"] = asdict(video) | {"points": encode_steps(shares * STEPS_ACROSS_VIDEO)}
    return data


def stride_of(motion: Motion) -> int:
    """A very long clip is sent with only every so many frames."""
    return math.ceil(motion.frames * len(motion.skeleton.joints) / MOST_POINTS)


def body_data(name: str, motion: Motion) -> dict[str, Any]:
    stride = stride_of(motion)
    positions = motion.positions[::stride]
    points = positions.reshape(-1, motion.dimensions)
    low, high = np.nan_to_num([np.fmin.reduce(points), np.fmax.reduce(points)])
    origin, scale = (low + high) / 2, float((high - low).max()) / 65000 or 1.0
    return {
        "name": name,
        "fps": motion.fps / stride,
        "frames": len(positions),
        "stride": stride,
        "dimensions": motion.dimensions,
        "joints": motion.skeleton.joints,
        "bones": motion.skeleton.bones,
        "origin": origin.tolist(),
        "scale": scale,
        "steps": encode_steps((positions - origin) / scale),
        "filled": None if motion.filled is None else encode(motion.filled[::stride]),
    }


def encode_steps(steps: np.ndarray) -> str:
    return encode(np.nan_to_num(np.rint(steps), nan=MISSING).astype("<i2"))


def encode(array: np.ndarray) -> str:
    return b64encode(array.tobytes()).decode()
