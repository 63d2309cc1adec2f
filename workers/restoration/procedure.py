"""A restoration from clip to result, and the tasks that it is made of."""

from dataclasses import asdict

import numpy as np

from workers.errors import InputError
from workers.motion.findings import Numbers, joint_map, size_of
from workers.motion.motion import Motion
from workers.motion.performance import Performance, observed_points, present_points
from workers.restoration.filling import fill
from workers.restoration.findings import Restoration, with_rehearsals
from workers.restoration.rehearsal import rehearse
from workers.restoration.settings import LIMBS, LONGEST_RESTORED_SECONDS, REHEARSALS
from workers.types import Progress, ignore_progress


def restore(
    clip: Motion,
    *,
    longest_gap: float = LONGEST_RESTORED_SECONDS,
    rehearsals: int = REHEARSALS,
    seed: int = 0,
) -> Restoration:
    """Fill a clip's gaps of up to `longest_gap` seconds from the rest of the performance.

    The clip's positions have shape (frames, joints, 2 or 3) in any units, with NaN where missing. The
    result's `motion` has the same shape, units and observed points, and `motion.filled` (frames, joints)
    marks the others. To measure the error, each limb is hidden for a second `rehearsals` times; `summary`
    gives it in centimetres or, where the units are unknown, in percent of the dancer's height.
    """
    if not (longest_gap > 0 and rehearsals >= 0):
        raise InputError("Give a longest_gap above zero seconds, and zero or more rehearsals.")
    motion, numbers = fill_and_count(clip, longest_gap)
    by_limb = [rehearse_limb(clip, limb, rehearsals, seed) for limb in LIMBS]
    return Restoration(motion, with_rehearsals(numbers, by_limb))


def fill_and_count(
    clip: Motion, longest_gap: float, progress: Progress = ignore_progress
) -> tuple[Motion, Numbers]:
    size = size_of(Performance.of(clip))
    restored = fill(clip, longest_gap, progress)
    observed, present = observed_points(restored), present_points(restored.positions)
    filled = present & ~observed
    return restored, size | {
        "points": observed.size,
        "filled": int(filled.sum()),
        "missing": int((~present).sum()),
        "first_filled": float(filled.any(axis=1).argmax() / restored.fps),
        "map": joint_map(np.where(present, np.float32(100) * filled, np.nan), restored),
    }


def rehearse_limb(
    clip: Motion, limb: str, rounds: int, seed: int, progress: Progress = ignore_progress
) -> list[Numbers]:
    rng = np.random.default_rng([seed, list(LIMBS).index(limb)])
    return [asdict(each) for each in rehearse(clip, limb, rounds, rng, progress)]
