"""What a reader found in a file, before anything is worked out from it."""

from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from workers.names import printable
from workers.types import BoolArray, FloatArray, IntArray


@dataclass(frozen=True, eq=False)
class Capture:
    """Poses in the file's own axes. A reader fills in what its file states and leaves the rest."""

    points: FloatArray
    """Shape (poses, joints, 2 or 3), NaN where missing."""
    confidence: FloatArray | None = None
    """Shape (poses, joints)."""
    names: tuple[str, ...] = ()
    """The file's own names for its joints, which may be plain numbers. With several people: `Lead:LFWT`."""
    bones: tuple[tuple[int, int], ...] = ()
    scheme: str = ""

    fps: float | None = None
    frame_numbers: FloatArray | None = None
    """Each pose's frame. People seen together share a number; a number left out is a dropped frame."""
    times: FloatArray | None = None
    """Each pose's timestamp, in any usual unit."""
    total_frames: int | None = None
    """The length of the recording, if `frame_numbers` count from its start."""
    person_ids: FloatArray | None = None
    """Whose each pose is, if the file's writer tracked people."""
    ids_are_certain: bool = False
    """The ids count from 0 in order of prominence, and are followed as they are."""
    cuts: tuple[int, ...] = ()
    """The frames at which a new shot of a video begins."""

    up_axis: str = ""
    """Given only if the format fixes it, and with it that the axes are right-handed and equal in scale."""
    is_right_handed: bool = False
    """As the format defines, whichever axis is up."""
    units: str = ""
    aspect: float | None = None
    """The picture's width over its height."""
    zeros_are_real: bool = False
    """Most writers put a point that they lost at the origin; this one does not."""
    image_points: FloatArray | None = None
    filled: BoolArray | None = None

    part: str = ""
    former_part: str | None = None
    """Its part in clips stored by release 0.1.0, which read only a workbook's first sheet."""
    fields: dict[str, str] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    """What has been done so far, a sentence each."""

    def with_plain_text(self) -> Self:
        """Names come from the file, so they may be endless or hold what no database stores."""
        return replace(
            self,
            names=tuple(map(_plain, self.names)),
            part=_plain(self.part),
            scheme=_plain(self.scheme),
            units=_plain(self.units),
            fields={_plain(name): _plain(value) for name, value in self.fields.items()},
            notes=tuple(_plain(note, longest=1000) for note in self.notes),
        )

    def noting(self, note: str, **changes: Any) -> Self:
        return replace(self, notes=(*self.notes, note), **changes)

    def take(self, poses: IntArray | slice) -> Self:
        """The same capture with only those poses, in that order."""
        arrays = {name: value for name, value in vars(self).items() if isinstance(value, np.ndarray)}
        changes: dict[str, Any] = {name: array[poses] for name, array in arrays.items()}
        return replace(self, **changes)

    def take_points(self, points: IntArray, **changes: Any) -> Self:
        """The same capture with only those points: a row of indices for all poses, or one for each."""
        count, joints, _ = self.points.shape
        flat = points + joints * np.arange(count)[:, None]
        for name in ("points", "confidence", "image_points", "filled"):
            if (array := getattr(self, name)) is not None:
                changes[name] = array.reshape(count * joints, *array.shape[2:]).take(flat, axis=0)
        return replace(self, **changes)


def _plain(text: str, longest: int = 150) -> str:
    """A long text keeps its end, where names differ."""
    if text.isprintable() and len(text) <= longest:
        return text
    return printable(" ".join(text[-longest:].split()))
