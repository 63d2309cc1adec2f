"""Points that contradict the skeleton: a bone far over its length, or a limb that leaps away and back."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from workers.motion.anatomy import quantile
from workers.motion.corrections import NO_CORRECTIONS, Corrections, Mark
from workers.motion.marking import honouring_marks
from workers.motion.motion import Motion
from workers.motion.performance import without_estimates
from workers.motion.skeletons import ARM, LEG, LIMB_JOINTS, LIMB_TOPS, SIDES, both, parents_in
from workers.motion.storage import frames_of
from workers.types import BoolArray, FloatArray

# Distances are in limb lengths: the mean length of the arms' and legs' bones, about 35 cm.
STRETCH = 1.7
LEAST_EXCESS = 0.4
LEAP = 0.6
JITTERS = 1.5  # a leap must also stand out from how much the joint's tracking usually jerks
OPPOSED = -0.3  # the cosine between a leap away and a leap back
LEAP_FPS = 25  # between slower frames, honest movement goes further
FOLLOWING_LEAP = 0.35  # enough for the joint above one that leaps to be taken too
LONGEST_ABSENCE_SECONDS = 5
JOINED_SECONDS = 0.2
SECTION_POINTS = 500_000  # examined at once, so that memory does not grow with the clip
LONG_BONES = [
    (f"{side}_{upper}", f"{side}_{lower}")
    for side in SIDES
    for limb in (ARM, LEG)
    for upper, lower in pairwise(limb)
]


class Suspect(NamedTuple):
    mark: Mark
    """In the frames of the motion that was examined."""
    reason: str


def find_suspects(motion: Motion, corrections: Corrections = NO_CORRECTIONS) -> list[Suspect]:
    """Spans that are worth marking, in order of time. Each names the highest joint that is out of place.

    The motion may be an opened one. What its `corrections` mark already is passed over.
    """
    length = max(SECTION_POINTS // len(motion.skeleton.joints), 1)
    margin = round((LONGEST_ABSENCE_SECONDS + 1) * motion.fps)
    sample = None
    if motion.frames > length:
        sample = without_estimates(
            frames_of(motion, slice(None, None, 2 * motion.frames // length))
        ).positions
    suspects: list[Suspect] = []
    reaching: dict[tuple[tuple[str, ...], int], int] = {}
    for own in range(0, motion.frames, length):
        first = max(own - margin, 0)
        section = honouring_marks(frames_of(motion, slice(first, own + length + margin)), corrections, first)
        for mark, reason in _in_section(without_estimates(section), sample):
            start, stop = max(first + mark.start, own), min(first + mark.stop, own + length)
            if start >= stop:
                continue
            number = reaching.pop((mark.joints, start), len(suspects))
            if number < len(suspects):  # it began in the section before
                start, reason = suspects[number].mark.start, suspects[number].reason
            suspects[number : number + 1] = [Suspect(Mark(start, stop, mark.joints), reason)]
            reaching[mark.joints, stop] = number
    return suspects


def _in_section(motion: Motion, sample: FloatArray | None) -> list[Suspect]:
    """Bones' usual lengths are those of a `sample` of the whole clip, if the section is not all of it."""
    joints, parents, positions = motion.skeleton.joints, parents_in(motion.skeleton), motion.positions
    sample = positions if sample is None else sample
    size, sampled_size = (_body_size(each, sample, joints) for each in (positions, sample))
    if size is None or sampled_size is None:
        return []
    stretched = np.zeros(positions.shape[:2], bool)
    for child, parent in parents.items():
        usual = quantile(
            _lengths(sample, parent, child) / sampled_size, 0.5 if motion.dimensions == 3 else 0.8
        )
        stretched[:, child] = _lengths(positions, parent, child) / size > np.maximum(
            STRETCH * usual, usual + LEAST_EXCESS
        )
    absent = _absent(positions, joints, parents, size, motion.fps)
    limbs = {top: limb for limb, top in LIMB_TOPS.items()}
    suspects = []
    for joint, start, stop in _highest(stretched | absent, parents, round(JOINED_SECONDS * motion.fps)):
        leaps = absent[start:stop, joint].any()
        reason = "It leaps away and back." if leaps else "A bone is far longer than elsewhere."
        suspects.append(Suspect(Mark(start, stop, (limbs.get(joints[joint], joints[joint]),)), reason))
    return sorted(suspects, key=lambda suspect: suspect.mark.start)


def _runs(flags: BoolArray) -> list[list[int]]:
    return np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2).tolist()


def _lengths(positions: FloatArray, start: int, end: int) -> FloatArray:
    return np.linalg.norm(positions[:, end] - positions[:, start], axis=1)


