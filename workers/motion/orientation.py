"""From a file's axes to ours: Y up, right-handed, and the same scale along each."""

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Self

import numpy as np

from workers.errors import InputError
from workers.motion.anatomy import extents, quantile, sample_frames, unit
from workers.motion.capture import Capture
from workers.motion.corrections import Corrections
from workers.motion.motion import Skeleton
from workers.motion.skeletons import CANONICAL_JOINTS, LEG, SIDES, both
from workers.types import FloatArray, IntArray

# For each up axis, our x, y and z as the file's axes, counted from 1 and signed.
_ROTATIONS = {
    "y": (1, 2, 3),
    "-y": (1, -2, -3),
    "z": (1, 3, -2),
    "-z": (1, -3, 2),
    "x": (-2, 1, 3),
    "-x": (2, -1, 3),
}
_FLAT_AXES = {"y": (1, 2), "-y": (1, -2), "x": (2, 1), "-x": (2, -1)}
_ADULT_METRES = {
    (start.format(side), end.format(side)): length
    for start, end, length in [
        ("{}_shoulder", "{}_elbow", 0.28),
        ("{}_elbow", "{}_wrist", 0.26),
        ("{}_hip", "{}_knee", 0.42),
        ("{}_knee", "{}_ankle", 0.41),
        ("{}_shoulder", "{}_hip", 0.52),
        ("left_shoulder", "right_shoulder", 0.35),
    ]
    for side in SIDES
}
_UNITS = {"m": 1, "cm": 100, "mm": 1000}
_ASPECTS = {"1:1": 1.0, "9:16": 9 / 16, "3:4": 3 / 4, "4:3": 4 / 3, "16:9": 16 / 9}
_DEPTH_SCALES = (1.0, 0.7, 0.5, 0.35, 0.25)
MIRROR_EVIDENCE = 0.15
SWAP_EVIDENCE = 0.35
FEWEST_FLAT_POINTS = 6
FEWEST_SCALED_BONES = 4
ADULT_HEIGHT = 1.75
SMALLEST_BODY, LARGEST_BODY = 0.25, 2.5
"""Over an adult's size. An infant is within them, and a mistake of ten times is not."""


@dataclass(frozen=True)
class Glimpse:
    """A few frames of a clip, enough to tell how it is laid out."""

    points: FloatArray
    joints: tuple[str, ...]

    @classmethod
    def of(cls, points: FloatArray, joints: tuple[str, ...]) -> Self:
        """Without props and roots that are no part of the body, if we can tell."""
        known, names = _of_the_body(joints)
        return cls(sample_frames(points).take(known, axis=1), names)

    def centre(self, *joints: str) -> FloatArray:
        """Midway between those of the joints that exist, shape (frames, dimensions); NaN if none does."""
        indices = [self.joints.index(joint) for joint in joints if joint in self.joints]
        if not indices:
            return np.full(self.points.shape[::2], np.nan)
        first, *others = (self.points[:, index] for index in indices)
        return sum(others, first) / len(indices) if others else first

    @cached_property
    def upward(self) -> FloatArray:
        """In each frame, a unit vector from the feet towards the shoulders, as far as they are seen."""
        hips = self.centre(*both("hip"))
        halves = np.stack([self.centre(*both("shoulder")) - hips, hips - self.centre(*both("ankle"))])
        return unit(_mean(halves))

    @cached_property
    def leftward(self) -> FloatArray:
        return self.centre("left_hip", "left_shoulder") - self.centre("right_hip", "right_shoulder")

    @cached_property
    def fits_unit_square(self) -> bool:
        flat = self.points[..., :2]
        return bool((flat < -0.05).mean() < 0.03 and (flat > 1.25).mean() < 0.1)

    def scales(self, stretch: tuple[float, ...] = (1, 1, 1)) -> FloatArray:
        """Each long bone's full length over an adult's, with the axes stretched."""
        starts, ends, adult = _long_bones(self.joints)
        squares = np.square(self.points.take(starts, axis=1) - self.points.take(ends, axis=1))
        return (
            np.sqrt(quantile(squares @ np.square(stretch[: self.points.shape[2]], dtype=float), 0.9)) / adult
        )


@lru_cache(maxsize=64)
def _of_the_body(joints: tuple[str, ...]) -> tuple[IntArray, tuple[str, ...]]:
    known = [index for index, joint in enumerate(joints) if joint in CANONICAL_JOINTS]
    known = known if len(known) > 3 else list(range(len(joints)))
    return np.array(known, int), tuple(joints[index] for index in known)


@lru_cache(maxsize=64)
def _long_bones(joints: tuple[str, ...]) -> tuple[IntArray, IntArray, FloatArray]:
    """Where each starts and ends, and an adult's length of it."""
    bones = [bone for bone in _ADULT_METRES if bone[0] in joints and bone[1] in joints]
    starts, ends = (np.array([joints.index(bone[end]) for bone in bones], int) for end in (0, 1))
    return starts, ends, np.array([_ADULT_METRES[bone] for bone in bones])


