"""Finding the clips among dictionaries and lists of arrays, however deep they lie."""

import math
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from workers import limits
from workers.errors import InputError
from workers.motion.anatomy import best_scheme
from workers.motion.capture import Capture
from workers.motion.corrections import Corrections
from workers.motion.readers.bare_numbers import CHANNEL_COUNTS, NotPosesError
from workers.motion.readers.named_arrays import TRACK_FRAMES, Arrays, captures_from_arrays
from workers.motion.readers.unpickling import Tensor
from workers.motion.readers.vocabulary import role

NO_POSES = "The file holds no array of poses; save one shaped (frames, joints, 2 or 3)."
TENSORS = "The file holds PyTorch tensors; save them as arrays, with .cpu().numpy() and numpy.savez."
PYSKL_INDEX = (
    "The file lists PYSKL annotations without their keypoints, which Kinetics keeps in other files; "
    "give one whose annotations each have a keypoint array."
)
INHERITED = ("fps", "names", "units")
"""Stated once, these hold for all that lies below."""


def captures_from_content(content: Any, corrections: Corrections) -> list[Capture]:
    search = ArraySearch(corrections)
    captures = search.within(content, {})
    if not captures:
        raise InputError(search.hints[0] if search.hints else NO_POSES)
    return captures


@dataclass
class ArraySearch:
    corrections: Corrections
    hints: list[str] = field(default_factory=list)
    """Why something that looked like poses was not."""
    visited: int = 0
    size: int = 0
    """A pickle can refer to one part again and again, so its length bounds neither of these."""

    def within(self, content: Any, inherited: Arrays) -> list[Capture]:
        """The clips at the first level that has any."""
        entries = self.entries(content)
        arrays = {key: array for key, value in entries.items() if (array := self.array(value)) is not None}
        arrays = inherited | arrays
        try:
            here = captures_from_arrays(arrays, self.corrections)
        except NotPosesError as error:
            here = []
            self.hints.append(str(error))
        below = {
            k: value for k, value in entries.items() if k not in arrays and isinstance(value, dict | list)
        }
        if here and (not below or any(map(_is_body, here))):
            return here
        if {"frame_dir", "frame_inds"} <= arrays.keys():
            self.hints.append(PYSKL_INDEX)
        stated = {key: array for key, array in arrays.items() if role(key) in INHERITED}
        found = _likeliest({key: self.within(value, stated) for key, value in below.items()})
        if here and not any(_is_body(captures[0]) for captures in found.values()):
            return here
        if len(found) > 1 and all(_is_track(below[key], captures) for key, captures in found.items()):
            return [_together([captures[0] for captures in found.values()])]
        return _named(found, is_listed=isinstance(content, list))

    def entries(self, content: Any) -> dict[str, Any]:
        """By key or position. What is listed for each frame, whether poses or dictionaries, is gathered."""
        if isinstance(content, dict):
            entries = content
        elif not isinstance(content, list) or self.array(content) is not None:
            entries = {"": content}
        elif self.are_frames(content):
            entries = {key: [frame[key] for frame in content] for key in content[0]}
        else:
            entries = {str(number): item for number, item in enumerate(content, 1)}
        self.count(len(entries), 0)
        return entries

    def are_frames(self, items: list[Any]) -> bool:
        if len(items) < 2 or not all(isinstance(item, dict) for item in items):
            return False
        self.count(sum(map(len, items)), 0)
        arrays = [array for value in items[0].values() if (array := self.array(value)) is not None]
        return (
            all(item.keys() == items[0].keys() for item in items)
            and not items[0].keys() & {"frame_dir", TRACK_FRAMES}
            and any(array.size > max(CHANNEL_COUNTS) and array.dtype.kind == "f" for array in arrays)
            and all(map(_is_one_pose, arrays))
        )

    def array(self, value: Any) -> np.ndarray | None:
        """A list is one array if it holds numbers, text or single poses, and not if it holds clips."""
        first, shape = value, list[int]()
        while isinstance(first, list) and first:
            first, shape = first[0], [*shape, len(first)]
        if isinstance(first, Tensor):
            self.hints.insert(0, TENSORS)
        if not isinstance(first, np.ndarray | int | float | str):
            return None
        if not shape:
            self.count(0, np.asarray(value).nbytes)
            return np.asarray(value)
        if isinstance(first, str):
            if not all(isinstance(item, str) for item in value):
                return None
            self.count(len(value), 4 * len(value) * max(map(len, value)))
            return np.array(value)
        if isinstance(first, np.ndarray) and not _is_one_pose(first):
            return None
        self.count(math.prod(shape), math.prod(shape) * np.asarray(first).nbytes)
        with suppress(OverflowError, TypeError, ValueError):  # the items differ in shape or kind
            is_whole = isinstance(first, int) and len(shape) == 1 and all(type(n) is int for n in value)
            return np.array(value, int if is_whole else np.result_type(np.asarray(first), np.float32))
        return None

    def count(self, values: int, size: int) -> None:
        self.visited += values
        self.size += size
        limits.check_limit(self.visited, 4 * limits.PICKLE_INSTRUCTIONS, "pickled values or more")
        limits.check_limit(self.size, limits.MOTION_BYTES, "bytes once unpacked")


