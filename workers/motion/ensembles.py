"""Several people side by side in each frame: a rig each, or points named as in `Lead:LFWT`."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache

import numpy as np

from workers.motion.anatomy import extents, quantile, sample_frames
from workers.motion.capture import Capture
from workers.motion.markers import placed_joints
from workers.motion.naming import canonical_names
from workers.motion.skeletons import LIMB_JOINTS
from workers.names import composed, word_characters
from workers.types import FloatArray, IntArray

OWNED = re.compile(r"(?P<owner>.+):(?P<joint>.+)")
PREFIXED = re.compile(r"(?P<owner>[^_]+(_?\d+)?)_+(?P<joint>.+)")
"""Here _ stands for anything between words."""
NO_PERSON = re.compile(r"hand|marker|^(left|right):", re.IGNORECASE)
"""Two hands or two rigid bodies also list the same points."""
FEWEST_LIMB_JOINTS = 4
FEWEST_POINTS = 10
# In body sizes, between one sight of a person and the next.
SUSPICIOUS_STEP = 0.08
FARTHEST_STEP = 0.4

Member = dict[int, str]
"""One person's points: the name of each without its owner's, by its index."""
Grouping = tuple[dict[str, Member], bool]
"""The people by name, and whether they must be seen apart to count as several."""
Bones = tuple[tuple[int, int], ...]


def members(capture: Capture) -> dict[str, Member]:
    """Each person by the file's name for them, in the file's order. Empty unless there are several."""
    for bodies, must_stand_apart in _named_bodies(capture.names, capture.bones):
        if not must_stand_apart or _stand_apart(capture.points, bodies.values()):
            return _present(capture.points, bodies)
    return {}


@lru_cache(maxsize=64)
def _named_bodies(names: tuple[str, ...], bones: Bones) -> list[Grouping]:
    """The groupings that give several people, going by names and bones alone."""
    found = []
    for groups, must_stand_apart in _groupings(names, bones):
        if len(groups) < 2:
            continue
        alike = Counter(
            tuple(group.values())
            for owner, group in groups.items()
            if len(group) >= FEWEST_POINTS and not NO_PERSON.search(f"{owner}:{group[min(group)]}")
        )
        bodies = {
            owner: group
            for owner, group in groups.items()
            if _has_limbs(group) or (not must_stand_apart and alike[tuple(group.values())] > 1)
        }
        if len(bodies) > 1:
            found.append((bodies, must_stand_apart))
    return found


def _groupings(names: tuple[str, ...], bones: Bones) -> Iterator[Grouping]:
    """Ways to divide the points. The looser ones could also be two series of one person, raw and smoothed."""
    if bones:
        yield _trees(names, bones), False
    yield _by_prefix(names, OWNED), False
    yield _by_prefix(names, PREFIXED), True
    repeats: dict[str, Member] = defaultdict(dict)
    seen: Counter[str] = Counter()
    for index, name in enumerate(names):
        seen[name] += 1
        repeats[str(seen[name])][index] = name
    yield repeats, True


def _by_prefix(names: tuple[str, ...], pattern: re.Pattern[str]) -> dict[str, Member]:
    groups: dict[str, Member] = defaultdict(dict)
    for index, name in enumerate(map(composed, names)):
        if match := pattern.fullmatch(word_characters(name, others="_") if pattern is PREFIXED else name):
            groups[name[: match.end("owner")]][index] = name[match.start("joint") :]
    return groups


def _trees(names: tuple[str, ...], bones: Bones) -> dict[str, Member]:
    roots = np.arange(len(names))
    for parent, child in bones:
        roots[roots == roots[child]] = roots[parent]
    trees: dict[int, Member] = defaultdict(dict)
    for index, root in enumerate(roots.tolist()):
        trees[root][index] = names[index].rpartition(":")[2]
    owners = [names[root].rpartition(":")[0] for root in trees]
    if "" in owners or len(set(owners)) < len(owners):
        owners = [str(number + 1) for number in range(len(trees))]
    return dict(zip(owners, trees.values(), strict=True))


def _has_limbs(group: Member) -> bool:
    names = tuple(group.values())
    if len(names) < FEWEST_LIMB_JOINTS:
        return False
    joints = {*canonical_names(names).values(), *placed_joints(names)}
    return len(joints & set(LIMB_JOINTS)) >= FEWEST_LIMB_JOINTS


def _stand_apart(points: FloatArray, bodies: Iterable[Member]) -> bool:
    """Whether the first two are of a like size and in different places."""
    sample = sample_frames(points)
    first, second, *_ = (sample[:, list(body)] for body in bodies)
    smaller, larger = sorted(quantile(np.linalg.norm(extents(each), axis=1), 0.5) for each in (first, second))
    between = quantile(first.swapaxes(0, 1), 0.5) - quantile(second.swapaxes(0, 1), 0.5)
    return bool(larger < 3 * smaller and quantile(np.linalg.norm(between, axis=1), 0.75) > 0.1 * larger)


def _present(points: FloatArray, bodies: dict[str, Member]) -> dict[str, Member]:
    """Without those who are never seen, and with those who are seldom seen last."""
    is_seen = np.isfinite(points[..., 0])
    frames = {owner: is_seen.take(list(body), axis=1).any(axis=1).sum() for owner, body in bodies.items()}
    order = sorted(frames, key=lambda owner: frames[owner] < max(frames.values()) / 2)
    return {owner: bodies[owner] for owner in order if frames[owner]}


def one_of(capture: Capture, people: list[Member], person: int) -> Capture:
    """That person's points alone, even where a tracker has given them to someone else."""
    member = people[person]
    columns, names = np.array(list(member)), tuple(member.values())
    place = {index: number for number, index in enumerate(member)}
    bones = tuple((place[start], place[end]) for start, end in capture.bones if {start, end} <= place.keys())
    alike = [other for other in people if tuple(other.values()) == names]
    if capture.bones or len(alike) < 2:
        return capture.take_points(columns[None], names=names, bones=bones)
    everyone = np.array([list(other) for other in alike])
    slots = _slots(capture.points.take(everyone, axis=1))[:, alike.index(member)]
    capture = capture.take_points(everyone[slots], names=names)
    if not len(swaps := np.flatnonzero(np.diff(slots)) + 1):
        return capture
    where = f"at frame {swaps[0]}" if len(swaps) == 1 else f"{len(swaps):,} times, first at frame {swaps[0]}"
    return capture.noting(f"Kept to the same person where the file swaps them with another, {where}.")


