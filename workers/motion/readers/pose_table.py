"""The rows of a pose table as numbers, whatever stands above them and however its columns are named."""

import re
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from workers.errors import InputError
from workers.motion.readers.cells import BLANKS, is_numeric, number, point
from workers.motion.readers.columns import CHANNELS, JointColumns, joint_columns, merged_header
from workers.motion.readers.table_body import read_body
from workers.motion.readers.vocabulary import UNITS, role
from workers.tables import Rows
from workers.types import FloatArray

ROWS_INSPECTED = 300
FEWEST_NUMBERS = 6
ODD_NUMBER = re.compile(r"\d[\d.,']*-?")
"""Such a column is refused by name, since skipping it would shift the others."""
STATED_RATE = re.compile(
    r"(?:fps|frame ?rate|frequency)[\s:=,]{1,9}(\d+(?:[.,]\d+)?)|(?<![\d.,])(\d+(?:[.,]\d+)?) ?(?:fps|hz)\b",
    re.IGNORECASE,
)
NO_POSES = "The table has no rows of coordinates; give it columns such as left_wrist_x and left_wrist_y."


class NoPosesError(InputError):
    """The table is about something else, as opposed to a pose table with a mistake in it."""


@dataclass(frozen=True)
class PoseTable:
    values: FloatArray
    """Shape (rows, joints, channels), or (rows, numbers) if the columns have no telling names."""
    joints: tuple[str, ...]
    has_named_channels: bool
    """The channels are in the order of `CHANNELS`."""
    others: dict[str, list[str]]
    """The remaining columns, by name."""
    lines: list[int]
    fps: float | None
    """As stated in a title above the header."""


def parse_table(rows: Rows) -> PoseTable:
    start, header, joints = _header(rows)
    head = rows.peek(start + 1 if joints else ROWS_INSPECTED)
    body = [cells for _, cells in head[start:]]
    numeric = (
        _numeric_columns(header, body) if not joints else [c for cs in joints.values() for c in cs.values()]
    )
    if not numeric or not body:
        raise NoPosesError(NO_POSES)
    point_size = 0 if joints else _point_size(header, body, numeric)
    # Columns called "price" and "weight" are no coordinates, though ones called "f1" and "f2" may be.
    is_about_other_things = not point_size and all(
        re.fullmatch(r"\D+", header[column]) for column in numeric[-2:]
    )
    if not joints and (is_about_other_things or len(numeric) * max(point_size, 1) < FEWEST_NUMBERS):
        raise NoPosesError(NO_POSES)
    taken = set(numeric)
    named = {name or f"column {n + 1}": n for n, name in enumerate(header) if n not in taken}
    rows.skip(start)
    # Among bare numbers there may be timestamps, which need more digits than coordinates do.
    values, lines, texts = read_body(
        rows, header, numeric, list(named.values()), point_size=point_size, is_precise=not joints
    )
    if not lines:
        raise NoPosesError(NO_POSES)
    rate = STATED_RATE.search("\n".join(" ".join(cells)[:1000] for _, cells in head[:start]))
    return PoseTable(
        _by_channel(values, joints) if joints else values,
        tuple(joints) or tuple(header[column] for column in numeric if point_size),
        bool(joints),
        {name: _spelt_alike(cells) for name, cells in zip(named, texts, strict=True)},
        lines,
        number(rate[1] or rate[2]) if rate else None,
    )


def _spelt_alike(cells: list[str]) -> list[str]:
    """Cells that differ only in case or spacing name one joint, clip or dancer. The first spelling stands."""
    if not re.search(r"[^\d.,:-]", "".join(cells)):
        return cells
    first: dict[str, str] = {}
    spellings = {
        cell: first.setdefault(" ".join(cell.casefold().split()), cell) for cell in dict.fromkeys(cells)
    }
    return [spellings[cell] for cell in cells]


def names_joints(rows: Rows) -> bool:
    """Whether a table's first rows have a header with an x and a y for something."""
    with suppress(NoPosesError):
        return bool(_header(rows)[2])
    return False


