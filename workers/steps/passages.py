"""The passage that two performances share, if they share one."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from workers.steps.tracks import TRACK_RATE, movement
from workers.steps.warping import NEVER, likenesses
from workers.types import FloatArray, Progress, ignore_progress

LEAST_LIKENESS = 0.3
"""Frames that are more alike than this add to a passage, and the others take from it."""
CLEAR_LIKENESS = 0.6
"""Different steps of one style seldom reach this, though one step by two dancers may not either."""
LEAST_SECONDS = 2
LEAST_EVIDENCE, ENOUGH_EVIDENCE = 0.2, 2.0
"""Longer clips share more by chance, so the least is multiplied by the root of the shorter one's seconds."""
TWIN_LIKENESS, TWIN_SHARE = 0.9, 0.8
"""Clips that are so alike for so much of the shorter one are the same dance, however little they move."""
MOST_CELLS = 1 << 28
"""The search remembers two bits for each pair of frames, so the tracks of longer clips are averaged down."""
MOST_LATENESS = 1.0
"""In seconds: how far off the music a dancer is looked for."""


@dataclass(frozen=True, eq=False)
class SharedPassage:
    pieces: list[FloatArray]
    """Each has shape (pairs, 2): seconds in each performance that match. Time leaps at a cut between them."""
    evidence: float
    """By how much its likeness exceeds the least, summed over its seconds. Standing still adds nothing."""
    likeness: float


def shared_passage(
    first: FloatArray,
    second: FloatArray,
    offset: float | None = None,
    cuts: tuple[Sequence[float], Sequence[float]] = ((), ()),
    progress: Progress = ignore_progress,
) -> SharedPassage | None:
    """Of two tracks; None if they share no more than chance gives.

    With an `offset`, only where the second is about that many seconds later. `cuts` are in seconds.
    """
    from workers.steps.shared_path import PathPiece, shared_path  # Numba is slow to load, and pages need none

    stride = int(np.ceil(np.sqrt(len(first) * len(second) / MOST_CELLS)))
    first, second, rate = _averaged(first, stride), _averaged(second, stride), TRACK_RATE / stride
    moving, other_moving = movement(first), movement(second)
    columns, shorter = np.arange(len(second)), min(len(first), len(second)) / rate

    def gains() -> Iterator[FloatArray]:
        for frame, likeness in enumerate(likenesses(first, second)):
            progress(frame / len(first))
            gain = (likeness - LEAST_LIKENESS) * np.maximum(moving[frame], other_moving)
            if offset is not None:
                gain[np.abs(columns - (frame + offset * rate)) > MOST_LATENESS * rate] = NEVER
            yield gain

    def measured(pieces: list[PathPiece]) -> SharedPassage:
        i, j = np.vstack([piece.cells for piece in pieces]).T
        weights = np.maximum(moving[i], other_moving[j]) + 1e-9
        likeness = np.average((first[i] * second[j]).sum(axis=1), weights=weights)
        evidence = sum(piece.gain for piece in pieces) / rate
        return SharedPassage([piece.cells / rate for piece in pieces], evidence, float(likeness))

    def is_shared(piece: PathPiece) -> bool:
        alone, seconds = measured([piece]), (np.ptp(piece.cells, axis=0).min() + 1) / rate
        is_evident = alone.evidence >= min(LEAST_EVIDENCE * np.sqrt(shorter), ENOUGH_EVIDENCE)
        is_twin = alone.likeness >= TWIN_LIKENESS and seconds >= TWIN_SHARE * shorter
        return is_twin or (is_evident and seconds >= min(LEAST_SECONDS, TWIN_SHARE * shorter))

    row_cuts, column_cuts = ([math.ceil(cut * rate) for cut in each] for each in cuts)
    pieces = shared_path(gains(), (len(first), len(second)), (row_cuts, column_cuts))
    return measured(shared) if (shared := list(filter(is_shared, pieces))) else None


def _averaged(rows: FloatArray, stride: int) -> FloatArray:
    return np.add.reduceat(rows, np.arange(0, len(rows), stride)) / np.float32(stride)