def is_hip_centred(points: FloatArray, joints: tuple[str, ...]) -> bool:
    """Whether the hips stay at the origin."""
    sample = points[:: max(1, len(points) // 8)]
    reach = np.fmax.reduce(np.abs(sample), axis=None, initial=0)
    for names in (both("hip"), ("pelvis",)):
        if all(name in joints for name in names):
            centre = sample[:, [joints.index(name) for name in names]].sum(axis=1) / len(names)
            if np.fmax.reduce(np.abs(centre), axis=None, initial=np.nan) < 0.04 * reach:
                return True
    return False


def without_empty_axis(capture: Capture) -> Capture:
    """Formats that must have three coordinates hold a flat pose with one that is always zero or empty."""
    points = capture.points
    if points.shape[2] != 3 or points.shape[1] < FEWEST_FLAT_POINTS or capture.bones:
        return capture
    sample = points[:: max(1, len(points) // 8)]
    unused = [axis for axis in range(3) if _is_unused(sample[..., axis]) and _is_unused(points[..., axis])]
    if len(unused) != 1 or (capture.up_axis and (unused != [2] or "z" in capture.up_axis)):
        return capture
    return capture.noting(
        f"Took the clip as 2D, since its {'xyz'[unused[0]]} is zero or empty throughout.",
        points=np.delete(points, unused[0], axis=2),
    )


def _is_unused(values: FloatArray) -> bool:
    return not (np.abs(values) > 0).any()


def upright(capture: Capture, skeleton: Skeleton, corrections: Corrections) -> Capture:
    if capture.up_axis and not capture.units:
        return _turned(capture, corrections.up_axis or capture.up_axis)
    glimpse = Glimpse.of(capture.points, skeleton.joints)
    capture = _without_false_units(capture, glimpse)
    if capture.up_axis:
        return _turned(capture, corrections.up_axis or capture.up_axis)
    up_axis = corrections.up_axis or _up_axis(glimpse)
    is_share_of_picture = up_axis in ("-y", "-x") and glimpse.fits_unit_square
    capture, glimpse = (
        _turned(capture, up_axis),
        Glimpse(_in_our_axes(glimpse.points, up_axis), glimpse.joints),
    )
    is_flat = glimpse.points.shape[2] == 2
    scale = quantile(glimpse.scales(), 0.5)
    is_mediapipe = skeleton.scheme.startswith("MediaPipe")
    if is_share_of_picture:
        capture, glimpse = _widened(capture, glimpse, corrections.aspect or capture.aspect)
    elif not capture.units and (is_flat or is_mediapipe) and scale > 10:
        capture = replace(capture, units="px")
    elif not capture.units and not is_flat:
        capture = replace(
            capture, units=next((unit for unit in _UNITS if 0.6 < scale / _UNITS[unit] < 1.4), "")
        )
    if is_mediapipe and not is_flat and (is_share_of_picture or capture.units == "px"):
        capture, glimpse = _flattened(capture, glimpse)
    if not (is_flat or capture.is_right_handed) and _handedness(glimpse) < -MIRROR_EVIDENCE:
        capture, _ = _stretched(
            capture, glimpse, (1, 1, -1), "Reversed z, since the file's axes are left-handed."
        )
    return capture


def _without_false_units(capture: Capture, glimpse: Glimpse) -> Capture:
    if capture.units not in _UNITS or np.isfinite(scales := glimpse.scales()).sum() < FEWEST_SCALED_BONES:
        return capture
    size = float(quantile(scales, 0.5)) / _UNITS[capture.units]
    if SMALLEST_BODY < size < LARGEST_BODY:
        return capture
    height = f"{size * ADULT_HEIGHT:.3g} m"
    return capture.noting(
        f"Did not believe the file's unit, {capture.units}, by which the dancer is {height} tall.", units=""
    )


def _turned(capture: Capture, up_axis: str) -> Capture:
    if up_axis == "y":
        return capture
    if capture.points.shape[2] == 2 and up_axis not in _FLAT_AXES:
        raise InputError("The clip is flat and has no z axis; choose x or y as its up axis.")
    note = f"Stood the clip upright: the file's up axis is {up_axis.upper()}."
    return capture.noting(note, points=_in_our_axes(capture.points, up_axis))


def _in_our_axes(points: FloatArray, up_axis: str) -> FloatArray:
    turned = np.empty_like(points)
    for ours, theirs in enumerate((_ROTATIONS if points.shape[2] == 3 else _FLAT_AXES)[up_axis]):
        np.multiply(points[..., abs(theirs) - 1], 1 if theirs > 0 else -1, out=turned[..., ours])
    return turned


def _up_axis(glimpse: Glimpse) -> str:
    """The direction that the body mostly points in, unless there is a floor that it lies on."""
    is_flat = glimpse.points.shape[2] == 2
    upward = _mean(glimpse.upward)
    if not upward.any():
        if is_flat or (glimpse.fits_unit_square and len(glimpse.joints) > 3):
            return "-y"
        _, height, depth = _mean(extents(glimpse.points))
        return "z" if depth > 1.5 * height else "y"
    scores = {
        name: upward[abs(axes[1]) - 1] * (1 if axes[1] > 0 else -1)
        for name, axes in (_FLAT_AXES if is_flat else _ROTATIONS).items()
    }
    scores["y"] += 0.25
    scores["-y"] += 0.55 if glimpse.fits_unit_square else 0.25
    if (
        not is_flat
        and max(scores.values()) > scores["y"]
        and not is_hip_centred(glimpse.points, glimpse.joints)
    ):
        for name in "yz":
            scores[name] += 1.1 * _has_floor(glimpse, "xyz".index(name))
    return max(scores, key=scores.__getitem__)


def _has_floor(glimpse: Glimpse, axis: int) -> bool:
    """Whether the body rests on the plane where that axis is zero, as opposed to passing along it."""
    lowest = np.fmin.reduce(glimpse.points[..., axis], axis=1) / np.linalg.norm(
        extents(glimpse.points), axis=1
    )
    touches = (np.abs(lowest) < 0.1).mean() > 0.75
    if not touches or abs(_mean(glimpse.upward)[axis]) > 0.5:
        return bool(touches)
    # Nobody lies with a limb through the floor, nor dances lying on one side throughout.
    is_on_side = abs(_mean(unit(glimpse.leftward))[axis]) > 0.85
    return not is_on_side and (lowest > -0.05).mean() > 0.75


def has_sides_swapped(capture: Capture, skeleton: Skeleton) -> bool:
    """Whether knees, toes and nose point backwards, in a format whose axes cannot be to blame."""
    if not capture.is_right_handed or capture.points.shape[2] != 3:
        return False
    return _handedness(Glimpse.of(capture.points, skeleton.joints)) < -SWAP_EVIDENCE


def _handedness(glimpse: Glimpse) -> float:
    """Near 1 if the face, knees and toes are at the front that left and up imply; near -1 in a mirror."""
    leftward = glimpse.leftward
    forward = unit(np.cross(leftward, glimpse.upward))
    legs = np.array([glimpse.centre(joint) for joint in both(*LEG, "toe")]).reshape(4, 2, *leftward.shape)
    thighs, shins, feet = unit(legs[1:] - legs[:-1])
    face = unit(glimpse.centre("nose") - glimpse.centre(*both("ear")))
    bends = np.vecdot(np.cross(thighs, shins), unit(leftward))
    return float(_mean(np.concatenate([np.vecdot(face, forward), *bends, *np.vecdot(feet, forward)])))


def _widened(capture: Capture, glimpse: Glimpse, aspect: float | None) -> tuple[Capture, Glimpse]:
    """For coordinates that are shares of a picture's width and height, with depth scaled like the width."""
    if aspect:
        note = f"Scaled x by {aspect:.3g}, the picture's width over its height."
    else:
        shape = min(_ASPECTS, key=lambda shape: _disproportion(glimpse, (_ASPECTS[shape], 1, 0)))
        aspect, note = _ASPECTS[shape], f"Took the picture to be {shape}, going by the body's proportions."
    return _stretched(capture, glimpse, (aspect, 1, aspect), note)


def _flattened(capture: Capture, glimpse: Glimpse) -> tuple[Capture, Glimpse]:
    """The depth in MediaPipe's picture coordinates is often several times too large for the limbs."""
    in_plane = quantile(glimpse.scales((1, 1, 0)), 0.5)
    fitting = (
        depth for depth in _DEPTH_SCALES if not quantile(glimpse.scales((1, 1, depth)), 0.5) > 1.2 * in_plane
    )
    if (depth := next(fitting, _DEPTH_SCALES[-1])) == 1:
        return capture, glimpse
    return _stretched(
        capture, glimpse, (1, 1, depth), f"Scaled z by {depth}, so that the limbs keep their length."
    )


def _disproportion(glimpse: Glimpse, stretch: tuple[float, ...]) -> float:
    logarithms = np.log(glimpse.scales(stretch))
    return float(_mean((logarithms - _mean(logarithms)) ** 2))


def _stretched(
    capture: Capture, glimpse: Glimpse, stretch: tuple[float, ...], note: str
) -> tuple[Capture, Glimpse]:
    factors = np.array(stretch[: glimpse.points.shape[2]], np.float32)
    return capture.noting(note, points=capture.points * factors), Glimpse(
        glimpse.points * factors, glimpse.joints
    )


def _mean(values: FloatArray) -> FloatArray:
    """Along the first axis, over what is finite; 0 if nothing is."""
    known = np.isfinite(values)
    return np.where(known, values, 0).sum(axis=0) / np.maximum(known.sum(axis=0), 1)
