"""The files in an upload, whether loose, in a folder or in a ZIP."""

import os
import re
import shutil
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from tempfile import NamedTemporaryFile
from typing import IO

from apps.jobs.models import Job
from dancesite import storage
from workers import limits
from workers.errors import InputError
from workers.motion.file_pairs import skeleton_beside
from workers.names import printable

MOST_FILES = 200_000
MOST_BYTES = 256 * limits.GIGABYTE
"""Of one upload, once unpacked."""
MOST_EXPANSION = 200
"""How many times its own size a ZIP may grow, once that is more than a gigabyte."""
SYSTEM_FILES = {"__macosx", "thumbs.db", "desktop.ini", "__pycache__"}
ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError, ValueError)


@dataclass(frozen=True)
class Source:
    path: str
    """As the user knows it. It is only ever shown or matched, never opened."""
    size: int
    location: str
    """A stored name, or an absolute path when the command line gave one."""
    member: int | None = None
    """Its position in the ZIP at `location`."""

    @property
    def suffix(self) -> str:
        return suffix_of(self.path)


def suffix_of(path: str) -> str:
    """In lower case, and safe in a stored name."""
    match = re.search(r"\.[a-z0-9]{1,9}\Z", path.lower())
    return match[0] if match else ""


def clean_path(path: str) -> str:
    parts = printable(path).replace("\\", "/").split("/")
    return "/".join(part for part in parts if part not in ("", ".", ".."))[-1000:]


def is_system_file(path: str) -> bool:
    return any(part.startswith((".", "~$")) or part.lower() in SYSTEM_FILES for part in path.split("/"))


def given_files(upload: Job, local_path: str) -> Iterator[Source]:
    """Those at the path that the command line gave, or else those that were sent."""
    if not local_path:
        yield from (Source(file.path, file.size, file.stored_name) for file in upload.files.all())
        return
    root = Path(local_path)
    for path in sorted(root.rglob("*")) if root.is_dir() else filter(None, [root, skeleton_beside(root)]):
        if path.is_file():
            shown = clean_path(str(path)[len(str(root.parent)) :])
            yield Source(shown.removeprefix("."), path.stat().st_size, str(path))


def check_size(sources: Sequence[Source]) -> None:
    if len(sources) > MOST_FILES:
        raise InputError(f"There are more than {MOST_FILES:,} files; upload them in parts.")
    if sum(source.size for source in sources) > MOST_BYTES:
        raise InputError(
            f"The files come to more than {MOST_BYTES // limits.GIGABYTE} GB; upload them in parts."
        )


class Opener(ExitStack):
    """Gives sources as files on this machine, and keeps their ZIPs open meanwhile."""

    def __init__(self) -> None:
        super().__init__()
        self.archives: dict[str, zipfile.ZipFile] = {}

    def members(self, source: Source) -> list[Source]:
        """What a ZIP holds, as if it had been unpacked into a folder of its name."""
        with zip_errors():
            listed = self.archive(source.location).infolist()
        files = {
            n: clean_path(info.filename)
            for n, info in enumerate(listed)
            if not info.filename.endswith(("/", "\\"))
        }
        files = {n: path for n, path in files.items() if path and not is_system_file(path)}
        folder = PurePosixPath(source.path).with_suffix("")
        if all(path.startswith(f"{folder.name}/") for path in files.values()):
            folder = folder.parent
        members = [
            Source(clean_path(f"{folder}/{path}"), listed[n].file_size, source.location, n)
            for n, path in files.items()
        ]
        check_size(members)
        if sum(member.size for member in members) > max(limits.GIGABYTE, source.size * MOST_EXPANSION):
            raise InputError(
                f"The ZIP would grow more than {MOST_EXPANSION} times; upload its files unpacked."
            )
        return members

    @contextmanager
    def as_file(self, source: Source) -> Iterator[Path]:
        if source.size > limits.VIDEO_BYTES:
            raise InputError(f"The file is larger than {limits.VIDEO_BYTES // limits.GIGABYTE} GB; split it.")
        if source.member is None:
            with self.locate(source.location) as path:
                yield path
            return
        with NamedTemporaryFile(suffix=source.suffix) as copy:
            self.copy(source, copy)
            copy.flush()
            yield Path(copy.name)

    @contextmanager
    def as_bundle(self, frames: Sequence[Source]) -> Iterator[Path]:
        """One clip's many files as a ZIP, which has the same bytes however they arrived."""
        limits.check_limit(sum(frame.size for frame in frames), limits.MOTION_BYTES, "bytes")
        with NamedTemporaryFile(suffix=".zip") as copy:
            with zipfile.ZipFile(copy, "w") as bundle:
                for frame in frames:
                    with bundle.open(zipfile.ZipInfo(PurePosixPath(frame.path).name), "w") as member:
                        self.copy(frame, member)
            copy.flush()
            yield Path(copy.name)

    def head(self, source: Source, size: int) -> bytes:
        with self.stream(source) as stream:
            return stream.read(size)

    def copy(self, source: Source, target: IO[bytes]) -> None:
        with self.stream(source) as stream:
            shutil.copyfileobj(stream, target, 2**20)

    @contextmanager
    def stream(self, source: Source) -> Iterator[IO[bytes]]:
        if source.member is None:
            with self.locate(source.location) as path, path.open("rb") as file:
                yield file
            return
        archive = self.archive(source.location)
        with zip_errors(), archive.open(archive.infolist()[source.member]) as member:
            yield member

    def archive(self, location: str) -> zipfile.ZipFile:
        if location not in self.archives:
            path = self.enter_context(self.locate(location))
            try:
                archive = zipfile.ZipFile(path, metadata_encoding="utf-8")  # macOS does not say that it is
            except UnicodeDecodeError:
                archive = zipfile.ZipFile(path)
            self.archives[location] = self.enter_context(archive)
        return self.archives[location]

    @contextmanager
    def locate(self, location: str) -> Iterator[Path]:
        if not Path(location).is_absolute():
            with storage.local_path(location) as path:
                yield path
        elif os.access(location, os.R_OK):
            yield Path(location)
        else:
            raise InputError("The file has gone or may not be read; check it and import it again.")


@contextmanager
def zip_errors() -> Iterator[None]:
    try:
        yield
    except ZIP_ERRORS as error:
        raise InputError(
            "The ZIP is damaged, encrypted or cut short; make it again, with no password."
        ) from error
