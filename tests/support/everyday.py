"""Synthetic standing, walking and squatting."""

import numpy as np

from workers.motion.motion import Motion, Skeleton
from workers.motion.skeletons import LIMB_JOINTS
from workers.style import body
from workers.style.body import RATE, resample
from workers.types import FloatArray

ACTIVITIES = ("standing", "walking", "squatting")
SKELETON = Skeleton((*LIMB_JOINTS, "nose"))
FRAMES = 6 * RATE
SIDE = np.array([[1], [-1]])


def everyday_motion(activity: str, random: np.random.Generator) -> Motion:
    """Angles are in radians, forward of straight down, with a row for the left and one for the right."""
    vary = random.uniform

    def wander(size: float, rows: int = 1) -> FloatArray:
        hold = vary(0.3, 1.5) * RATE
        knots = random.normal(scale=vary(0, size), size=(1, rows, int(FRAMES / hold) + 2))
        return resample(knots, np.arange(FRAMES) / hold, RATE / hold)[0]

    def cycle(slowest_hz: float, fastest_hz: float) -> FloatArray:
        return 2 * np.pi * (vary() + np.cumsum(vary(slowest_hz, fastest_hz) * (1 + wander(0.15))) / RATE)

    thigh, knee_bend, lean = wander(0.05, 2), vary(0, 0.2) + wander(0.05, 2), vary(-0.05, 0.15) + wander(0.05)
    arm, elbow_bend = vary(-0.1, 0.3) + wander(0.2, 2), vary(0.1, 2) + wander(0.4, 2)
    facing, stance, pace = vary(0, 2 * np.pi) + wander(0.25), vary(0, 0.15), 0.0
    if activity == "walking":
        step, stride = cycle(0.6, 1.2) + SIDE * np.pi / 2, vary(0.2, 0.5)
        thigh = thigh + 0.12 + stride * np.sin(step)
        knee_bend = knee_bend + vary(0.7, 1.2) * np.maximum(np.cos(step + 0.4), 0) ** 2
        arm, elbow_bend = arm - vary(0, 1) * stride * np.sin(step), elbow_bend / 2
        facing, stance, pace = facing + vary(0, 0.1) * np.sin(step[0]), stance / 3, 5 * stride
    elif activity == "squatting":
        depth = ((1 - np.cos(cycle(0.2, 0.6))) / 2) ** vary(0.8, 2.5) * vary(0.6, 1.1)
        thigh, knee_bend, lean = thigh + 1.5 * depth, knee_bend + 2.1 * depth, lean + vary(0.2, 0.8) * depth
        arm, stance = arm + vary(0, 1.4) * random.choice([depth, np.ones(FRAMES)]), vary(0.1, 0.4)

    hips = body.HALF_HIPS * _across(wander(0.04), wander(0.04))
    neck = -_hanging(-lean, wander(0.04))
    shoulders = neck + body.HALF_SHOULDERS * _across(wander(0.05), wander(0.1))
    elbows = shoulders + body.UPPER_ARM * _hanging(arm, SIDE * (vary(0.05, 0.5) + wander(0.1, 2)))
    wrists = elbows + body.FOREARM * _hanging(arm + elbow_bend, SIDE * (vary(-0.6, 0.2) + wander(0.1, 2)))
    knees = hips + body.THIGH * _hanging(thigh, SIDE * stance + wander(0.04))
    ankles = knees + body.SHIN * _hanging(thigh - knee_bend, SIDE * stance / 2 + wander(0.04))
    nose = neck - body.NECK * _hanging(-vary(0.2, 0.8) - lean / 2 + wander(0.15), wander(0.15))

    x, y, z = np.concatenate([shoulders, elbows, wrists, hips, knees, ankles, nose], axis=1)
    if not pace:
        x, z = x - ankles[0].mean(axis=0), z - ankles[2].mean(axis=0)
    floor = (z + 1j * x) * np.exp(1j * facing) + np.cumsum(pace * np.exp(1j * facing)) / RATE
    positions = np.stack([floor.imag, y - ankles[1].min(axis=0), floor.real]).T
    return Motion(positions + random.normal(scale=vary(0, 0.004), size=positions.shape), SKELETON, RATE)


def _hanging(forward: FloatArray, leftward: FloatArray) -> FloatArray:
    """Unit vectors that point down, swung by these angles. Shape (3, sides, frames)."""
    level = np.cos(leftward)
    return np.stack(np.broadcast_arrays(np.sin(leftward), -level * np.cos(forward), level * np.sin(forward)))


def _across(tilt: FloatArray, twist: FloatArray) -> FloatArray:
    """Nearly unit vectors to the left and to the right, for small angles."""
    return SIDE * np.stack([np.ones_like(tilt), tilt, twist])