def _body_size(positions: FloatArray, sample: FloatArray, joints: tuple[str, ...]) -> FloatArray | None:
    """A limb length in each frame. In a picture it grows as the dancer nears. None without named limbs."""
    bones = [[*map(joints.index, ends)] for ends in LONG_BONES if set(ends) <= set(joints)]
    if not bones:
        return None
    lengths, sampled = (
        np.column_stack([_lengths(each, *bone) for bone in bones]) for each in (positions, sample)
    )
    usual = quantile(sampled, 0.75)
    if not (seen := usual > 0).any():
        return None
    size = np.full(len(positions), usual[seen].mean())
    if positions.shape[2] == 2:
        # Turning only shortens a bone, and one misplaced limb holds a quarter of them.
        nearness = quantile((lengths[:, seen] / usual[seen]).T, 0.6)
        size *= np.fmax(nearness, 1)
    return size


def _absent(
    positions: FloatArray, joints: tuple[str, ...], parents: dict[int, int], size: FloatArray, fps: float
) -> BoolArray:
    """The frames between a leap from the trunk and the leap back."""
    absent = np.zeros(positions.shape[:2], bool)
    trunk = [joints.index(joint) for joint in both("shoulder", "hip") if joint in joints]
    if not trunk or len(positions) < 3:
        return absent
    travel = quantile(np.diff(positions[:, trunk], axis=0).swapaxes(0, 1), 0.5)
    scale = size[1:, None] * max(1, LEAP_FPS / fps)
    steps = {
        joint: (np.diff(positions[:, joint], axis=0) - travel) / scale
        for joint in (joints.index(name) for name in LIMB_JOINTS if name in joints)
    }
    leaps = {joint: _sudden(path) for joint, path in steps.items()}
    for joint, leap in leaps.items():
        jitter = float(quantile(np.linalg.norm(np.diff(steps[joint], axis=0), axis=1), 0.9))
        for away, back in _there_and_back(leap, LEAP + JITTERS * jitter, LONGEST_ABSENCE_SECONDS * fps):
            top = joint
            while (above := parents.get(top)) in leaps:
                if not (np.linalg.norm(leaps[above][[away, back]], axis=1) > FOLLOWING_LEAP).all():
                    break
                top = above
            absent[away + 1 : back + 1, top] = True
    return absent


def _sudden(steps: FloatArray) -> FloatArray:
    """What each long step has beyond the steps around it, so that fast but smooth movement leaves nothing."""
    long = np.flatnonzero(np.linalg.norm(steps, axis=1) > FOLLOWING_LEAP)
    around = steps[np.clip(long + np.array([[-2], [-1], [0], [1], [2]]), 0, len(steps) - 1)]
    sudden = np.zeros_like(steps)
    sudden[long] = steps[long] - quantile(around, 0.5)
    return sudden


def _there_and_back(leaps: FloatArray, least: float, longest: float) -> Iterator[tuple[int, int]]:
    """Each leap with the next that opposes it and is of a like length."""
    lengths = np.linalg.norm(leaps, axis=1)
    steps, last = np.flatnonzero(lengths > least), -1
    for index, away in enumerate(steps.tolist()):
        later = steps[index + 1 : np.searchsorted(steps, away + longest, side="right")]
        is_opposed = leaps[later] @ leaps[away] < OPPOSED * lengths[later] * lengths[away]
        backs = later[is_opposed & (np.abs(np.log2(lengths[later] / lengths[away])) < 1)]
        if away > last and len(backs):
            yield away, (last := int(backs[0]))


def _highest(wrong: BoolArray, parents: dict[int, int], joined: int) -> Iterator[tuple[int, int, int]]:
    """Each joint's runs of wrong frames. A joint above it takes over those in or beside a run of its own."""
    from scipy.ndimage import maximum_filter1d  # slow to load, and the web process imports this module

    wrong = wrong.copy()
    near = maximum_filter1d(wrong, 2 * joined + 1, axis=0)
    for joint in np.flatnonzero(wrong.any(axis=0)).tolist():
        above = joint
        frames, holder = np.flatnonzero(wrong[:, joint]), np.full(wrong[:, joint].sum(), joint)
        while (above := parents.get(above, -1)) >= 0:
            holder[near[frames, above]] = above
        wrong[frames, joint] = False
        wrong[frames, holder] = True
    for joint, column in enumerate(wrong.T):
        for (_, stop), (start, _) in pairwise(_runs(column)):
            column[stop:start] = start - stop <= joined
        yield from ((joint, start, stop) for start, stop in _runs(column))
