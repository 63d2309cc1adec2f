"""How large an input may be. Each limit is well above real use; past it, the refusal is quick."""

import zipfile
from pathlib import Path

from workers.errors import InputError

GIGABYTE = 2**30

VIDEO_BYTES = 8 * GIGABYTE
VIDEO_PIXELS = 8192 * 4352
MOTION_BYTES = 2 * GIGABYTE
"""A motion file, and what a ZIP of frames or a NumPy archive expands to."""
TEXT_BYTES = GIGABYTE
"""A table or JSON file, which takes several times its size in memory."""
TABLE_CELLS = 300_000_000
FRAMES = 2_000_000
JOINTS = 1_000
POINTS = 150_000_000
"""Frames times joints."""
CLIPS_IN_FILE = 20_000
PEOPLE_IN_FRAME = 200
NESTING = 32
PICKLE_INSTRUCTIONS = 2_000_000


def check_limit(amount: float, limit: int, things: str) -> None:
    if amount > limit:
        raise InputError(
            f"The file has {amount:,.0f} {things} and the limit is {limit:,}; split it into smaller files."
        )


def check_clip_size(frames: float, joints: int) -> None:
    check_limit(frames, FRAMES, "frames")
    check_limit(joints, JOINTS, "joints")
    check_limit(frames * joints, POINTS, "points (frames times joints)")


def check_archive(path: Path, limit: int) -> None:
    """`zipfile` never yields more than a member declares, so the declared sizes bound what is unpacked."""
    with zipfile.ZipFile(path) as archive:
        check_limit(sum(member.file_size for member in archive.infolist()), limit, "bytes once unpacked")
