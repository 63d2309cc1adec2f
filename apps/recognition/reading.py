"""Reading the file that a model is asked about."""

from pathlib import Path
from typing import Any

from apps.datasets.media import read_clips
from workers.errors import InputError
from workers.types import Progress

NO_RATE = "The file does not state its frame rate; give the frames a second (--fps on the command line)."


def read_one(path: Path, medium: str, corrections: dict[str, Any], progress: Progress) -> bytes:
    """The file's one clip in its stored form. A guess about the file would make the verdict a guess too."""
    clip, *others = read_clips(path, medium, corrections, progress)
    if others:
        raise InputError(f"The file holds {len(others) + 1} clips; give one clip at a time.")
    if "joints" in clip.questions:
        raise InputError(
            "The file's joints have no names that Dancesite knows; add it to a dataset, name them there, "
            "and classify its export."
        )
    if clip.questions:
        raise InputError(NO_RATE)
    return clip.stored
