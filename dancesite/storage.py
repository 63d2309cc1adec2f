"""Files by name, in the data folder or a bucket. Names are ours; no user's text is part of one."""

import errno
import os
import posixpath
import shutil
import sys
import uuid
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import NamedTemporaryFile, SpooledTemporaryFile
from typing import IO, Any

import numpy as np
from django.core.files import File
from django.core.files.base import ContentFile
from django.core.files.storage import FileSystemStorage, default_storage
from django.db import OperationalError

from dancesite import reserve
from workers.npz import from_npz, to_npz

BLOCK = 2**20
OPEN_FILES = Path("/proc/self/fd")
DISK_FULL = "The disk is full. Free some space, then try again."


@contextmanager
def whole_file(target: Path, draft_name: str = "") -> Iterator[IO[bytes]]:
    """The file appears whole or not at all, so a crash or a full disk leaves no half of it to be read.

    Where the system allows, it has no name until it is written, so that even a kill leaves nothing behind.
    """
    draft = target.with_name(draft_name or f".{uuid.uuid4().hex}")
    try:
        with nameless_file(target.parent) or draft.open("wb") as file:
            yield file
            if not os.fstat(file.fileno()).st_nlink:
                draft.unlink(missing_ok=True)
                # Only with a folder's descriptor, here unused, does Python follow the link.
                os.link(f"{OPEN_FILES}/{file.fileno()}", draft, src_dir_fd=file.fileno())
        draft.replace(target)
    except BaseException:
        draft.unlink(missing_ok=True)
        raise


def nameless_file(folder: Path) -> IO[bytes] | None:
    if sys.platform == "linux" and OPEN_FILES.is_dir():
        with suppress(OSError):  # not every file system has them
            return os.fdopen(os.open(folder, os.O_TMPFILE | os.O_WRONLY, 0o666), "wb")
    return None


class AtomicStorage(FileSystemStorage):
    def save(self, name: str | None, content: Any, max_length: int | None = None) -> str:
        assert name
        if not reserve.refill():
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        target = Path(self.path(name))
        target.parent.mkdir(parents=True, exist_ok=True)
        with whole_file(target) as file:
            file.writelines(content.chunks(BLOCK))
        return name


def is_disk_full(error: BaseException) -> bool:
    if isinstance(error, OSError):
        return error.errno in (errno.ENOSPC, errno.EDQUOT)
    if not isinstance(error, OperationalError):
        return False
    if "disk I/O error" in str(error):  # all that SQLite says when it has no room for its shared memory
        return reserve.is_disk_low()
    return any(sign in str(error) for sign in ("disk is full", "No space left"))


def is_local() -> bool:
    return isinstance(default_storage, FileSystemStorage)


def read_bytes(name: str) -> bytes:
    with default_storage.open(name) as file:
        return file.read()


def read_range(name: str, start: int, stop: int) -> Iterator[bytes]:
    if is_local():
        with default_storage.open(name) as file:
            file.seek(start)
            yield from (file.read(min(BLOCK, stop - at)) for at in range(start, stop, BLOCK))
    elif start < stop:  # opening a file in a bucket would download all of it
        stored = default_storage.bucket.Object(name)  # type: ignore[attr-defined]
        try:
            yield from stored.get(Range=f"bytes={start}-{stop - 1}")["Body"].iter_chunks(BLOCK)
        except stored.meta.client.exceptions.NoSuchKey:
            raise FileNotFoundError(name) from None


def read_part(name: str, start: int, stop: int) -> bytes:
    return b"".join(read_range(name, start, stop))


def write_bytes(name: str, content: bytes) -> None:
    default_storage.save(name, ContentFile(content))


def write_pieces(name: str, pieces: Iterable[bytes | memoryview]) -> None:
    with SpooledTemporaryFile(8 * BLOCK) as file:
        for piece in pieces:  # `writelines` would hold them all in memory first
            file.write(piece)
        default_storage.save(name, File(file))


def write_file(name: str, path: Path) -> None:
    with path.open("rb") as file:
        default_storage.save(name, File(file))


def read_arrays(name: str) -> dict[str, np.ndarray]:
    return from_npz(read_bytes(name))


def write_arrays(name: str, arrays: Mapping[str, Any]) -> None:
    write_bytes(name, to_npz(arrays))


def make_durable(names: Iterable[str]) -> None:
    """Make files survive a power cut. Slow, so kept for those that cannot be made again."""
    if is_local():
        for name in names:
            with default_storage.open(name) as file:
                os.fsync(file.fileno())


@contextmanager
def local_path(name: str) -> Iterator[Path]:
    """The stored file as a path on this machine, for libraries that open files themselves."""
    if is_local():
        yield Path(default_storage.path(name))
        return
    with NamedTemporaryFile(suffix=Path(name).suffix) as copy:
        copy.writelines(read_range(name, 0, default_storage.size(name)))
        copy.flush()
        yield Path(copy.name)


def list_folder(folder: str) -> tuple[list[str], list[str]]:
    """The names of a folder's folders and files; a folder that was never written is empty."""
    with suppress(FileNotFoundError):
        return default_storage.listdir(folder)
    return [], []


def walk(folder: str) -> Iterator[str]:
    """The names of all the finished files below a folder."""
    folders, files = list_folder(folder)
    yield from (posixpath.join(folder, name) for name in files if not name.startswith("."))
    for name in folders:
        yield from walk(posixpath.join(folder, name))


def delete_folder(folder: str) -> None:
    if is_local():
        shutil.rmtree(default_storage.path(folder), ignore_errors=True)
    else:
        for name in walk(folder):
            default_storage.delete(name)
