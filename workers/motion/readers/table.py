"""Pose tables: a row for each frame or for each point, and one clip or many."""

import re
from collections import defaultdict
from contextlib import nullcontext, suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from workers import limits
from workers.errors import InputError, naming
from workers.motion.capture import Capture
from workers.motion.corrections import UP_AXES, Corrections
from workers.motion.readers.bare_numbers import capture_from_points, capture_from_rows
from workers.motion.readers.capture_systems import system_reader
from workers.motion.readers.cells import is_numeric, moment, number, past_midnight
from workers.motion.readers.columns import capture_from_channels
from workers.motion.readers.misspellings import mended_joints
from workers.motion.readers.pose_table import (
    NO_POSES,
    ROWS_INSPECTED,
    NoPosesError,
    PoseTable,
    names_joints,
    parse_table,
)
from workers.motion.readers.vocabulary import UNITS, role
from workers.tables import Row, Rows, numbered_sheets
from workers.types import FloatArray, IntArray, Progress

SHORTEST_CLIP_ROWS = 5
VAGUE_JOINT_COLUMNS = ("name", "id", "index", "idx", "label")
OTHER_QUANTITY = re.compile("veloc|accel|orientation|quaternion|angle|angular", re.IGNORECASE)


def read(path: Path, corrections: Corrections, progress: Progress) -> list[Capture]:
    """Each sheet of poses is a take. Covers, notes and sheets of velocities or angles are passed over."""
    takes: dict[str, list[Capture]] = {}
    sheets = dict(numbered_sheets(path))
    likely = _likely_takes(sheets)
    covers = [rows.peek(ROWS_INSPECTED) for name, rows in sheets.items() if name not in likely]
    listed = _listed_takes(covers, set(likely))
    for name in likely:
        with suppress(NoPosesError), naming(f"Sheet “{name}”") if len(sheets) > 1 else nullcontext():
            takes[name] = _captures_on_sheet(sheets[name], listed.get(name, {}))
    if not takes:
        raise NoPosesError(NO_POSES)
    captures = [
        replace(
            capture,
            part=f"{name}/{capture.part}".rstrip("/") if len(takes) > 1 else capture.part,
            former_part=capture.part if name == next(iter(sheets)) else None,
        )
        for name, on_sheet in takes.items()
        for capture in on_sheet
    ]
    limits.check_limit(len(captures), limits.CLIPS_IN_FILE, "clips")
    return captures


def _captures_on_sheet(rows: Rows, facts: dict[str, str]) -> list[Capture]:
    if reader := system_reader(rows):
        return [_described(reader(rows), facts)]
    table = parse_table(rows)
    columns = {heading: [cell] * len(table.lines) for heading, cell in facts.items()}
    return captures_from_table(replace(table, others=columns | table.others))


def _likely_takes(sheets: dict[str, Rows]) -> list[str]:
    """A sheet of statistics would pass for bare coordinates, so sheets that name their joints come first."""
    places = [name for name in sheets if not OTHER_QUANTITY.search(name)] or list(sheets)
    return [
        name
        for name in places
        if len(places) == 1 or system_reader(sheets[name]) or names_joints(sheets[name])
    ] or places


def _listed_takes(covers: list[list[Row]], takes: set[str]) -> dict[str, dict[str, str]]:
    """What a sheet with a row for each take says about them, by the name of their own sheet."""
    listed = {}
    for cover in covers:
        header: list[str] = []
        for _, cells in cover:
            if (take := next((cell for cell in cells if cell in takes), None)) is None:
                header = cells
                continue
            listed[take] = {
                heading: cell
                for heading, cell in zip(header, cells, strict=False)
                if heading and cell and role(heading) in ("label", "group", "fps", "")
                if cell != take or role(heading) == "label"
            }
    return listed


def captures_from_table(table: PoseTable) -> list[Capture]:
    joint_column = _joint_column(table)
    joints = table.others.pop(joint_column) if joint_column else None
    frames, times = _clock(table, "frame"), _clock(table, "time")
    people = _column(table, "person")
    moments = times if frames is None else frames
    clips = _clip_rows(table, moments if joints is None and people is None else None)
    limits.check_limit(len(clips), limits.CLIPS_IN_FILE, "clips")
    person_ids = None if people is None else np.unique(people, return_inverse=True)[1].astype(float)
    captures = []
    for part, rows in clips.items():
        for clock in (frames, times):
            rows = rows if clock is None else rows[np.isfinite(clock[rows])]
        if not len(rows):
            continue
        fields = _constants(table, rows)
        if joints is None:
            capture = _capture(
                table, table.values if len(rows) == len(table.lines) else table.values[rows], table.joints
            )
        else:
            capture, rows = _gathered(table, rows, joints, [moments, person_ids])
        capture = replace(
            capture,
            frame_numbers=capture.frame_numbers if frames is None else frames[rows],
            times=capture.times if times is None else times[rows],
            person_ids=None if person_ids is None else person_ids[rows],
            part=part if len(clips) > 1 else "",
            fps=table.fps,
        )
        captures.append(_described(capture, fields))
    return captures


def _capture(table: PoseTable, values: FloatArray, joints: tuple[str, ...]) -> Capture:
    if table.has_named_channels:
        return capture_from_channels(values, joints)
    if values.ndim == 2:
        return capture_from_rows(values)
    return replace(capture_from_points(values), names=joints)


def _column(table: PoseTable, wanted: str) -> list[str] | None:
    return next((cells for name, cells in table.others.items() if role(name) == wanted and any(cells)), None)


