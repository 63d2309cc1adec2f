"""HumanML3D's features: the root's turn, step and height in each frame, then the joints as seen from it."""

import numpy as np

from workers import limits
from workers.motion.anatomy import best_scheme
from workers.motion.capture import Capture
from workers.motion.posing import FRAMES_AT_ONCE
from workers.motion.readers.bare_numbers import NotPosesError
from workers.types import FloatArray

WIDTH = 263
JOINTS = 22
FPS = 20.0


def captures_from_features(array: FloatArray) -> list[Capture]:
    """From shape (frames, 263) or (clips, frames, 263); none from any other array."""
    if array.ndim not in (2, 3) or array.shape[-1] != WIDTH:
        return []
    clips = array.reshape(-1, *array.shape[-2:])
    if best_scheme(_seen_from_root(clips[0, :: max(1, clips.shape[1] // 500)]))[0] == "SMPL-22":
        limits.check_limit(len(clips), limits.CLIPS_IN_FILE, "clips")
        return [_capture(rows) for rows in clips]
    if array.ndim == 2:
        raise NotPosesError(
            "The rows are as wide as HumanML3D's but do not make a body; "
            "if they were normalised, multiply them by Std.npy and add Mean.npy."
        )
    return []  # they may be 263 frames of something else


def _seen_from_root(rows: FloatArray) -> FloatArray:
    """The rotations, velocities and foot contacts that end a row add nothing."""
    points = np.zeros((len(rows), JOINTS, 3), np.float32)
    points[:, 0, 1] = rows[:, 3]
    points[:, 1:] = rows[:, 4 : 3 * JOINTS + 1].reshape(len(rows), -1, 3)
    return points


def _capture(rows: FloatArray) -> Capture:
    points = _seen_from_root(rows)
    # On the floor, as x + iz. The file keeps half of each turn, as a quaternion does.
    facing = np.exp(2j * np.cumsum(np.r_[0, rows[:-1, 0]], dtype=float))
    root = np.cumsum(np.r_[0, rows[:-1, 1] + 1j * rows[:-1, 2]] * facing)
    for start in range(0, len(rows), FRAMES_AT_ONCE):
        block = slice(start, start + FRAMES_AT_ONCE)
        floor = np.empty(points[block].shape[:2], complex)
        floor.real, floor.imag = points[block, :, 0], points[block, :, 2]
        floor *= facing[block, None]
        floor += root[block, None]
        points[block, :, 0], points[block, :, 2] = floor.real, floor.imag
    note = "Recovered the joints' positions from HumanML3D's features."
    return Capture(
        points, scheme="SMPL-22", fps=FPS, up_axis="y", units="m", zeros_are_real=True, notes=(note,)
    )
