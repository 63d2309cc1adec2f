"""Features plus five folds on AIST++: the default recipe beside the paper's with stock XGBoost."""

import csv
from functools import partial

import xgboost  # noqa: F401  (loaded now, so that its threads can be capped and its import is not timed)
from threadpoolctl import threadpool_limits

from benchmarks.side_by_side import aist_folder, compare, processor_seconds
from workers.evaluation.folds import make_folds
from workers.evaluation.recipe import Recipe
from workers.evaluation.sample import Sample
from workers.motion.motion import Motion
from workers.motion.reading import read_motions
from workers.style.default_recipe import DefaultRecipe
from workers.style.paper_recipe import PaperRecipe
from workers.style.validation import evaluate_fold


def aist_clips(every: int = 1) -> tuple[list[Motion], list[str], dict[str, list[str]]]:
    """Motions, labels and fields."""
    with (aist_folder() / "manifest.csv").open() as file:
        rows = list(csv.DictReader(file))[::every]
    fields = {name: [row[name] for row in rows] for name in rows[0]}
    motions = [read_motions(aist_folder() / name)[0].motion for name in fields.pop("file")]
    return motions, fields.pop("label"), fields


def main() -> None:
    motions, labels, fields = aist_clips()
    sample = Sample(labels, fields)
    folds = make_folds(sample, ["take"])

    def cross_validate(recipe: Recipe) -> None:
        features = [recipe.features(motion) for motion in motions]
        for fold in folds:
            evaluate_fold(recipe, fold, labels, sample.classes, lambda clip, _: features[clip])

    with threadpool_limits(1):  # as in a worker
        ours, paper = (
            processor_seconds(partial(cross_validate, recipe)) for recipe in (DefaultRecipe(), PaperRecipe())
        )
    goal = "floor: twice as fast; target: five times"
    compare("Default style recipe, features and five folds", ours, paper, "the paper's with XGBoost", goal)


if __name__ == "__main__":
    main()
