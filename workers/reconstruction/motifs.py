"""A performance as a timeline of motifs: the decoded states, each with a key pose."""

from collections.abc import Sequence
from dataclasses import dataclass
from html import escape

import numpy as np

from workers.reconstruction.performance import Performance
from workers.types import IntArray

SHORTEST_SECONDS = 0.4


@dataclass(frozen=True)
class Passage:
    motif: int
    """Counted from 0, in order of first appearance."""
    start: float
    stop: float
    """In seconds, as is the start."""


@dataclass(frozen=True)
class Timeline:
    passages: list[Passage]
    key_frames: list[int]
    """For each motif, the clip's frame that is most typical of it."""


def find_motifs(performance: Performance, states: IntArray) -> Timeline:
    """From a state for each of the performance's poses. No passage spans frames without the dancer."""
    fps, frames = performance.motion.fps, performance.frames
    states = _without_flickers(states, SHORTEST_SECONDS * fps)
    order = list(dict.fromkeys(states.tolist()))
    absences = np.diff(frames) > SHORTEST_SECONDS * fps + 1
    starts = np.flatnonzero(np.r_[True, (np.diff(states) != 0) | absences])
    passages = [
        Passage(order.index(states[start]), float(frames[start] / fps), float((frames[stop - 1] + 1) / fps))
        for start, stop in zip(starts, [*starts[1:], len(states)], strict=True)
    ]
    return Timeline(passages, [_key_frame(performance, np.flatnonzero(states == state)) for state in order])


def _without_flickers(states: IntArray, shortest: float) -> IntArray:
    """Give each run shorter than `shortest` frames to the longer of its neighbours, the shortest first."""
    starts = np.flatnonzero(np.r_[True, np.diff(states) != 0])
    labels, lengths = states[starts], np.diff(starts, append=len(states))
    while len(lengths) > 1 and lengths.min() < shortest:
        run = lengths.argmin()
        labels[run] = labels[max((n for n in (run - 1, run + 1) if 0 <= n < len(lengths)), key=lengths.item)]
        starts = np.flatnonzero(np.r_[True, np.diff(labels) != 0])
        labels, lengths = labels[starts], np.add.reduceat(lengths, starts)
    return np.repeat(labels, lengths)


def _key_frame(performance: Performance, members: IntArray) -> int:
    """The fully seen pose, if there is one, that is nearest to the motif's mean."""
    poses = performance.poses[members]
    distances = np.linalg.norm(poses - poses.mean(axis=0), axis=2).sum(axis=1)
    unseen = (~performance.observed[members]).sum(axis=1)
    return int(performance.frames[members[np.lexsort([distances, unseen])[0]]])


def to_webvtt(passages: Sequence[Passage], names: Sequence[str]) -> str:
    """Chapters or subtitles for the performance's video."""
    cues = (
        f"{number}\n{_timestamp(passage.start)} --> {_timestamp(passage.stop)}\n"
        f"{escape(' '.join(names[passage.motif].split()), quote=False)}\n"
        for number, passage in enumerate(passages, start=1)
    )
    return "\n".join(["WEBVTT\n", *cues])


def _timestamp(seconds: float) -> str:
    minutes, milliseconds = divmod(round(seconds * 1000), 60_000)
    return f"{minutes // 60:02}:{minutes % 60:02}:{milliseconds / 1000:06.3f}"
