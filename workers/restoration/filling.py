"""Fill tracking gaps from the rest of the body and the rest of the performance."""

from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np
from scipy.interpolate import PchipInterpolator

from workers.errors import InputError
from workers.motion.kinematics import rigid_tree
from workers.motion.motion import Motion
from workers.motion.performance import observed_points, present_points, shots_of, spread
from workers.motion.storage import frames_of
from workers.motion.video.overlay import placed_in_video
from workers.restoration.evidence import Evidence
from workers.restoration.inference import infer
from workers.restoration.settings import LONGEST_RESTORED_SECONDS
from workers.types import BoolArray, FloatArray, IntArray, Progress, ignore_progress, within

# With the whole body lost there is nothing to infer from, and only a moment can be guessed.
LONGEST_BLIND_SECONDS = 1.0
BLINK_SECONDS = 0.1  # over so short a gap, a curve through its edges does as well
LEAST_VISIBLE_JOINTS = 3
LEAST_EXAMPLE_FRAMES = 10
RELAXATIONS, SETTLED = 60, 1e-3
HALF_TRUSTED_VARIATION = 0.1  # of a bone's length; the more it varies, the less it is worth keeping
# Skeletons without a spine or neck draw these lines in their place, but they are no bones.
SUPPLE = ({"hip", "shoulder"}, {"shoulder", "ear"}, {"shoulder", "nose"})


@dataclass(frozen=True)
class Gap:
    start: int
    stop: int
    joints: IntArray


def find_gaps(missing: BoolArray) -> list[Gap]:
    """Each joint's runs of missing frames. Joints that vanish and return together share a gap."""
    spans = defaultdict(list)
    for joint in np.flatnonzero(missing.any(axis=0)).tolist():
        for start, stop in (
            np.flatnonzero(np.diff(missing[:, joint], prepend=False, append=False)).reshape(-1, 2).tolist()
        ):
            spans[start, stop].append(joint)
    return [Gap(start, stop, np.array(joints)) for (start, stop), joints in sorted(spans.items())]


def fill(
    motion: Motion, longest_seconds: float = LONGEST_RESTORED_SECONDS, progress: Progress = ignore_progress
) -> Motion:
    """Observed points never change. Missing ones are filled and marked, and earlier estimates made again."""
    observed = observed_points(motion)
    if not observed.any():
        raise InputError("The clip has no observed joints, so there is nothing to restore it from.")
    gaps = [
        gap for gap in find_gaps(~observed) if gap.stop - gap.start <= round(longest_seconds * motion.fps)
    ]
    if not gaps:
        return motion
    estimates = []
    # Each shot of a video is filled from itself alone, since time and the camera both leap at a cut.
    for shot in shots_of(motion):
        own = [
            Gap(max(gap.start, shot.start) - shot.start, min(gap.stop, shot.stop) - shot.start, gap.joints)
            for gap in gaps
            if gap.start < shot.stop and gap.stop > shot.start
        ]
        if own and observed[shot].any():
            share = within(progress, shot.start / motion.frames, shot.stop / motion.frames)
            frames, poses = estimate(Evidence.of(frames_of(motion, shot)), own, share)
            estimates.append((shot.start + frames, poses))
    positions, restored = motion.positions.copy(), np.zeros_like(observed)  # once the evidence is freed
    for frames, poses in estimates:
        restored[frames] = present_points(poses) & ~observed[frames]
        positions[frames] = np.where(restored[frames, :, None], poses, positions[frames])
    return replace(
        motion,
        image_points=placed_in_video(motion, positions, restored),
        positions=positions,
        filled=present_points(positions) & ~observed,
        history=(*motion.history, f"Restored {restored.sum():,} points from the rest of the performance."),
    )


