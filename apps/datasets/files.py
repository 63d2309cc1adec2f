"""A dataset's stored files: originals by checksum, and a folder for each motion or sound read from them."""

import hashlib
import io
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import IO, Any

import numpy as np
from django.core.files import File
from django.core.files.storage import default_storage

from apps.datasets.models import Dataset
from dancesite import storage
from workers.audio.sound import Recording, Sound, open_stored, sound_from_bytes
from workers.errors import InputError
from workers.motion.motion import Motion
from workers.motion.storage import frames_of, open_motion

FEATURE_LIBRARIES = ("numpy", "scipy", "librosa", "numba", "soxr")


def file_checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@cache
def libraries_key() -> str:
    """So that a run never credits a library's version with arrays that another version computed."""
    return hashlib.sha256(repr(list(map(version, FEATURE_LIBRARIES))).encode()).hexdigest()[:8]


def excerpt_name(content: str, start: int, stop: int) -> str:
    """Stands for these frames of a motion wherever its `content` would."""
    return f"{content}@{start}-{stop}"


def whole_name(content: str) -> str:
    return content.partition("@")[0]


class DatasetFiles:
    def __init__(self, dataset: Dataset) -> None:
        self.originals = f"{dataset.folder}/originals"
        self.derived = f"{dataset.folder}/derived"

    def original(self, checksum: str, suffix: str) -> str:
        return f"{self.originals}/{checksum}{suffix}"

    def store(self, data: bytes | IO[bytes]) -> str:
        """Keep a motion or sound in its stored form. Returns the `content` that names it."""
        file, digest = File(io.BytesIO(data) if isinstance(data, bytes) else data), hashlib.sha256()
        for chunk in file.chunks():
            digest.update(chunk)
        default_storage.save(self._stored(digest.hexdigest()), file)
        return digest.hexdigest()

    def motion(self, content: str) -> Motion:
        whole, _, frames = content.partition("@")
        if frames:
            return frames_of(self.opened(whole), slice(*map(int, frames.split("-"))))
        return frames_of(self.opened(whole), slice(None))

    def opened(self, content: str) -> Motion:
        """For reading a few of its frames; see `open_motion`."""

        def read(start: int, stop: int) -> bytes:
            with _unless_gone():
                return storage.read_part(self._stored(content), start, stop)

        return open_motion(read)

    def sound(self, content: str) -> Sound:
        with _unless_gone():
            return sound_from_bytes(storage.read_bytes(self._stored(content)))

    @contextmanager
    def recording(self, content: str) -> Iterator[Recording]:
        """The sound, to be read a part at a time."""
        with _unless_gone(), default_storage.open(self._stored(content)) as file:
            yield open_stored(file)

    def is_cached(self, content: str, key: str) -> bool:
        return default_storage.exists(self._cache(content, key))

    def cached(
        self, content: str, key: str, compute: Callable[[], Mapping[str, Any]]
    ) -> Mapping[str, np.ndarray]:
        """Arrays derived from one clip. `key` must name every option that affects them."""
        try:
            return storage.read_arrays(self._cache(content, key))
        except FileNotFoundError:
            arrays = compute()
        self.cache(content, key, arrays)
        return arrays

    def cache(self, content: str, key: str, arrays: Mapping[str, Any]) -> None:
        storage.write_arrays(self._cache(content, key), arrays)

    def _cache(self, content: str, key: str) -> str:
        whole, at, frames = content.partition("@")
        return f"{self.derived}/{whole}/{key}{at}{frames}-{libraries_key()}.npz"

    def _stored(self, content: str) -> str:
        return f"{self.derived}/{content}/clip"


@contextmanager
def _unless_gone() -> Iterator[None]:
    try:
        yield
    except FileNotFoundError:
        raise InputError("The clip has been deleted or corrected since; start a new run.") from None
