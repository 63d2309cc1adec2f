"""Try restoration where the answer is known: hide a limb that was seen, and see how well it comes back."""

from bisect import bisect
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from workers.motion.marking import hanging_from
from workers.motion.motion import Motion
from workers.motion.performance import observed_points, present_points, shots_of
from workers.motion.storage import frames_of
from workers.motion.video.overlay import placed_in_video
from workers.restoration.evidence import Evidence
from workers.restoration.filling import Gap, estimate
from workers.restoration.settings import LIMBS
from workers.types import FloatArray, IntArray, Progress, ignore_progress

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


def rehearse(
    motion: Motion, limb: str, rounds: int, rng: np.random.Generator, progress: Progress = ignore_progress
) -> list[Rehearsal]:
    """Hide a limb for a second, at up to `rounds` moments when it was seen. Hands and toes are not scored."""
    rehearsals, places = [], hiding_places(motion, limb, rounds, rng)
    for done, ((start, stop), poses) in enumerate(zip(places, _restored(motion, limb, places), strict=True)):
        progress(done / len(places))
        scored = [motion.skeleton.joints.index(joint) for joint in LIMBS[limb]]
        truth = motion.positions[start - 1 : stop + 1, scored]
        errors = [
            float(np.linalg.norm(guess - truth[1:-1], axis=2).mean())
            for guess in (poses[:, scored], np.linspace(truth[0], truth[-1], len(truth))[1:-1])
        ]
        if np.isfinite(errors).all():
            rehearsals.append(Rehearsal(limb, start, stop, start / motion.fps, *errors))
    return rehearsals


def hiding_places(motion: Motion, limb: str, rounds: int, rng: np.random.Generator) -> list[tuple[int, int]]:
    """The starts and stops of seconds in which the limb was seen throughout, and just before and after."""
    length = max(1, round(HIDDEN_SECONDS * motion.fps))
    if motion.frames < 3 * length or not all(joint in motion for joint in LIMBS[limb]):
        return []
    joints = [motion.skeleton.joints.index(joint) for joint in LIMBS[limb]]
    seen = observed_points(motion)[:, joints].all(axis=1)
    seen &= ~np.isin(np.arange(motion.frames), motion.cuts)  # a line across a cut is no fair rival
    starts = np.flatnonzero(np.lib.stride_tricks.sliding_window_view(seen, length + 2).all(axis=1)) + 1
    return [
        (start, start + length)
        for start in rng.choice(starts, min(rounds, len(starts)), replace=False).tolist()
    ]


def hidden_with(motion: Motion, limb: str) -> IntArray:
    """All that hangs from the limb, since a hand or a toe would give it away."""
    return np.array(hanging_from(LIMBS[limb], motion.skeleton, motion.positions))


def _restored(motion: Motion, limb: str, places: list[tuple[int, int]]) -> Iterator[FloatArray]:
    """The poses of each place in turn, with the limb hidden there alone and then filled in."""
    shots = shots_of(motion)
    evidence_of = cache(lambda number: Evidence.of(frames_of(motion, shots[number])))
    for start, stop in places:
        number = bisect(motion.cuts, start)
        gap = Gap(start - shots[number].start, stop - shots[number].start, hidden_with(motion, limb))
        with evidence_of(number).hiding(slice(gap.start, gap.stop), gap.joints) as evidence:
            _, poses = estimate(evidence, [gap])
        yield poses


def hide_and_restore(motion: Motion, limb: str, start: int, stop: int) -> Motion:
    """What was observed, with one rehearsal's limb in place of the real one."""
    (poses,) = _restored(motion, limb, [(start, stop)])
    observed = observed_points(motion)
    positions, filled = np.where(observed[..., None], motion.positions, np.nan), np.zeros_like(observed)
    positions[start:stop], hidden = poses, hidden_with(motion, limb)
    filled[start:stop, hidden] = present_points(poses)[:, hidden]
    shown = replace(motion, positions=positions, filled=filled)
    return replace(shown, image_points=placed_in_video(shown, positions, filled))
