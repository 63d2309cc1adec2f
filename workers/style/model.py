"""A trained style model: a few tables of numbers, stored as a NumPy archive and applied with NumPy alone."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, Self

import numpy as np
import orjson

from workers.errors import InputError
from workers.npz import from_npz, to_npz
from workers.style.descriptors import FEATURE_VERSION
from workers.style.discriminant import Discriminant
from workers.style.everyday import EverydaySpace, space_for
from workers.style.laban import Norms
from workers.types import FloatArray

FORMAT_VERSION = 2
UNMEASURED_DRIFT = 1.5
"""The limit for a model that never measured its own. It is wide, so as to leave that model's dances alone."""
GATE_ACTIVITIES = ("standing", "walking", "squatting")


@dataclass(frozen=True, eq=False)
class Limits:
    """What held-out clips showed about a head."""

    power: float = 1
    """Calibrates its probabilities."""
    strangeness: float = 1e6
    """Past this, a clip is taken for none of the styles."""
    drift: float = UNMEASURED_DRIFT
    """Past this, it is too like everyday movement."""


@dataclass(frozen=True, eq=False)
class Head:
    """The classifier for one kind of recording."""

    dimensions: int
    discriminant: Discriminant
    norms: Norms
    limits: Limits

    def suits(self, windows: FloatArray) -> bool:
        return bool(np.isfinite(windows[0, self.discriminant.columns]).all())

    @cached_property
    def everyday(self) -> EverydaySpace | None:
        return space_for(self.dimensions, self.discriminant.columns)


@dataclass(frozen=True, eq=False)
class Gate:
    """How a model of the first format tells synthetic everyday movement from dancing, in a flat picture."""

    discriminant: Discriminant
    """Its classes are the styles, then `GATE_ACTIVITIES`."""
    limit: float
    """The most probability that the activities may take from a dance."""

    def is_shut(self, flat_windows: FloatArray) -> bool:
        chances = self.discriminant.probabilities(flat_windows).mean(axis=0)
        return bool(chances[-len(GATE_ACTIVITIES) :].sum() > self.limit)


@dataclass(frozen=True, eq=False)
class StyleModel:
    styles: list[str]
    heads: list[Head]
    """Those with depth first, and from the one that needs most of a body to the one that needs least."""
    learnt_guessed_depth: bool = False
    """It was trained on a pose tracker's depth, and so may use that."""
    body: str = "all"
    """Or the one part that it looks at."""
    feature_version: int = FEATURE_VERSION
    gate: Gate | None = None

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
            "heads": [[head.dimensions, *vars(head.limits).values()] for head in self.heads],
            "gate": self.gate.limit if self.gate else None,
            "learnt_guessed_depth": self.learnt_guessed_depth,
            "body": self.body,
        }
        arrays = _arrays("gate", self.gate.discriminant) if self.gate else {}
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
            Head(dimensions, read(f"head{n}", Discriminant), read(f"head{n}", Norms), Limits(*limits))
            for n, (dimensions, *limits) in enumerate(header["heads"])
        ]
        gate = None if header["gate"] is None else Gate(read("gate", Discriminant), header["gate"])
        body = header.get("body", "all")
        return cls(header["styles"], heads, header["learnt_guessed_depth"], body, header["features"], gate)


def _arrays(prefix: str, tables: Discriminant | Norms) -> dict[str, Any]:
    """Without an empty table, which stands for one that the model's format lacked."""
    named = {f"{prefix}.{field.name}": getattr(tables, field.name) for field in fields(tables)}
    return {name: table for name, table in named.items() if table.size}
