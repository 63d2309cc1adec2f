"""The tables that capture systems export: TRC, OptiTrack Motive, Vicon Nexus and Qualisys Track Manager.

Each has a header of its own, which says which columns are which point. The rows below are alike in all.
"""

import math
import re
from collections.abc import Callable, Hashable, Iterable
from dataclasses import replace
from itertools import pairwise, repeat

import numpy as np

from workers import limits
from workers.errors import InputError
from workers.motion.capture import Capture
from workers.motion.readers.cells import is_numeric, moment
from workers.motion.readers.columns import filled_rightwards
from workers.motion.readers.table_body import read_body
from workers.motion.readers.vocabulary import UNITS
from workers.tables import Rows

Columns = tuple[int, ...]
"""Of a point's x, y and z."""
Points = list[tuple[str, Columns]]

AXES = ("x", "y", "z")
TITLE_ROWS = 12
"""People add a few above the header."""
NEXUS_PLACES = ("trajectories", "model outputs", "segments", "objects")
"""The sections that hold positions, the best first."""
NEXUS_SECTIONS = (*NEXUS_PLACES, "devices", "events", "joints", "gait cycle parameters")
MOTIVE_TYPES = {"bone", "bone marker", "rigid body", "rigid body marker", "marker"}
MOTIVE_UNITS = {"meters": "m", "centimeters": "cm", "millimeters": "mm"}


def system_reader(rows: Rows) -> Callable[[Rows], Capture] | None:
    """The reader for the system that wrote the table, if one did. The rows then start at its header."""
    opening = [cells for _, cells in rows.peek(TITLE_ROWS)]
    for index, (cells, below) in enumerate(pairwise(opening)):
        if reader := _reader_of([cell.lower() for cell in cells], below):
            rows.skip(index)
            return reader
    return None


def _reader_of(words: list[str], below: list[str]) -> Callable[[Rows], Capture] | None:
    if words[0] == "datarate":
        return read_trc
    if words[0] == "format version" and "take name" in words:
        return _read_motive
    if words[0] == "no_of_frames" and below[0].lower().startswith("no_of_"):
        return _read_qualisys
    return _read_nexus if _starts_section(words) and is_numeric(below[0]) and not any(below[1:]) else None


def read_trc(rows: Rows) -> Capture:
    keys, values, names, *below = _heading(rows, least=3)
    stated = dict(zip(map(str.lower, keys), values, strict=False))
    # Each name stands over its x, unless the writer left no empty cells between the names.
    listed = list(filter(None, names[2:])) if any(names[3::3] + names[4::3]) else names[2::3]
    points = [(name, _from(2 + 3 * index)) for index, name in enumerate(listed) if name]
    labelled = _labelled_places([cell.rstrip("0123456789") for cell in below[0]] if below else [], repeat(""))
    if any(columns != _from(columns[0]) for columns in labelled):  # the axes are in another order
        ordered = {tuple(sorted(columns)): columns for columns in labelled}
        if any(columns not in ordered for _, columns in points):
            raise _out_of_order()
        points = [(name, ordered[columns]) for name, columns in points]
    # Markers without a name may follow.
    header = names + [""] * (max((len(cells) for _, cells in rows.peek(1)), default=0) - len(names))
    capture = _markers(rows, header, points, stated["datarate"], stated.get("numframes", ""), clock=0)
    return _in_units(capture, stated.get("units", ""))


def _read_motive(rows: Rows) -> Capture:
    """The bones of skeletons if there are any, or else rigid bodies and markers."""
    opening = [cells for _, cells in rows.peek(TITLE_ROWS)]
    types = next((n for n, cells in enumerate(opening) if MOTIVE_TYPES & set(map(str.lower, cells))), 0)
    last = next((n for n, cells in enumerate(opening) if _labelled_places(cells, repeat(""))), 0)
    if not 0 < types < last - 2:
        raise InputError("The header lacks Motive's rows of types, names and quantities; export it again.")
    rows.skip(last + 1)
    title, axes = opening[0], opening[last]
    stated = dict(zip(map(str.lower, title[::2]), title[1::2], strict=False))
    kinds, names, quantities = (
        filled_rightwards(opening[n], len(axes)) for n in (types, types + 1, last - 1)
    )
    places = _labelled_places(axes, zip(kinds, names, quantities, strict=False))
    places = [xyz for xyz in places if quantities[xyz[0]].lower() == "position"]
    bones = [(_motive_bone(names[xyz[0]]), xyz) for xyz in places if kinds[xyz[0]].lower() == "bone"]
    # A marker is listed where its model expects it, and again where the cameras saw it.
    others = {names[xyz[0]]: xyz for xyz in places if kinds[xyz[0]].lower() != "bone"}
    labelled = [(name, xyz) for name, xyz in others.items() if not name.lower().startswith("unlabeled")]
    if bones and stated.get("coordinate space", "").lower() == "local":
        raise _local_coordinates()
    fps = stated.get("export frame rate") or stated.get("capture frame rate", "")
    clock = _column_called("time", axes) if moment(fps) > 0 else None
    capture = _markers(
        rows,
        axes,
        bones or labelled or list(others.items()),
        fps,
        stated.get("total exported frames", ""),
        clock=clock,
        frames_a_tick=moment(fps),  # its frame numbers are those of the capture, whose rate may be another
    )
    if not bones and "rigid body" in map(str.lower, kinds):  # no body shows which way is up
        capture = replace(capture, up_axis="y")
    return _in_units(capture, MOTIVE_UNITS.get(stated.get("length units", "").lower(), ""))


