"""The features of Hamscher et al.: distances and yaw, their derivatives and spectra, by segment."""

import numpy as np

from workers.errors import InputError
from workers.motion.motion import Motion
from workers.motion.skeletons import both
from workers.types import FloatArray

POSES_PER_SEGMENT = 4
SHORTEST_SEGMENT = 3  # frames: fewer have no acceleration

Named = dict[str, FloatArray]
"""Signals or features by their name in a dancer's words."""


def distance(one: FloatArray, other: FloatArray) -> FloatArray:
    offset = one - other
    return np.sqrt(np.einsum("...i,...i->...", offset, offset))


def hip_centre(motion: Motion) -> FloatArray:
    """In a recording of the upper body alone, the middle of the shoulders takes its place."""
    for joints in (both("hip"), ("pelvis",), both("shoulder")):
        if all(joint in motion and np.isfinite(motion[joint]).any() for joint in joints):
            return np.mean([motion[joint] for joint in joints], axis=0)
    raise InputError("The clip never shows the hips or the shoulders; name those joints or leave it out.")


def hip_distances(motion: Motion) -> Named:
    """Body: how far each joint is from the hip centre (equation 2)."""
    distances = distance(motion.positions, hip_centre(motion)[:, None])
    names = [f"{joint.replace('_', ' ')} to hips" for joint in motion.skeleton.joints]
    return dict(zip(names, distances.T, strict=True))


def limb_spread(motion: Motion) -> Named:
    """Shape: hand-to-hand, foot-to-foot and crosswise distances (equation 3)."""
    spans: dict[str, list[tuple[str, ...]]] = {
        "hand to hand": [both("wrist")],
        "foot to foot": [both("ankle")],
        "hand to opposite foot": [("right_wrist", "left_ankle"), ("left_wrist", "right_ankle")],
    }
    return {
        name: np.mean([distance(motion[one], motion[other]) for one, other in pairs], axis=0)
        for name, pairs in spans.items()
        if all(joint in motion for pair in pairs for joint in pair)
    }


def yaw(motion: Motion) -> Named:
    """Space: the unwrapped heading of the torso's shadow on the floor (equation 4), which needs depth."""
    has_hips = "pelvis" in motion or "left_hip" in motion
    if motion.dimensions == 2 or not (has_hips and all(joint in motion for joint in both("shoulder"))):
        return {}
    torso = (motion["left_shoulder"] + motion["right_shoulder"]) / 2 - hip_centre(motion)
    angle = np.arctan2(torso[:, 0], torso[:, 2])
    seen = ~np.isnan(angle)
    angle[seen] = np.unwrap(angle[seen])
    return {"direction of lean": angle}


def segment_features(motion: Motion, *, segments: int, fft: bool) -> tuple[list[str], FloatArray]:
    """Names, and values of shape (segments, features). A feature never observed in a segment is NaN."""
    signals = hip_distances(motion) | limb_spread(motion) | yaw(motion)
    by_frame = np.column_stack(list(signals.values()))
    by_frame[list(motion.cuts)] = np.nan  # so that no speed is measured across a cut
    rows = []
    for segment in _split(by_frame, segments):
        velocity = np.diff(segment, axis=0) * motion.fps
        series = [segment, velocity, np.diff(velocity, axis=0) * motion.fps]
        if fft:
            series.append(_spectrum(segment))
        rows.append(np.concatenate([moment for values in series for moment in _moments(values)]))
    kinds = ["", "speed of ", "acceleration of ", "rhythm of "][: 4 if fft else 3]
    names = [
        f"{kind}{signal}, {moment}"
        for kind in kinds
        for moment in ("average", "variation")
        for signal in signals
    ]
    return names, np.array(rows)


def raw_keypoints(motion: Motion, *, segments: int) -> tuple[list[str], FloatArray]:
    """The baseline: the coordinates of a few evenly spaced poses of each segment."""
    rows = [
        segment[np.linspace(0, len(segment), POSES_PER_SEGMENT, endpoint=False, dtype=int)].ravel()
        for segment in _split(motion.positions, segments)
    ]
    names = [
        f"{joint.replace('_', ' ')} {axis}, pose {pose + 1}"
        for pose in range(POSES_PER_SEGMENT)
        for joint in motion.skeleton.joints
        for axis in ("sideways position", "height", "depth")[: motion.dimensions]
    ]
    return names, np.array(rows)


def _split(frames: FloatArray, segments: int) -> list[FloatArray]:
    if len(frames) < segments * SHORTEST_SEGMENT:
        raise InputError(
            f"The clip has {len(frames)} frames, and {segments} segments need "
            f"{segments * SHORTEST_SEGMENT}; use fewer segments or leave the clip out."
        )
    return np.array_split(frames, segments)


def _spectrum(segment: FloatArray) -> FloatArray:
    """Magnitudes of the FFT of each signal less its mean (equation 8), with gaps held at that mean.

    They are divided by the number of frames, or they would tell a clip's length and not its rhythm.
    """
    mean, _ = _moments(segment)
    magnitudes = np.abs(np.fft.fft(np.nan_to_num(segment - mean), axis=0, norm="forward"))
    return np.where(np.isnan(mean), np.nan, magnitudes)


def _moments(values: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Each column's mean and standard deviation over its observed frames."""
    seen = ~np.isnan(values)
    count = np.where(seen.any(axis=0), seen.sum(axis=0), np.nan)
    mean = np.where(seen, values, 0).sum(axis=0) / count
    return mean, np.sqrt((np.where(seen, values - mean, 0) ** 2).sum(axis=0) / count)
