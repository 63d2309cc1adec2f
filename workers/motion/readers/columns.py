"""What the header of a pose table says: which columns are which joint's x, y, z and confidence."""

import re
from collections import defaultdict
from functools import lru_cache

import numpy as np

from workers.motion.capture import Capture
from workers.motion.naming import canonical_names
from workers.motion.readers.vocabulary import BRACKETED, role
from workers.types import FloatArray

JointColumns = dict[str, dict[str, int]]
"""For each joint, the column of each of its channels. A table with a row for each point has one joint, ""."""

CHANNELS = ("x", "y", "z", "confidence", "filled")
_CHANNEL = (
    r"[xyzvc]|vis(?:ibility)?|conf(?:idence)?|score|likelihood|prob(?:ability)?|(?:tracking_?)?state|filled"
)
_STYLES = (
    re.compile(rf"(?P<joint>.*?)[\s_.:/\[-]?(?P<channel>{_CHANNEL})\]?", re.IGNORECASE),
    re.compile(rf"(?P<channel>{_CHANNEL})(?:[\s_.:/-]|(?=[\dA-Z]))(?P<joint>.*)", re.IGNORECASE),
)
_NOT_A_PLACE = re.compile(r"rot(ation)?\b|orientation|quat|veloc|accel|b?box", re.IGNORECASE)
_PLACE = re.compile(r"(^|[\s_.:/-]|(?<=[a-z])(?=P))([Pp]os(ition)?|POS(ITION)?)$")


def joint_columns(header: list[str]) -> JointColumns:
    """Empty unless the header has an x and a y for something."""
    names = list(map(_without_unit, header))
    joints = max((_in_style(names, style) for style in _STYLES), key=len)
    # Beside world landmarks, those in the picture are the lesser; beside the pose, so are face and hands.
    for word in ("world", "pose"):
        marked = {
            _without(word, joint): columns for joint, columns in joints.items() if word in joint.lower()
        }
        if len(marked) > 3 or 4 * len(marked) >= len(joints):  # and not just a rig's root, such as worldbody
            joints = marked
    is_row_per_point = "" in joints or (len(joints) <= 3 and "joint" in map(role, names))
    return {"": joints.get("") or next(iter(joints.values()))} if joints and is_row_per_point else joints


@lru_cache(maxsize=4096)
def _without_unit(name: str) -> str:
    return name if re.search(r"\[[xyz]]$", name) else BRACKETED.sub("", name)[:200]


def _without(word: str, name: str) -> str:
    return re.sub(word, "", name, flags=re.IGNORECASE).strip(" _.")


def _in_style(names: list[str], style: re.Pattern[str]) -> JointColumns:
    joints: JointColumns = defaultdict(dict)
    for column, name in enumerate(names):
        if found := _joint_and_channel(name, style):
            joints[found[0]].setdefault(found[1], column)
    return {joint: columns for joint, columns in joints.items() if "x" in columns and "y" in columns}


@lru_cache(maxsize=4096)
def _joint_and_channel(name: str, style: re.Pattern[str]) -> tuple[str, str] | None:
    if not (match := style.fullmatch(name)) or _NOT_A_PLACE.search(match["joint"]):
        return None
    return _PLACE.sub("", match["joint"]).strip(" _.'"), role(match["channel"]) or match["channel"].lower()


def merged_header(axes: list[str], above: list[list[str]]) -> list[str]:
    """One header from a row of bare x, y, z and the rows above it, one of which has the joints' names."""
    first_axes = [column for column, cell in enumerate(axes) if re.fullmatch(r"x\d*", cell, re.IGNORECASE)]
    if len(first_axes) < 2:
        return axes
    candidates = []
    for row in above:
        spread = filled_rightwards(row, len(axes))
        names = tuple(spread[column] for column in first_axes)
        is_of_joints = row[0].lower() == "bodyparts" or len(set(names)) > len(names) / 3
        if is_of_joints and len(set(names)) > 1 and all(names):
            candidates.append((len(canonical_names(names)), len(set(names)), spread))
    if not candidates:
        return axes
    joints = max(candidates, key=lambda candidate: candidate[:2])[2]
    joints = _with_people(joints, first_axes, above)
    kinds = next((row for row in above if "Position" in row and len(row) >= len(axes)), [""] * len(axes))
    first = next(column for column, cell in enumerate(axes) if re.fullmatch(r"[xyz]\d*", cell, re.IGNORECASE))
    return [
        cell
        if column < first
        else f"{joints[column]} {kinds[column]}".strip() + "_" + cell.rstrip("0123456789")
        for column, cell in enumerate(axes)
    ]


def _with_people(joints: list[str], first_axes: list[int], above: list[list[str]]) -> list[str]:
    """Joints that come again, as `person:joint` if another row says whose they are, as DeepLabCut's does."""
    if len({joints[column] for column in first_axes}) < len(first_axes):
        for row in above:
            people = filled_rightwards(row, len(joints))
            names = [f"{person}:{joint}" for person, joint in zip(people, joints, strict=False)]
            is_of_quantities = "Position" in row or any(map(_NOT_A_PLACE.search, row))
            persons, points = (len({cells[column] for column in first_axes}) for cells in (people, names))
            if persons < points == len(first_axes) and not is_of_quantities:
                return names
    return joints


def filled_rightwards(row: list[str], width: int) -> list[str]:
    """A name stands over its joint's first column only."""
    filled = [""]
    for cell in row + [""] * (width - len(row)):
        filled.append(cell or filled[-1])
    return filled[1:]


def capture_from_channels(values: FloatArray, names: tuple[str, ...]) -> Capture:
    """From shape (poses, joints, channels) in the order of `CHANNELS`, NaN for any that the file lacks."""
    z, confidence, filled = (values[..., n] if n < values.shape[2] else None for n in (2, 3, 4))
    has_depth = z is not None and (np.abs(z) > 0).any()
    return Capture(
        values[..., : 3 if has_depth else 2],
        None if confidence is None or np.isnan(confidence).all() else confidence,
        names,
        filled=filled == 1 if filled is not None and (filled == 1).any() else None,
    )