def _is_one_pose(array: np.ndarray) -> bool:
    shape = array.squeeze().shape
    return len(shape) < 2 or (len(shape) == 2 and shape[1] <= max(CHANNEL_COUNTS))


def _is_body(capture: Capture) -> bool:
    return bool(capture.scheme or capture.names or best_scheme(capture.points)[0])


def _likeliest(found: dict[str, list[Capture]]) -> dict[str, list[Capture]]:
    """Without cameras, statistics and the like: what has a body's layout, or else the commonest layout."""
    found = {key: captures for key, captures in found.items() if captures}
    layouts = {key: captures[0].points.shape[1:] for key, captures in found.items()}
    if len(set(layouts.values())) < 2:
        return found
    sizes: Counter[tuple[int, ...]] = Counter()
    for key, captures in found.items():
        sizes[layouts[key]] += sum(capture.points.size for capture in captures)
    kept = {layouts[key] for key in found if _is_body(found[key][0])} or {sizes.most_common(1)[0][0]}
    return {key: captures for key, captures in found.items() if layouts[key] in kept}


def _is_track(content: Any, captures: list[Capture]) -> bool:
    has_frames = len(captures) == 1 and captures[0].frame_numbers is not None
    return has_frames and isinstance(content, dict) and TRACK_FRAMES in content


def _together(tracks: list[Capture]) -> Capture:
    tracks = [track for track in tracks if track.points.shape[1:] == tracks[0].points.shape[1:]]
    scores = [track.confidence for track in tracks if track.confidence is not None]
    return replace(
        tracks[0],
        points=np.concatenate([track.points for track in tracks]),
        confidence=np.concatenate(scores) if len(scores) == len(tracks) else None,
        frame_numbers=np.concatenate([np.asarray(track.frame_numbers) for track in tracks]),
        times=None,
        person_ids=np.repeat(np.arange(len(tracks), dtype=float), [len(track.points) for track in tracks]),
    )


def _named(found: dict[str, list[Capture]], is_listed: bool) -> list[Capture]:
    """Each clip is named by the way to it, as far as that is needed to tell it from the others."""
    captures = [capture for captures in found.values() for capture in captures]
    limits.check_limit(len(captures), limits.CLIPS_IN_FILE, "clips")
    own_names = {capture.part for capture in captures} - {""}
    if len(found) < 2 or (is_listed and len(own_names) == len(captures)):
        return captures
    return [
        replace(capture, part=f"{key}/{capture.part}".strip("/"))
        for key, captures in found.items()
        for capture in captures
    ]
