"""What the rest of the body says about hidden joints, as seen from the trunk."""

from dataclasses import dataclass

import numpy as np

from workers.motion.kinematics import best_rotations
from workers.restoration.evidence import Evidence, Kinematics
from workers.types import FloatArray, IntArray

TRUNK = ("left_hip", "right_hip", "left_shoulder", "right_shoulder")
NEAR_JOINTS = 5
SHAPING_FRAMES = 200


@dataclass(frozen=True)
class TrunkView:
    """Frames as seen from the visible joint nearest to the hidden ones, usually turning with the trunk."""

    origins: FloatArray
    rotations: FloatArray
    cues: dict[str, FloatArray]
    """Each has shape (frames, features), no mean, and a total variance of 1."""

    @classmethod
    def of(
        cls,
        evidence: Evidence,
        kinematics: Kinematics,
        hidden: IntArray,
        visible: IntArray,
        turning: bool = True,
    ) -> "TrunkView":
        near = _nearest(evidence, hidden, visible)
        twins = np.intersect1d(evidence.twins[hidden], visible)
        positions = kinematics.positions
        unturned = np.tile(np.eye(positions.shape[2]), (len(positions), 1, 1))
        rotations = _facings(evidence, positions, near, visible) if turning else unturned
        origins = positions[:, near[:1]]
        pose = (positions - origins) @ rotations
        velocities, accelerations, sways = (values @ rotations for values in kinematics[1:])
        cues = {
            "pose": pose[:, visible],
            "details": _whitened(pose[:, visible]),
            "near pose": _whitened(pose[:, near]),
            "twin pose": pose[:, twins],
            "velocity": velocities[:, visible],
            "near velocity": velocities[:, near],
            "twin velocity": velocities[:, twins],
            "acceleration": accelerations[:, visible],
            "near acceleration": accelerations[:, near],
            "sway": sways[:, visible],
            "near sway": sways[:, near],
            "lean": rotations[:, 1],
            "heights": positions[:, visible, 1],
        }
        return cls(origins, rotations, {name: _standardised(cue) for name, cue in cues.items()})


def visible_pose(evidence: Evidence, frames: IntArray, hidden: IntArray, visible: IntArray) -> FloatArray:
    """A view's first cue alone, for searching many frames."""
    near, positions = _nearest(evidence, hidden, visible), evidence.positions(frames)
    pose = (positions[:, visible] - positions[:, near[:1]]) @ _facings(evidence, positions, near, visible)
    return pose.reshape(len(frames), -1)


def _nearest(evidence: Evidence, hidden: IntArray, visible: IntArray) -> IntArray:
    looseness = evidence.looseness[np.ix_(hidden, visible)].min(axis=0)
    return visible[np.argsort(looseness, kind="stable")[:NEAR_JOINTS]]


def _facings(evidence: Evidence, positions: FloatArray, near: IntArray, visible: IntArray) -> FloatArray:
    trunk = [joint for joint in visible if evidence.names[joint] in TRUNK]
    points = positions[:, trunk if len(trunk) >= 3 else near]
    centred = points - points.mean(axis=1, keepdims=True)
    some = centred[:: len(centred) // SHAPING_FRAMES + 1]
    return best_rotations((some @ best_rotations(some[0], some)).mean(axis=0), centred)


def _standardised(values: FloatArray) -> FloatArray:
    centred = (values - values.mean(axis=0)).reshape(len(values), -1)
    return centred / (np.sqrt(centred.var(axis=0).sum()) or 1)


def _whitened(values: FloatArray) -> FloatArray:
    """Small movements, such as a shoulder's shrug, brought up to the size of large ones."""
    centred = _standardised(values)
    variances, axes = np.linalg.eigh(centred.T @ centred / len(centred))
    return centred @ axes / np.sqrt(variances + 1e-6)
