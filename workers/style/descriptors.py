"""The default recipe's features: statistics of the signals over short windows, alike for left and right.

Stored models name their features by position. So a feature never changes or moves, and new ones go last.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from itertools import combinations, combinations_with_replacement, product

import numpy as np

from workers.style.body import ANKLES, NOSE, POINTS, RATE, SHOULDERS, WRISTS, dot, length, mirrored, shots
from workers.style.signals import facing, later, smoothed, velocity, watch, watch_parts
from workers.types import FloatArray, IntArray

FEATURE_VERSION = 4
"""Raise it with each addition to `_blocks`."""
FIRST_VERSION = 3
WINDOW = 2 * RATE
HOP = RATE
WINDOWS_AT_ONCE = 32
MARGIN = RATE  # frames: more than any filter here reaches
STILL = 0.3
"""Added to speeds before their logarithm, so that jitter in a resting limb counts for little."""

Block = tuple[Sequence[str], str, FloatArray]
"""What each row is about, a template that names what it measures, and values of shape (rows, windows)."""
WindowMeans = Callable[[FloatArray], FloatArray]
"""Turns a last axis of frames into one of windows."""


def describe(
    points: FloatArray, starts: IntArray, cuts: Sequence[int] = (), version: int = FEATURE_VERSION
) -> FloatArray:
    """Shape (windows, features), NaN where the body lacks a point. No window outlasts its shot.

    Several views, on an axis before the frames, give shape (windows, views, features) in less time.
    """
    return np.vstack(
        [
            _describe_shot(shot, own - first, version)
            for first, shot in shots(points, cuts)
            if len(own := starts[(first <= starts) & (starts < first + shot.shape[-1])])
        ]
    )


def _describe_shot(points: FloatArray, starts: IntArray, version: int) -> FloatArray:
    passages = starts // (WINDOWS_AT_ONCE * HOP)
    described = []
    for batch in np.split(starts, np.flatnonzero(np.diff(passages)) + 1):
        first = max(batch[0] - MARGIN, 0)
        passage = points[..., first : batch[-1] + WINDOW + MARGIN]
        offsets = np.arange(passage.shape[-1])[:, None] + first - batch
        inside = (offsets >= 0) & (offsets < WINDOW)
        mean_of = partial(_window_means, inside / inside.sum(axis=0, dtype=np.float32))
        left, right = (
            np.vstack([values for _, _, values in _blocks(side, mean_of, version)])
            for side in (passage, mirrored(passage))
        )
        described.append((left + right).T / 2)
    return np.vstack(described)


def _window_means(weights: FloatArray, values: FloatArray) -> FloatArray:
    """`weights` has shape (frames, windows). One flat product is much faster than a stack of them."""
    return (values.reshape(-1, len(weights)) @ weights).reshape(*values.shape[:-1], -1)


@cache
def feature_qualities(dimensions: int, version: int = FEATURE_VERSION) -> list[tuple[str, str]]:
    """What each feature is about, and a template for what it measures: ("knee bend", "speed of {}")."""
    points = np.zeros((dimensions, POINTS, WINDOW), np.float32)
    blocks = _blocks(points, partial(_window_means, np.zeros((WINDOW, 1), np.float32)), version)
    return [(subject, quality) for subjects, quality, _ in blocks for subject in subjects]


@cache
def feature_names(dimensions: int) -> list[str]:
    """Such as "speed of knee bend". The features that measure one quality of one signal share a name."""
    return [quality.format(subject) for subject, quality in feature_qualities(dimensions)]


def width(dimensions: int, version: int = FEATURE_VERSION) -> int:
    """How many features there are, or were."""
    return len(feature_qualities(dimensions, version))


@cache
def columns_given(dimensions: int, shown: Sequence[int], version: int = FEATURE_VERSION) -> IntArray:
    """The features that these of a body's points give."""
    points = np.full((dimensions, POINTS, WINDOW), np.nan, np.float32)
    points[:, shown] = 0
    return np.flatnonzero(np.isfinite(describe(points, np.array([0]), version=version)[0]))


def essential_columns(dimensions: int, version: int = FEATURE_VERSION) -> IntArray:
    """The features that need only the limbs."""
    return columns_given(dimensions, range(NOSE), version)


def _blocks(points: FloatArray, mean_of: WindowMeans, version: int) -> Iterator[Block]:
    signals = watch(points)
    yield from _postures(signals.postures, mean_of)
    yield from _paths(signals.paths, mean_of)
    arm_speed = velocity(signals.arm)
    strokes = np.arcsinh(np.vstack([arm_speed, _acceleration(arm_speed)]))
    bounces = np.arcsinh(2 * np.vstack([later(signals.bounce, n) for n in (-9, -6, -4, -2, 0, 2, 4, 6, 9)]))
    yield ["arm"] * 192, "{} gestures", mean_of(_gestures(signals.arm, 192))
    yield ["arm"] * 128, "{} strokes", mean_of(_repertoire(strokes, 128))
    yield ["bounce"] * 64, "{} pattern", mean_of(_repertoire(1.5 * bounces, 64))
    if version >= 4:
        parts = watch_parts(points)
        yield from _postures(parts.postures, mean_of)
        yield ["leg"] * 128, "{} gestures", mean_of(_gestures(parts.leg, 128))
        yield ["arm"] * 128, "{} swings", mean_of(_gestures(parts.arm, 128))
        if len(points) == 2:
            yield from _in_depth(points, parts.leg, parts.arm, mean_of)
            yield ["limbs"] * 50, "timing between {}", _timing(points[1, :NOSE], mean_of)


