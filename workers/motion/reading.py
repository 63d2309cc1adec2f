"""From a file in any format to playable, upright clips."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path

import numpy as np

from workers.errors import InputError
from workers.motion.capture import Capture
from workers.motion.corrections import NO_CORRECTIONS
from workers.motion.corrections import Corrections as Corrections
from workers.motion.motion import Motion, Skeleton
from workers.motion.skeletons import COCO
from workers.types import Progress, ignore_progress

VIDEO_SUFFIXES = frozenset(
    {
        ".mp4",
        ".m4v",
        ".mov",
        ".mkv",
        ".webm",
        ".avi",
        ".mpg",
        ".mpeg",
        ".mts",
        ".wmv",
        ".3gp",
        ".ogv",
        ".flv",
        ".dv",
    }
)
READERS = {"pickles": {".pkl", ".pickle"}, "arrays": {".npy", ".npz"}}
MOTION_SUFFIXES = frozenset().union(*READERS.values())
FRAME_FILE = re.compile(r"(?P<clip>.*?)[_-]?(?P<number>\d+)_keypoints\.json", re.IGNORECASE)


@dataclass(frozen=True)
class Reading:
    motion: Motion
    part: str = ""
    """Which clip this is, in a file that holds several."""
    questions: tuple[str, ...] = ()
    """What we must ask, of "fps" and "joints". Until then the motion is playable but provisional."""
    layout: str = ""
    """The same for all files that list their joints alike, so that one answer serves them all."""
    people: int = 1
    fields: dict[str, str] = field(default_factory=dict)
    """The label and other fields found inside the file."""


def read_motions(
    path: Path, corrections: Corrections = NO_CORRECTIONS, progress: Progress = ignore_progress
) -> list[Reading]:
    name = next((name for name, suffixes in READERS.items() if path.suffix.lower() in suffixes), None)
    if name is None:
        raise InputError(f"Files ending in {path.suffix!r} are not a known motion format.")
    captures = import_module(f"workers.motion.readers.{name}").read(path, corrections, progress)
    return [_interpret(capture, corrections) for capture in captures]


def _interpret(capture: Capture, corrections: Corrections) -> Reading:
    joints = capture.points.shape[1]
    skeleton = COCO if joints == 17 else Skeleton(tuple(f"joint_{n}" for n in range(joints)))
    fps = corrections.fps or capture.fps
    questions = ("fps",) * (fps is None) + ("joints",) * (joints != 17)
    motion = Motion(capture.points.astype(np.float32), skeleton, fps or 30.0, capture.units)
    return Reading(motion, capture.part, questions, f"{joints}-joints")


def group_frames(paths: Iterable[str]) -> dict[str, list[str]]:
    """OpenPose's one-file-a-frame output among `paths`, by clip: `a/b_0001_keypoints.json` is in `a/b`."""
    groups = defaultdict(list)
    for path in sorted(paths):
        if match := FRAME_FILE.fullmatch(path):
            groups[match["clip"].rstrip("/") or "frames"].append(path)
    return dict(groups)
