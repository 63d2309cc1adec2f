"""What was seen in a stretch of video, before it is known who is who."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace

import numpy as np

from workers.types import FloatArray, IntArray, Pixels


@dataclass(frozen=True, eq=False)
class Sightings:
    """Four arrays with a row for each frame, then a row for each pose, in order of trail and frame."""

    times: FloatArray
    changes: FloatArray
    """From the frame before; see `cuts.change_between`."""
    greys: Pixels
    """A thumbnail, by which dissolves are found."""
    aspects: FloatArray
    """The picture's width over its height."""

    frames: IntArray
    trails: IntArray
    image: FloatArray
    """Shape (poses, 33, 2), in heights of the picture."""
    world: FloatArray
    visibility: FloatArray
    presence: FloatArray
    sizes: FloatArray
    """The side of a square that holds the body however it moves, in heights of the picture."""
    colours: FloatArray


def joined(pieces: Sequence[Sightings]) -> Sightings:
    """Stretches that follow each other, as one."""
    renumbered, frames, trails = [], 0, 0
    for piece in pieces:
        renumbered.append(replace(piece, frames=piece.frames + frames, trails=piece.trails + trails))
        frames, trails = frames + len(piece.times), trails + piece.trails.max(initial=0) + 1
    names = (each.name for each in fields(Sightings))
    return Sightings(*(np.concatenate([getattr(piece, name) for piece in renumbered]) for name in names))
