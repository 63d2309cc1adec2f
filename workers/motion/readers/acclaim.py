"""Acclaim's pair of files: an ASF skeleton, and an AMC motion with a line for each bone in each frame."""

import re
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from workers import limits
from workers.errors import InputError, blaming_file, naming
from workers.motion.capture import Capture
from workers.motion.corrections import Corrections
from workers.motion.file_pairs import NO_MOTION, NO_SKELETON, ZIP_DAMAGE, pair_skeletons, skeleton_beside
from workers.motion.posing import Link, Turn, about_axis, bones_of, pose_skeleton
from workers.tables import read_text
from workers.types import FloatArray, Progress

ROOT = "root"
INCH_CENTIMETRES = 2.54
CHANNELS = ("tx", "ty", "tz", "rx", "ry", "rz", "l")
SECTION = re.compile(r"^[ \t]*:(\w+)", re.MULTILINE)
COMMENT = re.compile(r"#.*")
DOS_END = "\x1a"
AGAIN = "copy or export the file again"


@dataclass
class Bone:
    direction: FloatArray = field(default_factory=lambda: np.zeros(3))
    """In the world, at rest."""
    length: float = 0
    axis: list[tuple[int, float]] = field(default_factory=list)
    """The turns, in the order made, that take the world's axes to those that the bone turns about."""
    channels: list[str] = field(default_factory=list)
    parent: str = ""


@dataclass
class AsfSkeleton:
    bones: dict[str, Bone]
    """Parents first. The root's `direction` is its position."""
    centimetres: float
    """In a unit of length."""
    radians: float
    """In a unit of angle."""


def read(path: Path, corrections: Corrections, progress: Progress) -> list[Capture]:
    if path.suffix.lower() == ".asf":
        raise InputError(NO_MOTION)
    if path.suffix.lower() == ".zip":
        return _archived_pairs(path, progress)
    if not (skeleton := skeleton_beside(path)):
        raise InputError(NO_SKELETON)
    return [_capture(skeleton.name, skeleton, path, progress)]


def _archived_pairs(path: Path, progress: Progress) -> list[Capture]:
    """An import keeps each motion in a ZIP with its skeleton, so that it can be read again."""
    limits.check_archive(path, limits.TEXT_BYTES)
    captures = []
    with zipfile.ZipFile(path) as archive, TemporaryDirectory() as folder:
        # macOS adds a hidden twin of every file.
        names = [name for name in archive.namelist() if not Path(name).name.startswith(".")]
        pairs = pair_skeletons(names)
        if not pairs or any(name.lower().endswith(".amc") and name not in pairs for name in names):
            raise InputError(NO_SKELETON)
        limits.check_limit(len(pairs), limits.CLIPS_IN_FILE, "clips")
        skeleton, motion = Path(folder, "skeleton"), Path(folder, "motion")
        for motion_name, skeleton_name in pairs.items():
            with blaming_file(ZIP_DAMAGE, "The ZIP is cut short, damaged or encrypted; pack it again."):
                skeleton.write_bytes(archive.read(skeleton_name))
                motion.write_bytes(archive.read(motion_name))
            capture = _capture(Path(skeleton_name).name, skeleton, motion, progress)
            captures.append(replace(capture, part=motion_name[: -len(".amc")] if len(pairs) > 1 else ""))
    return captures


def _capture(skeleton_name: str, skeleton: Path, motion: Path, progress: Progress) -> Capture:
    """Each point is where a bone starts, as in BVH."""
    with naming(skeleton_name):
        rig = _rig(COMMENT.sub("", _text(skeleton)).lower())
    header, numbers, values = _motion(_text(motion), rig, progress)
    radians = 1 if ":radians" in header else np.pi / 180 if ":degrees" in header else rig.radians
    rate = re.search(r":samples-per-second\s+(\d{1,4}(\.\d+)?)", header)
    links = list(_links(rig, values, radians))
    return Capture(
        pose_skeleton(links, len(numbers)),
        names=tuple(rig.bones),
        bones=bones_of(link.parent for link in links),
        fps=float(rate[1]) if rate else None,
        frame_numbers=_counted(numbers),
        is_right_handed=True,
        zeros_are_real=True,
        notes=(f"Posed the skeleton in {skeleton_name}.",),
    )


