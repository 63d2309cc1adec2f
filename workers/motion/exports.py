"""A clip as CSV or NumPy, for other tools. Either reads back as the same clip."""

import csv
import io
from collections.abc import Iterator

import numpy as np
import orjson

from workers.errors import InputError
from workers.motion.capture import Capture
from workers.motion.motion import Motion
from workers.motion.video.tracks import tracks_from
from workers.npz import to_npz
from workers.tables import defuse
from workers.types import FloatArray

EXPORT_VERSION = 1
ROWS_AT_ONCE = 1000


def csv_lines(motion: Motion) -> Iterator[str]:
    """A row a frame, in pieces. A missing point's cells are empty."""
    channels = [*"xyz"[: motion.dimensions], *(["filled"] if motion.filled is not None else [])]
    header = io.StringIO()
    columns = [defuse(f"{joint}_{channel}") for joint in motion.skeleton.joints for channel in channels]
    csv.writer(header, lineterminator="\n").writerow(["frame", "time", "fps", "units", "up_axis", *columns])
    yield header.getvalue()
    for start in range(0, motion.frames, ROWS_AT_ONCE):
        values = motion.positions[start : start + ROWS_AT_ONCE].astype(np.float32)
        if motion.filled is not None:
            values = np.dstack([values, motion.filled[start : start + ROWS_AT_ONCE]])
        rows = number_lines(values.reshape(len(values), -1)).decode().splitlines()
        yield "".join(
            f"{frame},{frame / motion.fps:.6f},{motion.fps},{motion.units},y,{row}\n"
            for frame, row in enumerate(rows, start)
        )


def number_lines(rows: FloatArray) -> bytes:
    """A line of comma-separated numbers for each row, in the fewest digits. NaN is left empty."""
    text = orjson.dumps(np.ascontiguousarray(rows), option=orjson.OPT_SERIALIZE_NUMPY)
    return text[2:-2].replace(b"],[", b"\n").replace(b"null", b"") + b"\n"


def npz_bytes(motion: Motion) -> bytes:
    arrays = {
        "dancesite_version": EXPORT_VERSION,
        "positions": motion.positions,
        "joints": motion.skeleton.joints,
        "bones": np.array(motion.skeleton.bones, int).reshape(-1, 2),
        "scheme": motion.skeleton.scheme,
        "fps": motion.fps,
        "units": motion.units,
        "history": np.array(motion.history, str),
        "filled": motion.filled,
        "image_points": motion.image_points,
        "cuts": motion.cuts or None,
    }
    return to_npz({name: array for name, array in arrays.items() if array is not None})


def capture_from_export(arrays: dict[str, np.ndarray]) -> Capture:
    """From the arrays of `npz_bytes`. People edit these files, so every shape is checked."""
    if "person_ids" in arrays:
        return tracks_from(arrays)
    try:
        joints = tuple(map(str, arrays["joints"]))
        frames, _, dimensions = arrays["positions"].shape
        shape = (frames, len(joints))
        bones = np.arange(len(joints))[arrays["bones"]].reshape(-1, 2)
        filled, image_points = arrays.get("filled"), arrays.get("image_points")
        return Capture(
            arrays["positions"].astype(np.float32).reshape(*shape, np.clip(dimensions, 2, 3)),
            names=joints,
            bones=tuple(map(tuple, bones.tolist())),
            scheme=str(arrays["scheme"]),
            fps=float(arrays["fps"]),
            cuts=tuple(sorted({int(cut) for cut in arrays.get("cuts", ()) if 0 < cut < frames})),
            up_axis="y",
            units=str(arrays["units"]),
            zeros_are_real=True,
            filled=None if filled is None else filled.astype(bool).reshape(shape),
            image_points=None if image_points is None else image_points.astype(np.float32).reshape(*shape, 2),
            notes=tuple(map(str, arrays["history"])),
        )
    except (LookupError, TypeError, ValueError) as error:
        raise InputError(
            f"The export's arrays no longer fit together ({error}); save only positions, joints and fps."
        ) from error
