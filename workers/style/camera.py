"""What a camera and a pose tracker make of a 3D body, so that a model for video can learn from capture."""

from collections.abc import Sequence

import numpy as np

from workers.style.body import HIPS, RATE, SHOULDERS, anchor, resample, standard_size
from workers.types import FloatArray

AZIMUTHS = (-75, -45, -15, 15, 45, 75)
"""Degrees from the dancer's front, give or take 15. Views from behind are flipped into these."""


def training_views(
    points: FloatArray, random: np.random.Generator, cuts: Sequence[int] = ()
) -> list[FloatArray]:
    """The body from each of `AZIMUTHS`, at a random height and distance and with random tracking error."""
    views = []
    for azimuth in AZIMUTHS:
        picture = project(
            points,
            azimuth=heading(points) + np.radians(azimuth + random.uniform(-15, 15)),
            elevation=np.radians(random.uniform(-5, 15)),
            distance=random.uniform(6, 14),
        )
        picture += tracking_noise(picture.shape, random.uniform(0, 0.03), random)
        frames = np.arange(picture.shape[2], dtype=float)
        picture = resample(picture - anchor(picture), frames, RATE, cuts)
        views.append(facing_us(standard_size(picture)))
    return views


def front_view(points: FloatArray) -> FloatArray:
    """A flat body as it is, and a 3D one without perspective from where it mostly faces."""
    if len(points) == 3:
        points = standard_size(project(points, azimuth=heading(points), elevation=0, distance=np.inf))
    return facing_us(points)


def heading(points: FloatArray) -> float:
    """The azimuth of the camera that the dancer mostly faces, in radians."""
    x, _, z = _leftwards(points)
    return float(np.arctan2(z, x))


def project(points: FloatArray, *, azimuth: float, elevation: float, distance: float) -> FloatArray:
    """The picture of a camera aimed at the origin. Angles are in radians."""
    x, y, z = points
    across, depth = _turned(x, z, azimuth)
    up, depth = _turned(y, depth, -elevation)
    return np.stack([across, up]) / np.maximum(1 - depth / distance, 0.2)


def tracking_noise(shape: tuple[int, ...], size: float, random: np.random.Generator) -> FloatArray:
    """Jitter from frame to frame, over an error as large that drifts twice a second."""
    hold = RATE // 2
    knots = random.standard_normal((*shape[:2], shape[2] // hold + 2), np.float32)
    drift = resample(knots, np.arange(shape[2]) / hold, RATE / hold)
    return size * (random.standard_normal(shape, np.float32) + drift)


def facing_us(picture: FloatArray) -> FloatArray:
    """A dancer filmed from behind makes nearly the picture that she makes from the front, flipped."""
    return picture if _leftwards(picture)[0] >= 0 else picture * np.array([[[-1]], [[1]]], np.float32)


def _leftwards(points: FloatArray) -> FloatArray:
    left, right = np.moveaxis(np.nansum([points[:, HIPS], points[:, SHOULDERS]], axis=0), 1, 0)
    return (left - right).mean(axis=1)


def _turned(first: FloatArray, second: FloatArray, angle: float) -> tuple[FloatArray, FloatArray]:
    cos, sin = float(np.cos(angle)), float(np.sin(angle))
    return first * cos + second * sin, second * cos - first * sin
