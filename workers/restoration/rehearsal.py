"""Try restoration where the answer is known: hide a limb that was seen, and see how well it comes back."""

from dataclasses import dataclass, replace

import numpy as np

from workers.motion.marking import hanging_from
from workers.motion.motion import Motion
from workers.motion.performance import observed_points, present_points, without_estimates
from workers.motion.video.overlay import placed_in_video
from workers.restoration.filling import Gap, fill_gaps
from workers.restoration.settings import LIMBS

HIDDEN_SECONDS = 1.0


@dataclass(frozen=True)
class Rehearsal:
    """Mean joint errors, in the clip's units, for a limb that was hidden on purpose."""

    limb: str
    start: int
    stop: int
    seconds: float
    """When it starts."""
    restored: float
    linear: float


def rehearse(motion: Motion, limb: str, rounds: int, rng: np.random.Generator) -> list[Rehearsal]:
    """Hide a limb for a second, at up to `rounds` moments when it was seen. Hands and toes are not scored."""
    rehearsals = []
    for start, stop in hiding_places(motion, limb, rounds, rng):
        scored = [motion.skeleton.joints.index(joint) for joint in LIMBS[limb]]
        truth = motion.positions[start - 1 : stop + 1, scored]
        restored = hide_and_restore(motion, limb, start, stop).positions[start:stop, scored]
        errors = [
            float(np.linalg.norm(estimate - truth[1:-1], axis=2).mean())
            for estimate in (restored, np.linspace(truth[0], truth[-1], len(truth))[1:-1])
        ]
        if np.isfinite(errors).all():
            rehearsals.append(Rehearsal(limb, start, stop, start / motion.fps, *errors))
    return rehearsals


def hiding_places(motion: Motion, limb: str, rounds: int, rng: np.random.Generator) -> list[tuple[int, int]]:
    """The starts and stops of seconds in which the limb was seen throughout, and just before and after."""
    length = max(1, round(HIDDEN_SECONDS * motion.fps))
    if motion.frames < 3 * length or not all(joint in motion for joint in LIMBS[limb]):
        return []
    seen = observed_points(motion)[:, [motion.skeleton.joints.index(joint) for joint in LIMBS[limb]]].all(
        axis=1
    )
    seen &= ~np.isin(np.arange(motion.frames), motion.cuts)  # a line across a cut is no fair rival
    starts = np.flatnonzero(np.lib.stride_tricks.sliding_window_view(seen, length + 2).all(axis=1)) + 1
    return [
        (start, start + length)
        for start in rng.choice(starts, min(rounds, len(starts)), replace=False).tolist()
    ]


def hide(motion: Motion, limb: str, start: int, stop: int) -> tuple[Motion, Gap]:
    """With all that hangs from the limb, since a hand or a toe would give it away."""
    gap = Gap(start, stop, np.array(hanging_from(LIMBS[limb], motion.skeleton, motion.positions)))
    damaged = replace(motion, positions=without_estimates(motion).positions.copy(), filled=None)
    damaged.positions[start:stop, gap.joints] = np.nan
    return damaged, gap


def hide_and_restore(motion: Motion, limb: str, start: int, stop: int) -> Motion:
    damaged, gap = hide(motion, limb, start, stop)
    positions = fill_gaps(damaged, [gap])
    filled = present_points(positions) & ~present_points(damaged.positions)
    in_video = placed_in_video(damaged, positions, filled)
    return replace(motion, positions=positions, filled=filled, image_points=in_video)
