"""A trained style model: a few tables of numbers, stored as a NumPy archive and applied with NumPy alone."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np
import orjson

from workers.errors import InputError
from workers.npz import from_npz, to_npz
from workers.style.descriptors import FEATURE_VERSION
from workers.style.discriminant import Discriminant
from workers.style.everyday import ACTIVITIES
from workers.style.laban import Norms
from workers.types import FloatArray

FORMAT_VERSION = 1


@dataclass(frozen=True, eq=False)
class Head:
    """The classifier for one kind of recording, with what held-out clips showed about it."""

    dimensions: int
    power: float
    """Calibrates its probabilities."""
    strangest: float
    """The strangeness past which a clip is taken for none of the styles."""
    discriminant: Discriminant
    norms: Norms

    def suits(self, windows: FloatArray) -> bool:
        return bool(np.isfinite(windows[0, self.discriminant.columns]).all())


@dataclass(frozen=True, eq=False)
class Gate:
    """Tells everyday movement from dancing, in a flat picture, which any recording can give."""

    discriminant: Discriminant
    """Its classes are the styles, then `ACTIVITIES`."""
    limit: float
    """The most probability that the activities may take from a dance."""

    def chances(self, flat_windows: FloatArray) -> FloatArray:
        """The probability of each activity."""
        return self.discriminant.probabilities(flat_windows).mean(axis=0)[-len(ACTIVITIES) :]


@dataclass(frozen=True, eq=False)
class StyleModel:
    styles: list[str]
    heads: list[Head]
    """From the one that needs most of a recording to the one that needs least."""
    gate: Gate
    learnt_guessed_depth: bool
    """It was trained on a pose tracker's depth, and so may use that."""
    feature_version: int = FEATURE_VERSION

    @property
    def labels(self) -> list[str]:
        return self.styles

    def to_bytes(self) -> bytes:
        return to_npz(self.stored_arrays(), compressed=True)

    def stored_arrays(self) -> dict[str, Any]:
        header = {
            "format": FORMAT_VERSION,
            "features": self.feature_version,
            "styles": self.styles,
            "heads": [[head.dimensions, head.power, head.strangest] for head in self.heads],
            "gate": self.gate.limit,
            "learnt_guessed_depth": self.learnt_guessed_depth,
        }
        arrays = _arrays("gate", self.gate.discriminant)
        for number, head in enumerate(self.heads):
            arrays |= _arrays(f"head{number}", head.discriminant) | _arrays(f"head{number}", head.norms)
        return {"header": np.frombuffer(orjson.dumps(header), np.uint8), **arrays}

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        return cls.from_arrays(from_npz(data))

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> Self:
        header = orjson.loads(arrays["header"].tobytes())
        # Features are only ever added, so an earlier model finds its own where it left them.
        if header["format"] > FORMAT_VERSION or header["features"] > FEATURE_VERSION:
            raise InputError(
                "The model was made by a later version of Dancesite; update Dancesite to use it."
            )

        def read(prefix: str, kind: Any) -> Any:
            names = {field.name: f"{prefix}.{field.name}" for field in fields(kind)}
            return kind(**{field: arrays[name] for field, name in names.items() if name in arrays})

        heads = [
            Head(dimensions, power, strangest, read(f"head{n}", Discriminant), read(f"head{n}", Norms))
            for n, (dimensions, power, strangest) in enumerate(header["heads"])
        ]
        gate = Gate(read("gate", Discriminant), header["gate"])
        return cls(header["styles"], heads, gate, header["learnt_guessed_depth"], header["features"])


def _arrays(prefix: str, tables: Discriminant | Norms) -> dict[str, Any]:
    return {f"{prefix}.{field.name}": getattr(tables, field.name) for field in fields(tables)}
