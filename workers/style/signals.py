"""What the default recipe watches in every frame: the trunk and the left limbs.

The right limbs are the left limbs of the mirror image.
"""

from dataclasses import dataclass

import numpy as np

from workers.style import body
from workers.style.body import RATE, dot, length, unit
from workers.types import FloatArray


@dataclass(frozen=True, eq=False)
class Signals:
    """Arrays of shape (channels, frames), by their name in a dancer's words."""

    postures: dict[str, FloatArray]
    """Angles, distances and coordinates in axes that turn with the dancer."""
    paths: dict[str, FloatArray]
    """Points in the room's axes, of which only speed and curvature are used."""
    arm: FloatArray
    """Where the upper arm and forearm point, seen from the chest."""
    bounce: FloatArray


def watch(points: FloatArray) -> Signals:
    (
        shoulder, far_shoulder, elbow, far_elbow, wrist, far_wrist,
        hip, _, knee, far_knee, ankle, far_ankle, nose, stage,
    ) = np.moveaxis(points[:, : body.STAGE + 1], 1, 0)  # fmt: skip
    # The pelvis is the origin, or NaN, which then marks all that cannot be told without the hips.
    neck, pelvis = (shoulder + far_shoulder) / 2, 0 * hip
    spine = neck - pelvis
    shoulder_line, hip_line = (shoulder - neck) / body.HALF_SHOULDERS, hip / body.HALF_HIPS
    upper_arm, forearm = (elbow - shoulder) / body.UPPER_ARM, (wrist - elbow) / body.FOREARM
    thigh, shin = (knee - hip) / body.THIGH, (ankle - knee) / body.SHIN
    head = (nose - neck) / body.NECK
    floor = np.minimum(ankle[1:2], far_ankle[1:2])
    hips, chest = _hip_axes(hip_line), _chest_axes(spine, shoulder_line)
    arm = np.vstack([_seen(chest, upper_arm), _seen(chest, forearm)])

    postures = {
        "arm carriage": arm,
        "upper arm direction": _seen(hips, upper_arm),
        "forearm direction": _seen(hips, forearm),
        "hand placement": _seen(hips, wrist - pelvis),
        "elbow bend": _angle(upper_arm, forearm),
        "arm lift": _angle(upper_arm, spine),
        "arm to arm angle": np.vstack(
            [_angle(upper_arm, far_elbow - far_shoulder), _angle(forearm, far_wrist - far_elbow)]
        ),
        "arm spread": _lengths(wrist - far_wrist, elbow - far_elbow),
        "hand to body distance": _lengths(wrist - neck, wrist - hip, wrist - far_shoulder, wrist - knee),
        "thigh direction": _seen(hips, thigh),
        "shin direction": _seen(hips, shin),
        "foot placement": _seen(hips, ankle),
        "knee bend": _angle(thigh, shin),
        "hip bend": _angle(thigh, spine),
        "stance": np.vstack(
            [
                _lengths(ankle - far_ankle, knee - far_knee),
                _angle(thigh, far_knee + hip),
                _angle(shin, far_ankle - far_knee),
            ]
        ),
        "foot lift": ankle[1:2] - floor,
        "hip height": -floor,
        "hip tilt": hip_line[1:2],
        "lean": _seen(hips, spine),
        "shoulder line": _seen(hips, shoulder_line),
        "twist": _angle(shoulder_line, hip_line),
        "chest contraction": _lengths(spine, shoulder_line),
        "head carriage": _seen(chest, head),
    }
    joints = {"shoulder": shoulder, "elbow": elbow, "hand": wrist, "knee": knee, "foot": ankle, "chest": neck}
    paths = {name: point - pelvis for name, point in joints.items()}
    paths |= {"upper arm": upper_arm, "forearm": forearm, "thigh": thigh, "shin": shin, "head": head}
    paths |= {"shoulder turn": shoulder_line, "hip turn": hip_line}
    if len(points) == 3:
        postures["travel"] = _seen(hips, -velocity(stage)) / 4
        postures["turning"] = dot(hips[2], velocity(hips[0]))[None] / 4
        travellers = {"hip": pelvis, "chest": neck, "hand": wrist, "knee": knee, "foot": ankle}
        paths |= {f"{name} travel": point - stage for name, point in travellers.items()}
    else:
        postures["foreshortening"] = _lengths(upper_arm, forearm, thigh, shin, hip_line)
        paths |= {"hips over the feet": (ankle + far_ankle) / 2}
    return Signals(postures, paths, arm, -velocity(floor))


