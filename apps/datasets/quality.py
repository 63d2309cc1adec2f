"""A clip's quality timeline: for each joint, where it was seen, filled in or missing."""

from dataclasses import dataclass

import numpy as np

from workers.motion.motion import Motion
from workers.motion.skeletons import LIMB_JOINTS
from workers.types import BoolArray

COLUMNS = 600
ALWAYS_LISTED = ("head", "nose", *LIMB_JOINTS)


@dataclass(frozen=True)
class Row:
    joint: str
    filled: str
    """An SVG path over the timeline's columns, as is the next."""
    missing: str


@dataclass(frozen=True)
class Quality:
    columns: int
    rows: list[Row]
    unlisted: int
    """How many joints have no gaps but those that every joint has."""
    percentages: dict[str, float]

    @classmethod
    def of(cls, motion: Motion) -> "Quality":
        missing = np.isnan(motion.positions[..., 0])
        filled = np.zeros_like(missing) if motion.filled is None else motion.filled
        unseen = missing | filled
        has_own_gaps = (unseen & ~unseen.all(axis=1, keepdims=True)).any(axis=0)
        listed = np.flatnonzero(has_own_gaps | np.isin(motion.skeleton.joints, ALWAYS_LISTED)).tolist() or [0]
        # A column shows the worst of its frames, so that no gap is too short to see.
        starts = np.unique(np.arange(COLUMNS) * motion.frames // COLUMNS)
        marks = [np.logical_or.reduceat(points, starts).T for points in (filled, missing)]
        rows = [
            Row(motion.skeleton.joints[joint], *(bars(mark[joint]) for mark in marks)) for joint in listed
        ]
        shares = {"seen": 1 - unseen.mean(), "filled": filled.mean(), "missing": missing.mean()}
        percentages = {state: 100 * float(share) for state, share in shares.items()}
        return cls(len(starts), rows, len(motion.skeleton.joints) - len(rows), percentages)


def bars(marked: BoolArray) -> str:
    edges = np.flatnonzero(np.diff(marked, prepend=False, append=False)).reshape(-1, 2)
    return "".join(f"M{start} 0H{stop}V1H{start}Z" for start, stop in edges)
