"""What a recording shows: which parts of the body, and in which windows of time."""

from collections.abc import Sequence

import numpy as np

from workers import limits
from workers.errors import InputError
from workers.motion.motion import Motion, Skeleton
from workers.motion.skeletons import ARM, CANONICAL_JOINTS, LEG, both
from workers.names import listing
from workers.style.body import (
    ANKLES,
    ELBOWS,
    HANDS,
    HIPS,
    KNEES,
    NOSE,
    RATE,
    SHOULDERS,
    STAGE,
    TOES,
    WRISTS,
    Body,
    body_of,
    cuts_among,
    frame_times,
    recorded_points,
    shots,
)
from workers.style.descriptors import HOP, WINDOW
from workers.types import BoolArray, IntArray

SHORTEST_SECONDS = 0.8
SHORTEST_WINDOW = round(SHORTEST_SECONDS * RATE)
MOST_MISSING = 1 / 3
"""The share of a window that a joint's gaps may take up."""

_ARMS = both(*ARM, "hand", "hand_tip", "thumb", "index", "pinky")
_LEGS = ("pelvis", *both(*LEG, "heel", "toe", "small_toe"))
_TRUNK = (
    "pelvis",
    *both("hip", "shoulder"),
    *(each for each in CANONICAL_JOINTS if each not in _ARMS + _LEGS),
)
PARTS = {"legs": _LEGS, "arms": _ARMS, "trunk": _TRUNK}
"""The joints that a run may be limited to. The trunk includes the head."""
PAIRS = {
    "shoulders": SHOULDERS,
    "elbows": ELBOWS,
    "wrists": WRISTS,
    "hips": HIPS,
    "knees": KNEES,
    "ankles": ANKLES,
}
HANGS_FROM = (
    (SHOULDERS, np.r_[ELBOWS, WRISTS, NOSE]),
    (HIPS, np.r_[KNEES, ANKLES]),
    (WRISTS, HANDS),
    (ANKLES, TOES),
)
ENOUGH = (np.r_[SHOULDERS, HIPS], np.r_[HIPS, KNEES], np.r_[SHOULDERS, ELBOWS])
"""Any of these gives a body its centre and its size."""


def only_part(motion: Motion, part: str) -> Motion:
    if part == "all":
        return motion
    if part not in PARTS:
        raise InputError(f"The body cannot be “{part}”; choose {listing(['all', *PARTS], 'or')}.")
    kept = [index for index, joint in enumerate(motion.skeleton.joints) if joint in PARTS[part]]
    if not kept:
        raise InputError(f"The clip does not show the {part}; choose another part of the body.")
    skeleton = Skeleton(tuple(motion.skeleton.joints[index] for index in kept), scheme=motion.skeleton.scheme)
    positions = motion.positions[:, kept]
    return Motion(
        positions, skeleton, motion.fps, motion.units, hip_centred=motion.hip_centred, cuts=motion.cuts
    )


def is_too_short(motion: Motion) -> bool:
    return round(motion.seconds * RATE) < SHORTEST_WINDOW


def visible_body(motion: Motion, part: str = "all") -> tuple[Body, IntArray]:
    """As much of the body as some window shows, and the first frame of each window that shows it."""
    if is_too_short(motion):
        raise InputError(
            f"The clip lasts {np.floor(motion.seconds * 10) / 10:g} s, which is too short to judge a style; "
            f"use one of at least {SHORTEST_SECONDS:g} s."
        )
    limits.check_limit(motion.seconds, limits.FRAMES // RATE, "seconds of movement")
    points, times = recorded_points(only_part(motion, part)), frame_times(motion)
    missing, cuts = np.isnan(points.sum(axis=0))[:, times.astype(int)], cuts_among(times, motion.cuts)
    starts = _window_starts(missing, cuts)
    stops = window_stops(starts, cuts, len(times))
    gaps = np.pad(missing.cumsum(axis=1), ((0, 0), (1, 0)))
    hidden = gaps[:, stops] - gaps[:, starts] > MOST_MISSING * (stops - starts)
    shown = ~missing.all(axis=1)
    shown[STAGE + 1 :] = hidden[STAGE + 1 :].mean(axis=1) < 0.5
    while _keep_usable(shown):
        limbs = np.flatnonzero(shown[:NOSE])
        if (clear := ~hidden[limbs].any(axis=0)).any():
            points[:, ~shown] = np.nan
            return body_of(motion, points), starts[clear]
        # Of joints that are hidden as often, the one furthest out goes first.
        shown[max(limbs, key=lambda joint: (hidden[joint].sum(), joint % 6))] = False
    raise InputError(
        f"The clip never shows {'enough of the body' if part == 'all' else f'the {part}'} for "
        f"{(stops - starts).max() / RATE:.2g} s on end. A style takes the hips and knees, the shoulders and "
        "elbows, or the hips and shoulders; name those joints, or use a recording with fewer gaps."
    )


def in_words(shown: BoolArray) -> str:
    """Such as “hips, knees and ankles”."""
    return listing(name for name, pair in PAIRS.items() if shown[pair].all())


def window_stops(starts: IntArray, cuts: Sequence[int], frames: int) -> IntArray:
    """The first frame after each window, which is shorter than usual where its shot is."""
    return np.minimum(starts + WINDOW, np.array([*cuts, frames])[np.searchsorted(cuts, starts, "right")])


def _window_starts(by_frame: np.ndarray, cuts: Sequence[int]) -> IntArray:
    """Windows that cover each shot evenly. Shots shorter than a window count only where all are."""
    lengths = {first: shot.shape[-1] for first, shot in shots(by_frame, cuts)}
    least = WINDOW if max(lengths.values()) >= WINDOW else SHORTEST_WINDOW
    spares = {first: max(frames - WINDOW, 0) for first, frames in lengths.items() if frames >= least}
    if not spares:
        raise InputError(f"No shot lasts {SHORTEST_SECONDS:g} seconds; use a recording with fewer cuts.")
    by_shot = [first + np.linspace(0, spare, -(-spare // HOP) + 1).round() for first, spare in spares.items()]
    return np.concatenate(by_shot).astype(int)


def _keep_usable(shown: BoolArray) -> bool:
    """Strikes out the points that lack their twin or what they hang from. Says whether enough are left."""
    for pair in (*PAIRS.values(), TOES, HANDS):
        shown[pair] = shown[pair].all()
    for pair, hanging in HANGS_FROM:
        shown[hanging] &= shown[pair].all()
    return any(shown[points].all() for points in ENOUGH)