def estimate(
    evidence: Evidence, gaps: list[Gap], progress: Progress = ignore_progress
) -> tuple[IntArray, FloatArray]:
    """The frames that the gaps touch, and their poses with as much filled as can be known."""
    touched = np.unique(np.concatenate([np.arange(gap.start, gap.stop) for gap in gaps]))
    poses, observed = evidence.as_observed(touched), evidence.observed
    for done, gap in enumerate(gaps):
        progress(done / len(gaps))
        frames = np.arange(gap.start, gap.stop)
        rows, hidden = np.searchsorted(touched, frames), gap.joints[observed[:, gap.joints].any(axis=0)]
        visible = np.flatnonzero(observed[frames].mean(axis=0) >= 0.9)
        is_blink = (
            len(frames) <= BLINK_SECONDS * evidence.fps and gap.start > 0 and gap.stop < evidence.frames
        )
        can_learn = len(hidden) and observed[:, hidden].all(axis=1).sum() >= LEAST_EXAMPLE_FRAMES
        if can_learn and len(visible) >= LEAST_VISIBLE_JOINTS and not is_blink:
            poses[np.ix_(rows, hidden)] = infer(evidence, frames, hidden, visible)
        elif len(frames) <= round(LONGEST_BLIND_SECONDS * evidence.fps):
            for joint in hidden:
                path = evidence.motion.positions[:, joint]
                poses[rows, joint] = _curve(path, np.flatnonzero(observed[:, joint]), frames)
    if poses.shape[2] == 3:  # in a picture, bones shorten as they turn
        _keep_bone_lengths(poses, touched, evidence)
    return touched, poses


def _curve(path: FloatArray, known: IntArray, frames: IntArray) -> FloatArray:
    """A cubic that never overshoots, through two known frames on either side; NaN at an end of the clip."""
    after = np.searchsorted(known, frames[0])
    if after in (0, len(known)):
        return np.full_like(path[frames], np.nan)
    near = known[max(after - 2, 0) : after + 2]
    return PchipInterpolator(near, path[near])(frames)


def _keep_bone_lengths(poses: FloatArray, frames: IntArray, evidence: Evidence) -> None:
    """Move filled points, in place, until each bone is as long as it was seen to be around the gap."""
    names, bones, present = evidence.names, [], present_points(poses)
    filled = present & ~evidence.observed[frames]
    for parent, child in rigid_tree(evidence.sample, evidence.motion.skeleton.bones, names):
        ends = [parent, child]
        rows = np.flatnonzero(filled[:, ends].any(axis=1) & present[:, ends].all(axis=1))
        if not len(rows) or {names[end].partition("_")[2] or names[end] for end in ends} in SUPPLE:
            continue
        if len(seen := np.flatnonzero(evidence.observed[:, parent] & evidence.observed[:, child])):
            edges = np.unique(
                seen.take(np.searchsorted(seen, frames[rows]) + np.array([[-1], [0]]), mode="clip")
            )
            usual, at_edges = (
                _lengths(evidence.motion.positions, some, parent, child)
                for some in (seen[spread(len(seen))], edges)
            )
            variation = usual.std() / (usual.mean() or 1)
            trust = 1 / (1 + (variation / HALF_TRUSTED_VARIATION) ** 2)
            wanted = trust * np.interp(frames[rows], edges, at_edges) + (1 - trust) * _lengths(
                poses, rows, parent, child
            )
            bones.append((parent, child, rows, wanted))
    # The first pass works outwards and settles a limb with a free end. Later ones share out what is left.
    for parent_share in [0.0, *[0.5] * RELAXATIONS]:
        is_settled = True
        for parent, child, rows, lengths in bones:
            bone = poses[rows, child] - poses[rows, parent]
            excess = bone * (1 - lengths / np.maximum(np.linalg.norm(bone, axis=1), 1e-12))[:, None]
            share = np.where(filled[rows, child], parent_share * filled[rows, parent], 1.0)[:, None]
            poses[rows, parent] += share * excess
            poses[rows, child] -= (1 - share) * excess
            is_settled &= np.abs(excess).max() <= SETTLED * lengths.max()
        if is_settled:
            return


def _lengths(positions: FloatArray, frames: IntArray, parent: int, child: int) -> FloatArray:
    return np.linalg.norm(positions[frames, child] - positions[frames, parent], axis=1)
