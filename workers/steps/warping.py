"""Time warping between tracks whose ends are free, at between half and twice the pace.

A step takes one frame of each track, or one of either and two of the other. So a row depends only on those
above it and NumPy does it whole: nothing compiles, and the web process can search.
"""

from collections.abc import Iterator

import numpy as np

from workers.types import BoolArray, FloatArray, IntArray

UNEVEN = 0.1
"""What a step costs if it is not one frame of each."""
NEVER = np.float32(-1e9)
ROWS_AT_ONCE = 32


def occurrences(query: FloatArray, track: FloatArray, barriers: BoolArray) -> tuple[FloatArray, IntArray]:
    """For each frame of `track`, the mean likeness of the best match that ends there, and where it starts.

    No match crosses two or more frames of `barriers`. Where there is none, the likeness is far below -1.
    """
    frames = np.arange(len(track), dtype=np.int32)
    rows = (np.where(barriers, NEVER, row) for row in likenesses(query, track))
    previous = next(rows)
    sums, starts = previous, frames
    earlier_sums, earlier_starts = np.full_like(sums, NEVER), frames
    for row in rows:
        best, origins = _shifted(sums, 1, NEVER), _shifted(starts, 1, 0)
        for other, other_origins in (
            (_shifted(sums, 2, NEVER), _shifted(starts, 2, 0)),
            (_shifted(earlier_sums, 1, NEVER) + previous, _shifted(earlier_starts, 1, 0)),
        ):
            other -= UNEVEN
            origins = np.where(other > best, other_origins, origins)
            np.maximum(best, other, out=best)
        earlier_sums, earlier_starts, sums, starts, previous = sums, starts, best + row, origins, row
    return sums / len(query), starts


def likenesses(first: FloatArray, second: FloatArray) -> Iterator[FloatArray]:
    """For each frame of the first track, its likeness to all those of the second."""
    for start in range(0, len(first), ROWS_AT_ONCE):
        yield from first[start : start + ROWS_AT_ONCE] @ second.T


def _shifted(values: np.ndarray, frames: int, blank: float | np.floating) -> np.ndarray:
    shifted = np.empty_like(values)
    shifted[:frames], shifted[frames:] = blank, values[:-frames]
    return shifted
