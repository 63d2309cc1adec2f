"""The first look at an upload: which of its files are clips, and how they are labelled."""

import re
from collections import Counter
from collections.abc import Container
from dataclasses import dataclass, field
from itertools import islice
from pathlib import PurePosixPath

from apps.datasets.importing.entries import Entry, Outcome, Verdict
from apps.datasets.importing.manifest import (
    NameIndex,
    Row,
    is_pose_table,
    looks_like_manifest,
    parse_manifest,
)
from apps.datasets.importing.matching import apply_manifests
from apps.datasets.importing.medium import likeliest_medium
from apps.datasets.importing.naming import tags_from_paths
from apps.datasets.importing.sources import Opener, Source, check_size, given_files, is_system_file
from apps.datasets.labelling import LABEL, Spellings
from apps.datasets.media import is_suffix_of
from apps.datasets.models import Upload
from workers.errors import InputError
from workers.motion.reading import group_frames
from workers.tables import SPREADSHEET_SUFFIXES, numbered_rows, read_rows

TABLE_SUFFIXES = (".csv", ".tsv", ".txt", *SPREADSHEET_SUFFIXES)
PAPERWORK = re.compile(
    r"(readme|licen[cs]e|copying|credits)(\.(txt|html?))?|.*\.(md|pdf|docx?|rst)", re.IGNORECASE
)
IGNORE_LIST = "ignore_list.txt"
OPENING_ROWS = 100


@dataclass
class Survey:
    upload: Upload
    opener: Opener
    entries: list[Entry] = field(default_factory=list)
    outcomes: list[Outcome] = field(default_factory=list)
    medium: str = ""

    def run(self) -> None:
        self.entries = gather(self.unpack())
        self.set_aside()
        manifests = self.take_manifests()
        self.medium = self.choose_medium()
        spellings = Spellings(self.upload.dataset)
        if manifests:
            self.outcomes += apply_manifests(manifests, self.entries, self.upload.dataset, spellings)
        paths = [entry.path for entry in self.entries]
        clips = [entry.path for entry in self.entries if is_suffix_of(self.medium, entry.suffix)]
        stated = {entry.path: entry.stated.get(LABEL, "") for entry in self.entries}
        for entry, tags in zip(self.entries, tags_from_paths(paths, clips, stated), strict=True):
            # A file that the manifest leaves out is not a class named after the folder that they share.
            if manifests and tags.get(LABEL) == PurePosixPath(next(iter(manifests))).parent.name:
                del tags[LABEL]
            entry.guessed = spellings.settle(tags)
            entry.stated = spellings.settle(
                entry.stated | ({LABEL: self.upload.label} if self.upload.label else {})
            )

    def note(self, path: str, verdict: Verdict, message: object) -> None:
        self.outcomes.append(Outcome(path, verdict, str(message)))

    def unpack(self) -> list[Source]:
        sources = []
        for source in given_files(self.upload):
            if is_system_file(source.path):
                continue
            try:
                sources += self.opener.members(source) if source.suffix == ".zip" else [source]
            except InputError as error:
                self.note(source.path, Verdict.FAILED, error)
        check_size(sources)
        return sources

    def set_aside(self) -> None:
        lists = [entry for entry in self.entries if entry.file_name.lower() == IGNORE_LIST]
        ignored = {cell.casefold() for entry in lists for row in self.rows(entry) for cell in row}
        kept = []
        for entry in self.entries:
            if PAPERWORK.fullmatch(entry.file_name):
                self.note(entry.path, Verdict.SKIPPED, "A document, not a clip.")
            elif {entry.name.casefold(), entry.file_name.casefold()} & ignored:
                self.note(entry.path, Verdict.SKIPPED, "It is on the ignore list.")
            elif entry not in lists:
                kept.append(entry)
        self.entries = kept

    def rows(self, entry: Entry) -> list[list[str]]:
        with self.opener.as_file(entry.sources[0]) as path:
            return read_rows(path)

    def take_manifests(self) -> dict[str, list[Row]]:
        tables = [entry for entry in self.entries if entry.suffix in TABLE_SUFFIXES]
        stored = self.upload.dataset.clips.values_list("path", flat=True) if tables else []
        known = NameIndex((path, 0) for path in [*(entry.path for entry in self.entries), *stored] if tables)
        manifests, taken = {}, set()
        for entry in tables:
            try:
                if not (rows := self.manifest_rows(entry, known)):
                    continue
                manifests[entry.path] = rows
            except InputError as error:
                self.note(entry.path, Verdict.FAILED, error)
            taken.add(entry.path)
        self.entries = [entry for entry in self.entries if entry.path not in taken]
        return manifests

    def manifest_rows(self, entry: Entry, known: Container[str]) -> list[Row]:
        """Empty if the table is no manifest."""
        if not self.is_wordy(entry):
            return []
        with self.opener.as_file(entry.sources[0]) as path:
            if is_pose_table(list(islice(numbered_rows(path), OPENING_ROWS)), known):
                return []
            rows = parse_manifest(read_rows(path), known)
        if not looks_like_manifest(entry.path):
            return rows if any(row.file in known for row in rows) else []
        if not rows:
            raise InputError("No column lists the files; head that column “file”.")
        return rows

    def is_wordy(self, entry: Entry) -> bool:
        """Whether a table may be a manifest. A pose table is nearly all numbers, and is not read twice."""
        if entry.suffix in SPREADSHEET_SUFFIXES or entry.size < 2**12 or looks_like_manifest(entry.path):
            return True
        end = self.opener.head(entry.sources[0], 2**15)[-(2**11) :].replace(b"\0", b"")
        return bool(re.search(rb"[A-DF-Za-df-z\x80-\xff]{3}", re.sub(rb"(?i)nan|null|none", b"", end)))

    def choose_medium(self) -> str:
        """A dataset keeps to one medium, which its first files decide."""
        dataset = self.upload.dataset
        if dataset.medium and dataset.clips.exists():
            dataset.require_medium(self.upload.medium or dataset.medium)
            return dataset.medium
        return self.upload.medium or likeliest_medium(self.entries, self.opener)


def gather(sources: list[Source]) -> list[Entry]:
    """An entry for each file, except that the frames of one clip make one entry."""
    by_path = {source.path: source for source in sources}
    groups = group_frames(by_path)
    in_folder = Counter(paths[0].rpartition("/")[0] for paths in groups.values())
    entries = []
    for name, paths in groups.items():
        folder = paths[0].rpartition("/")[0]
        own_folder = folder and in_folder[folder] == 1
        entries.append(
            Entry(f"{folder if own_folder else name}.zip", [by_path[path] for path in paths], bundled=True)
        )
    frames = {path for paths in groups.values() for path in paths}
    return entries + [Entry(source.path, [source]) for source in sources if source.path not in frames]
