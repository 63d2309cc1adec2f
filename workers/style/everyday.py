"""How far a clip has strayed from its style towards everyday movement, such as walking or waving.

The measure starts from the style's own mean, so a slow dance, or a class that is itself a walk, is not held
against its clips. It needs nothing else of a model. `benchmarks/everyday.py` learns its weights.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from workers.npz import from_npz, to_npz
from workers.style.discriminant import Discriminant
from workers.types import FloatArray, IntArray

WEIGHTS = Path(__file__).with_suffix(".npz")
LEAST_DEVIATIONS, LEAST_SHARE = 2.75, 0.3
"""A drift of 1 is at least this many standard deviations, and this share of the way to everyday movement."""


@dataclass(frozen=True, eq=False)
class EverydaySpace:
    """For one kind of recording, the axes on which dances and kinds of everyday movement differ."""

    dimensions: int
    columns: IntArray
    axes: FloatArray
    """Shape (axes, columns). Along each, the windows of one style or kind have a deviation of 1."""
    centre: FloatArray
    """The mean features of everyday movement."""

    def drift(self, windows: FloatArray, discriminant: Discriminant, style: int) -> float:
        """0 at the style's mean, and about 1 where few of its clips reach."""
        way, gone = self._way_and_gone(windows, discriminant, style)
        return gone / max(LEAST_DEVIATIONS, LEAST_SHARE * way)

    def share_of_the_way(self, windows: FloatArray, discriminant: Discriminant, style: int) -> float:
        way, gone = self._way_and_gone(windows, discriminant, style)
        return gone / way

    def _way_and_gone(
        self, windows: FloatArray, discriminant: Discriminant, style: int
    ) -> tuple[float, float]:
        start = discriminant.means[style, np.searchsorted(discriminant.columns, self.columns)]
        way, gone = (np.stack([self.centre, windows.mean(axis=0)[self.columns]]) - start) @ self.axes.T
        length = float(np.linalg.norm(way)) + 1e-6
        return length, float(gone @ way) / length


def space_for(
    dimensions: int, columns: IntArray, spaces: Sequence[EverydaySpace] = ()
) -> EverydaySpace | None:
    """The fullest that these features allow, by default of those that come with Dancesite."""
    suited = [
        space
        for space in spaces or _shipped()
        if space.dimensions == dimensions and np.isin(space.columns, columns).all()
    ]
    return max(suited, key=lambda space: len(space.columns), default=None)


def spaces_to_bytes(spaces: Sequence[EverydaySpace]) -> bytes:
    arrays = {"dimensions": np.array([space.dimensions for space in spaces])}
    for n, space in enumerate(spaces):
        arrays |= {f"columns{n}": space.columns, f"centre{n}": space.centre}
        arrays[f"axes{n}"] = space.axes.astype(np.float16)
    return to_npz(arrays, compressed=True)


@cache
def _shipped() -> list[EverydaySpace]:
    arrays = from_npz(WEIGHTS.read_bytes())
    return [
        EverydaySpace(
            dimensions, arrays[f"columns{n}"], arrays[f"axes{n}"].astype(np.float32), arrays[f"centre{n}"]
        )
        for n, dimensions in enumerate(arrays["dimensions"].tolist())
    ]