def _motive_bone(name: str) -> str:
    """As `skeleton:bone`. Motive 1 puts an underscore between, and Motive 3 names the hip as the skeleton."""
    skeleton, _, bone = name.rpartition(":" if ":" in name else "_")
    return f"{skeleton}:{'Hip' if bone == skeleton else bone}" if skeleton else bone


def _read_nexus(rows: Rows) -> Capture:
    """A section is a title, a rate, then rows of names, axes and units. Only lengths are places."""
    found = {}
    while rows.peek(1) and NEXUS_PLACES[0] not in found:
        title = next(rows)[1][0].lower()
        if title in NEXUS_PLACES and (capture := _nexus_section(rows)):
            found[title] = capture
        while rows.peek(1) and not _starts_section(rows.ahead[0][1]):
            next(rows)
    if not found:
        raise InputError("The file has no positions, only such as forces; export it again with Trajectories.")
    return found[min(found, key=NEXUS_PLACES.index)]


def _nexus_section(rows: Rows) -> Capture | None:
    rate = next(rows, (0, [""]))[1][0]
    if len(heading := _heading(rows, least=0, ends_section=_starts_section)) < 3:
        return None
    axes = [axis.upper() for axis in heading[1]]
    names, units = filled_rightwards(heading[0], len(axes)), filled_rightwards(heading[2], len(axes))
    places = _labelled_places([axis.removeprefix("T") for axis in axes], names)
    # A name stands over one column only, so it cannot say whose a column is that was moved.
    clock = _column_called("frame", axes) or 0
    if any(xyz != _from(xyz[0]) for xyz in places) or "X" in axes[:clock]:
        raise _out_of_order()
    points = [
        (names[n], _from(n))
        for n, _, _ in places
        if units[n].lower() in UNITS and "centreofmass" not in names[n].lower()
    ]
    if not points:
        return None
    # Plug-in Gait puts a thigh's origin at the knee, so the hip is found from its rotation and its length.
    thighs = [
        (index, name, n)
        for index, (name, (n, _, _)) in enumerate(points)
        if re.fullmatch(r"(.*:)?[LR]FE", name, re.IGNORECASE)
        and axes[n - 3 : n + 6 : 3] == ["RX", "TX", "SX"]
    ]
    extras = [("", _from(column)) for _, _, n in thighs for column in (n - 3, n + 3)]
    capture = _markers(rows, axes, points + extras, rate, clock=clock, ends_section=_starts_section)
    if thighs:
        from scipy.spatial.transform import Rotation

        values = capture.points.astype(float)
        turns, sizes = (values[:, len(points) + n :: 2].reshape(-1, 3) for n in (0, 1))
        along = Rotation.from_rotvec(np.nan_to_num(turns), degrees=True).apply(sizes * [0, 0, 1]) + 0 * turns
        hips = values[:, [index for index, _, _ in thighs]] + along.reshape(len(values), len(thighs), 3)
        capture = replace(
            capture,
            points=np.concatenate([values[:, : len(points)], hips], axis=1, dtype=np.float32),
            names=(*capture.names[: len(points)], *(f"{name}P" for _, name, _ in thighs)),
        )
    return _in_units(capture, units[points[0][1][0]])


def _starts_section(cells: list[str]) -> bool:
    return cells[0].lower() in NEXUS_SECTIONS and not any(cells[1:])


