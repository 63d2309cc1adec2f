"""Try restoration where the answer is known: hide a limb that was seen, and see how well it comes back."""

from dataclasses import dataclass, replace

import numpy as np

from workers.motion.motion import Motion
from workers.reconstruction.performance import bridge_gaps, observed_points
from workers.reconstruction.restoration import Gap, fill_gaps

LIMBS = {"arm": ("elbow", "wrist"), "leg": ("knee", "ankle")}


@dataclass(frozen=True)
class Rehearsal:
    """Mean joint errors, in the clip's units, for a limb that was hidden on purpose."""

    limb: str
    start: int
    restored: float
    linear: float


def rehearse(motion: Motion, rounds: int, rng: np.random.Generator, seconds: float = 1.0) -> list[Rehearsal]:
    """Hide each limb `rounds` times, where it was seen, to learn how far a restoration can be trusted."""
    observed, length, names = (
        observed_points(motion),
        max(1, round(seconds * motion.fps)),
        motion.skeleton.joints,
    )
    rehearsals = []
    for side in ("left", "right"):
        for limb, parts in LIMBS.items():
            scored = [names.index(name) for part in parts if (name := f"{side}_{part}") in names]
            if len(scored) < len(parts) or motion.frames < 3 * length:
                continue
            clear = np.lib.stride_tricks.sliding_window_view(observed[:, scored].all(axis=1), length + 2)
            starts = np.flatnonzero(clear.all(axis=1)) + 1
            for start in rng.choice(starts, min(rounds, len(starts)), replace=False).tolist():
                errors = _hide_and_restore(motion, slice(start, start + length), scored)
                if np.isfinite(errors).all():
                    rehearsals.append(Rehearsal(f"{side} {limb}", start, *errors))
    return rehearsals


def _hide_and_restore(motion: Motion, frames: slice, scored: list[int]) -> list[float]:
    hidden = set(scored)
    while beyond := {end for start, end in motion.skeleton.bones if start in hidden} - hidden:
        hidden |= beyond  # a hand or a toe would give the limb away
    positions = motion.positions.copy()
    positions[frames, list(hidden)] = np.nan
    gap = Gap(frames.start, frames.stop, np.array(sorted(hidden)))
    restored = fill_gaps(replace(motion, positions=positions), [gap]).positions
    return [
        float(np.linalg.norm((estimate - motion.positions)[frames, scored], axis=2).mean())
        for estimate in (restored, bridge_gaps(positions))
    ]
