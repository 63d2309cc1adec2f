"""Where two performances of one piece differ, in pose and in pace."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import compress
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import plotly.graph_objects as go

from workers.audio.sound import Sound
from workers.errors import InputError, naming
from workers.motion.findings import (
    TIME_AXIS,
    Numbers,
    Result,
    Scale,
    joint_map,
    joints_by_time,
    size_of,
)
from workers.motion.motion import Motion
from workers.motion.retiming import Retiming
from workers.plots import Plot, level_line, new_figure
from workers.steps.differences import largest_differences, worst_moments
from workers.steps.lateness import NOTICEABLE_SECONDS, in_words, lateness
from workers.steps.music_offset import music_offsets, sound_of_video
from workers.steps.passages import CLEAR_LIKENESS
from workers.steps.tracks import partial_body
from workers.types import Progress, ignore_progress, within

if TYPE_CHECKING:
    from workers.steps.alignment import Alignment
    from workers.steps.matching import Matching

TIMING_POINTS = 2000
FACE = re.compile(r"(left|right)_(eye|ear|mouth)(_inner|_outer)?|face_\d+")
"""These move with the head, for which the nose speaks."""
LEAST_TEMPO_CHANGE = 0.03
Heard = Sound | str | PathLike[str] | None


class Comparison(Result):
    """Its `motion` is the other performance with the clip's timing, size, facing and travel."""

    @property
    def answer(self) -> str:
        return answer(self.numbers)

    @property
    def summary(self) -> dict[str, Any]:
        return summarise(self.numbers)

    @property
    def by_joint(self) -> dict[str, float]:
        """Each joint's mean difference in `summary["units"]`, the furthest apart first."""
        return by_joint(self.numbers)

    @property
    def differences(self) -> list[dict[str, Any]]:
        """The three largest, each with its `text`, `degrees`, `start_seconds` and `stop_seconds`."""
        return self.numbers.get("differences", [])

    def plots(self) -> Iterable[Plot]:
        return plots(self.numbers, "the other")


def compare(
    clip: Motion,
    other: Motion,
    *,
    sounds: tuple[Heard, Heard] = (None, None),
    progress: Progress = ignore_progress,
) -> Comparison:
    """Find the passage that two performances share, and say how the other's differs in timing and pose.

    Both have positions of shape (frames, joints, 3), or both of shape (frames, joints, 2). They may differ in
    length, frame rate and units, and must share four joints by name. `sounds` are the two videos' paths, or
    sounds that start with the clips; if their music is the same, lateness is measured against it.
    `progress` is called with the share of the work that is done.

    The result's `motion` has the shared joints, and the frames and units of `clip`. Clips that are not the
    same dance, or whose limbs are not named, are matched from their first frames to their last.
    """
    # Numba is slow to load, and pages need none.
    from workers.steps.alignment import align_performances
    from workers.steps.matching import match, shows_limbs

    if clip.dimensions != other.dimensions:
        raise InputError("One clip is 2D and the other 3D; choose two of the same kind.")
    one, two = map(_sound, sounds)
    offsets = music_offsets(one, two) if one and two else []
    bodies = partial_body(clip), partial_body(other)
    can_tell = shows_limbs(*bodies)
    matching = match(*bodies, offsets, within(progress, 0.1, 0.7)) if can_tell else None
    alignment = align_performances(clip, other, matching, within(progress, 0.7, 1))
    numbers = {"same_dance": bool(matching) if can_tell else None, "same_music": bool(offsets)}
    numbers |= _distances(alignment) | (_lessons(matching) if matching else {})
    return Comparison(alignment.aligned, numbers)


def _sound(heard: Heard) -> Sound | None:
    if heard is None or isinstance(heard, Sound):
        return heard
    if not (path := Path(heard).expanduser()).is_file():
        raise InputError(f"There is no file at {path}.")
    with naming(path.name):
        return sound_of_video(path)