def _slots(poses: FloatArray) -> IntArray:
    """Each person's slot, shape (frames, people), in `poses` of shape (frames, slots, joints, 2 or 3)."""
    from scipy.optimize import linear_sum_assignment  # slow to load, and most files show one person

    frames, people = poses.shape[:2]
    is_seen = np.asarray(np.isfinite(poses[..., 0]).any(axis=2))
    size = quantile(np.linalg.norm(extents(sample_frames(poses.reshape(-1, *poses.shape[2:]))), axis=1), 0.5)
    is_smooth = _distances(poses[1:], poses[:-1]) < SUSPICIOUS_STEP * size
    last_seen = np.maximum.accumulate(np.where(is_seen, np.arange(frames)[:, None], -1))
    slots = np.tile(np.arange(people), (frames, 1))
    now, since, remembered = np.arange(people), 0, np.full_like(poses[0], np.nan)
    for frame in (np.flatnonzero((is_seen[1:] & ~is_smooth).any(axis=1)) + 1).tolist():
        slots[since:frame] = now
        last = last_seen[frame - 1, now]
        remembered[last >= since] = poses[last, now][last >= since]
        costs = np.fmin(_distances(remembered[:, None], poses[frame]) / size, FARTHEST_STEP) * is_seen[frame]
        everyone, best = linear_sum_assignment(costs)
        if 2 * costs[everyone, best].sum() < costs[everyone, now].sum():
            now = best
        since = frame
    slots[since:] = now
    return slots


def _distances(first: FloatArray, second: FloatArray) -> FloatArray:
    """Between poses, as the mean over the joints that both have."""
    between = first - second
    between *= between
    lengths = np.sqrt(sum(np.moveaxis(between, -1, 0)))  # NumPy is slow to sum along so short an axis
    return np.fmax(lengths, 0).sum(axis=-1) / np.isfinite(lengths).sum(axis=-1)