def _in_depth(picture: FloatArray, leg: FloatArray, arm: FloatArray, mean_of: WindowMeans) -> Iterator[Block]:
    """A picture's sideways movement, split into the dancer's forwards and her left."""
    forwards, leftwards = facing(picture)
    x = picture[0]
    reaches = {
        "forward swing of the leg": np.vstack([leg[::2], x[[ANKLES.start]]]),
        "forward swing of the arm": np.vstack([arm[::2], x[[WRISTS.start]]]),
        "forward lean": x[SHOULDERS].mean(axis=0, keepdims=True),
    }
    yield from _postures({name: values * forwards for name, values in reaches.items()}, mean_of)
    turned = np.vstack([arm[::2] * forwards, arm[::2] * leftwards, arm[1::2]])
    steady = smoothed(turned, 1)
    strokes = np.vstack([3 * steady, 1.2 * np.arcsinh(velocity(steady))])
    yield ["arm"] * 192, "{} gestures in depth", mean_of(_gestures(turned, 192))
    yield ["arm"] * 192, "{} strokes in depth", mean_of(_repertoire(strokes, 192))


def _timing(heights: FloatArray, mean_of: WindowMeans) -> FloatArray:
    """How joints rise and sink together, which every level camera sees alike: correlations of their speeds.

    The left joints are paired with each other, with the right ones, and with themselves 0.1 s later.
    """
    speeds = np.arcsinh(velocity(heights[[0, 2, 4, 8, 10, 1, 3, 5, 9, 11]]))
    speeds = np.vstack([speeds, later(speeds[:5], 3)])
    pairs = [*combinations(range(5), 2), *((a, b + 5) for a, b in combinations_with_replacement(range(5), 2))]
    one, other = np.transpose([*pairs, *product(range(5), range(10, 15))])
    sizes = np.sqrt(mean_of(speeds**2) + 0.01)
    return mean_of(speeds[one] * speeds[other]) / (sizes[one] * sizes[other])


def _postures(postures: dict[str, FloatArray], mean_of: WindowMeans) -> Iterator[Block]:
    names = [name for name, channels in postures.items() for _ in channels]
    values = np.vstack(list(postures.values()))
    speed = velocity(values)
    acceleration = _acceleration(speed)
    mean, spread, skew = _moments(values, mean_of)
    yield names, "usual {}", mean
    yield names, "range of {}", spread
    yield names, "range of {}", skew
    yield names, "speed of {}", mean_of(np.log(np.abs(speed) + STILL))
    yield names, "attack in {}", mean_of(np.log(np.abs(acceleration) + STILL))
    yield names, "accents in {}", _moments(speed, mean_of)[2]
    yield names, "accents in {}", _moments(acceleration, mean_of)[2]
    for frames in (1, 2, 4, 8):  # octave bands, from above 5 Hz down to about 1 Hz
        smoother = smoothed(values, frames)
        yield names, "rhythm of {}", np.log(mean_of(np.abs(values - smoother)) + 1e-3)
        values = smoother


def _paths(paths: dict[str, FloatArray], mean_of: WindowMeans) -> Iterator[Block]:
    velocities = velocity(np.stack(list(paths.values()), axis=1))
    accelerations = _acceleration(velocities)
    speed, force = length(velocities), length(accelerations)
    along = dot(velocities, accelerations) / (speed + 1e-2)
    sideways = np.sqrt(np.maximum(force**2 - along**2, 0))
    qualities = {
        "{} speed": np.log(speed + STILL),
        "{} attack": np.log(force + STILL),
        "{} curves": np.log(sideways + STILL / 2),
        "{} accents": along,
    }
    for quality, values in qualities.items():
        yield list(paths) * 3, quality, np.vstack(_moments(values, mean_of))


def _gestures(directions: FloatArray, size: int) -> FloatArray:
    return _repertoire(3 * np.vstack([later(directions, frames) for frames in (-3, 0, 3)]), size)


def _repertoire(snippets: FloatArray, size: int) -> FloatArray:
    """Random Fourier features: their mean over a window tells which snippets of movement occur in it."""
    directions, phases = _random_waves(len(snippets), size)
    waves = directions @ snippets.reshape(len(snippets), -1)
    waves += phases
    return np.cos(waves, out=waves).reshape(size, *snippets.shape[1:])


@cache
def _random_waves(inputs: int, size: int) -> tuple[FloatArray, FloatArray]:
    # Stored models depend on these numbers, and NumPy promises never to change RandomState's stream.
    random = np.random.RandomState(inputs)
    directions = random.normal(size=(size, inputs)) / np.sqrt(inputs)
    return directions.astype(np.float32), random.uniform(0, 2 * np.pi, (size, 1)).astype(np.float32)


def _moments(values: FloatArray, mean_of: WindowMeans) -> tuple[FloatArray, FloatArray, FloatArray]:
    """Each window's mean, log deviation and tamed skewness."""
    # Centred first, so that single precision survives the subtractions below.
    offset = values.mean(axis=-1, keepdims=True)
    values = values - offset
    squares = values * values
    mean = mean_of(values)
    variance = np.maximum(mean_of(squares) - mean * mean, 0)
    third = mean_of(squares * values) - mean * (3 * variance + mean * mean)
    variance += 1e-4
    return mean + offset, np.log(variance) / 2, np.arcsinh(third / (variance * np.sqrt(variance)))


def _acceleration(velocities: FloatArray) -> FloatArray:
    """Change of velocity in a tenth of a second, which is about as large as the velocity itself."""
    return velocity(velocities) / 10
