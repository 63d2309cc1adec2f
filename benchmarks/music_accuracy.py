"""The music recipes' accuracy, through the command line. `--starter` only rebuilds the starter model."""

import json
import shutil
import sys
from pathlib import Path
from typing import Any

from benchmarks.side_by_side import SAMPLES, Product, scratch

DATASET = "Ballroom and social songs"
CARD = (
    "--credit=195 excerpts of commercial recordings, labelled by their collectors, chiefly "
    "Niftys/ballroommusicquiz and Tang, Jia and Mao (2018). They are not distributed, and the model holds "
    "no audio.",
    "--limit=The scores are for choosing among all 23 dances, several of which share music. With only "
    "tonight's dances ticked, it is right more often.",
    "--limit=The recipe was designed on the songs that score it, so expect somewhat less on your own.",
)


def songs_folder(*songs: str) -> Path:
    """Those folders of the samples, and the test hall."""
    folder, hall = scratch() / "songs", {"rooms/test": "test room", "crowds/test": "test crowd"}
    for source, target in (dict.fromkeys(songs, "") | hall).items():
        shutil.copytree(
            SAMPLES / source, folder / target, dirs_exist_ok=True, ignore=shutil.ignore_patterns("*.csv")
        )
        for made in (folder, *folder.iterdir()):
            made.chmod(0o755)  # the samples may be read-only
    return folder


def run(product: Product, kind: str, **options: Any) -> Any:
    settings = [part for name, value in options.items() for part in ("--set", f"{name}={value}")]
    return product.json("run_experiment", kind, "--dataset", DATASET, *settings)


def cross_validate(product: Product, **options: Any) -> int:
    result = run(product, "music", repeats=5, **options)
    cells = [
        "{condition} {seconds} s {balanced_accuracy:.1%} ({interval[0]:.0%}–{interval[1]:.0%})".format(**test)
        for test in result["tests"]
    ]
    print(options, *cells, sep=" | ", flush=True)
    return result["run"]


def false_alarms(product: Product) -> None:
    """With the starter model. Whether a sound is music is the ear's verdict, the same in every model."""
    files = [
        path for folder in ("not_music", "crowds") for path in sorted((SAMPLES / folder / "test").iterdir())
    ]
    seconds = {"dance": 0, "not_sure": 0, "no_music": 0}
    for line in product.command("predict", *files, "--json").stdout.splitlines():
        for entry in json.loads(line)["details"]["timeline"]:
            seconds[entry["outcome"]] += entry["end"] - entry["start"]
    print("3 s windows without music, by answer:", {name: time // 3 for name, time in seconds.items()})


def main() -> None:
    product = Product()
    if "--starter" in sys.argv:
        product.json("import_clips", songs_folder("music", "music_social"), "--dataset", DATASET)
        product.json("train_model", cross_validate(product))
        print(product.command("build_starter", DATASET, *CARD).stdout)
        return
    product.json("import_clips", songs_folder("music"), "--dataset", DATASET)
    for dances in ("paper", "all"):
        print("Sweep:", run(product, "thresholds", run=cross_validate(product, dances=dances)), flush=True)
        cross_validate(product, recipe="paper", dances=dances)
    false_alarms(product)


if __name__ == "__main__":
    main()
