"""What tells one body from another in a picture: where its trunk lies, its build and its colours."""

import math

import numpy as np

from workers.types import FloatArray, Pixels

EARS, SHOULDERS, ELBOWS, WRISTS, HIPS, KNEES, ANKLES = ([n, n + 1] for n in (7, 11, 13, 15, 23, 25, 27))
"""MediaPipe's landmarks, left then right."""
AXIS = np.array([EARS, SHOULDERS, HIPS, KNEES, ANKLES])
BONES = np.array(
    [
        (SHOULDERS, HIPS),
        (HIPS, KNEES),
        (KNEES, ANKLES),
        (SHOULDERS, ELBOWS),
        (ELBOWS, WRISTS),
        (SHOULDERS, SHOULDERS[::-1]),
    ]
)
BONE_SPREADS = np.array([0.026, 0.021, 0.024, 0.07, 0.09, 0.095])
SAMPLES = 24


def axis(image: FloatArray) -> FloatArray:
    """The middle of the head, shoulders, hips, knees and ankles, whichever side is which."""
    return image[..., AXIS, :].mean(axis=-2)


def _patch(
    upper: list[int], lower: list[int], start: float, stop: float, sides: tuple[float, ...]
) -> FloatArray:
    """Points between two pairs of landmarks, as weights of all 33. `sides` run from 0 (left) to 1 (right)."""
    weights = np.zeros((len(sides), SAMPLES // len(sides), 33))
    along = np.linspace(start, stop, SAMPLES // len(sides))[:, None]
    for row, side in zip(weights, sides, strict=True):
        row[:, upper] += (1 - along) * [1 - side, side]
        row[:, lower] += along * [1 - side, side]
    return weights.reshape(SAMPLES, 33)


_TRUNK, _LIMBS = (0.2, 0.4, 0.6, 0.8), (0.0, 1.0)
PATCHES = np.array(
    [
        _patch(EARS, SHOULDERS, -0.5, 0, _TRUNK),
        *(_patch(SHOULDERS, HIPS, start, start + 0.2, _TRUNK) for start in (0.05, 0.3, 0.55, 0.8)),
        _patch(SHOULDERS, ELBOWS, 0.2, 0.9, _LIMBS),
        _patch(ELBOWS, WRISTS, 0.1, 0.8, _LIMBS),
        *(_patch(HIPS, KNEES, start, start + 0.4, _LIMBS) for start in (0.1, 0.55)),
        *(_patch(KNEES, ANKLES, start, start + 0.4, _LIMBS) for start in (0.05, 0.5)),
    ],
    np.float32,
)
# Brightness counts for less than hue, since it changes as a dancer moves through the light.
OPPONENTS = np.array([[0.2, 0.2, 0.2], [1, -1, 0], [0.4, 0.4, -0.8]], np.float32).T


def colours(pixels: Pixels, image: FloatArray) -> FloatArray:
    """The mean colour of each patch of a body, shape (patches, 3); NaN for one outside the picture."""
    points = np.rint(PATCHES @ image).astype(int)
    inside = points.clip(0, np.array(pixels.shape[1::-1]) - 1)
    found = np.sqrt(pixels[inside[..., 1], inside[..., 0]] / np.float32(255)).mean(axis=1) @ OPPONENTS
    found[(points != inside).any(axis=2).mean(axis=1) > 0.3] = np.nan
    return found


def build(world: FloatArray) -> FloatArray:
    """The logarithms of the lengths of `BONES`, in units of how much each varies for one person."""
    lengths = np.linalg.norm(world[:, BONES[:, 0]] - world[:, BONES[:, 1]], axis=-1).mean(axis=-1)
    return np.log(lengths + 1e-3) / BONE_SPREADS


def unlike(one: FloatArray, other: FloatArray) -> float:
    """The mean difference in colour, over the patches that both hold."""
    squares = ((one - other) ** 2).sum(axis=-1).tolist()
    differences = [math.sqrt(each) for each in squares if not math.isnan(each)]
    return sum(differences) / max(1, len(differences))
