"""A `Motion` as bytes: a line of JSON, then its arrays. The same motion always gives the same bytes."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np
import orjson

from workers.errors import InputError
from workers.motion.motion import Motion, Skeleton, cuts_within
from workers.motion.performance import blocks
from workers.types import IntArray

VERSION = 1
ARRAY_TYPES = {"positions": "<f4", "image_points": "<f4", "filled": "?"}
ALIGNMENT = 16
OPENING_BYTES, READ_BYTES = 2**19, 2**21

Reader = Callable[[int, int], bytes]
"""Gives the stored bytes from a start to a stop, or to their end."""


def motion_to_bytes(motion: Motion) -> bytes:
    return b"".join(stored_pieces(motion))


def stored_pieces(motion: Motion) -> Iterator[bytes | memoryview]:
    arrays = _arrays_of(motion)
    header = orjson.dumps(
        {
            "version": VERSION,
            "shapes": {name: array.shape for name, array in arrays.items()},
            "skeleton": motion.skeleton,
            "fps": float(motion.fps),
            "units": motion.units,
            "hip_centred": motion.hip_centred,
            "history": motion.history,
        }
        | ({"cuts": motion.cuts} if motion.cuts else {})
    )
    padding = b" " * (-(len(header) + 1) % ALIGNMENT)
    yield header + padding + b"\n"
    for name, array in arrays.items():
        for block in blocks(motion.frames):
            yield np.ascontiguousarray(array[block], ARRAY_TYPES[name]).data


def _arrays_of(motion: Motion) -> dict[str, Any]:
    return {name: array for name in ARRAY_TYPES if (array := getattr(motion, name)) is not None}


@dataclass(frozen=True)
class StoredArray:
    """Stands for an array of a stored motion, and reads only the frames that it is indexed with."""

    read: Reader
    offset: int
    dtype: np.dtype
    shape: tuple[int, ...]

    def __len__(self) -> int:
        return self.shape[0]

    @property
    def frame_bytes(self) -> int:
        return self.dtype.itemsize * math.prod(self.shape[1:])

    def __getitem__(self, part: slice | IntArray) -> np.ndarray:
        frames = np.arange(*part.indices(len(self))) if isinstance(part, slice) else part
        values = np.empty((len(frames), *self.shape[1:]), self.dtype)
        reads = (frames - frames[:1]) // max(READ_BYTES // (self.frame_bytes or 1), 1)
        for start, stop in pairwise([*np.flatnonzero(np.diff(reads, prepend=1)), len(frames)]):
            some = frames[start:stop]
            first, last = int(some.min()), int(some.max())
            data = self.read(*(self.offset + frame * self.frame_bytes for frame in (first, last + 1)))
            values[start:stop] = np.frombuffer(data, self.dtype).reshape(-1, *self.shape[1:])[some - first]
        return values


def motion_from_bytes(data: bytes) -> Motion:
    return frames_of(open_motion(lambda start, stop: data[start:stop]), slice(None))


def frames_of(motion: Motion, part: slice) -> Motion:
    """Some frames of a motion, which may be an opened one, at their own rate."""
    frames = range(motion.frames)[part]
    arrays = {name: array[part] for name, array in _arrays_of(motion).items()}
    cuts = {
        math.ceil(cut / frames.step) for cut in cuts_within(slice(frames.start, frames.stop), motion.cuts)
    }
    return replace(motion, fps=motion.fps / frames.step, cuts=tuple(sorted(cuts - {len(frames)})), **arrays)


def open_motion(read: Reader) -> Motion:
    """A motion whose arrays stay in storage, and can only be indexed by frame. Its length costs no memory."""
    opening = read(0, OPENING_BYTES)
    while b"\n" not in opening and (more := read(len(opening), 2 * len(opening))):
        opening += more

    def read_rest(start: int, stop: int) -> bytes:
        return opening[start:stop] if stop <= len(opening) else read(start, stop)

    offset = opening.index(b"\n") + 1
    header = orjson.loads(opening[:offset])
    if header["version"] > VERSION:
        raise InputError("The clip was stored by a newer Dancesite; upgrade this one to open it.")
    arrays: dict[str, Any] = {}
    for name, shape in header["shapes"].items():
        arrays[name] = StoredArray(read_rest, offset, np.dtype(ARRAY_TYPES[name]), tuple(shape))
        offset += shape[0] * arrays[name].frame_bytes
    skeleton = header["skeleton"]
    return Motion(
        skeleton=Skeleton(
            tuple(skeleton["joints"]), tuple(map(tuple, skeleton["bones"])), skeleton["scheme"]
        ),
        fps=header["fps"],
        units=header["units"],
        hip_centred=header["hip_centred"],
        history=tuple(header["history"]),
        cuts=tuple(header.get("cuts", ())),
        **arrays,
    )