def _distances(alignment: "Alignment") -> Numbers:
    reference = alignment.reference
    differences, size = alignment.differences, size_of(reference)
    joints = np.array(reference.names)
    body = np.array([not FACE.fullmatch(joint) for joint in joints])
    is_known = np.isfinite(differences)
    sums, counts = differences.sum(axis=0, dtype=float, where=is_known), is_known.sum(axis=0)
    seen = body & (counts > 0)
    if not seen.any():
        raise InputError(
            "The clips have no observed joints in common; compare captures, not reconstructions."
        )
    seconds = reference.frames / reference.motion.fps
    timing = np.column_stack([seconds, alignment.matched_seconds, alignment.pace])
    heat = joint_map(differences, reference.motion, Scale.of(size).factor)
    means = sums[seen] / counts[seen]
    return size | {
        "difference": float(sums.sum() / counts.sum()),
        "evenly_stretched": alignment.evenly_stretched,
        "by_joint": list(zip(joints[seen].tolist(), means.tolist(), strict=True)),
        "timing": timing[:: len(timing) // TIMING_POINTS + 1].round(3).tolist(),
        "map": heat | {"joints": joints[body].tolist(), "rows": list(compress(heat["rows"], body))},
    }


def _lessons(matching: "Matching") -> Numbers:
    """What a pupil is told."""
    seconds, other_seconds, pieces = matching.seconds, matching.other_seconds, matching.pieces
    first, second = matching.directions
    moments = [
        moment
        | {
            key: round(moment[key] + float(seconds[piece.start]), 3)
            for key in moment
            if key.endswith("seconds")
        }
        for piece in pieces
        for moment in worst_moments(first[..., piece], second[..., piece], matching.mirrored)
    ]
    own, others = (
        np.concatenate([each[piece] - each[piece].mean() for piece in pieces])
        for each in (seconds, other_seconds)
    )
    return lateness(seconds, other_seconds, pieces, matching.music_offset) | {
        "passage": seconds[[0, -1]].round(3).tolist(),
        "other_passage": other_seconds[[0, -1]].round(3).tolist(),
        "pieces": [
            [*seconds[piece][[0, -1]].round(3).tolist(), *other_seconds[piece][[0, -1]].round(3).tolist()]
            for piece in pieces
        ],
        "time_taken": round(float(own @ others / (own @ own or 1)), 3),
        "likeness": round(matching.likeness, 3),
        "mirrored": matching.mirrored,
        "music_offset": matching.music_offset,
        "differences": largest_differences(moments),
    }


def by_joint(numbers: Numbers) -> dict[str, float]:
    scale = Scale.of(numbers)
    return {name: scale(mean) for name, mean in sorted(numbers["by_joint"], key=lambda joint: -joint[1])}


def is_another_dance(numbers: Numbers) -> bool:
    return numbers.get("same_dance") is False


def answer(numbers: Numbers) -> str:
    if is_another_dance(numbers):
        return "No passage of one is found in the other, so these are probably not the same dance."
    if "passage" not in numbers:
        furthest = next(iter(by_joint(numbers))).replace("_", " ")
        return (
            f"Matched moment by moment, the performances are {Scale.of(numbers).text(numbers['difference'])} "
            f"apart per joint, and furthest at the {furthest}."
        )
    largest = next((f"Its largest difference is the {each['text']}" for each in numbers["differences"]), "")
    mirrored = ", danced to the other side," * numbers["mirrored"]
    doubt = "These are only loosely alike, and may be different steps. "
    return doubt * (numbers["likeness"] < CLEAR_LIKENESS) + (
        f"The second performance{mirrored} {timing_in_words(numbers)}. "
        f"{largest or 'Its poses are as good as the same'}."
    )


def timing_in_words(numbers: Numbers) -> str:
    delay, by_music = numbers["delay"], numbers["music_offset"] is not None
    if delay is None:
        change = numbers["time_taken"] - 1
        if abs(change) < LEAST_TEMPO_CHANGE:
            is_edited = len(numbers.get("pieces", ())) > 1
            return "takes as long as the first" + (" from cut to cut" if is_edited else ", at an uneven pace")
        return f"takes {abs(change):.0%} {'longer' if change > 0 else 'less time'} than the first"
    if abs(delay) >= NOTICEABLE_SECONDS:
        return f"is {in_words(delay)}" + (
            " by the music" if by_music else ", counting from each clip's start"
        )
    if worst := max(numbers["off_time"], key=lambda each: abs(each["late_seconds"]), default=None):
        return f"is mostly in time, but {in_words(worst['late_seconds'])} from {worst['start_seconds']:.1f} s"
    return "is in time with the first" + " by the music" * by_music


def summarise(numbers: Numbers) -> dict[str, Any]:
    scale = Scale.of(numbers)
    told = ("same_dance", "same_music", "passage", "other_passage", "mirrored", "time_taken", "likeness")
    return (
        {"units": scale.unit}
        | {key: scale(numbers[key]) for key in ("difference", "evenly_stretched")}
        | {key: numbers.get(key) for key in told}
        | {"delay_seconds": numbers.get("delay"), "music_offset_seconds": numbers.get("music_offset")}
        | {key: numbers.get(key, []) for key in ("pieces", "off_time", "differences")}
    )


def plots(numbers: Numbers, other: str) -> Iterator[Plot]:
    """`other` is what captions call the second performance."""
    if is_another_dance(numbers):
        return
    if series := numbers.get("lateness"):
        caption = f"Above the line, {other} is behind the first dancer."
        points = (series["seconds"], series["late"])
        yield _along_time("lateness", "Early or late", caption, points, "Seconds late", 0, "In time")
    title, caption = "Difference by joint and time", "Blank where a joint was not seen."
    yield joints_by_time("difference", title, caption, numbers["map"], Scale.of(numbers).unit)
    seconds, _, pace = zip(*numbers["timing"], strict=True)
    caption = f"Above the line, {other} is the slower."
    yield _along_time("pace", "Pace", caption, (seconds, pace), "Time taken, relative", 1, "The same pace")


def _along_time(
    key: str, title: str, caption: str, series: Sequence[Any], axis: str, level: float, level_name: str
) -> Plot:
    x, y = series
    line = go.Scatter(x=x, y=y, showlegend=False, hovertemplate="%{y:.2f} at %{x:.1f} s<extra></extra>")
    layout = {
        "xaxis": TIME_AXIS,
        "yaxis": {"title": axis, "rangemode": "tozero"},
        "shapes": [level_line(level, level_name)],
    }
    caption += " Choose a moment to see it."
    return Plot(f"{key}-by-time", title, new_figure(line, layout), caption, wide=True)


def retimed(numbers: Numbers, retiming: Retiming) -> Numbers:
    """Times in the first clip are moved. Lateness stays as it was measured."""

    def remaining(moments: list[dict[str, Any]]) -> Iterator[dict[str, Any]]:
        for moment in moments:
            peak = {"seconds": retiming.seconds(moment["seconds"])} if "seconds" in moment else {}
            for start, stop in retiming.passages([[moment["start_seconds"], moment["stop_seconds"]]]):
                yield moment | peak | {"start_seconds": start, "stop_seconds": stop}

    timing = [
        [retiming.seconds(seconds), matched, round(pace * retiming.fps / retiming.old_fps, 3)]
        for seconds, matched, pace in numbers["timing"]
        if retiming.shows(seconds)
    ]
    moved = numbers | {"timing": timing, "map": retiming.along(numbers["map"], "edges")}
    if "passage" in numbers:
        moved |= {key: list(remaining(numbers[key])) for key in ("differences", "off_time")}
        moved["pieces"] = [
            [*map(retiming.seconds, piece[:2]), *piece[2:]] for piece in numbers.get("pieces", ())
        ]
        moved["passage"] = [retiming.seconds(seconds) for seconds in numbers["passage"]]
    if "lateness" in numbers:
        moved["lateness"] = retiming.along(numbers["lateness"], "seconds")
    return moved
