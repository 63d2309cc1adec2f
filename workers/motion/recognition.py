"""Which point is which joint: by name, by a known layout, from markers, or as the user says."""

import re
from dataclasses import dataclass

import numpy as np

from workers.errors import InputError
from workers.motion.anatomy import best_scheme, rigid_bones, sample_frames
from workers.motion.capture import Capture
from workers.motion.corrections import Corrections
from workers.motion.markers import joint_centres, placed_joints
from workers.motion.motion import Skeleton
from workers.motion.naming import canonical_names, plain_names, rig_name
from workers.motion.plausibility import CheckedNames, checked_names
from workers.motion.posing import FRAMES_AT_ONCE
from workers.motion.skeletons import (
    ARM,
    CANONICAL_JOINTS,
    LEG,
    LIMB_JOINTS,
    SCHEMES,
    SIDES,
    bones_between,
    scheme_skeleton,
)
from workers.names import composed

NUMBERED = re.compile(r"\D*(\d{1,4})\D*")
MARKERS, BY_USER = "Surface markers", "Named by the user"


@dataclass(frozen=True)
class Recognition:
    skeleton: Skeleton
    notes: tuple[str, ...] = ()
    doubt: str = ""
    """Why the file's names cannot be believed, as a sentence."""


def source_names(capture: Capture) -> tuple[str, ...]:
    names = capture.names or ("",) * capture.points.shape[1]
    return tuple(
        f"joint_{name or index}" if not name or name.isdecimal() else name for index, name in enumerate(names)
    )


def is_from_one_camera(capture: Capture, scheme: str) -> bool:
    """Limbs then seem to shrink as they turn, and any depth is an estimate."""
    return capture.points.shape[2] == 2 or capture.image_points is not None or scheme.startswith("MediaPipe")


def with_joint_centres(capture: Capture) -> Capture:
    """A capture of surface markers gains the joints between them."""
    if not capture.names or capture.bones or capture.filled is not None or capture.points.shape[2] != 3:
        return capture
    named = _truly_named(capture.names)
    joints = [
        joint for joint in placed_joints(capture.names) if joint not in named and joint not in capture.names
    ]
    if not joints:
        return capture
    frames, markers, _ = capture.points.shape
    points = np.empty((frames, markers + len(joints), 3), capture.points.dtype)
    for start in range(0, frames, FRAMES_AT_ONCE):
        block = slice(start, start + FRAMES_AT_ONCE)
        points[block, :markers] = capture.points[block]
        centres = joint_centres(np.asfortranarray(capture.points[block]), capture.names)
        points[block, markers:] = np.stack([centres[joint].T for joint in joints]).transpose(2, 0, 1)
    return capture.noting(
        f"Estimated {len(joints)} joint centres from the markers around them.",
        points=points,
        names=(*capture.names, *joints),
        scheme=MARKERS,
    )


def _truly_named(names: tuple[str, ...]) -> set[str]:
    """A point called LArm or LShin is a marker, unless the whole limb is named, as in a rig."""
    found, plain = canonical_names(names), plain_names(names)
    named = set(found.values())
    literal = {joint for index, joint in found.items() if joint.rpartition("_")[2] in plain[index]}
    for limb in ({f"{side}_{part}" for part in parts} for side in SIDES for parts in (ARM, LEG)):
        if not limb <= named:
            named -= limb - literal
    # A marker on the hip is a worse hip than the one that the pelvis gives.
    return named - {"left_hip", "right_hip"}


def recognise(capture: Capture, corrections: Corrections) -> Recognition:
    if capture.scheme in SCHEMES and not (capture.names or corrections.scheme or corrections.joint_names):
        return Recognition(scheme_skeleton(capture.scheme))
    originals = source_names(capture)
    scheme, checked = _automatic_names(capture, originals, corrections)
    found = checked.names
    if given := _given_names(originals, found, corrections.joint_names):
        scheme = scheme or BY_USER
        found = {index: name for index, name in found.items() if name not in given.values()} | given
    joints = _unique(originals, found)
    bones = capture.bones or (bones_between(joints) if found else rigid_bones(capture.points))
    if capture.bones and "pelvis" in joints and joints[0] not in CANONICAL_JOINTS:
        bones = tuple(bone for bone in bones if bone != (0, joints.index("pelvis")))  # a tether to the floor
    return Recognition(Skeleton(joints, bones, scheme), checked.notes, checked.doubt)


def _automatic_names(
    capture: Capture, originals: tuple[str, ...], corrections: Corrections
) -> tuple[str, CheckedNames]:
    found, scheme = canonical_names(originals), corrections.scheme
    if not scheme and set(found.values()) & set(LIMB_JOINTS):
        same = (name for name, joints in SCHEMES.items() if dict(enumerate(joints)) == found)
        scheme = capture.scheme or rig_name(originals) or next(same, "Named joints")
        if scheme == BY_USER or capture.image_points is not None:  # an export, or our own tracker's
            return scheme, CheckedNames(found)
        bones = capture.bones or bones_between(_unique(originals, found))
        is_measured = not is_from_one_camera(capture, scheme)
        settled = corrections.joint_names.values()
        return scheme, checked_names(sample_frames(capture.points), found, bones, is_measured, settled)
    numbers = _subset_numbers(originals)
    scheme = scheme or best_scheme(capture.points, numbers)[0]
    if not scheme:
        return "", CheckedNames({})
    joints = SCHEMES[scheme]
    if len(joints) != len(originals) if numbers is None else len(joints) <= max(numbers):
        raise InputError(
            f"{scheme} has {len(joints)} joints and the file has {len(originals)}; choose another."
        )
    chosen = joints if numbers is None else (joints[number] for number in numbers)
    return scheme, CheckedNames(dict(enumerate(chosen)))


def _subset_numbers(names: tuple[str, ...]) -> list[int] | None:
    """The joints' numbers, unless they simply count up from 0 or 1."""
    numbers = [int(match[1]) for name in names if (match := NUMBERED.fullmatch(name))]
    if len(set(numbers)) < len(names):
        return None
    return None if numbers in (list(range(len(names))), list(range(1, len(names) + 1))) else numbers


def _given_names(originals: tuple[str, ...], found: dict[int, str], names: dict[str, str]) -> dict[int, str]:
    indices = {str(index): index for index in range(len(originals))}
    indices |= {name: index for index, name in found.items()}
    indices |= {composed(name): index for index, name in enumerate(originals)}
    for joint in set(map(composed, names)) - indices.keys():
        raise InputError(f"The file has no joint {joint!r}; give its name in the file or its index from 0.")
    return {indices[composed(joint)]: name for joint, name in names.items()}


def _unique(originals: tuple[str, ...], found: dict[int, str]) -> tuple[str, ...]:
    """Other joints keep the file's names, numbered where they would repeat or pass for canonical."""
    taken = {*CANONICAL_JOINTS, *found.values()}
    joints = []
    for index, name in enumerate(originals):
        while name in taken:
            name = f"{name}_{index}"
        taken.add(name)
        joints.append(found.get(index, name))
    return tuple(joints)