def _counted(numbers: list[int]) -> FloatArray | None:
    """A number that is left out is a dropped frame, unless the file keeps, say, every fourth throughout."""
    steps = np.diff(numbers)
    return np.divide(numbers, np.gcd.reduce(steps)) if len(steps) and steps.min() > 0 else None


def _text(path: Path) -> str:
    return read_text(path).removesuffix(DOS_END).replace("\r\n", "\n").replace("\r", "\n")


def _rig(text: str) -> AsfSkeleton:
    _, *parts = SECTION.split(text)
    sections = dict(zip(parts[::2], parts[1::2], strict=True))
    if not {ROOT, "bonedata", "hierarchy"} <= sections.keys() or "end" not in sections["hierarchy"].split():
        raise InputError(
            f"It lacks :root, :bonedata or a whole :hierarchy, so it is not a skeleton; {AGAIN}."
        )
    units = _statements(sections.get("units", ""))
    radians = 1 if units.get("angle") == ["rad"] else np.pi / 180
    [length] = _numbers(units, "length", 1, default=1)
    root = _statements(sections[ROOT])
    root["axis"] = [*root.get("orientation", "000"), *root.get("axis", [])]
    bones = {ROOT: Bone(_numbers(root, "position", 3), 0, _axis(root, radians), _channels(root, "order"))}
    for block in re.split(r"^\s*begin\s*$", sections["bonedata"], flags=re.MULTILINE)[1:]:
        stated = _statements(block)
        name = " ".join(stated.get("name", []))
        with naming(f"Bone {name!r}"):
            direction, [size] = _numbers(stated, "direction", 3, None), _numbers(stated, "length", 1, None)
            bones[name] = Bone(direction, size, _axis(stated, radians), _channels(stated, "dof"))
        limits.check_limit(len(bones), limits.JOINTS, "joints or more")
    return AsfSkeleton(
        _in_tree_order(bones, sections["hierarchy"]), INCH_CENTIMETRES / (length or 1), radians
    )


def _statements(text: str) -> dict[str, list[str]]:
    return {words[0]: words[1:] for line in text.splitlines() if (words := line.split())}


def _numbers(stated: dict[str, list[str]], key: str, count: int, default: float | None = 0) -> FloatArray:
    if key not in stated and default is not None:
        return np.full(count, float(default))
    try:
        return np.array([stated[key][index].replace(",", ".") for index in range(count)], float)
    except (LookupError, ValueError) as error:
        raise InputError(f"Its {key} is missing or not a number; {AGAIN}.") from error


def _axis(stated: dict[str, list[str]], radians: float) -> list[tuple[int, float]]:
    angles, order = _numbers(stated, "axis", 3) * radians, "".join(stated.get("axis", [])[3:]) or "xyz"
    if sorted(order) != list("xyz"):
        raise InputError(
            f"Its axes are in the order {order[:20]!r}, which is not one of X, Y and Z; {AGAIN}."
        )
    return [(axis, angles[axis]) for axis in map("xyz".index, order)]


def _channels(stated: dict[str, list[str]], key: str) -> list[str]:
    channels = stated.get(key, [])
    if not set(channels) <= set(CHANNELS) or len(set(channels)) < len(channels):
        raise InputError(f"Its {key} is not a choice of {', '.join(CHANNELS)}; {AGAIN}.")
    return channels


def _in_tree_order(bones: dict[str, Bone], hierarchy: str) -> dict[str, Bone]:
    for parent, *children in filter(None, map(str.split, hierarchy.splitlines())):
        for child in children:
            if child not in bones or parent not in bones or child == ROOT:
                raise InputError(f"The hierarchy hangs {child!r} from {parent!r}, which cannot be; {AGAIN}.")
            bones[child].parent = parent
    ordered, waiting = {}, [ROOT]
    while waiting:
        name = waiting.pop()
        ordered[name] = bones[name]
        waiting += [child for child in reversed(bones) if child != ROOT and bones[child].parent == name]
    for name in bones.keys() - ordered.keys():
        raise InputError(f"The hierarchy does not join {name!r} to the root; {AGAIN}.")
    return ordered


