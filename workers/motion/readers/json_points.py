"""One pose as JSON spells it: a list or dictionary of points, or a flat list of numbers."""

import math
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np

from workers import limits
from workers.errors import InputError
from workers.motion.capture import Capture
from workers.motion.readers.bare_numbers import FEWEST_JOINTS, capture_from_points, capture_from_rows
from workers.motion.readers.cells import number
from workers.motion.readers.columns import JointColumns, capture_from_channels, joint_columns
from workers.motion.readers.vocabulary import role

FEWEST_FLAT_NUMBERS = 12
PLACE_KEYS = ("position", "Position", "pos", "translation", "coordinates", "xyz")
NAME_KEYS = ("name", "part", "joint", "jointType", "JointType", "label", "id", "index")


def is_number(node: Any) -> bool:
    return type(node) in (int, float)


def is_point(node: Any) -> bool:
    if isinstance(node, list):
        return 2 <= len(node) <= 5 and (is_number(node[0]) or node.count(None) == len(node))
    if not isinstance(node, dict):
        return False
    if "x" in node or "X" in node:
        return ("y" in node or "Y" in node) and not isinstance(node.get("x", node.get("X")), list | dict)
    return any(is_point(node.get(key)) for key in PLACE_KEYS)


def pose_size(node: Any) -> int:
    """Roughly how many points the node holds if it is one pose, or 0."""
    if isinstance(node, list):
        first = next((item for item in node if item is not None), None)
        if is_number(first):
            return len(node) // 3 if len(node) >= FEWEST_FLAT_NUMBERS else 0
        return len(node) if len(node) >= FEWEST_JOINTS and is_point(first) else 0
    points = sum(map(is_point, node.values()))
    if points >= FEWEST_JOINTS:
        return points
    is_record = sum(map(is_number, node.values())) >= FEWEST_FLAT_NUMBERS and _record_joints(tuple(node))
    return len(node) // 3 if is_record else 0


@lru_cache(maxsize=16)
def _record_joints(keys: tuple[str, ...]) -> JointColumns:
    """The joints of a table's row that was saved as a dictionary: `nose_x`, `nose_y` and so on."""
    return joint_columns(list(keys))


def capture_from_poses(poses: list[Any]) -> Capture:
    try:
        if isinstance(poses[0], list) and any(map(is_number, poses[0])):
            return capture_from_rows(np.array(poses, float))
        return _from_points([_points(pose) for pose in poses])
    except (AttributeError, OverflowError, TypeError, ValueError) as error:
        raise InputError(
            "The poses differ in length or are not all numbers; give every frame the same points."
        ) from error


def _points(pose: Any) -> dict[str, Any]:
    if isinstance(pose, list):
        return {_name(point, index): point for index, point in enumerate(pose)}
    if points := {name: point for name, point in pose.items() if is_point(point)}:
        return points
    cells = list(pose.values())
    joints = _record_joints(tuple(pose))
    return {
        joint: {name: cells[column] for name, column in columns.items()} for joint, columns in joints.items()
    }


def _name(point: Any, index: int) -> str:
    keys = (key for key in NAME_KEYS if key in point) if isinstance(point, dict) else iter(())
    return str(point[key]).removesuffix(".0") if (key := next(keys, None)) else str(index)


def _from_points(poses: list[dict[str, Any]]) -> Capture:
    names = list(dict.fromkeys(name for pose in poses for name in pose))
    if all(name.isdecimal() for name in names):
        names.sort(key=lambda name: (len(name), name))
    limits.check_clip_size(len(poses), len(names))
    example = next(point for point in poses[0].values() if point)
    is_bare = isinstance(example, list)
    blank = [math.nan] * (len(example) if is_bare else 4)
    values = np.empty((len(poses), len(names), len(blank)), np.float32)
    for row, pose in enumerate(poses):
        points = map(pose.get, names)
        values[row] = np.array(
            [(point if is_bare else _channels(point)) if point else blank for point in points], float
        )
    if is_bare:
        return replace(capture_from_points(values), names=tuple(names))
    return capture_from_channels(values, tuple(names))


def _channels(point: dict[str, Any]) -> list[Any]:
    """x, y, z and confidence, with None for any that is not there."""
    confidence = next((value for key, value in point.items() if role(key) == "confidence"), None)
    if isinstance(confidence, str):
        confidence = number(confidence)
    place = point if "x" in point else next((point[key] for key in PLACE_KEYS if key in point), point)
    if isinstance(place, list):
        return [*[*place, None][:3], confidence]
    return [*(place.get(axis, place.get(axis.upper())) for axis in "xyz"), confidence]
