"""What a reader found in a file, before anything is worked out from it."""

from dataclasses import dataclass, field

from workers.types import BoolArray, FloatArray, IntArray


@dataclass(frozen=True, eq=False)
class Capture:
    """Poses in the file's own axes. A reader fills in what its file states and leaves the rest."""

    points: FloatArray
    """Shape (poses, joints, 2 or 3), NaN where missing."""
    confidence: FloatArray | None = None
    """Shape (poses, joints)."""
    names: tuple[str, ...] = ()
    """The file's own names for its joints, which may be plain numbers."""
    parents: tuple[int, ...] = ()
    """Each joint's parent, or -1."""
    scheme: str = ""

    fps: float | None = None
    frame_numbers: IntArray | None = None
    """Each pose's frame. People seen together share a number; a number left out is a dropped frame."""
    times: FloatArray | None = None
    """Each pose's timestamp, in any usual unit."""
    total_frames: int | None = None
    """The length of the recording, if `frame_numbers` count from its start."""
    person_ids: IntArray | None = None
    """Whose each pose is, if the file's writer tracked people."""

    up_axis: str = ""
    units: str = ""
    aspect: float | None = None
    """The picture's width over its height."""
    is_clean: bool = False
    """Axes and zeros mean what they say, so the points need no inspection."""
    image_points: FloatArray | None = None
    filled: BoolArray | None = None

    part: str = ""
    fields: dict[str, str] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    """What has been done so far, a sentence each."""
