"""Importing AIST++ and cross-validating the paper's recipe on it, beside plain scripts."""

import os
import subprocess
import sys
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.side_by_side import Product, aist_folder, compare, job_seconds, scratch, seconds
from workers.motion.reading import read_motions
from workers.style.paper_recipe import PaperRecipe

WORKERS = 2


def plain(*arguments: object) -> None:
    command = [sys.executable, "-m", "benchmarks.plain_scripts", *map(str, arguments)]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL, env=os.environ | {"OMP_NUM_THREADS": "1"})


def import_aist(product: Product, dataset: str = "AIST++") -> None:
    report = product.json("import_clips", aist_folder(), "--dataset", dataset)
    assert (report["imported"], report["failed"]) == (1215, 0), report


def time_import() -> None:
    folder, ours, later, baseline = aist_folder(), [], [], []
    for _ in range(5):
        product = Product()  # so the time includes creating the database
        os.sync()
        ours.append(seconds(lambda: import_aist(product)))  # noqa: B023
        os.sync()
        later.append(seconds(lambda: import_aist(product, "Another")))  # noqa: B023
        os.sync()
        baseline.append(seconds(lambda: plain("rewrite", folder, scratch())))
    compare(
        "Import of 1,215 clips", min(ours), min(baseline), "plain script", "floor: at most 3 times as long"
    )
    compare("The same, once the database exists", min(later), min(baseline), "plain script")


def prepare_plain_fits(result: dict[str, Any]) -> Path:
    """The run's own features and folds, in one file."""
    recipe, samples, labels, folds = PaperRecipe(), [], [], []
    for position, fold, *_ in sorted(result["predictions"]):
        clip = result["clips"][position]
        (reading,) = read_motions(aist_folder() / f"{clip['name']}.pkl")
        samples.append(recipe.features(reading.motion)["values"])
        labels += [result["classes"].index(clip["label"])] * recipe.segments
        folds += [fold] * recipe.segments
    path = scratch() / "prepared.npz"
    np.savez(path, samples=np.concatenate(samples), labels=labels, folds=folds)
    return path


def time_runs() -> None:
    product = Product()
    import_aist(product)
    product.serve(WORKERS)
    dataset = product.api("GET", "datasets/")["results"][0]["id"]
    runs = []

    def run(hold_out: str) -> None:
        options = {"recipe": "paper", "classifier": "gb", "hold_out": hold_out}
        queued = product.api("POST", "runs/", json={"dataset": dataset, "kind": "style", "options": options})
        runs.append(product.finished(f"runs/{queued['id']}/", 1800, poll=1))
        print(
            "  hold_out={hold_out}: {accuracy:.1%} ± {accuracy_spread:.1%} in {folds} folds".format(
                **runs[-1]["summary"]
            )
        )

    def feature_files() -> dict[Path, int]:
        return {
            path: path.stat().st_mtime_ns for path in product.folder.glob("data/files/**/derived/*/*.npz")
        }

    run("take")
    ours = job_seconds(runs[0])
    cached = feature_files()
    prepared = prepare_plain_fits(product.api("GET", f"runs/{runs[0]['id']}/files/result.json"))
    baseline = seconds(lambda: plain("fit_folds", prepared, WORKERS))
    compare(
        "Queued five-fold run, with its features",
        ours,
        baseline,
        "the fits alone in a plain script",
        "floor: at most 1.2 times as long",
    )
    run("dancer,choreography")
    written = len(feature_files().items() - cached.items())
    print(f"Feature files written by the first run: {len(cached)}; by the second: {written}")


def main() -> None:
    time_import()
    time_runs()


if __name__ == "__main__":
    main()
