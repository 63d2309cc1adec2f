"""Who is who: trails are broken wherever they may have changed person, and the fragments joined again.

Fragments are joined best first, by the evidence that they show one person: like colours, a like build,
and one starting where the other was heading. Two that are seen at once never are. Evidence is roughly a log
of odds.
"""

from dataclasses import dataclass
from itertools import combinations, groupby, pairwise

import numpy as np

from workers.motion.video.appearance import axis, build
from workers.motion.video.sightings import Sightings
from workers.motion.video.steadying import cheapest_path
from workers.types import BoolArray, FloatArray, IntArray

BIT_SECONDS = 0.25
"""A doubtful stretch of a trail is judged in bits this long."""
ANCHOR_SECONDS = 0.7
"""Fragments this long are joined first, so that a muddle of two bodies cannot link one to the other."""
CLOSE, LEAP = 0.14, 0.08
"""Distances between trunks, as shares of a body's size: of two that may be confused, and in one frame."""
SAME_COLOURS, COLOUR_STEP = 0.085, 0.008
"""The difference in colours at which one person and two are as likely, and what changes the evidence by 1."""
MOST_BY_COLOURS = 4.0
"""Others may wear the same, so like colours are never proof."""
LIKE_COLOURS, FORGIVEN = 0.12, -2.0
"""In the end, like people who are hardly seen together are one, whatever the muddles between them say."""
SAME_BUILD, BUILD_STEP = 1.2, 0.15
"""The same for a difference in `build`."""
COLOUR_IN_A_FRAME = 0.15
"""One frame's share of the evidence from colours, since the next says much the same."""
REMEMBERED_SECONDS = 3.0
"""After this, where somebody was says nothing of where they are."""
ROUND_SECONDS, REMEMBERED_PEOPLE = 20, 40
"""A video is worked through in rounds, so that the work grows no faster than its length."""


@dataclass(frozen=True, eq=False)
class End:
    """How a fragment begins or ends."""

    time: float
    shot: int
    trunk: FloatArray
    velocity: FloatArray
    size: float


@dataclass(frozen=True, eq=False)
class Fragment:
    rows: IntArray
    first: End
    last: End
    colours: FloatArray
    """Summed over the seconds in which each patch was seen, which are in the last column."""
    build: FloatArray
    """Summed over its seconds, which come last."""

    @property
    def is_anchor(self) -> bool:
        return self.last.time - self.first.time >= ANCHOR_SECONDS


Person = list[Fragment]


