"""Fill tracking gaps from the rest of the body and the rest of the performance."""

from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np
from scipy.interpolate import PchipInterpolator

from workers.errors import InputError
from workers.motion.motion import Motion
from workers.reconstruction.anatomy import rigid_tree
from workers.reconstruction.cues import Body
from workers.reconstruction.inference import infer
from workers.reconstruction.performance import present_points
from workers.types import BoolArray, FloatArray, IntArray, Progress, ignore_progress

LONGEST_SECONDS = 5.0
# With the whole body lost there is nothing to infer from, and only a moment can be guessed.
LONGEST_BLIND_SECONDS = 1.0
LEAST_VISIBLE_JOINTS = 3
LEAST_EXAMPLE_FRAMES = 10
RELAXATIONS = 60


@dataclass(frozen=True)
class Gap:
    start: int
    stop: int
    joints: IntArray


def find_gaps(missing: BoolArray) -> list[Gap]:
    """Each joint's runs of missing frames. Joints that vanish and return together share a gap."""
    spans = defaultdict(list)
    for joint, column in enumerate(missing.T):
        for start, stop in (
            np.flatnonzero(np.diff(column, prepend=False, append=False)).reshape(-1, 2).tolist()
        ):
            spans[start, stop].append(joint)
    return [Gap(start, stop, np.array(joints)) for (start, stop), joints in sorted(spans.items())]


def restore(
    motion: Motion, longest_seconds: float = LONGEST_SECONDS, progress: Progress = ignore_progress
) -> Motion:
    """Points that the clip has never change. New ones are marked as filled; longer gaps stay gaps."""
    missing = ~present_points(motion.positions)
    if missing.all():
        raise InputError("The clip shows no joints at all, so there is nothing to restore it from.")
    gaps = [gap for gap in find_gaps(missing) if gap.stop - gap.start <= round(longest_seconds * motion.fps)]
    return fill_gaps(motion, gaps, progress) if gaps else motion


def fill_gaps(motion: Motion, gaps: list[Gap], progress: Progress = ignore_progress) -> Motion:
    body, positions = Body.of(motion), motion.positions.astype(np.float64)
    for done, gap in enumerate(gaps):
        progress(done / len(gaps))
        _fill(positions, body, gap)
    filled = present_points(positions) & ~body.present[: body.frames]
    if motion.dimensions == 3:  # in a picture, bones shorten as they turn
        _keep_bone_lengths(positions, filled, motion)
    return replace(
        motion,
        positions=positions.astype(motion.positions.dtype),
        filled=filled if motion.filled is None else filled | motion.filled,
        history=(
            *motion.history,
            f"Restored {filled.sum():,} missing points from the rest of the performance.",
        ),
    )


def _fill(positions: FloatArray, body: Body, gap: Gap) -> None:
    frames, present = np.arange(gap.start, gap.stop), body.present[: body.frames]
    hidden = gap.joints[present[:, gap.joints].sum(axis=0) > 1]
    visible = np.flatnonzero(present[frames].mean(axis=0) >= 0.9)
    examples = present[:, hidden].all(axis=1).sum()
    if len(hidden) and len(visible) >= LEAST_VISIBLE_JOINTS and examples >= LEAST_EXAMPLE_FRAMES:
        positions[np.ix_(frames, hidden)] = infer(body, frames, hidden, visible)
    elif len(frames) <= round(LONGEST_BLIND_SECONDS * body.fps):
        for joint in hidden:
            known = np.flatnonzero(present[:, joint])
            after = np.searchsorted(known, gap.start)
            known = known[max(after - 2, 0) : after + 2]
            positions[frames, joint] = PchipInterpolator(known, positions[known, joint], extrapolate=False)(
                frames
            )


def _keep_bone_lengths(positions: FloatArray, filled: BoolArray, motion: Motion) -> None:
    """Move filled points, in place, until each bone is as long as it was seen to be around the gap."""
    names = motion.skeleton.joints
    root = next((names.index(name) for name in ("pelvis", "left_hip") if name in names), 0)
    bones = []
    for parent, child in rigid_tree(motion.positions, motion.skeleton.bones, root):
        lengths = np.linalg.norm(motion.positions[:, child] - motion.positions[:, parent], axis=1)
        seen, ends = np.flatnonzero(np.isfinite(lengths)), [parent, child]
        frames = np.flatnonzero(
            filled[:, ends].any(axis=1) & np.isfinite(positions[:, ends]).all(axis=(1, 2))
        )
        if len(seen) and len(frames):
            bones.append((parent, child, frames, np.interp(frames, seen, lengths[seen])))
    # The first pass works outwards and settles a limb with a free end. Later ones share out what is left.
    for parent_share in [0.0, *[0.5] * RELAXATIONS]:
        for parent, child, frames, lengths in bones:
            bone = positions[frames, child] - positions[frames, parent]
            excess = bone * (1 - lengths / np.maximum(np.linalg.norm(bone, axis=1), 1e-12))[:, None]
            share = np.where(filled[frames, child], parent_share * filled[frames, parent], 1.0)[:, None]
            positions[frames, parent] += share * excess
            positions[frames, child] -= (1 - share) * excess
