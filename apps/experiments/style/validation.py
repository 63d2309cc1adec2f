"""Cross-validation of style recipes: the folds, and the step that tests one."""

from collections.abc import Generator, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from apps.datasets.models import Medium
from apps.experiments.classification import Classification
from apps.experiments.classification_report import left_out_note, sharing_note
from apps.experiments.style.sample import EVERY_CLIP, Sample
from apps.jobs.workflow import Stage
from workers.errors import InputError
from workers.evaluation import folds as folding
from workers.evaluation.fields import field_for
from workers.evaluation.hold_outs import default_hold_out, person_tells_class
from workers.names import listing, spoken
from workers.style.recipe import FoldResult, Recipe


class StyleValidation(Classification):
    media = (Medium.MOTION,)

    def settle(self) -> None:
        sample = Sample(self.clips)
        if self.options["hold_out"] == ["auto"]:
            self.fill_in("hold_out", [] if self.options["fold_field"] else self.usual_hold_out(sample))
        self.options["hold_out"] = [
            name if name in sample.fields else field_for(name, sample.fields)
            for name in self.options["hold_out"]
        ]
        if self.options["dimensions"] == "auto":
            flat = set(self.job.dataset.clips.filter(details__dimensions=2).values_list("pk", flat=True))
            self.fill_in("dimensions", "2" if any(clip.id in flat for clip in self.clips) else "3")

    def usual_hold_out(self, sample: Sample) -> list[str]:
        return default_hold_out(sample.labels, sample.fields, **self.dealing)

    @property
    def dealing(self) -> dict[str, int]:
        return {"count": self.options["folds"], "seed": self.options["seed"]}

    def make_folds(self, sample: Sample) -> list[folding.Fold]:
        return self.whole_folds(sample)

    def whole_folds(self, sample: Sample) -> list[folding.Fold]:
        """Of all the clips, whatever subsets the run trains and tests on."""
        if self.options["fold_field"]:
            return folding.folds_from_column(sample.labels, sample.fields, self.options["fold_field"])
        hold_out = self.options["hold_out"]
        return folding.folds_where_possible(sample.labels, sample.fields, hold_out, **self.dealing)

    def sampling(self, until: float) -> Generator[Stage, list[Any], tuple[Sample, list[folding.Fold]]]:
        """Cache the features, and deal the clips that have them into folds."""
        sample = self.sample_without((yield from self.extracting(until)))
        try:
            return sample, self.make_folds(sample)
        except InputError as error:
            raise InputError(f"{error} Some clips could not be used, such as {sample.left_out[0]}") from error

    def sample_without(self, unusable: Mapping[int, str]) -> Sample:
        positions = [position for position in range(len(self.clips)) if position not in unusable]
        return Sample([self.clips[position] for position in positions], positions, self.left_out(unusable))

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
            "untested": folding.untested_classes(folds, sample.labels),
            "left_out": sample.left_out,
        }

    @property
    def holds_out_dancers(self) -> bool:
        return field_for("dancer", Sample(self.clips).fields) in self.options["hold_out"]

    @property
    def strangers(self) -> str:
        """What was tested, to follow “right for 90% of”."""
        if self.options["fold_field"]:
            return "the test clips"
        held_out = listing(self.options["hold_out"])
        clips = f"clips whose {held_out} it had not seen" if held_out else "new clips"
        return clips if self.holds_out_dancers else f"{clips}, by dancers it may have seen"

    def notes(self) -> Iterator[str]:
        result, hold_out = self.job.result, self.options["hold_out"]
        untested = result.get("untested", [])
        sample = Sample(self.clips)
        fields, dancer = sample.fields, field_for("dancer", sample.fields)
        if dancer in result["shared"] and person_tells_class(sample.labels, fields[dancer]):
            yield (
                "Nobody here dances every style, so this score may only show that it can tell the people "
                "apart. To know better, hold dancers out, which takes two for each style."
            )
        if self.options["fold_field"]:
            yield f"The folds are your own, from the field “{self.options['fold_field']}”."
        elif result["folds"] > 1:
            held_out = listing(hold_out) or "no field, only the test clips themselves"
            yield (
                f"Held out: {held_out}. The clips were tested in {result['folds']} parts, or folds, "
                "and ± is the standard deviation over them."
            )
        if untested:
            chosen = self.options["fold_field"] or self.options.get("test_on", "") not in EVERY_CLIP
            cause = "too few test clips" if chosen else f"only one {listing(hold_out, 'or') or 'clip'}"
            yield f"Not tested, having {cause}: {listing(map(spoken, untested))}."
        if dancer not in fields:
            yield "To test on dancers it has not seen, give the clips a field “dancer” and start a new run."
        for name in hold_out:
            by_clip = zip(self.clips, fields[name], strict=True)
            if unknown := sum(not value and clip.label not in untested for clip, value in by_clip):
                yield f"Clips with no {listing([name])}, which may therefore be shared: {unknown:,}."
        if result["shared"] or hold_out:
            yield sharing_note(result["shared"])
        if unlearnt := listing(map(spoken, result["unlearnt"])):
            yield f"Some folds test {unlearnt} with no clip of it to learn from."
        if result["left_out"]:
            yield left_out_note(result["left_out"])