def _read_qualisys(rows: Rows) -> Capture:
    """Markers, rigid bodies or a skeleton. The row of columns is optional, as are the frame and the time."""
    heading = _heading(rows, least=1)
    stated = {cells[0].lower(): list(filter(None, cells[1:])) or [""] for cells in heading}
    if stated.get("reference", [""])[0].lower() == "local":
        raise _local_coordinates()
    if stated.get("data_included", [""])[0].lower() == "2d":
        raise InputError("The file has what each camera saw; export it again with 3D data.")
    header, names = heading[-1], stated.get("marker_names", [])
    axes = [re.split("[ _]", cell)[-1] for cell in header]
    # A name stands before each axis, before the first only, or in a column of its own.
    owners = filled_rightwards([re.sub("(?i)(^|[ _]+)[xyz]$", "", cell) for cell in header], len(header))
    clock = _column_called("frame", header)
    if header[0].lower() == "marker_names" or not (places := _labelled_places(axes, owners)):
        width = max(
            (n + 1 for _, row in rows.peek(TITLE_ROWS) for n, cell in enumerate(row) if cell), default=0
        )
        if width > 3 * len(names) + 2:
            raise InputError(
                f"MARKER_NAMES lists {len(names)} markers but the rows have {width} cells; "
                "export it again with the row of column names."
            )
        header, places = [""], [_from(width % 3 + 3 * n) for n in range(len(names))]
        clock = 0 if width % 3 == 2 else None
    else:
        headed, listed = [owners[x] for x, _, _ in places], {name.lower(): n for n, name in enumerate(names)}
        are_moved = any(listed.get(name.lower(), n) != n for n, name in enumerate(headed))
        names = headed if are_moved or len(headed) != len(names) else names
    fps, promised = (stated.get(key, [""])[0] for key in ("frequency", "no_of_frames"))
    return _markers(rows, header, list(zip(names, places, strict=True)), fps, promised, clock=clock)


def _heading(
    rows: Rows, least: int, ends_section: Callable[[list[str]], bool] = lambda cells: False
) -> list[list[str]]:
    """The rows above the first frame, without comments. The first `least` may hold numbers."""
    heading: list[list[str]] = []
    while rows.peek(1) and not ends_section(cells := rows.ahead[0][1]):
        if len(heading) >= least and _is_frame(cells):
            break
        if not cells[0].startswith("#"):
            heading.append(cells)
        next(rows)
    if len(heading) < least:
        raise InputError("The file ends within its header; copy or export it again.")
    return heading


def _is_frame(cells: list[str]) -> bool:
    """Its first cell may be empty or spoilt, but is no keyword such as MARKER_NAMES."""
    if is_numeric(cells[0]) or cells[0].lower() == "null":
        return True
    return (
        not re.fullmatch(r"[A-Za-z_]{5,}", cells[0]) and sum(map(is_numeric, filter(None, cells[:12]))) >= 3
    )


def _labelled_places(axes: Iterable[str], owners: Iterable[Hashable]) -> list[Columns]:
    """Each X, Y and Z that have one owner, in whatever order the columns stand."""
    places = []
    partial: dict[Hashable, dict[str, int]] = {}
    for column, (axis, owner) in enumerate(zip(map(str.lower, axes), owners, strict=False)):
        if axis in AXES:
            found = partial.setdefault(owner, {})
            found[axis] = column
            if len(found) == len(AXES):
                places.append(tuple(map(partial.pop(owner).__getitem__, AXES)))
    return places


def _from(column: int) -> Columns:
    return column, column + 1, column + 2


def _column_called(word: str, header: list[str]) -> int | None:
    """With or without a unit, as in `Time (Seconds)`."""
    return next((n for n, cell in enumerate(header) if cell.lower().partition("(")[0].strip() == word), None)


def _markers(
    rows: Rows,
    header: list[str],
    points: Points,
    fps: str,
    promised: str = "",
    *,
    clock: int | None,
    frames_a_tick: float = 1,
    ends_section: Callable[[list[str]], bool] = lambda cells: False,
) -> Capture:
    """The points in the rows that follow. The column `clock` tells which frames were left out."""
    if not points:
        raise InputError("The header names no markers; export the file again with their positions.")
    limits.check_clip_size(1, len(points))
    columns = [column for _, xyz in points for column in xyz]
    header = header + [""] * (max(columns) + 1 - len(header))
    clocks = [] if clock is None or clock in columns else [clock]
    values = read_body(rows, header, columns + clocks, is_ragged=True, ends_section=ends_section).values
    frames = np.round(values[:, -1].astype(float) * frames_a_tick)
    is_counted = clocks and 1 < len(frames) == len(np.unique(frames[np.isfinite(frames)]))
    capture = Capture(
        values[:, : len(columns)].reshape(len(values), len(points), 3),
        names=tuple(name for name, _ in points),
        fps=rate if math.isfinite(rate := moment(fps)) else None,
        frame_numbers=frames if is_counted else None,
    )
    if not len(values) < moment(promised):
        return capture
    shortfall = f"The header promises {moment(promised):,.0f} frames but the file has {len(values):,}"
    if not len(values) or rows.stops_within_line:
        raise InputError(f"{shortfall}; copy or export it again.")
    return capture.noting(f"{shortfall}.")  # whole rows were deleted, as people do to trim a take


def _in_units(capture: Capture, units: str) -> Capture:
    return replace(capture, units=units.lower() if units.lower() in UNITS else "")


def _out_of_order() -> InputError:
    return InputError(
        "The columns have been moved, so it is not clear which belong to which name; "
        "put the frame first and each point's X, Y and Z under its name, or export the file again."
    )


def _local_coordinates() -> InputError:
    return InputError(
        "The bones are placed relative to each other; export the file again in global coordinates."
    )
