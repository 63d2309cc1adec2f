"""A library's table as CSV, and as a playlist for each dance."""

import io
import zipfile
from collections import defaultdict
from collections.abc import Callable, Iterable
from pathlib import PurePosixPath

from apps.recognition.models import Library, LibraryRow
from dancesite.downloads import csv_bytes
from workers.names import printable, word_characters

NO_ANSWER = "No answer"
MUSIC_COLUMNS = ["beats_per_minute", "bars_per_minute"]


def file_stem(name: str) -> str:
    """Fit for any file system."""
    return word_characters(name, " -_", "_").strip()[:60] or "_"


def table_file(library: Library) -> tuple[bytes, str]:
    """Its content and name. It is a manifest too: imported with the folder, it labels the files."""
    tempo = MUSIC_COLUMNS if library.is_music else []
    rows = [
        [
            row.path,
            row.dance,
            "; ".join(row.dances[1:]),
            *(getattr(row, name) for name in tempo),
            row.guess,
            row.confidence,
            "person" if row.correction else row.dance and "model",
            row.seconds and round(row.seconds, 1),
            "" if row.named else row.message,
        ]
        for row in library.rows.defer("judgement", "entry", "tempi")
    ]
    heads = ["file", "dance", "or", *tempo, "best_guess", "confidence", "labelled_by", "seconds", "note"]
    return csv_bytes([heads, *rows]), f"{file_stem(str(library))}.csv"


def playlists(
    library: Library, path_of: Callable[[LibraryRow], str] = lambda row: row.path
) -> dict[str, bytes]:
    """M3U files by name. A song is in that of every dance that it was named for."""
    by_dance = defaultdict(list)
    for row in library.rows.defer("judgement", "entry", "tempi"):
        for dance in row.dances or [NO_ANSWER] * bool(row.guess):
            by_dance[dance].append(row)
    files: dict[str, bytes] = {}
    for dance in sorted(by_dance):
        name = file_stem(dance)
        while f"{name}.m3u8".casefold() in map(str.casefold, files):
            name += "_"
        files[f"{name}.m3u8"] = "".join(
            f"{line}\n" for line in m3u_lines(dance, by_dance[dance], path_of)
        ).encode()
    return files


def m3u_lines(dance: str, rows: list[LibraryRow], path_of: Callable[[LibraryRow], str]) -> Iterable[str]:
    yield "#EXTM3U"
    yield f"#PLAYLIST:{printable(dance)}"
    for row in rows:
        path = path_of(row)
        yield f"#EXTINF:{round(row.seconds or -1)},{printable(PurePosixPath(row.path).stem)}"
        looks_like_more = path.startswith(("#", " ")) or ":" in path.partition("/")[0]  # a comment, or a URL
        yield f"./{path}" if looks_like_more else path


def playlists_file(library: Library) -> tuple[bytes, str]:
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in playlists(library).items():
            archive.writestr(name, content)
    return file.getvalue(), f"{file_stem(str(library))} playlists.zip"
