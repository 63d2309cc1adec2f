"""Named arrays as the bytes of a NumPy archive, which never holds a pickle."""

import io
from collections.abc import Mapping
from typing import Any

import numpy as np


def to_npz(arrays: Mapping[str, Any], *, compressed: bool = False) -> bytes:
    file = io.BytesIO()
    (np.savez_compressed if compressed else np.savez)(file, allow_pickle=False, **arrays)
    return file.getvalue()


def from_npz(data: bytes) -> dict[str, np.ndarray]:
    with np.load(io.BytesIO(data)) as archive:
        return dict(archive)
