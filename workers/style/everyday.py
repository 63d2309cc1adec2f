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
    places: FloatArray
    """Shape (places, axes): everyday movement as a whole, and then each kind of it."""

    def drift(self, windows: FloatArray, discriminant: Discriminant, style: int) -> float:
        """Towards any of the places. 0 at the style's mean, and about 1 where few of its clips reach."""
        ways, gone = self._ways_and_gone(windows, discriminant, style)
        return float(np.max(gone / np.maximum(LEAST_DEVIATIONS, LEAST_SHARE * ways)))

    def share_of_the_way(self, windows: FloatArray, discriminant: Discriminant, style: int) -> float:
        """To everyday movement as a whole."""
        ways, gone = self._ways_and_gone(windows, discriminant, style)
        return float(gone[0] / ways[0])

    def _ways_and_gone(
        self, windows: FloatArray, discriminant: Discriminant, style: int
    ) -> tuple[FloatArray, FloatArray]:
        start = self.axes @ discriminant.means[style, np.searchsorted(discriminant.columns, self.columns)]
        ways, gone = self.places - start, self.axes @ windows.mean(axis=0)[self.columns] - start
        lengths = np.linalg.norm(ways, axis=1) + 1e-6
        return lengths, ways @ gone / lengths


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
        arrays |= {f"columns{n}": space.columns, f"places{n}": space.places}
        arrays[f"axes{n}"] = space.axes.astype(np.float16)
    return to_npz(arrays, compressed=True)


@cache
def _shipped() -> list[EverydaySpace]:
    arrays = from_npz(WEIGHTS.read_bytes())
    return [
        EverydaySpace(
            dimensions, arrays[f"columns{n}"], arrays[f"axes{n}"].astype(np.float32), arrays[f"places{n}"]
        )
        for n, dimensions in enumerate(arrays["dimensions"].tolist())
    ]
