"""The clips of a style run, and its subsets."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from apps.datasets.labelling import field_name
from apps.experiments.classification import fields_of
from apps.experiments.experiment import ClipRecord
from workers.errors import InputError
from workers.evaluation import folds as folding
from workers.evaluation.fields import merged
from workers.names import listing
from workers.types import BoolArray, IntArray

EVERY_CLIP = ("all", "mixed", "")


def subset_in_words(choice: str) -> str:
    if choice.casefold() in EVERY_CLIP:
        return "all clips"
    name, _, values = choice.rpartition("=")
    either = listing(map(str.strip, values.split("|")), "or")
    return f"clips whose {listing([field_name(name)])} is {either}" if name else f"{either} clips"


@dataclass(frozen=True)
class Sample:
    """The clips that a run can use. Folds index into these, and `positions` finds them in the run."""

    clips: Sequence[ClipRecord]
    positions: Sequence[int] = ()
    left_out: Sequence[str] = ()

    @cached_property
    def labels(self) -> list[str]:
        return [clip.label for clip in self.clips]

    @cached_property
    def fields(self) -> dict[str, Sequence[str]]:
        return merged(fields_of(self.clips))

    @cached_property
    def classes(self) -> list[str]:
        return sorted(set(self.labels))

    @cached_property
    def truth(self) -> IntArray:
        return np.searchsorted(self.classes, self.labels)

    def subset(self, choice: str) -> BoolArray:
        """The clips chosen by “level=basic”, by “level=basic|advanced”, or by a value of only one field."""
        if choice.casefold() in EVERY_CLIP:
            return np.ones(len(self.clips), bool)
        name, _, typed = choice.rpartition("=")
        values = [value.strip().casefold() for value in typed.split("|")]
        fields = self.fields | {"label": self.labels}
        holders = [field for field, held in fields.items() if values[0] in map(str.casefold, held)]
        if not name and len(holders) != 1:
            cause = "Several fields have" if holders else "No field has"
            raise InputError(f"{cause} the value “{typed}”; choose clips as in “level=basic”.")
        return folding.select(fields, field_name(name) if name else holders[0], values)

    def step_arguments(self, fold: folding.Fold) -> dict[str, Any]:
        train, test = (np.take(self.positions, side).tolist() for side in (fold.train, fold.test))
        return {"train": train, "test": test, "classes": self.classes}
