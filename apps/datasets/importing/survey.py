"""The first look at an upload: which of its files are clips, and how they are labelled."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice

from apps.datasets.clip_data import is_suffix_of, medium_by_suffix, medium_of
from apps.datasets.importing.entries import Entry, FileReport, FileStatus
from apps.datasets.importing.manifest import Manifest, is_pose_table, looks_like_manifest, parse_manifest
from apps.datasets.importing.matching import Matching, keep_waiting, restate, waiting_rows
from apps.datasets.importing.name_index import NameIndex
from apps.datasets.importing.naming import distinct_names, tags_from_paths
from apps.datasets.importing.sources import Opener, Source, check_size, given_files, is_system_file
from apps.datasets.importing.span_files import as_sheets, await_clips, without_spans
from apps.datasets.labelling import LABEL, Spellings
from apps.datasets.models import Medium, Upload
from workers.errors import InputError
from workers.motion.file_pairs import NO_SKELETON, pair_skeletons
from workers.motion.readers.pose_table import ROWS_INSPECTED
from workers.motion.reading import VIDEO_SUFFIXES, group_frames, is_table, read_motions
from workers.spans.files import MEDIA_SUFFIXES
from workers.tables import SPREADSHEET_SUFFIXES, Sheet, numbered_rows, numbered_sheets, read_sheets

TABLE_SUFFIXES = (".csv", ".tsv", ".txt", *SPREADSHEET_SUFFIXES)
PAPERWORK = re.compile(
    r"(readme|licen[cs]e|copying|credits)(\.(txt|html?))?|.*\.(md|pdf|docx?|rst)", re.IGNORECASE
)
IGNORE_LIST = "ignore_list.txt"
SMALLEST_CLIP_BYTES = 1000
"""A smaller file beside a take holds its settings, and has no say in what clips are called."""
TRIED = 3
"""Of each suffix, since the first file may be a broken one."""


@dataclass
class Survey:
    upload: Upload
    opener: Opener
    entries: list[Entry] = field(default_factory=list)
    outcomes: list[FileReport] = field(default_factory=list)
    medium: str = ""
    has_manifest: bool = False
    """Even one that cannot be read shows that the labels were not meant to come from the one folder."""
    span_sheets: dict[str, list[Sheet]] = field(default_factory=dict)

    def run(self) -> None:
        self.entries = gather(self.unpack())
        self.set_aside()
        stored = list(self.upload.dataset.clips.values_list("path", flat=True))
        manifests = self.take_manifests(stored)
        self.take_spans(stored)
        self.medium = self.choose_medium()
        spellings = Spellings(self.upload.dataset)
        rival_labels = self.apply_manifests(manifests, spellings) if manifests else {}
        rival_labels |= self.foresee_waiting(spellings)
        paths = [entry.path for entry in self.entries]
        fitting = [entry for entry in self.entries if is_suffix_of(self.medium, entry.suffix)]
        clips = [entry.path for entry in fitting if entry.size >= SMALLEST_CLIP_BYTES]
        stated = {entry.path: entry.stated.get(LABEL, "") for entry in self.entries}
        guesses = tags_from_paths(paths, clips, stated, self.has_manifest, stored)
        for entry, tags, name in zip(
            self.entries, guesses, distinct_names(paths, clips + stored), strict=True
        ):
            if entry in rival_labels and tags.get(LABEL, "").casefold() not in rival_labels[entry]:
                tags.pop(LABEL, None)
            entry.clip_name = name
            entry.guessed = spellings.settle(tags)
            entry.stated = spellings.settle(
                entry.stated | ({LABEL: self.upload.label} if self.upload.label else {})
            )

    def apply_manifests(
        self, manifests: dict[str, tuple[list[Sheet], Manifest]], spellings: Spellings
    ) -> dict[Entry, set[str]]:
        matching = Matching(self.upload.dataset, self.entries, self.medium, spellings)
        for path, (sheets, manifest) in manifests.items():
            outcomes, unmatched = matching.apply(path, manifest)
            self.outcomes += outcomes
            keep_waiting(self.upload.dataset, path, sheets, manifest.rows, unmatched)
        restate(self.upload.dataset, matching.changes)
        return matching.rival_labels

    def foresee_waiting(self, spellings: Spellings) -> dict[Entry, set[str]]:
        """Earlier manifests are applied once the clips are stored, but folders must already yield to them."""
        rival_labels: dict[Entry, set[str]] = {}
        for waiting in self.upload.dataset.waiting_manifests.all():
            copies = {Entry(entry.path, []): entry for entry in self.entries}
            trial = Matching(self.upload.dataset, list(copies), self.medium, spellings)
            with suppress(InputError):
                trial.apply(waiting.path, waiting_rows(waiting, trial.arriving))
            self.has_manifest |= any(copy.stated for copy in copies)
            rival_labels |= {copies[copy]: values for copy, values in trial.rival_labels.items()}
        return rival_labels

    def note(self, path: str, verdict: FileStatus, message: object) -> None:
        self.outcomes.append(FileReport(path, verdict, str(message)))

    def unpack(self) -> list[Source]:
        sources = []
        for source in given_files(self.upload, self.upload.local_path):
            if is_system_file(source.path):
                continue
            try:
                sources += self.opener.members(source) if source.suffix == ".zip" else [source]
            except InputError as error:
                self.note(source.path, FileStatus.FAILED, error)
        check_size(sources)
        return sources

    def set_aside(self) -> None:
        lists = [entry for entry in self.entries if entry.file_name.lower() == IGNORE_LIST]
        ignored = {cell.casefold() for entry in lists for cell in self.cells(entry)}
        kept = []
        for entry in self.entries:
            if PAPERWORK.fullmatch(entry.file_name):
                self.note(entry.path, FileStatus.SKIPPED, "A document, not a clip.")
            elif {entry.name.casefold(), entry.file_name.casefold()} & ignored:
                self.note(entry.path, FileStatus.SKIPPED, "It is on the ignore list.")
            elif entry.suffix == ".amc":  # it found no skeleton to be bundled with
                self.note(entry.path, FileStatus.FAILED, NO_SKELETON)
            elif entry not in lists:
                kept.append(entry)
        self.entries = kept

    def cells(self, entry: Entry) -> list[str]:
        with self.opener.as_file(entry.sources[0]) as path:
            return [cell for _, row in numbered_rows(path) for cell in row]

    def take_manifests(self, stored: list[str]) -> dict[str, tuple[list[Sheet], Manifest]]:
        tables = [entry for entry in self.entries if entry.suffix in TABLE_SUFFIXES]
        known = NameIndex(
            (path, path) for path in [*(entry.path for entry in self.entries), *stored] if tables
        )
        manifests, taken = {}, set()
        for entry in tables:
            try:
                if not (sheets := self.sheets_without_poses(entry, known)):
                    continue
                sheets, spans = without_spans(sheets, entry.path)
                self.span_sheets |= spans
                manifest = parse_manifest(sheets, known, ahead=len(tables) == len(self.entries))
                if manifest.rows:
                    manifests[entry.path] = sheets, manifest
                elif not spans:
                    if not looks_like_manifest(entry.path):
                        continue
                    raise InputError("No column lists the files; head that column “file”.")
            except InputError as error:
                self.note(entry.path, FileStatus.FAILED, error)
            taken.add(entry.path)
        self.entries = [entry for entry in self.entries if entry.path not in taken]
        self.has_manifest = bool(taken)
        return manifests

    def take_spans(self, stored: list[str]) -> None:
        """ELAN and WebVTT files, and the tables of spans that were found among the manifests."""
        beside_media = [entry for entry in self.entries if entry.suffix in MEDIA_SUFFIXES]
        if not (beside_media or self.span_sheets):
            return
        self.entries = [entry for entry in self.entries if entry.suffix not in MEDIA_SUFFIXES]
        known = NameIndex((path, path) for path in [*(entry.path for entry in self.entries), *stored])
        for entry in beside_media:
            try:
                with self.opener.as_file(entry.sources[0]) as path:
                    self.span_sheets[entry.path] = as_sheets(path, entry.path, known)
            except InputError as error:
                self.note(entry.path, FileStatus.FAILED, error)
        for name, sheets in self.span_sheets.items():
            self.outcomes += await_clips(self.upload.dataset, name, sheets, known)

    def sheets_without_poses(self, entry: Entry, known: NameIndex[str]) -> list[Sheet]:
        """None of a pose table. A workbook is judged by its largest sheet, since it may have a cover."""
        if not self.is_wordy(entry):
            return []
        with self.opener.as_file(entry.sources[0]) as path:
            if not is_table(path):
                return []
            openings = (list(islice(rows, ROWS_INSPECTED)) for _, rows in numbered_sheets(path))
            largest = max(openings, key=lambda rows: sum(len(cells) for _, cells in rows), default=[])
            return [] if is_pose_table(largest, known) else read_sheets(path)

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
    """An entry for each file, but one for all the frames of a clip, or for a motion with its skeleton."""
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
    for path, skeleton in pair_skeletons(by_path).items():
        entries.append(Entry(path, [by_path[path], by_path[skeleton]], bundled=True))
    bundled = {source.path for entry in entries for source in entry.sources}
    return entries + [Entry(source.path, [source]) for source in sources if source.path not in bundled]


def likeliest_medium(entries: Sequence[Entry], opener: Opener) -> Medium:
    """Motion, unless songs outnumber the takes. Takes often come with their music, and songs with notes."""
    by_suffix = defaultdict(list)
    for entry in entries:
        by_suffix[entry.suffix].append(entry)
    has_songs = Medium.AUDIO in map(medium_by_suffix, by_suffix)
    lead = 0
    for suffix, files in by_suffix.items():
        medium = medium_by_suffix(suffix)
        if suffix in VIDEO_SUFFIXES or (medium == Medium.MOTION and has_songs and not files[0].bundled):
            medium = _medium_inside(files, opener)
        lead += len(files) * ((medium == Medium.AUDIO) - (medium == Medium.MOTION))
    return Medium.AUDIO if lead > 0 else Medium.MOTION


def _medium_inside(files: Sequence[Entry], opener: Opener) -> Medium | None:
    """An MP4 may have no picture, and a JSON or text file no poses."""
    for entry in files[:TRIED]:
        with suppress(InputError), opener.as_file(entry.sources[0]) as path:
            if entry.suffix not in VIDEO_SUFFIXES:
                read_motions(path)
            return medium_of(path, entry.suffix)
    return None
