"""Whether a dataset's first files make it one of motion or of music."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress

from apps.datasets.importing.entries import Entry
from apps.datasets.importing.sources import Opener
from apps.datasets.media import medium_by_suffix, medium_of
from apps.datasets.models import Medium
from workers.errors import InputError
from workers.motion.reading import VIDEO_SUFFIXES, read_motions

TRIED = 3
"""Of each suffix, since the first file may be a broken one."""


def likeliest_medium(entries: Sequence[Entry], opener: Opener) -> Medium:
    """Motion, unless songs outnumber the takes. Takes often come with their music, and songs with notes."""
    by_suffix = defaultdict(list)
    for entry in entries:
        by_suffix[entry.suffix].append(entry)
    has_songs = Medium.AUDIO in map(medium_by_suffix, by_suffix)
    lead = 0
    for suffix, files in by_suffix.items():
        medium = medium_by_suffix(suffix)
        if suffix in VIDEO_SUFFIXES or (medium == Medium.MOTION and has_songs and not files[0].bundled):
            medium = _medium_inside(files, opener)
        lead += len(files) * ((medium == Medium.AUDIO) - (medium == Medium.MOTION))
    return Medium.AUDIO if lead > 0 else Medium.MOTION


def _medium_inside(files: Sequence[Entry], opener: Opener) -> Medium | None:
    """An MP4 may have no picture, and a JSON or text file no poses."""
    for entry in files[:TRIED]:
        with suppress(InputError), opener.as_file(entry.sources[0]) as path:
            if entry.suffix not in VIDEO_SUFFIXES:
                read_motions(path)
            return medium_of(path, entry.suffix)
    return None
