from collections.abc import Mapping
from typing import Any

from django.urls import reverse

from apps.experiments.classification import class_table, with_test_clips
from apps.experiments.experiment import Headline
from apps.experiments.models import Run
from apps.experiments.report import Column, Report, Table
from workers.evaluation.metrics import with_interval
from workers.music.results import MusicResult, Scored, trial_name


def music_headline(result: MusicResult) -> Headline:
    numbers, listed = result.numbers, ("condition", "seconds", "accuracy", "balanced_accuracy", "interval")
    summary = {
        "accuracy": result.accuracy,
        "balanced_accuracy": result.balanced_accuracy,
        "interval": result.interval,
        "chance": result.chance,
        "classes": result.classes,
        "folds": numbers["folds"],
        "tested": len(result.predictions),
        "tests": [{name: each[name] for name in listed} for each in numbers["trials"]],
        "study": numbers["variants"],
    }
    text = f"{with_interval(result.balanced_accuracy, result.interval)} balanced accuracy"
    return Headline(result.balanced_accuracy, text, summary | result.clip_counts())


def music_report(run: Run, result: MusicResult) -> Report:
    trials, actions, links = result.numbers["trials"], {}, {}
    if run.options["recipe"] == "default":
        actions["Train a model"] = reverse("train-model", args=[run.pk])
    if result.has_mistakes:
        links["Hear its mistakes"] = reverse("run-clips", args=[run.pk])
    sweep = reverse("new-run", args=[run.dataset_id], query={"kind": "thresholds", "run": run.pk})
    unit = f"Clean {trials[0]['seconds']} s excerpts"
    return Report(
        answer=result.answer,
        scores=result.scores(),
        notes=list(result.notes()),
        actions=actions | {"Sweep its thresholds": sweep},
        links=links,
        plots=with_test_clips(plots := result.plots(), run),
        featured=None if result.numbers["variants"] else len(plots),  # a study is read from its table
        tables=[
            *([variants_table(result.numbers)] if result.numbers["variants"] else []),
            trials_table(trials),
            class_table(result.songs.repertoire.names, trials[0]["per_class"], unit),
        ],
    )


def trials_table(trials: list[Scored]) -> Table:
    titles = ("Balanced accuracy", "From", "To", "Accuracy")
    rows = [
        [trial_name(each), each["balanced_accuracy"], *each["interval"], each["accuracy"]] for each in trials
    ]
    columns = [Column("Test"), *(Column(title, ".1%") for title in titles)]
    return Table(
        "tests", "Scores by test", columns, rows, "The 95% interval comes from leaving out each song in turn."
    )


def variants_table(result: Mapping[str, Any]) -> Table:
    columns = [Column("Variant"), *(Column(trial_name(each), ".1%") for each in result["trials"])]
    rows = [["As set", *(each["balanced_accuracy"] for each in result["trials"])], *result["variants"]]
    caption = "Balanced accuracy on the same folds. The best row is flattered by having been picked."
    return Table("variants", "The study", columns, rows, caption)
