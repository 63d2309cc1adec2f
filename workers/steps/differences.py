"""Where two matched performances differ most, in a dancer's words. Angles leave the dancers' sizes out."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from workers.motion.skeletons import SIDES
from workers.steps.tracks import SPINE, smoothed
from workers.style.body import RATE, dot, length, unit
from workers.types import FloatArray

MOST_TOLD = 3
LEAST_DEGREES = 10
"""Trackers and skeletons disagree by nearly this much."""
HELD_SECONDS = 0.2
"""The smoothing, so that a tracker's flicker or a slip in the matching is no difference."""
SHORTEST_SECONDS, LONGEST_SECONDS = 1, 4
LOOSE_END_SECONDS = 0.3
"""A passage's first and last moments are paired because it ends there, and need not belong together."""


class AngleDifference(NamedTuple):
    part: str
    less: str
    more: str
    degrees: FloatArray
    """For each frame, the other's angle less the first dancer's; NaN where either is not seen."""


def worst_moments(first: FloatArray, other: FloatArray, mirrored: bool) -> list[dict[str, Any]]:
    """From the `directions` of matched frames, NaN where unseen. Times count from the first of those frames.

    If the other was `mirrored` to match, her own sides are named.
    """
    return [moment for measure in _measures(first, other, mirrored) if (moment := _worst_moment(measure))]


def largest_differences(moments: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Each is about another part of the body."""
    by_part: dict[str, dict[str, Any]] = {}
    for moment in sorted(moments, key=lambda moment: -moment["degrees"]):
        by_part.setdefault(moment["part"], moment)
    return list(by_part.values())[:MOST_TOLD]


def _worst_moment(measure: AngleDifference) -> dict[str, Any] | None:
    degrees, loose = np.nan_to_num(measure.degrees), round(LOOSE_END_SECONDS * RATE)
    degrees[:loose] = degrees[-loose:] = 0
    degrees = smoothed(degrees, HELD_SECONDS)
    peak = int(np.abs(degrees).argmax())
    size = abs(float(degrees[peak]))
    if size < LEAST_DEGREES:
        return None
    outside = np.r_[-1, np.flatnonzero(degrees / degrees[peak] < 0.5), len(degrees)]
    after = np.searchsorted(outside, peak)
    least, most = SHORTEST_SECONDS * RATE // 2, LONGEST_SECONDS * RATE // 2
    start = max(peak - np.clip(peak - outside[after - 1], least, most), 0)
    stop = min(peak + np.clip(outside[after] - peak, least, most), len(degrees))
    direction = measure.more if degrees[peak] > 0 else measure.less
    return {
        "text": f"{measure.part} about {5 * round(size / 5)}° {direction}",
        "part": measure.part,
        "degrees": round(size, 1),
        "seconds": peak / RATE,
        "start_seconds": float(start / RATE),
        "stop_seconds": float(stop / RATE),
    }


def _measures(first: FloatArray, other: FloatArray, mirrored: bool) -> Iterator[AngleDifference]:
    names = SIDES[::-1] if mirrored else SIDES
    for side, (name, outwards) in enumerate(zip(names, (1, -1), strict=True)):
        for limb, hinge, upper in (("arm", "elbow", side), ("leg", "knee", 4 + side)):
            one, two = first[:, upper], other[:, upper]
            yield AngleDifference(f"{name} {limb}", "lower", "higher", _lift(two) - _lift(one))
            if len(first) == 3:
                across, forwards = _swing(one, two)
                yield AngleDifference(f"{name} {limb}", "further in", "further out", outwards * across)
                yield AngleDifference(f"{name} {limb}", "further back", "further forward", forwards)
            bends = [_angle(bones[:, upper], bones[:, upper + 2]) for bones in (first, other)]
            yield AngleDifference(f"{name} {hinge}", "straighter", "more bent", bends[1] - bends[0])
    leans = np.degrees(np.arcsin(unit(other[:, SPINE])) - np.arcsin(unit(first[:, SPINE])))
    yield AngleDifference("upper body", f"more to the {names[1]}", f"more to the {names[0]}", leans[0])
    if len(first) == 3:
        yield AngleDifference("upper body", "further back", "further forward", leans[2])


def _lift(bone: FloatArray) -> FloatArray:
    """From hanging straight down."""
    return np.degrees(np.arctan2(length(bone[::2]), -bone[1]))


def _swing(one: FloatArray, other: FloatArray) -> FloatArray:
    """The turn about the vertical, to the left and forwards, without what only follows from the lift."""
    one, other = one[::2], other[::2]
    chord = (unit(other) - unit(one)) * np.minimum(length(one), length(other))
    return unit(chord) * np.degrees(2 * np.arcsin((length(chord) / 2).clip(max=1)))


def _angle(one: FloatArray, other: FloatArray) -> FloatArray:
    return np.degrees(np.arccos(dot(unit(one), unit(other)).clip(-1, 1)))
