"""Which point is which joint: by name, by a known layout, from markers, or as the user says."""

import re

import numpy as np

from workers.errors import InputError
from workers.motion.anatomy import best_scheme, rigid_bones
from workers.motion.capture import Capture
from workers.motion.corrections import Corrections
from workers.motion.markers import joint_centres
from workers.motion.motion import Skeleton
from workers.motion.naming import canonical_names, rig_name
from workers.motion.skeletons import CANONICAL_JOINTS, LIMB_JOINTS, SCHEMES, bones_between, scheme_skeleton

NUMBERED = re.compile(r"\D*(\d{1,4})\D*")


def source_names(capture: Capture) -> tuple[str, ...]:
    names = capture.names or ("",) * capture.points.shape[1]
    return tuple(
        f"joint_{name or index}" if not name or name.isdecimal() else name for index, name in enumerate(names)
    )


def with_joint_centres(capture: Capture) -> Capture:
    """A capture of surface markers gains the joints between them."""
    if not capture.names or capture.bones or capture.filled is not None or capture.points.shape[2] != 3:
        return capture
    # A marker called "thigh" is a worse hip than the one that the pelvis gives.
    named = {joint for joint in canonical_names(capture.names).values() if not joint.endswith("_hip")}
    centres = {
        joint: path
        for joint, path in joint_centres(capture.points, capture.names).items()
        if joint not in named and joint not in capture.names
    }
    if not centres:
        return capture
    return capture.noting(
        f"Estimated {len(centres)} joint centres from the markers around them.",
        points=np.concatenate([capture.points, np.stack(list(centres.values()), axis=1)], axis=1),
        names=(*capture.names, *centres),
        scheme="Surface markers",
    )


def recognise(capture: Capture, corrections: Corrections) -> Skeleton:
    if capture.scheme in SCHEMES and not (capture.names or corrections.scheme or corrections.joint_names):
        return scheme_skeleton(capture.scheme)
    originals = source_names(capture)
    scheme, found = _automatic_names(capture, originals, corrections.scheme)
    if given := _given_names(originals, found, corrections.joint_names):
        scheme = scheme or "Named by the user"
        found = {index: name for index, name in found.items() if name not in given.values()} | given
    joints = _unique(originals, found)
    bones = capture.bones or (bones_between(joints) if found else rigid_bones(capture.points))
    if capture.bones and "pelvis" in joints and joints[0] not in CANONICAL_JOINTS:
        bones = tuple(bone for bone in bones if bone != (0, joints.index("pelvis")))  # a tether to the floor
    return Skeleton(joints, bones, scheme)


def _automatic_names(capture: Capture, originals: tuple[str, ...], scheme: str) -> tuple[str, dict[int, str]]:
    found = canonical_names(originals)
    if not scheme and set(found.values()) & set(LIMB_JOINTS):
        same = (name for name, joints in SCHEMES.items() if dict(enumerate(joints)) == found)
        return capture.scheme or rig_name(originals) or next(same, "Named joints"), found
    numbers = _subset_numbers(originals)
    scheme = scheme or best_scheme(capture.points, numbers)[0]
    if not scheme:
        return "", {}
    joints = SCHEMES[scheme]
    if len(joints) != len(originals) if numbers is None else len(joints) <= max(numbers):
        raise InputError(
            f"{scheme} has {len(joints)} joints and the file has {len(originals)}; choose another."
        )
    return scheme, dict(enumerate(joints if numbers is None else (joints[number] for number in numbers)))


def _subset_numbers(names: tuple[str, ...]) -> list[int] | None:
    """The joints' numbers, unless they simply count up from 0 or 1."""
    numbers = [int(match[1]) for name in names if (match := NUMBERED.fullmatch(name))]
    if len(set(numbers)) < len(names):
        return None
    return None if numbers in (list(range(len(names))), list(range(1, len(names) + 1))) else numbers


def _given_names(originals: tuple[str, ...], found: dict[int, str], names: dict[str, str]) -> dict[int, str]:
    indices = {str(index): index for index in range(len(originals))}
    indices |= {name: index for index, name in found.items()}
    indices |= {name: index for index, name in enumerate(originals)}
    for joint in names.keys() - indices.keys():
        raise InputError(f"The file has no joint {joint!r}; give its name in the file or its index from 0.")
    return {indices[joint]: name for joint, name in names.items()}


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
