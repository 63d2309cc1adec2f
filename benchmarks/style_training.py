"""Training a style model on AIST++ beside its run, and the memory that ten times as many clips take."""

import resource
import sys
import time
from functools import partial

import numpy as np

from benchmarks.side_by_side import Product, aist_folder, compare
from benchmarks.style import aist_clips
from workers.evaluation.folds import make_folds
from workers.evaluation.sample import Sample
from workers.npz import from_npz, to_npz
from workers.style.default_recipe import DefaultRecipe
from workers.style.training import OnDemand, TrainingSet, recipes_for, train_model
from workers.types import FloatArray

MANY = 12_000


def clocks() -> FloatArray:
    """That on the wall, and the processor time of finished commands."""
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return np.array([time.perf_counter(), used.ru_utime + used.ru_stime])


def memory() -> None:
    """Every clip is unpacked afresh, as from the cache. A few stand for all, since only their size counts."""
    motions, labels, _ = aist_clips(every=10)
    keys, features = (np.arange(MANY) % len(motions)).tolist(), {}
    for recipe in recipes_for(DefaultRecipe(), MANY):
        files = [to_npz(recipe.features(motion)) for motion in motions]
        features[recipe.dimensions] = OnDemand(partial(lambda own, key: from_npz(own[key]), files), keys)
    sample = Sample([labels[key] for key in keys])
    train_model(TrainingSet(sample, features, make_folds(sample), sample.recordings))
    print(f"{MANY:,} clips: at most {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB")


def main() -> None:
    product = Product()
    product.json("import_clips", aist_folder(), "--dataset", "AIST++")
    start = clocks()
    run = product.json("run_experiment", "style", "--dataset", "AIST++")
    between = clocks()
    product.json("train_model", run["run"])
    times = zip(("by the clock", "in processor time"), clocks() - between, between - start, strict=True)
    for how, training, running in times:
        compare(f"Training a model, {how}", training, running, "its run", "floor: 2 times; target: 1.2")


if __name__ == "__main__":
    memory() if "memory" in sys.argv else main()
