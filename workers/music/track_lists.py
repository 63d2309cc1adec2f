"""The songs of a judged recording, as a table and as a cue sheet."""

from collections.abc import Mapping, Sequence
from pathlib import PurePosixPath
from typing import Any

from workers.music.judging import Entry, clock, counted_tempo, dances_named
from workers.music.listening import Reply
from workers.names import printable

TEMPI = ("beats_per_minute", "bars_per_minute")
CUE_FRAMES = 75
CUE_TYPES = {".mp3": "MP3", ".aif": "AIFF", ".aiff": "AIFF"}


def tracks_of(details: Mapping[str, Any]) -> list[Entry]:
    return [entry for entry in details.get("timeline", ()) if "dance" in entry]


def title_of(track: Entry) -> str:
    if track["outcome"] == Reply.DANCE:
        return dances_named(track)
    return "None of these dances" if track.get("unknown") else f"Not sure, perhaps {track['dance']}"


def track_rows(tracks: Sequence[Entry]) -> list[list[Any]]:
    """With a row of headings."""
    heads = [
        "track",
        "start",
        "start_seconds",
        "stop_seconds",
        "dance",
        "or",
        *TEMPI,
        "best_guess",
        "confidence",
    ]
    rows = [
        [
            number,
            clock(track["start"], hours=True),
            track["start"],
            track["end"],
            *(
                (track["dance"], "; ".join(track.get("or", ())))
                if track["outcome"] == Reply.DANCE
                else ("", "")
            ),
            *(track[name] for name in (*TEMPI, "dance", "confidence")),
        ]
        for number, track in enumerate(tracks, 1)
    ]
    return [heads, *rows]


def cue_sheet(tracks: Sequence[Entry], file_name: str) -> bytes:
    """To lie beside the recording. Players take any kind of file under the type WAVE."""
    name = PurePosixPath(file_name)
    lines = [
        f"TITLE {_quoted(name.stem)}",
        f"FILE {_quoted(file_name)} {CUE_TYPES.get(name.suffix.lower(), 'WAVE')}",
    ]
    for number, track in enumerate(tracks, 1):
        seconds, frames = divmod(round(track["start"] * CUE_FRAMES), CUE_FRAMES)
        tempo, unit = counted_tempo(track)
        lines += [
            f"  TRACK {number:02} AUDIO",
            f"    TITLE {_quoted(f'{title_of(track)}, {tempo:.0f} {unit}')}",
            *(["    INDEX 00 00:00:00"] if number == 1 and track["start"] else []),
            f"    INDEX 01 {seconds // 60:02}:{seconds % 60:02}:{frames:02}",
        ]
    text = "".join(f"{line}\r\n" for line in lines)
    return text.encode("utf-8" if text.isascii() else "utf-8-sig")  # or Windows players assume a code page


def _quoted(text: str) -> str:
    """The format has no way to escape a quotation mark."""
    return '"' + printable(text).replace('"', "'") + '"'
