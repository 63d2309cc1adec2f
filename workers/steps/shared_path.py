"""The best path through a table of gains, with free ends and the steps of `warping`."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numba import njit

from workers.steps.warping import NEVER, UNEVEN
from workers.types import FloatArray, IntArray

STEPS = ((0, 0), (1, 1), (1, 2), (2, 1))
"""The first begins a piece of the path."""
LEAP = 0.5
"""What it costs to go on from somewhere else at a cut."""
HALF, UNEVEN_STEP = np.float32(0.5), np.float32(UNEVEN)


class PathPiece(NamedTuple):
    cells: IntArray
    """Shape (pairs, 2)."""
    gain: float


def shared_path(
    gains: Iterable[FloatArray], shape: tuple[int, int], cuts: tuple[Sequence[int], Sequence[int]] = ((), ())
) -> list[PathPiece]:
    """The path through a table, given row by row, whose gains have the greatest sum.

    It may leap ahead to any cell in a row or column of `cuts`, and so comes in pieces.
    There are none if no gain is positive.
    """
    rows, columns = shape
    moves = np.zeros((rows, -(-columns // 4)), np.uint8)
    sums, earlier_sums, new_sums = np.full((3, columns + 2), NEVER)
    previous, leaps = np.full(columns, NEVER), _Leaps(columns, *cuts)
    most, end = 0.0, None
    for i, row in enumerate(gains):
        _extend(row, previous, leaps.openings(i), sums, earlier_sums, new_sums, moves[i])
        earlier_sums, sums, new_sums, previous = sums, new_sums, earlier_sums, row
        leaps.note(i, sums[2:])
        if sums[best := int(sums.argmax())] > most:
            most, end = sums[best], (i, best - 2)
    pieces: list[PathPiece] = []
    while end:
        cells = [end]
        while move := moves[end[0], end[1] // 4] >> 2 * (end[1] % 4) & 3:
            cells.append(end := (end[0] - STEPS[move][0], end[1] - STEPS[move][1]))
        end, earlier = leaps.origin(*end)
        piece, most = PathPiece(np.array(cells[::-1]), float(most - earlier + LEAP * bool(end))), earlier
        if pieces and abs(np.diff(pieces[-1].cells[0] - cells[0])[0]) <= 1:  # time ran on through the cut
            later = pieces.pop()
            piece = PathPiece(np.vstack([piece.cells, later.cells]), piece.gain + later.gain)
        pieces.append(piece)
    return pieces[::-1]


class _Leaps:
    """What a piece that begins at a cut inherits: the best path that ended before it in both tracks."""

    def __init__(self, columns: int, row_cuts: Sequence[int], column_cuts: Sequence[int]) -> None:
        self.row_cuts, self.column_cuts = (
            set(row_cuts),
            np.array([cut for cut in column_cuts if 0 < cut < columns], int),
        )
        self.are_possible = bool(row_cuts or column_cuts)
        self.nothing, self.best_sums = np.zeros((2, columns), np.float32)
        self.best_rows = np.zeros(columns, int)
        self.origins: dict[int, FloatArray] = {}

    def note(self, i: int, sums: FloatArray) -> None:
        if self.are_possible:
            self.best_rows[sums > self.best_sums] = i
            np.maximum(self.best_sums, sums, out=self.best_sums)

    def openings(self, i: int) -> FloatArray:
        if not self.are_possible:
            return self.nothing
        reach, openings = np.maximum.accumulate(self.best_sums), self.nothing.copy()
        targets = np.arange(1, len(reach)) if i in self.row_cuts else self.column_cuts
        targets = targets[reach[targets - 1] > LEAP]
        openings[targets] = reach[targets - 1] - LEAP
        sources = np.searchsorted(reach, reach[targets - 1])
        self.origins[i] = np.array(
            [targets, self.best_rows[sources], sources, reach[targets - 1]], np.float32
        ).T
        return openings

    def origin(self, i: int, j: int) -> tuple[tuple[int, int] | None, float]:
        """Where the path before a piece that begins here ended, if there was one, and its sum."""
        for target, row, column, total in self.origins[i].tolist() if i in self.origins else ():
            if target == j:
                return (int(row), int(column)), total
        return None, 0.0


@njit(cache=True, nogil=True)
def _extend(
    row: FloatArray,
    previous: FloatArray,
    openings: FloatArray,
    sums: FloatArray,
    earlier_sums: FloatArray,
    new_sums: FloatArray,
    moves: IntArray,
) -> None:
    """One row's sums, which start with two blanks, and its moves, four to a byte."""
    chosen = np.zeros(4 * len(moves), np.uint8)
    before = np.zeros_like(row)
    before[1:] = row[:-1]
    for j in range(len(row)):
        # A frame that is stepped over counts half, whichever track it is in, so neither pace is favoured.
        even = sums[j + 1]
        wide = sums[j] + HALF * before[j] - UNEVEN_STEP
        tall = earlier_sums[j + 1] + HALF * previous[j] - UNEVEN_STEP
        best = max(openings[j], even, wide, tall)
        chosen[j] = 0 if best == openings[j] else 1 if best == even else 2 if best == wide else 3
        new_sums[j + 2] = best + row[j]
    for j in range(len(moves)):
        moves[j] = chosen[4 * j] | chosen[4 * j + 1] << 2 | chosen[4 * j + 2] << 4 | chosen[4 * j + 3] << 6
