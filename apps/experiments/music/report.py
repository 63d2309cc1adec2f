"""The sentences, plots and tables of a music run."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import plotly.graph_objects as go
from django.urls import reverse

from apps.experiments import classification_report as parts
from apps.experiments.models import Run
from apps.experiments.report import Column, Plot, Report, Table, level_line, new_figure
from workers.names import listing

CONDITIONS = {"clean": "Clean", "hall": "In a hall"}
SPANS = ("windows", "phrases")

Trial = Mapping[str, Any]
"""The scores of one condition and span of listening, as `Music.score` stores them."""


def trial_name(trial: Trial) -> str:
    return f"{CONDITIONS[trial['condition']]}, {trial['seconds']} s"


def trial_scores(result: Mapping[str, Any]) -> dict[str, str]:
    scores = {trial_name(each): f"{each['balanced_accuracy']:.1%}" for each in result["trials"]}
    return scores | {"Chance": f"{1 / len(result['classes']):.1%}"}


def music_report(run: Run, classes: Sequence[str], has_mistakes: bool) -> Report:
    result = run.result
    first, last = result["trials"][0], result["trials"][-1]
    test_clips = reverse("run-clips", args=[run.pk])
    links = (
        {"Train a model": reverse("train-model", args=[run.pk])} if run.options["recipe"] == "default" else {}
    )
    if has_mistakes:
        links["Hear its mistakes"] = test_clips
    sweep = reverse("new-run", args=[run.dataset_id], query={"kind": "thresholds", "run": run.pk})
    confusion = parts.confusion_plot(classes, result["whole_songs"], test_clips)
    return Report(
        answer=f"Right for {first['balanced_accuracy']:.0%} of {first['seconds']}-second excerpts from "
        f"songs that it had not heard, and {last['balanced_accuracy']:.0%} after {last['seconds']} seconds "
        f"in a noisy hall; chance is {1 / len(classes):.0%}.",
        scores=trial_scores(result),
        notes=list(notes(run)),
        links=links | {"Sweep its thresholds": sweep},
        plots=[
            replace(trials_plot(result["trials"], len(classes)), wide=True),
            replace(confusion, title="What whole songs were taken for"),
        ],
        tables=[
            *([variants_table(result)] if result["variants"] else []),
            trials_table(result["trials"]),
            parts.class_table(classes, first, unit=f"Clean {first['seconds']} s excerpts"),
        ],
    )


def notes(run: Run) -> Iterator[str]:
    result, repeats = run.result, run.options["repeats"]
    yield (
        f"Held out: songs, in {result['folds']} folds{f', dealt {repeats} times' if repeats > 1 else ''}. "
        "Each song was tested by a model that had not learnt it, and that could not say “Not sure”. The "
        "figures are balanced accuracy, in which every dance counts equally."
    )
    if result["shared"]:
        yield parts.sharing_note(result["shared"])
    yield hall_note(result)
    if result["training_only"]:
        yield f"Clips that were only trained on: {result['training_only']:,}."
    if result["left_out"]:
        yield parts.left_out_note(result["left_out"])


def hall_note(result: Mapping[str, Any]) -> str:
    def source(role: str) -> str:
        return f"a recorded {role}" if f"test {role}" in result["recorded"] else f"a simulated {role}"

    own = [role for role in ("room", "crowd") if role in result["recorded"]]
    training = f" Training could use your own {listing(own)} recordings." if own else ""
    return (
        f"“Clean” is the song as it is. The hall test plays it in {source('room')}, only a little (5 dB) "
        f"louder than {source('crowd')}.{training}"
    )


def trials_plot(trials: list[Trial], classes: int) -> Plot:
    bars = []
    for condition, name in CONDITIONS.items():
        own = [each for each in trials if each["condition"] == condition]
        errors = {
            "array": [each["interval"][1] - each["balanced_accuracy"] for each in own],
            "arrayminus": [each["balanced_accuracy"] - each["interval"][0] for each in own],
            "color": "gray",
        }
        bars.append(
            go.Bar(
                x=[f"After {each['seconds']} s" for each in own],
                y=[each["balanced_accuracy"] for each in own],
                error_y=errors,
                name=name,
                hovertemplate="%{y:.1%}",
            )
        )
    layout = {
        "yaxis": {"title": "Balanced accuracy", "tickformat": ".0%", "range": [0, 1.02]},
        "shapes": [level_line(1 / classes, "Chance")],
    }
    return Plot("listening", "As it listens", new_figure(bars, layout), "Whiskers are 95% intervals by song.")


def trials_table(trials: list[Trial]) -> Table:
    titles = ("Balanced accuracy", "From", "To", "Accuracy")
    rows = [
        [trial_name(each), each["balanced_accuracy"], *each["interval"], each["accuracy"]] for each in trials
    ]
    columns = [Column("Test"), *(Column(title, ".1%") for title in titles)]
    return Table(
        "tests", "Scores by test", columns, rows, "The 95% interval comes from redrawing whole songs."
    )


def variants_table(result: Mapping[str, Any]) -> Table:
    columns = [Column("Variant"), *(Column(trial_name(each), ".1%") for each in result["trials"])]
    rows = [["As set", *(each["balanced_accuracy"] for each in result["trials"])], *result["variants"]]
    caption = "Balanced accuracy on the same folds. The best row is flattered by having been picked."
    return Table("variants", "The study", columns, rows, caption)
