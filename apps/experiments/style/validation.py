"""Cross-validation of style recipes: the folds, the subsets and the step that tests one fold."""

from collections import Counter
from collections.abc import Generator, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from apps.datasets.labelling import field_name
from apps.datasets.models import Medium
from apps.experiments import classification_report as parts
from apps.experiments.classification import Classification, fields_of, labels_of
from apps.experiments.experiment import ClipRecord
from apps.jobs.workflow import Stage
from workers.errors import InputError
from workers.evaluation import folds as folding
from workers.evaluation.fields import field_for
from workers.style.recipe import FoldResult, Recipe
from workers.types import BoolArray, IntArray

EVERY_CLIP = ("all", "mixed", "")


@dataclass(frozen=True)
class Sample:
    """The clips that a run can use. Folds index into these, and `positions` finds them in the run."""

    clips: Sequence[ClipRecord]
    positions: Sequence[int] = ()
    left_out: Sequence[str] = ()

    @cached_property
    def labels(self) -> list[str]:
        return labels_of(self.clips)

    @cached_property
    def fields(self) -> dict[str, list[str]]:
        return fields_of(self.clips)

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


class StyleValidation(Classification):
    media = (Medium.MOTION,)

    def settle(self) -> None:
        if self.options["fold_field"]:
            self.options["hold_out"] = []
        elif self.options["hold_out"] == ["auto"]:
            chosen = folding.default_hold_out(labels_of(self.clips), fields_of(self.clips), **self.dealing)
            self.options["hold_out"] = list(chosen)
        if self.options["dimensions"] == "auto":
            flat = set(self.job.dataset.clips.filter(details__dimensions=2).values_list("pk", flat=True))
            self.options["dimensions"] = "2" if any(clip.id in flat for clip in self.clips) else "3"

    @property
    def dealing(self) -> dict[str, int]:
        return {"count": self.options["folds"], "seed": self.options["seed"]}

    def make_folds(self, sample: Sample) -> list[folding.Fold]:
        return self.whole_folds(sample)

    def whole_folds(self, sample: Sample) -> list[folding.Fold]:
        """Of all the clips, whatever subsets the run trains and tests on."""
        if self.options["fold_field"]:
            return folding.folds_from_column(sample.labels, sample.fields, self.options["fold_field"])
        return folding.make_folds(sample.labels, sample.fields, self.options["hold_out"], **self.dealing)

    def sampling(self, until: float) -> Generator[Stage, list[Any], tuple[Sample, list[folding.Fold]]]:
        """Cache the features, and deal the clips that have them into folds."""
        sample = self.sample_without((yield from self.extracting(until)))
        try:
            return sample, self.make_folds(sample)
        except InputError as error:
            raise InputError(f"{error} Some clips could not be used, such as {sample.left_out[0]}") from error

    def sample_without(self, unusable: Mapping[int, str]) -> Sample:
        """A class that is down to one clip goes too, so that it does not cost the whole run."""
        usable = {position: clip for position, clip in enumerate(self.clips) if position not in unusable}
        counts, thinned = Counter(labels_of(list(usable.values()))), {self.clips[n].label for n in unusable}
        alone = {
            position: f"It is the only usable clip of “{clip.label}”; add another."
            for position, clip in usable.items()
            if clip.label in thinned and counts[clip.label] == 1
        }
        positions = [position for position in usable if position not in alone]
        return Sample(
            [usable[position] for position in positions], positions, self.left_out({**unusable, **alone})
        )

    def finished_sample(self) -> Sample:
        """The clips that the finished run used. Its scores would say nothing of a model without them."""
        sample = self.sample_without(dict(self.extract(list(range(len(self.clips))))))
        if len(sample.left_out) > len(self.job.result["left_out"]):
            raise InputError("Some of the run's clips have been deleted or corrected since; start a new run.")
        return sample

    def fit_predict(
        self, recipe: Recipe, train: list[int], test: list[int], classes: list[str]
    ) -> FoldResult:
        return recipe.fit_predict(
            [self.features(self.clips[position], recipe) for position in train],
            np.array([classes.index(self.clips[position].label) for position in train]),
            [self.features(self.clips[position], recipe) for position in test],
            classes=len(classes),
            seed=self.options["seed"],
            progress=self.progress,
        )

    def caveats(self, sample: Sample, folds: Sequence[folding.Fold]) -> dict[str, Any]:
        """The part of the result that `notes` reads."""
        return {
            "folds": len(folds),
            "shared": folding.shared_fields(folds, sample.fields),
            "unlearnt": folding.unlearnt_classes(folds, sample.labels),
            "left_out": sample.left_out,
        }

    @property
    def strangers(self) -> str:
        held_out = parts.listing(self.options["hold_out"])
        unseen = "the test clips" if self.options["fold_field"] else "new clips, by dancers it may have seen"
        return f"clips whose {held_out} it had not seen" if held_out else unseen

    def dancers_note(self) -> Iterator[str]:
        """Why dancers were not held out, where the clips do not allow it."""
        fields, labels = fields_of(self.clips), labels_of(self.clips)
        if (field := field_for("dancer", fields)) in self.options["hold_out"]:
            return
        dancers = fields.get(field, [""] * len(labels))
        counts = Counter(label for label, _ in set(zip(labels, dancers, strict=True)))
        if lacking := sorted(label for label, count in counts.items() if count < 2):
            which = "each class" if len(lacking) == len(counts) else parts.listing(lacking)
            yield (
                f"The score may reward recognising the person. To hold dancers out, set the field “dancer” "
                f"in the list of clips, with at least two dancers for {which}, and start a new run."
            )

    def notes(self) -> Iterator[str]:
        result = self.job.result
        if self.options["fold_field"]:
            yield f"The folds are your own, from the field “{self.options['fold_field']}”."
        elif result["folds"] > 1:
            held_out = parts.listing(self.options["hold_out"]) or "no field, only the test clips themselves"
            yield f"Held out: {held_out}, in {result['folds']} folds. ± is the standard deviation over them."
        yield from self.dancers_note()
        if result["shared"] or self.options["hold_out"]:
            yield parts.sharing_note(result["shared"])
        if result["unlearnt"]:
            yield f"Some folds test {parts.listing(result['unlearnt'])} with no clip of it to learn from."
        if result["left_out"]:
            yield f"Clips left out: {len(result['left_out']):,}. The first is {result['left_out'][0]}"
