"""A stored style run as the library's objects: its result, and the clips that its model learns from."""

from collections.abc import Mapping, Sequence
from dataclasses import fields
from typing import Any

from apps.experiments.classification import RunClips
from apps.experiments.models import Run
from workers.errors import InputError
from workers.evaluation.design import Design
from workers.evaluation.results import Intake
from workers.style.default_recipe import DefaultRecipe
from workers.style.training import TrainingSet, recipes_for
from workers.style.validation import StyleResult, StyleValidation
from workers.types import Progress


def design_of(options: Mapping[str, Any]) -> Design:
    return Design(**{field.name: options[field.name] for field in fields(Design) if field.name in options})


def result_of(run: Run) -> StyleResult:
    return StyleResult(RunClips(run).sample(run.result.get("copies", ())), run.result, design_of(run.options))


def recipes_to_train(run: Run) -> list[DefaultRecipe]:
    """The run's own comes first."""
    recipe = DefaultRecipe(int(run.options["dimensions"]), run.options.get("body", "all"))
    return recipes_for(recipe, len(run.clips))


def training_set(run: Run, unusable: Mapping[int, str], copies: Sequence[Sequence[int]]) -> TrainingSet:
    """Every clip that the run could learn from. Its scores would say nothing of a model without them."""
    if len(unusable) > len(run.result["left_out"]):
        raise InputError("Some of the run's clips have been deleted or corrected since; start a new run.")
    clips = RunClips(run)
    validation = StyleValidation(clips.sample(copies), design_of(run.options), Intake(unusable))
    return TrainingSet.of(validation, recipes_to_train(run)[0], clips.features)


def copies_of(run: Run, unusable: Mapping[int, str]) -> Sequence[Sequence[int]]:
    """The runs of release 0.1.0 did not record them."""
    if "copies" in run.result:
        return run.result["copies"]
    return RunClips(run).copies([each for each in range(len(run.clips)) if each not in unusable])


def whole_training_set(run: Run, progress: Progress) -> TrainingSet:
    """`training_set`, for a caller that has not yet looked at the clips."""
    unusable = RunClips(run).cache(range(len(run.clips)), recipes_to_train(run), progress)
    return training_set(run, unusable, copies_of(run, unusable))
