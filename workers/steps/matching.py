"""Which moments of two performances belong together: by the music if they share it, and by the movement."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise, product

import numpy as np

from workers.steps.distances import align
from workers.steps.passages import CLEAR_LIKENESS, SharedPassage, shared_passage
from workers.steps.tracks import TRACK_RATE, directions, track, unseen_bones
from workers.style.body import NOSE, OTHER_SIDE, RATE, Body
from workers.style.body import mirrored as mirror_image
from workers.types import FloatArray, IntArray, Progress, ignore_progress, portion

LEAST_BONES = 4
MIRROR_MARGIN = 1.25
"""By how much a mirror image must fit better, since many dances do everything to both sides."""
MOST_OFFSETS = 8
SECTION_SECONDS = 30


@dataclass(frozen=True, eq=False)
class Matching:
    seconds: FloatArray
    """The shared passage in the first performance, at `RATE`."""
    other_seconds: FloatArray
    """The matching moments of the other."""
    pieces: list[slice]
    """Of those moments. Between one and the next, a video's cut leaves something out."""
    directions: tuple[FloatArray, FloatArray]
    """Of each dancer's bones at those moments; NaN where unseen."""
    mirrored: bool
    """The other dances to the other side."""
    music_offset: float | None
    """How much later the music comes in the other, if both dance the passage to the same part of it."""
    likeness: float


def shows_limbs(first: Body, second: Body) -> bool:
    seen = [~unseen_bones(body).all(axis=1) for body in (first, second)]
    return bool((seen[0] & seen[1]).sum() >= LEAST_BONES)


def match(
    first: Body, second: Body, music_offsets: Sequence[float] = (), progress: Progress = ignore_progress
) -> Matching | None:
    """None if they share no passage."""
    reflected = replace(second, points=mirror_image(second.points), missing=second.missing[OTHER_SIDE[:NOSE]])
    bodies = [_with_same_limbs(first, side) for side in (second, reflected)]
    tracks = [(track(one), track(other)) for one, other in bodies]
    cuts = [cut / RATE for cut in first.cuts], [cut / RATE for cut in second.cuts]
    ways = list(product([*music_offsets[:MOST_OFFSETS], None], (False, True)))
    found: list[tuple[SharedPassage, bool, float | None]] = []
    for done, (offset, mirrored) in enumerate(ways):
        if offset is None and any(by_music is not None for *_, by_music in found):
            break
        passage = shared_passage(*tracks[mirrored], offset, cuts, portion(progress, done, len(ways)))
        if passage and (not mirrored or passage.likeness >= CLEAR_LIKENESS):
            found.append((passage, mirrored, offset))
    if not found:
        return None
    passage, mirrored, offset = max(found, key=lambda each: each[0].evidence / MIRROR_MARGIN ** each[1])
    one, other = (track(body, RATE) for body in bodies[mirrored])
    pieces = [_finely(one, other, piece, *bodies[mirrored]) for piece in passage.pieces]
    frames, matched = (np.concatenate(each) for each in zip(*pieces, strict=True))
    pointing, other_pointing = (
        np.where(unseen_bones(body), np.nan, directions(body)[0]) for body in bodies[mirrored]
    )
    return Matching(
        frames / RATE,
        matched / RATE,
        [slice(*ends) for ends in pairwise(accumulate((len(own) for own, _ in pieces), initial=0))],
        (pointing[..., frames], other_pointing[..., matched.round().astype(int)]),
        mirrored,
        offset,
        passage.likeness,
    )


def _finely(
    one: FloatArray, other: FloatArray, moments: FloatArray, *bodies: Body
) -> tuple[IntArray, FloatArray]:
    """A piece's frames at `RATE`, and the other's that match. A long one is warped a section at a time."""
    pairs = (moments * RATE).round().astype(int)
    stop = [
        min([last + RATE // TRACK_RATE, body.points.shape[2], *(cut for cut in body.cuts if cut > last)])
        for last, body in zip(pairs[-1], bodies, strict=True)
    ]
    corners = [*pairs[:: SECTION_SECONDS * TRACK_RATE], stop]
    matched = [j + align(one[i:next_i], other[j:next_j]) for (i, j), (next_i, next_j) in pairwise(corners)]
    return np.arange(pairs[0, 0], stop[0]), np.concatenate(matched)


def _with_same_limbs(one: Body, other: Body) -> tuple[Body, Body]:
    """A joint that one never shows is hidden in both, so that a waist-up video matches a whole body."""
    lacking = one.missing.all(axis=1, keepdims=True) | other.missing.all(axis=1, keepdims=True)
    return replace(one, missing=one.missing | lacking), replace(other, missing=other.missing | lacking)
