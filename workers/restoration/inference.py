"""Where hidden joints were: a Gaussian process from the visible body to the hidden part.

It learns from the performance itself, so it needs no stored model and suits any skeleton.
"""

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.spatial.distance import cdist

from workers.motion.kinematics import nearest_path
from workers.restoration.covariance import WEIGHTS, Covariance
from workers.restoration.cues import TrunkView, visible_pose
from workers.restoration.evidence import Evidence, Kinematics
from workers.types import FloatArray, IntArray

EXAMPLES_PER_SECOND = 12
FEWEST_EXAMPLES, MOST_EXAMPLES = 150, 900
STEADYING_SECONDS = 0.04
SLOW = 0.04  # of the body's mean speed


def infer(evidence: Evidence, gap: IntArray, hidden: IntArray, visible: IntArray) -> FloatArray:
    """The hidden joints' positions in the gap's frames, shape (frames, joints, dimensions)."""
    span = np.arange(max(gap[0] - 1, 0), min(gap[-1] + 2, evidence.frames))
    examples = choose_examples(evidence, gap, hidden, visible)
    # A tracker is unsure which way the trunk faces, and errs along the camera's axes, so its view counts too.
    views = (True, False) if evidence.is_tracked else (True,)
    kinematics = evidence.kinematics(np.r_[examples, span])
    paths = [_paths(evidence, kinematics, span, examples, hidden, visible, turning) for turning in views]
    return np.mean(paths, axis=0)[gap - span[0]]


def _paths(
    evidence: Evidence,
    kinematics: Kinematics,
    span: IntArray,
    examples: IntArray,
    hidden: IntArray,
    visible: IntArray,
    turning: bool,
) -> FloatArray:
    frames, known, asked = np.r_[examples, span], slice(len(examples)), slice(len(examples), None)
    view = TrunkView.of(evidence, kinematics, hidden, visible, turning)
    covariance = Covariance(evidence, frames, view, len(examples), WEIGHTS).matrix
    factor = cho_factor(covariance[known], check_finite=False)

    def predict(values: FloatArray) -> FloatArray:
        mean = values[known].mean(axis=0)
        weights = cho_solve(factor, (values[known] - mean).reshape(len(examples), -1), check_finite=False)
        return (covariance[asked] @ weights).reshape(-1, *mean.shape) + mean

    origins, to_world = view.origins[asked], view.rotations[asked].transpose(0, 2, 1)
    seen, moving = kinematics.positions[:, hidden], kinematics.velocities[:, hidden]
    positions = predict((seen - view.origins) @ view.rotations) @ to_world + origins
    velocities = predict(moving @ view.rotations) @ to_world
    speeds = np.linalg.norm(moving, axis=2)
    usual_speed = np.linalg.norm(kinematics.velocities[known, visible], axis=2).mean() + 1e-12
    paces = np.maximum(np.exp(predict(np.log(speeds / usual_speed + SLOW))), SLOW)

    # Join the gap's edges, and hold a joint steadiest where it should be slowest, as a planted foot is.
    pinned = evidence.observed[np.ix_(span, hidden)]
    positions[pinned] = seen[asked][pinned]
    limits = (paces - SLOW) * usual_speed / (np.linalg.norm(velocities, axis=2) + 1e-12)
    velocities *= np.minimum(limits, 1)[..., None]
    paths = [
        nearest_path(
            positions[:, joint],
            velocities[:, joint],
            np.where(pinned[:, joint], 1e6, 1.0),
            (STEADYING_SECONDS * evidence.fps / paces[:, joint]) ** 2,
        )
        for joint in range(len(hidden))
    ]
    return np.stack(paths, axis=1)


def choose_examples(evidence: Evidence, gap: IntArray, hidden: IntArray, visible: IntArray) -> IntArray:
    """The frames to learn from: those nearest in time, then the most alike. A short gap needs fewer."""
    usable = evidence.shows(hidden)
    complete = usable & evidence.shows(visible)
    frames = np.flatnonzero(complete if complete.sum() > usable.sum() / 4 else usable)
    away = np.where(frames < evidence.frames, np.maximum(gap[0] - frames, frames - gap[-1]), evidence.frames)
    stride = max(1, min(round(evidence.fps / EXAMPLES_PER_SECOND), len(frames) // FEWEST_EXAMPLES))
    most = int(np.clip(MOST_EXAMPLES * len(gap) / evidence.fps, FEWEST_EXAMPLES, MOST_EXAMPLES))
    spaced = np.flatnonzero((frames % stride == 0) | (away <= stride))
    frames = frames[spaced[np.argsort(away[spaced], kind="stable")]]
    if len(frames) <= most:
        return frames
    nearby, others = np.split(frames, [most // 3])
    others = others[:: len(others) // (7 * most) + 1]
    probes = gap[:: len(gap) // 8 + 1]
    pose = visible_pose(evidence, np.r_[others, probes], hidden, visible)
    unlikeness = cdist(pose[: len(others)], pose[len(others) :]).min(axis=1)
    return np.r_[nearby, others[np.argsort(unlikeness, kind="stable")[: most - len(nearby)]]]
