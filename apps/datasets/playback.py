"""What the skeleton player in static/js/player.js is sent."""

from base64 import b64encode
from collections.abc import Mapping
from typing import Any

import numpy as np

from workers.motion.motion import Motion

MISSING = -32768
"""Positions travel as 16-bit steps of `scale` from `origin`, which is far finer than a screen."""


def player_data(bodies: Mapping[str, Motion]) -> dict[str, Any]:
    """Named bodies that play together, each at its own frame rate."""
    return {"bodies": [body_data(name, motion) for name, motion in bodies.items()]}


def body_data(name: str, motion: Motion) -> dict[str, Any]:
    points = motion.positions.reshape(-1, motion.dimensions)
    low, high = np.nan_to_num([np.fmin.reduce(points), np.fmax.reduce(points)])
    origin, scale = (low + high) / 2, float((high - low).max()) / 65000 or 1.0
    steps = np.nan_to_num(np.rint((motion.positions - origin) / scale), nan=MISSING)
    return {
        "name": name,
        "fps": motion.fps,
        "frames": motion.frames,
        "dimensions": motion.dimensions,
        "joints": motion.skeleton.joints,
        "bones": motion.skeleton.bones,
        "origin": origin.tolist(),
        "scale": scale,
        "steps": encode(steps.astype("<i2")),
        "filled": None if motion.filled is None else encode(motion.filled),
    }


def encode(array: np.ndarray) -> str:
    return b64encode(array.tobytes()).decode()
