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
    """Arrays of shape (channels, ..., frames), by their name in a dancer's words."""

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


@dataclass(frozen=True, eq=False)
class Parts:
    """What can be watched in one part of the body without the rest."""

    postures: dict[str, FloatArray]
    leg: FloatArray
    """Where the thigh and shin point, seen from the hips."""
    arm: FloatArray
    """Where the upper arm and forearm point, in level axes that turn with the shoulders."""


def watch_parts(points: FloatArray) -> Parts:
    shoulder, far_shoulder, elbow, _, wrist, _, hip, _, knee, _, ankle, *_ = np.moveaxis(points, 1, 0)
    shoulder_line = (shoulder - far_shoulder) / (2 * body.HALF_SHOULDERS)
    hips, shoulders = _hip_axes(hip), _hip_axes(shoulder_line)
    upper_arm, forearm = (elbow - shoulder) / body.UPPER_ARM, (wrist - elbow) / body.FOREARM
    thigh, shin = (knee - hip) / body.THIGH, (ankle - knee) / body.SHIN
    foot = (points[:, body.TOES.start] - ankle) / body.FOOT
    hand = (points[:, body.HANDS.start] - wrist) / body.HAND
    arm = np.vstack([_seen(shoulders, upper_arm), _seen(shoulders, forearm)])
    postures = {
        "hand reach": _seen(shoulders, wrist - shoulder),
        "shoulder tilt": shoulder_line[1:2],
        "foot direction": _seen(hips, foot),
        "ankle bend": _angle(shin, foot),
        "hand direction": _seen(shoulders, hand),
        "wrist bend": _angle(forearm, hand),
    }
    if len(points) == 3:  # a picture's axes are the same as in `watch`
        postures["arm swing"] = arm
    return Parts(postures, np.vstack([_seen(hips, thigh), _seen(hips, shin)]), arm)


def facing(picture: FloatArray) -> tuple[FloatArray, FloatArray]:
    """How much of the picture's sideways axis is the dancer's forwards, and how much her left, from -1 to 1.

    Knees bend forwards, which tells one profile from the other. The trunk looks widest from the front.
    """
    thighs = (picture[:, body.KNEES] - picture[:, body.HIPS]) / body.THIGH
    shins = (picture[:, body.ANKLES] - picture[:, body.KNEES]) / body.SHIN
    bend = np.sum(thighs[1] * shins[0] - thighs[0] * shins[1], axis=0, keepdims=True)
    left, right = picture[0, body.SHOULDERS] + picture[0, body.HIPS]
    width = (left - right)[None] / (2 * (body.HALF_SHOULDERS + body.HALF_HIPS))
    return np.tanh(1.5 * smoothed(bend, 1, 2, 4, 8)), smoothed(width, 1, 2, 4).clip(-1, 1)


def smoothed(values: FloatArray, *reaches: int) -> FloatArray:
    """Averaged with the values so many frames to either side, for each reach in turn."""
    for frames in reaches:
        values = (later(values, -frames) + later(values, frames) + 2 * values) / 4
    return values


def later(values: FloatArray, frames: int) -> FloatArray:
    """The values `frames` later (earlier if negative), holding the first and last."""
    edge = values[..., -1:] if frames >= 0 else values[..., :1]
    held = edge.repeat(abs(frames), axis=-1)
    return np.concatenate([values[..., frames:], held] if frames >= 0 else [held, values[..., :frames]], -1)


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
    return np.einsum("ac...,c...->a...", axes, vectors)


def _cross(one: FloatArray, other: FloatArray) -> FloatArray:
    return one[[1, 2, 0]] * other[[2, 0, 1]] - one[[2, 0, 1]] * other[[1, 2, 0]]


def _angle(one: FloatArray, other: FloatArray) -> FloatArray:
    cosine = dot(one, other) / (np.sqrt(dot(one, one) * dot(other, other)) + 1e-6)
    return np.arccos(cosine.clip(-1, 1))[None]


def _lengths(*vectors: FloatArray) -> FloatArray:
    return length(np.stack(vectors, axis=1))
