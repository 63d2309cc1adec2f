"""Learns the weights of `workers/style/everyday.py` from AIST++ and recordings of everyday movement.

    python -m benchmarks.everyday

All the everyday recordings share one skeleton and one studio. So every clip, dance or not, is given a random
build, tempo, camera and tracking error, which leaves only the movement to tell them apart by.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg import solve

from benchmarks.side_by_side import SAMPLES
from benchmarks.style import aist_clips
from tests.support.everyday import ACTIVITIES, everyday_motion
from workers.motion.motion import Motion
from workers.motion.reading import read_motions
from workers.style import camera
from workers.style.body import ANKLES, ELBOWS, HIPS, KNEES, SHOULDERS, WRISTS, centre, standard_size, unit
from workers.style.descriptors import (
    FEATURE_VERSION,
    FIRST_VERSION,
    columns_given,
    describe,
    essential_columns,
)
from workers.style.everyday import WEIGHTS, EverydaySpace, spaces_to_bytes
from workers.style.layouts import PARTIAL_BODIES
from workers.style.visibility import ENOUGH, visible_body
from workers.types import FloatArray, IntArray

COPIES, SYNTHETIC_CLIPS, MOST_WINDOWS = 12, 80, 5
RIDGE = 0.03
FAMILIES = ("walk-turn", "walk-", "raise", "wave", "bye")
"""Kinds that begin alike, such as waving either hand, count as one."""


@dataclass(frozen=True, eq=False)
class Lesson:
    kind: str
    """A style, or a kind of everyday movement."""
    is_everyday: bool
    windows: dict[int, FloatArray]
    dancer: str = ""


def everyday_clips() -> list[tuple[str, Motion]]:
    """Each with its kind."""
    paths = sorted((SAMPLES / "everyday").glob("*.bvh"))
    names = [path.name.split("_")[1] for path in paths]
    kinds = [next((family for family in FAMILIES if name.startswith(family)), name) for name in names]
    return [(kind, read_motions(path)[0].motion) for kind, path in zip(kinds, paths, strict=True)]


def rebuilt(points: FloatArray, random: np.random.Generator) -> FloatArray:
    """With each pair of joints moved as another skeleton might place it."""
    points, up = points.copy(), unit(centre(points[:, SHOULDERS]))
    for girdle, *limbs in ((SHOULDERS, ELBOWS, WRISTS), (HIPS, KNEES, ANKLES)):
        left = unit(-np.diff(points[:, girdle], axis=1))
        outwards, forward = left * np.array([[1], [-1]]), np.cross(left, up, axis=0)
        for pair in (girdle, *limbs):
            higher, further, wider = random.normal(size=3) * (0.08 if pair == girdle else 0.03)
            points[:, pair] += higher * up + further / 2 * forward + wider / 2 * outwards
    return points - centre(points[:, HIPS])


def disguised(motion: Motion, tempo: float, random: np.random.Generator) -> dict[int, FloatArray]:
    """Some of its windows, by their dimensions."""
    seen, starts = visible_body(replace(motion, fps=motion.fps * tempo))
    starts = starts[np.linspace(0, len(starts) - 1, min(len(starts), MOST_WINDOWS)).astype(int)]
    points = rebuilt(seen.points, random)
    noise = camera.tracking_noise(points.shape, random.choice([0, random.uniform(0, 0.015)]), random)
    if random.random() < 0.35:
        picture = camera.front_view(points)
    else:
        picture = camera.training_views(points, random, cameras=1)[0]
    return {
        3: describe(standard_size(points + noise).astype(np.float32), starts),
        2: describe(picture, starts),
    }


def lessons(motions: Sequence[Motion], styles: Sequence[str], dancers: Sequence[str]) -> Iterator[Lesson]:
    random = np.random.default_rng(0)
    for motion, style, dancer in zip(motions, styles, dancers, strict=True):
        yield Lesson(style, False, disguised(motion, np.exp(random.uniform(-0.45, 0.1)), random), dancer)
    for kind, motion in everyday_clips() * COPIES:
        yield Lesson(kind, True, disguised(motion, np.exp(random.uniform(-0.25, 0.3)), random))
    for activity in ACTIVITIES * SYNTHETIC_CLIPS:
        yield Lesson(f"synthetic {activity}", True, disguised(everyday_motion(activity, random), 1, random))


def layouts(dimensions: int) -> list[IntArray]:
    """The whole body, as the first models and today's describe it, and each part that a model may learn."""
    parts = [*(np.r_[pairs] for pairs in PARTIAL_BODIES), *ENOUGH]
    return [
        *(essential_columns(dimensions, version) for version in (FIRST_VERSION, FEATURE_VERSION)),
        *(columns_given(dimensions, tuple(part.tolist())) for part in parts),
    ]


def learn_spaces(taught: Sequence[Lesson], without: Collection[str] = ()) -> list[EverydaySpace]:
    """Fisher's axes for all the styles and kinds. `without` names kinds or dancers to leave out."""
    spaces = []
    for dimensions in (3, 2):
        known, by_kind = essential_columns(dimensions), defaultdict(list)
        for lesson in taught:
            if lesson.kind not in without and lesson.dancer not in without:
                by_kind[lesson.is_everyday, lesson.kind].append(lesson.windows[dimensions][:, known])
        windows = [np.vstack(own) for own in by_kind.values()]
        means, is_everyday = np.array([own.mean(axis=0) for own in windows]), [key[0] for key in by_kind]
        within = np.vstack([own - mean for own, mean in zip(windows, means, strict=True)])
        # What tells one kind from another says little about a kind that was never seen.
        scatter = (
            within.T @ within / len(within) + np.cov(means[is_everyday].T, bias=True, dtype=np.float32) / 2
        )
        scatter += np.diag(RIDGE * (np.vstack(windows).std(axis=0) + 0.01) ** 2)
        for columns in layouts(dimensions):
            kept = np.searchsorted(known, columns)
            offsets = (means - means.mean(axis=0))[:, kept]
            weights = solve(scatter[np.ix_(kept, kept)].astype(float), offsets.T, assume_a="pos")
            sizes, turn = np.linalg.eigh(offsets @ weights)
            axes = (weights @ turn[:, 1:] / np.sqrt(sizes[1:])).T.astype(np.float16).astype(np.float32)
            kinds = means[is_everyday][:, kept] @ axes.T
            spaces.append(EverydaySpace(dimensions, columns, axes, np.vstack([kinds.mean(axis=0), kinds])))
    return spaces


def main() -> None:
    motions, labels, fields = aist_clips()
    WEIGHTS.write_bytes(spaces_to_bytes(learn_spaces(list(lessons(motions, labels, fields["dancer"])))))


if __name__ == "__main__":
    main()