def find_people(seen: Sightings, cuts: IntArray, fps: float, fewest: float) -> list[IntArray]:
    """Each person's rows, in order of time. Fewer than `fewest` poses are strays, which others may claim."""
    shots = np.searchsorted(cuts, seen.frames, "right")
    fragments = [_fragment(seen, rows, shots, fps) for rows in _broken(seen, shots, fps)]
    fragments.sort(key=lambda fragment: fragment.first.time)
    people: list[Person] = []
    gone: list[Person] = []
    for number, group in groupby(fragments, lambda fragment: fragment.first.time // ROUND_SECONDS):
        new, since = list(group), number * ROUND_SECONDS - REMEMBERED_SECONDS
        people = _joined(people + [[each] for each in new if each.is_anchor], since, SAME_COLOURS)
        people = _joined(people + [[each] for each in new if not each.is_anchor], since, SAME_COLOURS)
        people = _joined(people, since, LIKE_COLOURS, forgiving=True)
        people.sort(key=_poses, reverse=True)
        gone += people[REMEMBERED_PEOPLE:]
        del people[REMEMBERED_PEOPLE:]
    everybody = sorted(people + gone, key=_poses, reverse=True)
    brief = [each.rows for person in everybody if _poses(person) < fewest for each in person]
    strays = np.concatenate([np.zeros(0, int), *brief])
    lasting = [(person, _poses(person), _worn(person)) for person in everybody if _poses(person) >= fewest]
    rivals = lasting[:REMEMBERED_PEOPLE]
    rows: list[IntArray] = []
    for person, poses, _ in lasting:
        others = [worn for other, theirs, worn in rivals if other is not person and theirs >= poses / 4]
        rows.append(_own_rows(seen, person, others, strays if len(rows) < len(rivals) else strays[:0]))
    for one, other in combinations(range(len(rivals)), 2):
        _untangle(seen, shots, (rows[one], rows[other]), (rivals[one][2], rivals[other][2]))
    return rows


def _untangle(
    seen: Sightings, shots: IntArray, rows: tuple[IntArray, IntArray], worn: tuple[FloatArray, FloatArray]
) -> None:
    """While two are near, share out their poses frame by frame, in place, so that they change sides smoothly.

    Who is who before and after is settled, but bits in between may have been joined to the wrong end.
    """
    frames, *places = np.intersect1d(seen.frames[rows[0]], seen.frames[rows[1]], return_indices=True)
    pairs = np.column_stack([rows[0][places[0]], rows[1][places[1]]])
    trunks, sizes = axis(seen.image[pairs])[:, :, :3], seen.sizes[pairs].mean(axis=1)
    is_near = np.linalg.norm(trunks[:, 0] - trunks[:, 1], axis=2).mean(axis=1) < 2 * CLOSE * sizes
    for start, stop in np.flatnonzero(np.diff(is_near, prepend=False, append=False)).reshape(-1, 2):
        span = np.arange(max(start - 1, 0), min(stop + 1, len(frames)))
        shared = np.stack([pairs[span], pairs[span, ::-1]], axis=1)  # (frames, kept or exchanged, the two)
        unlike = _unlike(_summed(seen.colours[shared][None]), np.array(worn)).sum(axis=2)
        stays = COLOUR_IN_A_FRAME * unlike / COLOUR_STEP
        stays[~is_near[span], 1] = np.inf
        paths = axis(seen.image[shared])[..., :3, :] / sizes[span].mean()
        leaps = np.linalg.norm(paths[1:, :, None] - paths[:-1, None], axis=-1).mean(axis=-1)
        moves = (leaps**2).sum(axis=-1) / _spread(np.diff(seen.times[frames[span]]))[:, None, None] ** 2
        moves[np.diff(shots[pairs[span, 0]]) > 0] = 0
        chosen = cheapest_path(moves, stays + np.array([0, 1e-3]))
        for person, (own, place) in enumerate(zip(rows, places, strict=True)):
            own[place[span]] = shared[np.arange(len(span)), chosen, person]


def _spread(seconds: FloatArray) -> FloatArray:
    """How far from where it was expected a body usually is after so long, as a share of its size."""
    return 0.025 + 0.2 * seconds


def _poses(person: Person) -> int:
    return sum(len(fragment.rows) for fragment in person)


def _worn(person: Person) -> FloatArray:
    return np.sum([fragment.colours for fragment in person], axis=0)


def _own_rows(seen: Sightings, person: Person, rivals: list[FloatArray], strays: IntArray) -> IntArray:
    """One pose to a frame, and none that wears somebody else's clothes: a hidden dancer is a gap."""
    rows = np.concatenate([*(fragment.rows for fragment in person), strays])
    is_stray = np.arange(len(rows)) >= _poses(person)
    colours = _summed(seen.colours[rows][None])
    unlike = _unlike(colours, _worn(person))
    nearest = np.full(len(rows), np.inf)
    for rival in rivals:
        nearest = np.minimum(nearest, _unlike(colours, rival))
    is_own = np.where(is_stray, unlike < np.minimum(SAME_COLOURS, nearest / 2), nearest >= unlike / 2)
    best_first = rows[is_own][np.argsort((unlike + is_stray)[is_own])]
    return best_first[np.unique(seen.frames[best_first], return_index=True)[1]]


def _broken(seen: Sightings, shots: IntArray, fps: float) -> list[IntArray]:
    """Rows that surely show one person each."""
    trunks = axis(seen.image)[:, :3]
    leaps = np.linalg.norm(np.diff(trunks, axis=0), axis=2).mean(axis=1) / seen.sizes[1:]
    breaks = np.flatnonzero((np.diff(seen.trails) != 0) | (np.diff(shots) != 0) | (leaps > LEAP)) + 1
    is_close = _is_close(seen, trunks)
    fragments: list[IntArray] = []
    for run in np.split(np.arange(len(trunks)), breaks) if len(trunks) else ():
        bits = np.array_split(run, max(1, round(len(run) / max(1, BIT_SECONDS * fps))))
        colours = [_summed(seen.colours[bit]) for bit in bits]
        doubts = [
            is_close[before].any()
            or is_close[after].any()
            or _unlike(np.sum(colours[max(0, at - 2) : at + 1], axis=0), colours[at + 1]) > 0.7 * SAME_COLOURS
            for at, (before, after) in enumerate(pairwise(bits))
        ]
        fragments += np.split(
            run, [bit[0] - run[0] for bit, doubt in zip(bits[1:], doubts, strict=True) if doubt]
        )
    return fragments


def _is_close(seen: Sightings, trunks: FloatArray) -> BoolArray:
    """For each pose, whether another is near enough to be taken for it."""
    order = np.argsort(seen.frames, kind="stable")
    is_close = np.zeros(len(order), bool)
    for offset in range(1, np.bincount(seen.frames).max(initial=0)):
        one, other = order[:-offset], order[offset:]
        apart = np.linalg.norm(trunks[one] - trunks[other], axis=2).mean(axis=1)
        near = (seen.frames[one] == seen.frames[other]) & (
            apart < CLOSE * np.minimum(seen.sizes[one], seen.sizes[other])
        )
        is_close[one[near]] = is_close[other[near]] = True
    return is_close


def _fragment(seen: Sightings, rows: IntArray, shots: IntArray, fps: float) -> Fragment:
    def end(near: IntArray) -> End:
        times, trunks = seen.times[seen.frames[near]], axis(seen.image[near])[:, :3]
        elapsed = times - times.mean()
        velocity = elapsed @ trunks[:, 2] / (elapsed @ elapsed + 0.02)  # a few frames tell little
        return End(times[0], shots[near[0]], trunks[0], velocity, float(np.median(seen.sizes[near])))

    second = max(1, round(fps))
    return Fragment(
        rows,
        end(rows[:second]),
        end(rows[::-1][:second]),
        _summed(seen.colours[rows]) / fps,
        np.append(np.median(build(seen.world[rows]), axis=0), 1) * len(rows) / fps,
    )


def _summed(colours: FloatArray) -> FloatArray:
    return np.concatenate([np.nansum(colours, axis=0), np.isfinite(colours[..., :1]).sum(axis=0)], axis=-1)


def _unlike(one: FloatArray, other: FloatArray) -> FloatArray:
    """The mean difference in colour, over the patches that two sums both hold."""
    means = [each[..., :3] / np.maximum(each[..., 3:], 1e-9) for each in (one, other)]
    shared = (one[..., 3] > 0) & (other[..., 3] > 0)
    differences = (np.linalg.norm(means[0] - means[1], axis=-1) * shared).sum(axis=-1)
    return np.where(shared.any(axis=-1), differences / np.maximum(shared.sum(axis=-1), 1), SAME_COLOURS)


def _by_colours(one: FloatArray, others: FloatArray, limit: float) -> FloatArray:
    seconds = np.minimum(one[..., 3].max(axis=-1), others[..., 3].max(axis=-1))
    return np.minimum(
        (limit - _unlike(one, others)) / COLOUR_STEP * seconds / (seconds + BIT_SECONDS), MOST_BY_COLOURS
    )


def _by_build(one: FloatArray, others: FloatArray) -> FloatArray:
    """It takes longer to judge than colours, since the network's lengths change with the pose."""
    differences = np.abs(one[:-1] / one[-1] - others[:, :-1] / others[:, -1:]).mean(axis=1)
    seconds = np.minimum(one[-1], others[:, -1])
    return (SAME_BUILD - differences).clip(-1) / BUILD_STEP * seconds**2 / (seconds**2 + 1)


def _by_movement(fragments: list[Fragment]) -> FloatArray:
    """The evidence for each pair that follow one another."""

    def table(name: str) -> tuple[FloatArray, FloatArray]:
        lasts, firsts = (
            [getattr(getattr(each, end), name) for each in fragments] for end in ("last", "first")
        )
        return np.array(lasts)[:, None], np.array(firsts)[None]

    (left, came), shots, trunks, velocities, sizes = map(table, ("time", "shot", "trunk", "velocity", "size"))
    gaps = (came - left).clip(0, REMEMBERED_SECONDS)
    drift = (velocities[0] + velocities[1]) / 2 * gaps[..., None]
    size = np.sqrt(sizes[0] * sizes[1])
    misses = np.linalg.norm(trunks[1] - trunks[0] - drift[:, :, None], axis=3).mean(axis=2) / size
    spread = _spread(gaps)
    growth = np.log(sizes[0] / sizes[1]) / (0.15 + 0.15 * gaps)
    # Heavy tails, since a dancer may turn back while hidden, and a camera may swing.
    evidence = (
        2 * np.log(0.5 / spread).clip(0) - 3 * np.log1p((misses / spread) ** 2 / 3) - np.log1p(growth**2)
    )
    evidence *= (1 - gaps / REMEMBERED_SECONDS) / (1 + gaps / BIT_SECONDS) ** 0.5
    # Across a cut, all that is left of a place is that people who look alike usually keep their order.
    places = -np.abs(trunks[1] - trunks[0])[..., 2, 0] * (gaps < BIT_SECONDS)
    evidence = np.where(shots[0] == shots[1], evidence, places) * (came > left)
    return evidence + evidence.T


def _together(fragments: list[Fragment]) -> FloatArray:
    """For how many seconds each pair is seen at once. Between anchors, more than a moment is beyond doubt."""
    firsts, lasts, is_anchor = np.array(
        [(each.first.time, each.last.time, each.is_anchor) for each in fragments]
    ).T
    seconds = (np.minimum.outer(lasts, lasts) - np.maximum.outer(firsts, firsts) + 1e-3).clip(0)
    return np.where((np.outer(is_anchor, is_anchor) > 0) & (seconds > 2 * BIT_SECONDS), np.inf, seconds)


def _joined(people: list[Person], since: float, limit: float, forgiving: bool = False) -> list[Person]:
    """Only fragments that end after `since` can clash with new ones, or lead on to them."""
    recent = [
        (number, each) for number, person in enumerate(people) for each in person if each.last.time >= since
    ]
    if not recent:
        return people
    owners, fragments = np.array([number for number, _ in recent]), [each for _, each in recent]
    movement, together = pairs = np.zeros((2, len(people), len(people)))
    np.add.at(movement, (owners[:, None], owners), _by_movement(fragments))
    np.add.at(together, (owners[:, None], owners), _together(fragments))
    is_old = np.array([any(each.last.time < since for each in person) for person in people])
    together[np.outer(is_old, is_old)] = np.inf  # an earlier round kept them apart
    np.fill_diagonal(together, np.inf)
    colours = np.array([_worn(person) for person in people])
    builds = np.array([np.sum([each.build for each in person], axis=0) for person in people])

    def weighed(person: int) -> FloatArray:
        seconds = colours[..., 3].max(axis=1)
        allowed = np.minimum(np.minimum(seconds, seconds[person]) / 3, 2 * ANCHOR_SECONDS) * forgiving
        moving = np.maximum(movement[person], FORGIVEN if forgiving else -np.inf)
        return np.where(
            together[person] > allowed,
            -np.inf,
            moving + _by_colours(colours[person], colours, limit) + _by_build(builds[person], builds),
        )

    evidence = np.array([weighed(person) for person in range(len(people))])
    while evidence.max() > 0:
        kept, merged = divmod(int(evidence.argmax()), len(people))
        people[kept], people[merged] = people[kept] + people[merged], []
        colours[kept] += colours[merged]
        builds[kept] += builds[merged]
        pairs[:, kept] = pairs[:, :, kept] = pairs[:, kept] + pairs[:, merged]
        together[merged] = together[:, merged] = np.inf
        evidence[kept] = evidence[:, kept] = weighed(kept)
        evidence[merged] = evidence[:, merged] = -np.inf
    return [person for person in people if person]
