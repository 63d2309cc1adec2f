"""Tables as people save them: any encoding, any separator, or a spreadsheet."""

import csv
import re
import zipfile
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from workers import limits
from workers.errors import InputError

if TYPE_CHECKING:
    from _csv import Reader

SPREADSHEET_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")
ENCODINGS = [
    *("ascii", "utf_8", "utf_8_sig", "utf_16", "utf_16_le", "utf_16_be"),
    *("cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "cp932", "gb18030", "cp949"),
]
"""What editors and spreadsheets write. Among all encodings, a table's few words leave the guess too free."""
SEPARATORS = "\t;|, "
"""In order of preference: a file with semicolons may well have decimal commas, but not the reverse."""
LINE = re.compile(rb"[^\r\n]+(?:\r\n?|\n)?|\r\n?|\n")
WHOLE_LINES = re.compile(rb".*[\r\n]", re.DOTALL)

Row = tuple[int, list[str]]
"""A line number, from 1, and the cells on that line."""
Cells = Iterable[Iterable[str]]


@dataclass(frozen=True)
class Sheet:
    name: str
    """Empty for a text file."""
    rows: list[list[str]]
    """With stripped cells. Empty rows are kept, so line N is `rows[N - 1]`."""


class Text:
    """The rows of a text file. It keeps its place, so that a faster reader can take over for a while."""

    def __init__(self, data: bytes | memoryview) -> None:
        self.data, self.at = memoryview(data), 0
        self.end_of_last_line = whole_lines.end() if (whole_lines := WHOLE_LINES.match(data)) else 0
        declared = re.match(r'"?sep=(.)"?.*[\r\n]', str(data[:1000], errors="replace"), re.IGNORECASE)
        self.declares_separator = bool(declared)
        self.separator = (
            declared[1] if declared else _separator(list(islice(filter(str.strip, self._lines()), 50)))
        )
        self.at = 0

    def __iter__(self) -> Iterator[list[str]]:
        lines = self._lines()
        if self.declares_separator:
            next(lines)
            yield []
        try:
            yield from _split(lines, self.separator)
        except csv.Error as error:
            line = sum(1 for _ in LINE.finditer(self.data, 0, self.at))
            raise InputError(f"Line {line} is not a row of a table ({error}); check its quotes.") from error

    def _lines(self) -> Iterator[str]:
        while line := LINE.match(self.data, self.at):
            self.at = line.end()
            yield line[0].decode(errors="replace")


class Rows(Iterator[Row]):
    """The rows of a sheet that are not empty, with their cells stripped. One can look ahead in them."""

    def __init__(self, cells: Cells) -> None:
        self.text = cells if isinstance(cells, Text) else None
        self.line = 0
        """The last that was taken from the sheet."""
        self.ahead: deque[Row] = deque()
        self._cells = iter(cells)

    def __next__(self) -> Row:
        if self.ahead or self._take():
            return self.ahead.popleft()
        raise StopIteration

    @property
    def stops_within_line(self) -> bool:
        """As a file that is cut short nearly always does."""
        return bool(self.text and bytes(self.text.data[self.text.end_of_last_line :]).strip())

    def peek(self, count: int) -> list[Row]:
        """The next rows, which stay to be read."""
        while len(self.ahead) < count and self._take():
            pass
        return list(islice(self.ahead, count))

    def skip(self, count: int) -> None:
        deque(islice(self, count), maxlen=0)

    def _take(self) -> bool:
        for cells in self._cells:
            self.line += 1
            if any(row := list(map(str.strip, cells))):
                self.ahead.append((self.line, row))
                return True
        return False


def read_text(path: Path) -> str:
    data, encoding = _encoded(path)
    return str(data, encoding, errors="replace")


def _encoded(path: Path) -> tuple[memoryview, str]:
    import chardet  # slow to load, and only imports read text

    limits.check_limit(path.stat().st_size, limits.TEXT_BYTES, "bytes")
    data = np.fromfile(path, np.uint8)  # into huge pages, which is four times as fast as `read_bytes`
    telling = bytes(data[: 2**12] if data.max(initial=0) < 128 else data)
    found = chardet.detect(
        telling, include_encodings=ENCODINGS, max_bytes=limits.TEXT_BYTES, no_match_encoding=None
    )
    if found["encoding"] is None:
        raise InputError("The file is not text; save it again as UTF-8.")
    return data.data, found["encoding"]


def read_sheets(path: Path) -> list[Sheet]:
    """The sheets that are shown and not empty. A cell that is merged down over rows stands in each."""
    return [
        Sheet(name, [[cell.replace("\0", "").strip() for cell in row] for row in rows])
        for name, rows in _sheets(path, fill_merged=path.suffix.lower() != ".ods")
    ]


def numbered_sheets(path: Path) -> Iterator[tuple[str, Rows]]:
    """Each sheet's name and its rows."""
    return ((name, Rows(cells)) for name, cells in _sheets(path))


def numbered_rows(path: Path) -> Iterator[Row]:
    """Of all sheets, one after another."""
    return (row for _, rows in numbered_sheets(path) for row in rows)


def _sheets(path: Path, fill_merged: bool = False) -> Iterable[tuple[str, Cells]]:
    if path.suffix.lower() in SPREADSHEET_SUFFIXES:
        return _workbook_cells(path, fill_merged)
    data, encoding = _encoded(path)
    return [("", Text(data if encoding == "ascii" else str(data, encoding, errors="replace").encode()))]


def _split(lines: Iterable[str], separator: str) -> "Reader":
    if separator == " ":
        lines = map(str.strip, lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _separator(lines: list[str]) -> str:
    """The one that splits the most lines into the same number of cells."""
    agreement = {}
    for separator in SEPARATORS:
        with suppress(csv.Error):
            widths = Counter(width for width in _widths(lines, separator) if width > 1)
            if 2 * widths.total() >= len(lines):
                agreement[separator] = max(widths.values(), default=0)
    if agreement.get(" ") and re.search(r"[\t;|]|,\D|\D,", lines[-1].strip()):
        agreement[" "] = agreement[" "] * 4 // 5  # titles and names have spaces too
    return max(agreement, key=agreement.__getitem__, default=",")


def _widths(lines: list[str], separator: str) -> Iterator[int]:
    """How many cells each row has, if several. Without quotes they can be counted, which is far quicker."""
    if any('"' in line for line in lines):
        return map(len, _split(lines, separator))
    if separator == " ":
        return (sum(map(bool, line.strip().split(" "))) for line in lines if " " in line)
    return (line.count(separator) + 1 for line in lines if separator in line)


def _workbook_cells(path: Path, fill_merged: bool) -> Iterator[tuple[str, Cells]]:
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    try:
        if zipfile.is_zipfile(path):
            limits.check_archive(path, limits.TEXT_BYTES)
        with CalamineWorkbook.from_path(path) as workbook:
            cells = 0
            for about in workbook.sheets_metadata:
                if about.typ != SheetTypeEnum.WorkSheet or about.visible != SheetVisibleEnum.Visible:
                    continue
                sheet = workbook.get_sheet_by_name(about.name, load_merged_cells=fill_merged)
                if not (sheet.height and sheet.end):
                    continue
                cells += (sheet.end[0] + 1) * (sheet.end[1] + 1)
                limits.check_limit(cells, limits.TABLE_CELLS, "cells")
                rows = sheet.to_python(skip_empty_area=False)
                if fill_merged:
                    _fill_down(rows, sheet.merged_cell_ranges)
                yield about.name, (map(_cell_text, row) for row in rows)
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(
            f"The spreadsheet cannot be opened ({error}); save it again as xlsx or CSV."
        ) from error


def _fill_down(rows: list[list[Any]], merged: list[tuple[tuple[int, int], tuple[int, int]]]) -> None:
    limits.check_limit(sum(abs(end[0] - start[0]) for start, end in merged), limits.TABLE_CELLS, "cells")
    for (top, left), (bottom, _) in merged:
        for row in rows[top + 1 : bottom + 1]:
            row[left : left + 1] = rows[top][left : left + 1]


def _cell_text(value: object) -> str:
    """Spreadsheets keep the 7 that was typed as 7.0."""
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def defuse(cell: Any) -> Any:
    """A spreadsheet would run a cell that starts like a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(tuple("=+-@\t\r")) else cell


def undefuse(cell: str) -> str:
    """Our own exports put an apostrophe before what a spreadsheet would take for a formula."""
    return re.sub(r"^'(?=[=+\-@])", "", cell)
