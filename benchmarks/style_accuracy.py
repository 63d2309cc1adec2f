"""Accuracy on AIST++ through the product: `python -m benchmarks.style_accuracy`."""

from argparse import ArgumentParser
from itertools import groupby
from typing import Any

import numpy as np

from benchmarks.side_by_side import Product, aist_folder

PROTOCOLS = {
    "Take held out": ["hold_out=take"],
    "Choreography held out": ["hold_out=choreography"],
    "Choreography and music held out": ["hold_out=choreography,music", "folds=3"],
    "Dancer and choreography held out": ["hold_out=dancer,choreography"],
    "Train on basic, test on advanced": ["hold_out=none", "train_on=basic", "test_on=advanced"],
}


def run(product: Product, kind: str, *options: str) -> dict[str, Any]:
    settings = [word for option in options for word in ("--set", option)]
    return product.json("run_experiment", kind, "--dataset", "AIST++", *settings)


def recipes(product: Product) -> None:
    print("| Protocol | Paper, XGBoost | Paper, network | Default | Default, seeds 0 to 4 |")
    for name, options in PROTOCOLS.items():
        paper = [run(product, "style", *options, f"classifier={c}")["accuracy"] for c in ("gb", "nn")]
        default = [run(product, "style", *options, f"seed={seed}")["accuracy"] for seed in range(5)]
        figures = " | ".join(f"{100 * accuracy:.1f}" for accuracy in (*paper, default[0]))
        over_seeds = f"{100 * np.mean(default):.1f} ({100 * min(default):.1f} to {100 * max(default):.1f})"
        print(f"| {name} | {figures} | {over_seeds} |", flush=True)


def tables(product: Product) -> None:
    cells = run(product, "style_study", "preset=tables")["cells"]
    for (table, row), measured in groupby(cells, lambda cell: (cell["table"], cell["row"])):
        figures = [f"{100 * cell['accuracy']:.1f} ({100 * cell['published']:.1f})" for cell in measured]
        print(f"{table} | {row} | {' | '.join(figures)} |")


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=["recipes", "tables"], help="default: both")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="a quick trial on every Nth clip")
    arguments = parser.parse_args()
    for number, clip in enumerate(sorted(aist_folder().glob("*.pkl"))):
        if number % arguments.every:
            clip.unlink()
    product = Product()
    report = product.json("import_clips", aist_folder(), "--dataset", "AIST++")
    print(f"On {report['imported']:,} clips")
    for part in (recipes, tables):
        if arguments.part in (None, part.__name__):
            part(product)


if __name__ == "__main__":
    main()
