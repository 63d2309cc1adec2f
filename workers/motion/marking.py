"""Marking points as wrongly tracked. A mark takes all that hangs from its joints."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from workers.errors import InputError
from workers.motion.anatomy import distance_spreads
from workers.motion.capture import Capture
from workers.motion.corrections import Corrections, Mark
from workers.motion.motion import Motion, Skeleton
from workers.motion.performance import observed_points
from workers.motion.skeletons import LIMB_TOPS, parents_in
from workers.names import composed
from workers.types import BoolArray, FloatArray


def hanging_from(names: Iterable[str], skeleton: Skeleton, positions: FloatArray) -> list[int]:
    """The named joints or limbs, and every point beyond them."""
    joints, taken = list(map(composed, skeleton.joints)), set()
    for name in map(composed, names):
        if (joint := name if name in joints else LIMB_TOPS.get(name)) not in joints:
            raise InputError(f"The clip has no joint {name!r} to mark as missing; choose one of its joints.")
        taken.add(joints.index(joint))
    parents = parents_in(skeleton) | _carriers(skeleton, positions)
    while beyond := {child for child, parent in parents.items() if parent in taken} - taken:
        taken |= beyond
    return sorted(taken)


def _carriers(skeleton: Skeleton, positions: FloatArray) -> dict[int, int]:
    """For each point without a bone, such as a finger or a marker, the joint that it stays closest to."""
    jointed = sorted({end for bone in skeleton.bones for end in bone})
    loose = sorted(set(range(len(skeleton.joints))) - set(jointed))
    if not (skeleton.scheme and jointed and loose):
        return {}
    distances = sum(distance_spreads(positions))[np.ix_(loose, jointed)]  # type: ignore[index]
    return {
        point: jointed[np.nanargmin(row)]
        for point, row in zip(loose, distances, strict=True)
        if np.isfinite(row).any()
    }


def _marked(
    marks: Iterable[Mark], skeleton: Skeleton, positions: FloatArray, first_frame: int = 0
) -> BoolArray:
    """Shape (frames, joints): the points that the marks take."""
    marked, taken = np.zeros(positions.shape[:2], bool), dict[tuple[str, ...], list[int]]()
    for mark in marks:
        if len(frames := marked[max(mark.start - first_frame, 0) : max(mark.stop - first_frame, 0)]):
            if mark.joints not in taken:
                taken[mark.joints] = hanging_from(mark.joints or skeleton.joints, skeleton, positions)
            frames[:, taken[mark.joints]] = True
    return marked


def with_marks_missing(capture: Capture, skeleton: Skeleton, corrections: Corrections) -> Capture:
    if not corrections.missing:
        return capture
    for mark in corrections.missing:
        if mark.start >= len(capture.points):
            raise InputError(
                f"The clip has {len(capture.points)} frames; mark a span that starts within them."
            )
        capture = capture.noting(
            f"Marked {mark.subject} as missing in frames {mark.start} to {mark.stop - 1}."
        )
    marked = _marked(corrections.missing, skeleton, capture.points)
    return replace(capture, points=np.where(marked[..., None], np.nan, capture.points))


def honouring_marks(motion: Motion, corrections: Corrections, start: int = 0) -> Motion:
    """A stored clip, or its frames from `start`, without the observed points that its marks take.

    Release 0.1.0 took the named joints alone.
    """
    if not corrections.missing:
        return motion
    first_frame = start + (corrections.trim[0] if corrections.trim else 0)
    left_in = _marked(corrections.missing, motion.skeleton, motion.positions, first_frame) & observed_points(
        motion
    )
    return (
        replace(motion, positions=np.where(left_in[..., None], np.nan, motion.positions))
        if left_in.any()
        else motion
    )
