"""A clip's quality timeline: for each joint, where it was seen, filled in or missing."""

from dataclasses import dataclass

import numpy as np

from workers.motion.corrections import NO_CORRECTIONS, Corrections
from workers.motion.marking import honouring_marks
from workers.motion.motion import Motion
from workers.motion.performance import blocks
from workers.motion.skeletons import LIMB_JOINTS
from workers.motion.storage import frames_of
from workers.types import BoolArray

COLUMNS = 600
ALWAYS_LISTED = ("head", "nose", *LIMB_JOINTS)


@dataclass(frozen=True)
class JointTimeline:
    joint: str
    filled: str
    """An SVG path over the timeline's columns, as is the next."""
    missing: str


@dataclass(frozen=True)
class Quality:
    columns: int
    rows: list[JointTimeline]
    unlisted: int
    """How many joints have no gaps but those that every joint has."""
    percentages: dict[str, float]

    @classmethod
    def of(cls, motion: Motion, corrections: Corrections = NO_CORRECTIONS) -> "Quality":
        """The motion may be an opened one."""
        names, starts = motion.skeleton.joints, np.unique(np.arange(COLUMNS) * motion.frames // COLUMNS)
        columns, counts = np.zeros((2, len(starts), len(names)), bool), np.zeros(3)
        is_listed = np.isin(names, ALWAYS_LISTED)
        for block in blocks(motion.frames):
            part = honouring_marks(frames_of(motion, block), corrections, block.start)
            missing = np.isnan(part.positions[..., 0])
            filled = np.zeros_like(missing) if part.filled is None else part.filled
            unseen = missing | filled
            is_listed |= (unseen & ~unseen.all(axis=1, keepdims=True)).any(axis=0)
            counts += [np.count_nonzero(points) for points in (~unseen, filled, missing)]
            # A column shows the worst of its frames, so that no gap is too short to see.
            of_frames = np.searchsorted(starts, range(block.start, block.stop), "right") - 1
            own, firsts = np.unique(of_frames, return_index=True)
            columns[:, own] |= np.logical_or.reduceat([filled, missing], firsts, axis=1)
        rows = [
            JointTimeline(names[joint], *map(bars, columns[..., joint]))
            for joint in np.flatnonzero(is_listed).tolist() or [0]
        ]
        percentages = (100 * counts / (motion.frames * len(names))).tolist()
        states = dict(zip(("seen", "filled", "missing"), percentages, strict=True))
        return cls(len(starts), rows, len(names) - len(rows), states)


def bars(marked: BoolArray) -> str:
    edges = np.flatnonzero(np.diff(marked, prepend=False, append=False)).reshape(-1, 2)
    return "".join(f"M{start} 0H{stop}V1H{start}Z" for start, stop in edges)
