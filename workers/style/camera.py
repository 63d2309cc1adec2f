"""What a camera and a pose tracker make of a 3D body, so that a model for video can learn from capture."""

from collections.abc import Sequence

import numpy as np

from workers.style.body import (
    ANKLES,
    CUTOFF_HZ,
    HANDS,
    HIPS,
    LIMBS,
    NOSE,
    RATE,
    SHOULDERS,
    TOES,
    WRISTS,
    anchor,
    centre,
    has,
    length,
    resample,
    standard_size,
)
from workers.style.signals import velocity
from workers.types import FloatArray

AZIMUTHS = (-75, -45, -15, 15, 45, 75)
"""Degrees from the dancer's front, give or take 15. Views from behind are flipped into these."""
UNSTEADINESS = np.array([0.6, 1.1, 1.4, 0.3, 0.7, 1, 0.6, 1.2, 1.6], np.float32).repeat(2)
"""How far each of a body's points strays in our tracker, beside the ankles."""
SMOOTHED_SHARE = 1 / 3
"""Of the views, those with the errors of our own tracker. The rest jitter, as other tools' keypoints do."""


def training_views(
    points: FloatArray, random: np.random.Generator, cuts: Sequence[int] = (), cameras: int = len(AZIMUTHS)
) -> list[FloatArray]:
    """The body from some of `AZIMUTHS`, each time with another build, height, distance and tracking error."""
    views, front = [], heading(points)
    for azimuth in np.sort(random.permutation(AZIMUTHS)[:cameras]):
        picture = project(
            rebuilt(points, random),
            azimuth=front + np.radians(azimuth + random.uniform(-15, 15)),
            elevation=np.radians(random.uniform(-5, 15)),
            distance=random.uniform(6, 14),
        )
        size, cutoff_hz = random.uniform(0, 0.03), float(CUTOFF_HZ)
        if random.random() < SMOOTHED_SHARE:
            picture += smoothed_tracking_noise(picture, size, random)
            cutoff_hz = random.uniform(4, 8)
        else:
            picture += tracking_noise(picture.shape, size, random)
        frames = np.arange(picture.shape[2], dtype=float)
        picture = resample(picture - anchor(picture), frames, RATE * CUTOFF_HZ / cutoff_hz, cuts)
        views.append(facing_us(standard_size(picture)))
    return views


def rebuilt(points: FloatArray, random: np.random.Generator) -> FloatArray:
    """The same movement on a body of other proportions."""
    arms, legs, shoulders, hips, head = random.uniform(0.88, [1.12, 1.18, 1.15, 1.25, 1.2]).tolist()
    built, neck = points.copy(), centre(points[:, SHOULDERS])
    built[:, HIPS] *= hips
    built[:, SHOULDERS] = neck + shoulders * (points[:, SHOULDERS] - neck)
    built[:, [NOSE]] = neck + head * (points[:, [NOSE]] - neck)
    bones = [(start, end) for start, end, _ in LIMBS] + [(WRISTS, HANDS), (ANKLES, TOES)]
    for (start, end), scale in zip(bones, (arms, arms, legs, legs, arms, legs), strict=True):
        if end.start < points.shape[1] and has(points, start, end):
            built[:, end] = built[:, start] + scale * (points[:, end] - points[:, start])
    return built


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
    drift = _drift(shape, RATE // 2, random)
    return size * (random.standard_normal(shape, np.float32) + drift)


def smoothed_tracking_noise(picture: FloatArray, size: float, random: np.random.Generator) -> FloatArray:
    """As our tracker errs: slowly, in bursts, most where a limb is fast, and round a lasting offset.

    The constants follow how it differs between copies of one video: `python -m benchmarks.style_video`.
    """
    bursts = np.exp(0.7 * _drift((1, *picture.shape[1:]), RATE // 2, random))
    haste = 0.5 + np.minimum(length(velocity(picture)), 6) / 4
    wander = _drift(picture.shape, RATE // 6, random) * bursts * haste
    offset = random.standard_normal((*picture.shape[:2], 1), np.float32)
    return size * UNSTEADINESS[: picture.shape[1], None] * (wander + offset)


def _drift(shape: tuple[int, ...], hold: int, random: np.random.Generator) -> FloatArray:
    """A smooth path through a new random value every `hold` frames."""
    knots = random.standard_normal((*shape[:2], shape[2] // hold + 2), np.float32)
    return resample(knots, np.arange(shape[2]) / hold, RATE / hold)


def facing_us(picture: FloatArray) -> FloatArray:
    """A dancer filmed from behind makes nearly the picture that she makes from the front, flipped."""
    return picture if _leftwards(picture)[0] >= 0 else picture * np.array([[[-1]], [[1]]], np.float32)


def _leftwards(points: FloatArray) -> FloatArray:
    left, right = np.moveaxis(np.nansum([points[:, HIPS], points[:, SHOULDERS]], axis=0), 1, 0)
    return (left - right).mean(axis=1)


def _turned(first: FloatArray, second: FloatArray, angle: float) -> tuple[FloatArray, FloatArray]:
    cos, sin = float(np.cos(angle)), float(np.sin(angle))
    return first * cos + second * sin, second * cos - first * sin