def _header(rows: Rows) -> tuple[int, list[str], JointColumns]:
    """Where the data starts, the columns' names, which are empty without a header, and the joints in them."""
    for index in range(ROWS_INSPECTED):
        # Rows that were looked at are read cell by cell, so no more are than need be.
        opening = [cells for _, cells in rows.peek(index + 2)]
        if index == len(opening):
            break
        if joints := joint_columns(
            header := merged_header(opening[index], opening[max(0, index - 8) : index])
        ):
            below = opening[-1] if index + 1 < len(opening) else []
            is_units_row = not set(UNITS).isdisjoint(below) and not any(map(is_numeric, below))
            return index + 1 + is_units_row, header, joints
        sizes = {cell: len(point(cell)) for cell in set(opening[index]) if is_numeric(cell)}
        if sum(sizes.get(cell, 0) for cell in opening[index]) >= FEWEST_NUMBERS:
            start, header = _header_above([cells for _, cells in rows.peek(ROWS_INSPECTED)], index)
            return start, header, joint_columns(header)
    raise NoPosesError(NO_POSES)


def _header_above(rows: list[list[str]], index: int) -> tuple[int, list[str]]:
    """For a table whose first row of numbers is at `index`."""
    width = max(map(len, rows[index:]))
    if _counts_columns(rows[index]):
        return index + 1, [*rows[index], *[""] * (width - len(rows[index]))]
    titles = [
        n for n in range(index) if sum(map(bool, rows[n])) > width / 2 and not any(map(is_numeric, rows[n]))
    ]
    if titles:
        return titles[-1] + 1, [*rows[titles[-1]], *[""] * (width - len(rows[titles[-1]]))]
    return index, [""] * width


def _counts_columns(cells: list[str]) -> bool:
    """The header 0, 1, 2 and so on, which pandas writes."""
    counts = [cell for cell in cells if is_numeric(cell)]
    return any(counts == [str(n + first) for n in range(len(counts))] for first in (0, 1))


def _numeric_columns(header: list[str], body: list[list[str]]) -> list[int]:
    """The columns of coordinates. One that stays empty among them is a joint that was not seen."""
    numeric, empty = [], []
    for column, name in enumerate(header):
        cells = [row[column] for row in body if column < len(row) and row[column].lower() not in BLANKS][:20]
        if role(name):
            continue
        if not cells:
            empty.append(column)
        elif sum(is_numeric(cell) or bool(ODD_NUMBER.fullmatch(cell)) for cell in cells) > len(cells) / 2:
            numeric.append(column)
    return sorted(
        numeric + [column for column in empty if numeric and (header[column] or column < numeric[-1])]
    )


def _point_size(header: list[str], body: list[list[str]], numeric: list[int]) -> int:
    """How many numbers share a cell, or 0. `312,240` is a point only under a joint's name."""
    cells = [
        row[column]
        for row in body[:50]
        for column in numeric
        if column < len(row) and is_numeric(row[column])
    ]
    sizes = [len(point(cell)) for cell in cells]
    if not sizes or np.median(sizes) < 2:
        return 0
    if all(re.fullmatch(r"[-−+]?\d+(,\d+(e[-+]?\d+)?)?", cell, re.IGNORECASE) for cell in cells):
        are_pixels = all(re.fullmatch(r"-?\d{1,4},(0|[1-9]\d{0,3})", cell) for cell in cells)
        return 2 if are_pixels and any(header) else 0
    return min(int(np.median(sizes)), 5)


def _by_channel(values: FloatArray, joints: JointColumns) -> FloatArray:
    places = [
        (joint, CHANNELS.index(name)) for joint, columns in enumerate(joints.values()) for name in columns
    ]
    joint_of, channel_of = np.transpose(places)
    source = np.full((len(joints), channel_of.max() + 1), -1)
    source[joint_of, channel_of] = range(len(places))
    if np.array_equal(source.ravel(), range(len(places))):
        return values.reshape(len(values), *source.shape)
    arranged = values.take(source, axis=1)
    arranged[:, source < 0] = np.nan
    return arranged
