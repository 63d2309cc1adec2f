"""Files by name, in the data folder or a bucket. Names are ours; no user's text is part of one."""

import io
import os
import shutil
import uuid
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import TYPE_CHECKING, Any

from django.core.files import File
from django.core.files.base import ContentFile
from django.core.files.storage import FileSystemStorage, default_storage

if TYPE_CHECKING:
    from numpy.typing import NDArray


class AtomicStorage(FileSystemStorage):
    """A file is whole or absent, so a crash or a full disk never leaves half of one to be read later."""

    def save(self, name: str | None, content: Any, max_length: int | None = None) -> str:
        assert name
        target = Path(self.path(name))
        target.parent.mkdir(parents=True, exist_ok=True)
        draft = target.with_name(f".{uuid.uuid4().hex}")
        try:
            with draft.open("wb") as file:
                file.writelines(content.chunks(2**20))
            draft.replace(target)
        except BaseException:
            draft.unlink(missing_ok=True)
            raise
        return name


def is_local() -> bool:
    return isinstance(default_storage, FileSystemStorage)


def read_bytes(name: str) -> bytes:
    with default_storage.open(name) as file:
        return file.read()


def write_bytes(name: str, content: bytes) -> None:
    default_storage.save(name, ContentFile(content))


def write_file(name: str, path: Path) -> None:
    with path.open("rb") as file:
        default_storage.save(name, File(file))


def read_arrays(name: str) -> dict[str, "NDArray[Any]"]:
    import numpy as np

    with np.load(io.BytesIO(read_bytes(name))) as arrays:
        return dict(arrays)


def write_arrays(name: str, arrays: Mapping[str, Any]) -> None:
    import numpy as np

    buffer = io.BytesIO()
    np.savez(buffer, allow_pickle=False, **arrays)
    write_bytes(name, buffer.getvalue())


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
    with default_storage.open(name) as stored, NamedTemporaryFile(suffix=Path(name).suffix) as copy:
        shutil.copyfileobj(stored, copy)
        copy.flush()
        yield Path(copy.name)


def list_folder(folder: str) -> tuple[list[str], list[str]]:
    """The names of a folder's folders and files; a folder that was never written is empty."""
    with suppress(FileNotFoundError):
        return default_storage.listdir(folder)
    return [], []


def delete_folder(folder: str) -> None:
    if is_local():
        shutil.rmtree(default_storage.path(folder), ignore_errors=True)
        return
    folders, files = list_folder(folder)
    for name in folders:
        delete_folder(f"{folder}/{name}")
    for name in files:
        default_storage.delete(f"{folder}/{name}")