def _joint_column(table: PoseTable) -> str:
    """In a table with a row for each point, the column that says which; names are better than numbers."""
    if len(table.joints) != 1:
        return ""
    names = [name for name in table.others if role(name) == "joint"]
    names = names or [name for name in table.others if name.lower() in VAGUE_JOINT_COLUMNS]
    if not names:
        raise InputError(
            "The table has one x and y but no column that names the joint; add one called joint."
        )
    return min(names, key=lambda name: is_numeric(table.others[name][0]))


def _clock(table: PoseTable, kind: str) -> FloatArray | None:
    """The frame numbers or the times, if there is such a column and it changes."""
    cells = _column(table, kind)
    if cells is None:
        return None
    try:
        values = np.fromiter(map(float, cells), float, len(cells))
    except ValueError:
        values = np.array([moment(cell, may_be_name=kind == "frame") for cell in cells])
    for row in np.flatnonzero(~np.isfinite(values)):
        if not np.isnan(table.values[row]).all():
            raise InputError(
                f"Line {table.lines[row]:,}: {cells[row][:40]!r} is not a {kind}; give a number."
            )
    if ":" in cells[0]:
        values = past_midnight(values)
    known = values[np.isfinite(values)]
    return values if (known != known[:1]).any() else None


def _clip_rows(table: PoseTable, moments: FloatArray | None) -> dict[str, IntArray]:
    """Each clip's rows. A clip ends where its name, label or dancer changes, or its clock starts again."""
    count = len(table.lines)
    keys = {
        name: cells
        for name, cells in table.others.items()
        if role(name) in ("clip", "group", "label")
        or (name.startswith("column ") and not is_numeric(cells[0]))
        if 1 < len(set(cells)) <= count / 2
    }
    names = ["/".join(filter(None, cells)) for cells in zip(*keys.values(), strict=True)]
    groups = defaultdict(list)
    for row, name in enumerate(names):
        groups[name].append(row)
    clips = {}
    for name, members in groups.items() if keys else [("", np.arange(count))]:
        rows = np.array(members)
        ends = np.zeros(len(rows) - 1, bool) if moments is None else np.diff(moments[rows]) < 0
        if len(table.joints) != 1 and not any(role(key) == "clip" for key in keys):
            ends |= np.diff(rows) > 1
        # Rows that go back all the time are out of order, not many clips.
        runs = (
            np.split(rows, np.flatnonzero(ends) + 1)
            if ends.sum() * SHORTEST_CLIP_ROWS < len(rows)
            else [rows]
        )
        for place, run in enumerate(runs, 1):
            clips[name if len(runs) == 1 else f"{name}/{place}".lstrip("/")] = run
    return clips


def _gathered(
    table: PoseTable, rows: IntArray, joints: list[str], keys: list[FloatArray | None]
) -> tuple[Capture, IntArray]:
    """Poses from a row for each point, and the first row of each. A joint seen again starts another pose."""
    index: dict[str, int] = {}
    poses: dict[tuple[float, ...], int] = {}
    sightings: dict[tuple[float, ...], int] = defaultdict(int)
    columns = [key[rows].tolist() for key in keys if key is not None]
    named, notes = mended_joints([joints[row] for row in rows], columns, [table.lines[row] for row in rows])
    places = []
    for name, *key in zip(named, *columns, strict=True):
        joint = index.setdefault(name, len(index))
        sightings[*key, joint] += 1
        places.append((poses.setdefault((*key, sightings[*key, joint]), len(poses)), joint))
    limits.check_clip_size(len(poses), len(index))
    pose_of, joint_of = np.transpose(places)
    values = np.full((len(poses), len(index), table.values.shape[2]), np.nan, np.float32)
    values[pose_of, joint_of] = table.values[rows, 0]
    names = [name for name in index if name]  # a frame with nobody in it may be a row without a joint
    if all(name.isdecimal() for name in names):
        names.sort(key=lambda name: (len(name), name))
    capture = capture_from_channels(values[:, [index[name] for name in names]], tuple(names))
    return replace(capture, notes=notes), rows[np.unique(pose_of, return_index=True)[1]]


def _constants(table: PoseTable, rows: IntArray) -> dict[str, str]:
    constants, members = {}, rows.tolist()
    for name, cells in table.others.items():
        filled = filter(None, map(cells.__getitem__, members))
        if (first := next(filled, "")) and all(map(first.__eq__, filled)):
            constants[name] = first
    return constants


def _described(capture: Capture, constants: dict[str, str]) -> Capture:
    """The capture with what the columns that hold one value all through it say."""
    stated = {role(name): value for name, value in constants.items()}
    sizes = {key: number(value) for key, value in stated.items() if re.fullmatch(r"\d+([.,]\d+)?", value)}
    up_axis = stated.get("up_axis", "").lower()
    has_one_label = sum(role(name) == "label" for name in constants) == 1
    fields = {
        "label" if role(name) == "label" and has_one_label else name.lower(): value
        for name, value in constants.items()
        if role(name) in ("label", "group")
        or not (role(name) or is_numeric(value) or name.startswith("column "))
    }
    return replace(
        capture,
        fps=sizes.get("fps", capture.fps),
        units=stated["units"] if stated.get("units") in UNITS else capture.units,
        up_axis=up_axis if up_axis in UP_AXES else capture.up_axis,
        zeros_are_real=up_axis in UP_AXES and capture.confidence is None,
        aspect=sizes["width"] / sizes["height"] if sizes.get("width") and sizes.get("height") else None,
        fields=fields,
    )
