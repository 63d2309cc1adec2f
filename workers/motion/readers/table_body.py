"""The rows under a table's header, for every kind of table."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from workers import limits
from workers.compiling import may_compile
from workers.errors import InputError
from workers.motion.readers.cells import is_numeric, numbers, points
from workers.tables import Rows
from workers.types import FloatArray

COMMENT = re.compile(r"#(?!(N/A|[A-Z/0]+[!?])$)")
"""A spreadsheet's #N/A or #DIV/0! is none, and dropping its row would shift the frames after it."""
COMPILED_FROM_BYTES = 50_000
"""Less text than this is not worth loading the compiled loop for."""
FIRST_ROWS, BLOCK_ROWS = 64, 2048
SAMPLED_BYTES = 2**17
RETRY_ROWS = 50
"""After the compiled loop found no plain line, so that a quoted table does not pay for it on each."""


class TableNumbers(NamedTuple):
    values: FloatArray
    """Shape (rows, columns), or (rows, columns, point size)."""
    lines: list[int]
    texts: list[list[str]]
    """The cells of each column of text."""


def read_body(
    rows: Rows,
    header: list[str],
    numeric: Sequence[int],
    textual: Sequence[int] = (),
    *,
    point_size: int = 0,
    is_precise: bool = False,
    is_ragged: bool = False,
    ends_section: Callable[[list[str]], bool] = lambda cells: False,
) -> TableNumbers:
    """The cells in those columns, as float32 unless `is_precise`, up to the row that starts another section.

    Comments, footnotes and repeated headers are left out. A long row is refused, and so is a last one
    that is cut off. In a table that `is_ragged`, a row may end before the points that were not seen.
    """
    row_shape = (len(numeric), point_size) if point_size else (len(numeric),)
    room = min(_likely_rows(rows), limits.TABLE_CELLS // (len(header) + len(numeric)) // max(point_size, 1))
    values = np.empty((room, *row_shape), float if is_precise else np.float32)
    lines: list[int] = []
    texts: dict[int, list[str]] = {column: [] for column in textual}
    first, width = min(numeric), max(numeric) + 1
    cut_lines, retry_at = [], 0
    while True:
        limits.check_limit(len(lines) * (len(header) + len(numeric)), limits.TABLE_CELLS, "cells or more")
        if len(lines) == len(values):  # in place, so that a long table is never held twice
            values.resize((len(values) + max(FIRST_ROWS, len(values) // 8), *row_shape), refcheck=False)
        if not (is_precise or rows.ahead) and rows.line >= retry_at:
            count = _read_plain_lines(rows, len(header), numeric, values[len(lines) :], texts)
            lines += range(rows.line - count + 1, rows.line + 1)
            if count:
                retry_at = 0
                continue
            retry_at = rows.line + (RETRY_ROWS if retry_at else 1)
        if not rows.peek(1) or ends_section(rows.ahead[0][1]):
            break
        line, cells = next(rows)
        may_name_frame = first > 0 and not is_ragged and " " not in cells[0] and re.search(r"\w", cells[0])
        is_note = not (any(cells[1:]) or is_numeric(cells[0]) or may_name_frame)
        if is_note or COMMENT.match(cells[0]) or cells == header:
            continue
        if any(cells[len(header) :]):
            raise InputError(
                f"Line {line:,} has {len(cells)} cells where the table has {len(header)} columns; "
                "check its separators."
            )
        if first < len(cells) < width:
            cut_lines.append(line)
        values[len(lines)] = (
            points(cells, numeric, point_size, line) if point_size else numbers(cells, numeric, line)
        )
        lines.append(line)
        for column, text in texts.items():
            text.append(cells[column] if column < len(cells) else "")
    if lines and cut_lines == lines[-1:] and not rows.ahead and (rows.stops_within_line or not is_ragged):
        raise InputError(
            f"Line {lines[-1]:,} stops part-way, so the file is cut short; copy or export it again."
        )
    return TableNumbers(values[: len(lines)], lines, list(texts.values()))


def _likely_rows(rows: Rows) -> int:
    """Rather too many than too few, since room that is never written to takes no memory."""
    if not (text := rows.text):
        return 0
    lines = 1 + bytes(text.data[text.at : text.at + SAMPLED_BYTES]).count(b"\n")
    return len(rows.ahead) + int(1.5 * lines * max(1, (len(text.data) - text.at) / SAMPLED_BYTES)) + 1


def _read_plain_lines(
    rows: Rows, columns: int, numeric: Sequence[int], values: FloatArray, texts: dict[int, list[str]]
) -> int:
    """Into `values` and `texts`, for as long as the lines need no judgement. Returns how many."""
    text = rows.text
    if (
        not text
        or text.separator not in "\t;|,"
        or len(text.data) < COMPILED_FROM_BYTES
        or not may_compile.get()
    ):
        return 0
    from workers.motion.readers.table_kernel import UNUSED, read_plain_lines

    slots = np.full(columns, UNUSED)
    slots[list(numeric)], slots[list(texts)] = range(len(numeric)), -2 - np.arange(len(texts))
    spans = np.zeros((min(len(values), BLOCK_ROWS), len(texts), 2), np.int64)
    whole_lines = np.frombuffer(text.data, np.uint8, text.end_of_last_line)
    start = text.at
    count, text.at = read_plain_lines(
        whole_lines, start, ord(text.separator), slots, max(numeric) + 1, values[:BLOCK_ROWS], spans
    )
    rows.line += count
    block = bytes(text.data[start : text.at]) if texts else b""  # bytes are sliced twice as fast
    places = (spans[:count] - start).transpose(1, 2, 0).tolist()
    for cells, (starts, ends) in zip(texts.values(), places, strict=True):
        joined = b"\n".join(map(block.__getitem__, map(slice, starts, ends)))
        cells += map(str.strip, joined.decode(errors="replace").split("\n")[:count])
    return count
