"""A dataset's stored files: originals by checksum, and a folder for each motion or sound read from them."""

import hashlib
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from django.core.files.storage import default_storage

from apps.datasets.models import Dataset
from dancesite import storage
from workers.audio.sound import Sound, sound_from_bytes
from workers.errors import InputError
from workers.motion.motion import Motion
from workers.motion.storage import motion_from_bytes


def file_checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


class DatasetFiles:
    def __init__(self, dataset: Dataset) -> None:
        self.originals = f"{dataset.folder}/originals"
        self.derived = f"{dataset.folder}/derived"

    def original(self, checksum: str, suffix: str) -> str:
        return f"{self.originals}/{checksum}{suffix}"

    def store(self, data: bytes) -> str:
        """Keep a motion or sound in its stored form. Returns the `content` that names it."""
        content = hashlib.sha256(data).hexdigest()
        storage.write_bytes(f"{self.derived}/{content}/clip", data)
        return content

    def motion(self, content: str) -> Motion:
        return motion_from_bytes(self._read(content))

    def sound(self, content: str) -> Sound:
        return sound_from_bytes(self._read(content))

    def is_cached(self, content: str, key: str) -> bool:
        return default_storage.exists(self._cache(content, key))

    def cached(
        self, content: str, key: str, compute: Callable[[], Mapping[str, Any]]
    ) -> Mapping[str, np.ndarray]:
        """Arrays derived from one clip. `key` must name every option and version that affects them."""
        try:
            return storage.read_arrays(self._cache(content, key))
        except FileNotFoundError:
            arrays = compute()
        storage.write_arrays(self._cache(content, key), arrays)
        return arrays

    def _cache(self, content: str, key: str) -> str:
        return f"{self.derived}/{content}/{key}.npz"

    def _read(self, content: str) -> bytes:
        try:
            return storage.read_bytes(f"{self.derived}/{content}/clip")
        except FileNotFoundError:
            raise InputError("The clip has been deleted or corrected since; start a new run.") from None