def watch_arms(points: FloatArray) -> dict[str, FloatArray]:
    """Postures in level axes that turn with the shoulders, for a recording that has no hips."""
    shoulder, far_shoulder, elbow, _, wrist = np.moveaxis(points[:, :5], 1, 0)
    line = (shoulder - far_shoulder) / (2 * body.HALF_SHOULDERS)
    axes = _hip_axes(line)
    return {
        "upper arm swing": _seen(axes, elbow - shoulder) / body.UPPER_ARM,
        "forearm swing": _seen(axes, wrist - elbow) / body.FOREARM,
        "hand reach": _seen(axes, wrist - shoulder),
        "shoulder tilt": line[1:2],
    }


def watch_extremities(points: FloatArray) -> tuple[dict[str, FloatArray], dict[str, FloatArray]]:
    """The postures and paths of the foot and the hand."""
    shoulder, far_shoulder, elbow, _, wrist, _, hip, _, knee, _, ankle, *_ = np.moveaxis(points, 1, 0)
    foot = (points[:, body.TOES.start] - ankle) / body.FOOT
    hand = (points[:, body.HANDS.start] - wrist) / body.HAND
    postures = {
        "foot direction": _seen(_hip_axes(hip), foot),
        "ankle bend": _angle(ankle - knee, foot),
        "hand direction": _seen(_hip_axes(shoulder - far_shoulder), hand),
        "wrist bend": _angle(wrist - elbow, hand),
    }
    return postures, {"toe": foot, "finger": hand}


def velocity(values: FloatArray) -> FloatArray:
    """Change per second along the last axis."""
    change = np.empty_like(values)
    np.subtract(values[..., 2:], values[..., :-2], out=change[..., 1:-1])
    change[..., 0], change[..., -1] = change[..., 1], change[..., -2]
    change *= RATE / 2
    return change


def _hip_axes(hip_line: FloatArray) -> FloatArray:
    """Left, up and forward on a level floor, shape (axis, coordinate, frames); a picture keeps its own."""
    up = np.zeros_like(hip_line)
    up[1] = 1
    if len(hip_line) == 2:
        return np.stack([up[::-1], up])
    forward = unit(_cross(hip_line, up))
    return np.stack([_cross(up, forward), up, forward])


def _chest_axes(spine: FloatArray, shoulder_line: FloatArray) -> FloatArray:
    up = unit(spine)
    if len(spine) == 2:
        return np.array([[up[1], -up[0]], up])
    forward = unit(_cross(shoulder_line, up))
    return np.stack([_cross(up, forward), up, forward])


def _seen(axes: FloatArray, vectors: FloatArray) -> FloatArray:
    return np.einsum("act,ct->at", axes, vectors)


def _cross(one: FloatArray, other: FloatArray) -> FloatArray:
    return one[[1, 2, 0]] * other[[2, 0, 1]] - one[[2, 0, 1]] * other[[1, 2, 0]]


def _angle(one: FloatArray, other: FloatArray) -> FloatArray:
    cosine = dot(one, other) / (np.sqrt(dot(one, one) * dot(other, other)) + 1e-6)
    return np.arccos(cosine.clip(-1, 1))[None]


def _lengths(*vectors: FloatArray) -> FloatArray:
    return length(np.stack(vectors, axis=1))