def _motion(text: str, rig: AsfSkeleton, progress: Progress) -> tuple[str, list[int], dict[str, FloatArray]]:
    """The header, the frames' numbers, and the values of each bone that moves, as (channels, frames)."""
    header = []
    numbers: list[int] = []
    rows: dict[str, list[str]] = {name: [] for name in rig.bones}
    for line in text.lower().replace("\t", " ").replace(",", ".").split("\n"):
        name, _, rest = line.lstrip().partition(" ")
        if (own := rows.get(name)) is not None:
            own.append(rest)
        elif name.isdecimal() and len(name) < 10 and not rest.partition("#")[0].strip():
            _check_frame(rows, numbers)
            numbers.append(int(name))
            if len(numbers) % 5000 == 0:
                progress(0)
        elif name.startswith(":"):
            header.append(line)
        elif name and not name.startswith("#"):
            raise InputError(
                f"The motion names {name[:40]!r}, which the skeleton lacks; give it with its own ASF file."
            )
    _check_frame(rows, numbers)
    values = {name: _columns(name, rig.bones[name], own) for name, own in rows.items() if own}
    if not values:
        raise InputError(f"The motion has no frames; {AGAIN}.")
    return " ".join(header), numbers, values


def _check_frame(rows: dict[str, list[str]], numbers: list[int]) -> None:
    """Each bone that moves has one line in the frame that has just ended."""
    if not set(map(len, rows.values())) <= {0, len(numbers)}:
        name = next(name for name, own in rows.items() if len(own) not in (0, len(numbers)))
        raise InputError(
            f"Frame {numbers[-1] if numbers else 0} lacks or repeats the line for {name}; {AGAIN}."
        )


def _columns(name: str, bone: Bone, rows: list[str]) -> FloatArray:
    width = len(bone.channels)
    with suppress(ValueError):
        values = np.loadtxt(rows, np.float32, ndmin=2) if rows[0].strip() else np.empty((len(rows), 0))
        if values.shape == (len(rows), width):
            return values.T
    raise InputError(
        f"A line for {name} does not have the {width} numbers that the skeleton gives it; "
        f"{AGAIN}, with its own ASF file."
    )


def _links(rig: AsfSkeleton, values: dict[str, FloatArray], radians: float) -> Iterator[Link]:
    names = list(rig.bones)
    moves = {name: dict(zip(rig.bones[name].channels, values[name], strict=True)) for name in values}
    for name, bone in rig.bones.items():
        own = moves.get(name, {})
        shift = [own.get(f"t{axis}", 0) for axis in "xyz"]
        if name == ROOT:
            offset = [own.get(f"t{axis}", rest) for axis, rest in zip("xyz", bone.direction, strict=True)]
        else:
            above = rig.bones[bone.parent]
            length = moves.get(bone.parent, {}).get("l", above.length)
            offset = [share * length + step for share, step in zip(above.direction, shift, strict=True)]
        angles = [("xyz".index(key[1]), own[key] * radians) for key in own if key.startswith("r")]
        parent = names.index(bone.parent) if name != ROOT else -1
        yield Link(parent, [part * rig.centimetres for part in offset], _turns(bone, angles))


def _turns(bone: Bone, angles: list[tuple[int, FloatArray]]) -> list[Turn]:
    """Into the bone's own axes, about each as listed, and back. The first made is the innermost."""
    there = [about_axis(axis, angle) for axis, angle in reversed(bone.axis) if angle]
    back = [about_axis(axis, -angle) for axis, angle in bone.axis if angle]
    return [*there, *(about_axis(axis, values) for axis, values in reversed(angles)), *back] if angles else []
