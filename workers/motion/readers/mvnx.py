"""MVNX, the XML that Xsens MVN exports: segments and the joints between them, then frames of positions."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np

from workers import limits
from workers.errors import InputError, blaming_file
from workers.motion.capture import Capture
from workers.motion.corrections import Corrections
from workers.types import FloatArray, Progress

_DAMAGE = (LookupError, ValueError)
_DAMAGED = "The file is cut short, damaged or not MVNX; export it again."


def read(path: Path, corrections: Corrections, progress: Progress) -> list[Capture]:
    subject, calibrations = None, 0
    numbers: list[float] = []
    rows: list[FloatArray] = []
    with blaming_file(_DAMAGE, _DAMAGED):
        for element in _elements(path, progress):
            tag = element.tag.rpartition("}")[2]
            if tag == "subject":
                subject = element
            elif tag == "frame":
                if element.get("type", "normal") != "normal":
                    calibrations += 1
                elif text := element.findtext("{*}position", "").strip():
                    numbers.append(int(element.get("index", len(numbers))))
                    rows.append(np.array(text.replace(",", ".").split(), np.float32))
                    limits.check_clip_size(len(rows), len(rows[-1]) // 3)
                element.clear()
        if subject is None:
            raise InputError(_DAMAGED)
        fps = float(subject.get("frameRate", "").replace(",", ".") or 0)
    if not rows:
        raise InputError("The file has no positions; export it again with Position among the segment data.")
    names = tuple(segment.get("label", "") for segment in subject.iterfind("{*}segments/{*}segment"))
    for number, row in zip(numbers, rows, strict=True):
        if len(row) != 3 * len(names):
            raise InputError(
                f"Frame {number} has {len(row)} coordinates for {len(names)} segments; export the file again."
            )
    return [
        Capture(
            np.reshape(rows, (len(rows), -1, 3)),
            names=names,
            bones=_bones(subject, names),
            scheme="Xsens",
            fps=fps or None,
            frame_numbers=np.array(numbers, float),
            up_axis="z",
            units="m",
            zeros_are_real=True,
            notes=(f"Left out {calibrations} frames that the file marks as calibration.",)
            * (calibrations > 0),
        )
    ]


def _elements(path: Path, progress: Progress) -> Iterator[ElementTree.Element]:
    """Each as it ends, since the whole tree would take several times the file's size."""
    parser: Any = ElementTree.XMLPullParser()
    size = path.stat().st_size
    with path.open("rb") as file:
        try:
            while block := file.read(2**20):
                parser.feed(block)
                yield from (element for _, element in parser.read_events())
                progress(file.tell() / size)
        except ElementTree.ParseError as error:
            raise InputError(
                f"The file is not valid XML ({error}). If it was edited, save it as UTF-8 and write & as "
                "&amp;; otherwise export it again."
            ) from error
    with blaming_file((ElementTree.ParseError,), "The file is cut short; copy or export it again."):
        parser.close()
        yield from (element for _, element in parser.read_events())


def _bones(subject: ElementTree.Element, names: tuple[str, ...]) -> tuple[tuple[int, int], ...]:
    """A joint names a point on each of two segments, as in `Pelvis/jL5S1`."""
    pairs = (
        [joint.findtext(f"{{*}}connector{end}", "").partition("/")[0] for end in (1, 2)]
        for joint in subject.iterfind("{*}joints/{*}joint")
    )
    return tuple((names.index(start), names.index(end)) for start, end in pairs if {start, end} <= set(names))
