"""BVH: a hierarchy of joints, then a line of channel values for each frame."""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

import numpy as np

from workers import limits
from workers.errors import InputError
from workers.motion.capture import Capture
from workers.motion.corrections import Corrections
from workers.motion.posing import FRAMES_AT_ONCE, Link, about_axis, bones_of, pose_skeleton
from workers.motion.readers.bvh_kernels import parse_lines
from workers.motion.timeline import usual_rate
from workers.tables import read_text
from workers.types import FloatArray, IntArray, Progress

LONGEST_HIERARCHY = 2**20
PIECE_BYTES = 2**24
CHANNELS = {
    f"{axis}{kind}": 3 * k + a
    for k, kind in enumerate(("position", "rotation"))
    for a, axis in enumerate("xyz")
}
MOTION_HEADER = re.compile(
    rb"MOTION\s+Frames[\s:]*(\d{1,12})\s+Frame\s*Time[\s:]*(\d*[.,]?\d+(?:e-?\d{1,2})?)[^\r\n]*",
    re.IGNORECASE,
)
STATEMENT = re.compile(
    r"\b(?:ROOT|JOINT)[ \t]+(?P<joint>[^\r\n{]*)|(?P<end>End\s*Site)|\bOFFSET(?P<offset>(?:\s+[^\s{}]+){0,3})"
    r"|\bCHANNELS\s+(?P<count>\d{1,3})(?P<channels>(?:\s+[XYZ]\w+)*)|(?P<open>\{)|(?P<close>\})",
    re.IGNORECASE,
)


@dataclass
class Joint:
    name: str
    parent: int
    offset: tuple[float, ...] = (0, 0, 0)
    channels: list[int] = field(default_factory=list)
    """0 to 2 are positions along x, y and z; 3 to 5 are rotations about them."""


def read(path: Path, corrections: Corrections, progress: Progress) -> list[Capture]:
    with path.open("rb") as file:
        opening = file.read(LONGEST_HIERARCHY)
        is_plain = opening.isascii() and b"\0" not in opening[:100]
        return [_capture(file if is_plain else io.BytesIO(read_text(path).encode()), progress)]


def _capture(file: IO[bytes], progress: Progress) -> Capture:
    file.seek(0)
    header = MOTION_HEADER.search(opening := file.read(LONGEST_HIERARCHY))
    if header is None:
        raise InputError(
            "The file has no MOTION section with Frames and Frame Time, so it is cut short or is not BVH; "
            "export it again."
        )
    joints = _hierarchy(opening[: header.start()].decode())
    promised, frame_time = int(header[1]), float(header[2].replace(b",", b"."))
    limits.check_clip_size(promised, len(joints))
    points = _positions(file, header.end(), joints, promised, progress)
    if len(points) < promised:
        raise InputError(
            f"The header promises {promised:,} frames but the file ends after {len(points):,}; "
            "copy or export it again."
        )
    capture = Capture(
        points,
        names=tuple(joint.name for joint in joints),
        bones=bones_of(joint.parent for joint in joints),
        fps=usual_rate(1 / frame_time) if frame_time > 1e-6 else None,
        is_right_handed=True,
        zeros_are_real=True,
    )
    if len(points) > promised:
        capture = capture.noting(f"Read all {len(points):,} frames, though the header says {promised:,}.")
    return capture


def _hierarchy(text: str) -> list[Joint]:
    joints: list[Joint] = []
    inside: list[int | None] = []  # an End Site is None
    opening: int | None = None
    for statement in STATEMENT.finditer(text):
        try:
            match statement.lastgroup:
                case "joint":
                    parent = next((index for index in inside[::-1] if index is not None), -1)
                    opening = len(joints)
                    joints.append(Joint(statement["joint"].strip(), parent))
                    limits.check_limit(len(joints), limits.JOINTS, "joints or more")
                case "open":
                    inside.append(opening)
                    opening = None
                case "close":
                    inside.pop()
                case "offset" if inside[-1] is not None:
                    x, y, z = map(float, statement["offset"].replace(",", ".").split())
                    joints[inside[-1]].offset = (x, y, z)
                case "channels" if inside[-1] is not None:
                    names = statement["channels"].lower().split()
                    joints[inside[-1]].channels = [
                        CHANNELS.get(names[n], -1) for n in range(int(statement["count"]))
                    ]
        except (IndexError, ValueError) as error:
            line = text.count("\n", 0, statement.start()) + 1
            words = " ".join(statement[0].split())[:60]
            raise InputError(
                f"Line {line}, {words!r}, is incomplete or misplaced; export the file again."
            ) from error
    if inside or not any(joint.channels for joint in joints):
        raise InputError("The HIERARCHY has no channels or leaves a brace open; export the file again.")
    return joints


def _positions(
    file: IO[bytes], start: int, joints: list[Joint], promised: int, progress: Progress
) -> FloatArray:
    """A block of frames at a time, so that neither the text nor the channels' values are all in memory."""
    width, size = sum(len(joint.channels) for joint in joints), file.seek(0, io.SEEK_END)
    # Rows a power of two long would compete for the same places in the processor's cache.
    values = np.empty((width, FRAMES_AT_ONCE - 16), np.float32)
    points = np.empty((min(promised, size // width), len(joints), 3), np.float32)
    frames = 0
    for text in _whole_lines(file, start):
        at = 0
        while at < len(text):
            count, at, is_bad = parse_lines(text, at, values)
            if is_bad:
                raise _bad_line(file, start + at, frames + count, promised, width)
            if frames + count > len(points):
                limits.check_clip_size(frames + count, len(joints))
                points = np.resize(points, (2 * (frames + count), *points.shape[1:]))
            columns = iter(values[:, :count])
            points[frames : frames + count] = pose_skeleton([_link(each, columns) for each in joints], count)
            frames += count
        start += len(text)
        progress(start / size)
    return points[:frames]


def _whole_lines(file: IO[bytes], start: int) -> Iterator[IntArray]:
    """The rest of the file, in pieces that end where a line does."""
    file.seek(start)
    while len(piece := file.read(PIECE_BYTES)) == PIECE_BYTES:
        length = piece.rfind(b"\n") + 1 or piece.rfind(b"\r") + 1 or len(piece)
        yield np.frombuffer(piece, np.uint8, length)
        file.seek(length - len(piece), io.SEEK_CUR)
    yield np.frombuffer(piece, np.uint8)


def _link(joint: Joint, columns: Iterator[FloatArray]) -> Link:
    """Takes the joint's own columns. A position channel replaces the offset."""
    offset: list[FloatArray | float] = list(joint.offset)
    turns = []
    for channel, values in zip(joint.channels, columns, strict=False):
        if channel >= 3:
            turns.append(about_axis(channel - 3, values * np.float32(np.pi / 180)))
        elif channel >= 0:
            offset[channel] = values
    return Link(joint.parent, offset, turns)


def _bad_line(file: IO[bytes], start: int, frame: int, promised: int, width: int) -> InputError:
    file.seek(0)
    before = file.read(start)
    number = (before.count(b"\n") or before.count(b"\r")) + 1
    line, _, rest = file.read(LONGEST_HIERARCHY).replace(b"\r", b"\n").partition(b"\n")
    count = len(line.split())
    if count < width and not rest.strip():
        cause = f"stops part-way through frame {frame + 1:,} of the {promised:,} that the header promises"
    elif count != width:
        cause = f"has {count} values where the hierarchy has {width} channels"
    else:
        cause = "has a value that is not a number"
    return InputError(f"Line {number:,} {cause}; copy or export the file again.")
