"""The sentences, plots and tables of a threshold sweep."""

from typing import Any

import plotly.graph_objects as go
from django.urls import reverse

from apps.datasets.models import Medium
from apps.experiments.models import Run
from apps.experiments.report import Column, Report, Table
from workers.plots import DIAGONAL, Plot, new_figure

AIM = 0.8
"""The paper's aim, for both accuracy and coverage."""
COLOURS = ("#0072b2", "#d55e00")

Point = dict[str, Any]
"""An `OperatingPoint`, with its `test` and `per_class`."""


def curve_name(point: Point) -> str:
    return f"{point['test']}, {'a threshold per class' if point['per_class'] else 'one threshold'}"


def promise(coverage: float, accuracy: float) -> str:
    return f"{accuracy:.0%} right, answering {coverage:.0%} of the time"


def promise_at(point: Point) -> str:
    return promise(point["coverage"], point["accuracy"])


def at_the_aim(result: dict[str, Any]) -> Point:
    """The hardest test's point with one threshold whose coverage is nearest to the aim."""
    points = [
        each for each in result["points"] if each["test"] == result["tests"][-1] and not each["per_class"]
    ]
    return min(points, key=lambda point: abs(point["coverage"] - AIM))


def sweep_report(run: Run) -> Report:
    result = run.result
    point, choose = at_the_aim(result), reverse("operating-point", args=[run.pk])
    groups = "songs" if run.dataset.medium == Medium.AUDIO else "clips"
    return Report(
        answer=f"By answering only from {point['thresholds'][0]:.0%} confidence, it answers "
        f"{point['coverage']:.0%} of the time, and {point['accuracy']:.0%} of those answers are right "
        f"({point['test'].lower()}).",
        scores={
            "Accuracy": f"{point['accuracy']:.1%}",
            "Coverage": f"{point['coverage']:.1%}",
            "Calibration error": f"{result['reliability'][-1]['calibration_error']:.1%}",
        },
        background=[
            f"Each point is scored on {groups} that did not choose its thresholds. Accuracy is "
            "over all the answers given, so common classes count for more.",
            "Prefer one threshold: one per class fits these data better, but often does worse later.",
            "Calibration error is the usual gap between how sure it is and how often it is right.",
        ],
        actions={"Use it in a model": choose},
        plots=[frontier_plot(result, choose), reliability_plot(result)],
        tables=[points_table(result)],
    )


def frontier_plot(result: dict[str, Any], on_click: str) -> Plot:
    curves = []
    for test, colour in zip(result["tests"], COLOURS, strict=False):
        for per_class in (False, True):
            points = [
                each for each in result["points"] if (each["test"], each["per_class"]) == (test, per_class)
            ]
            curves.append(
                go.Scatter(
                    x=[point["coverage"] for point in points],
                    y=[point["accuracy"] for point in points],
                    name=curve_name(points[0]),
                    mode="lines+markers",
                    line={
                        "color": colour,
                        "dash": "dot" if per_class else "solid",
                        "width": 1 if per_class else 2,
                    },
                    marker={"size": 5, "symbol": "circle-open" if per_class else "circle"},
                    hovertemplate="%{y:.1%} right at %{x:.0%} coverage<extra></extra>",
                )
            )
    layout = {
        "xaxis": {"title": "Coverage: how often it answers", "tickformat": ".0%"},
        "yaxis": {"title": "Accuracy of its answers", "tickformat": ".0%"},
        "height": 440,
    }
    caption = "Choose a point to make a model answer that often."
    return Plot("frontier", "Accuracy against coverage", new_figure(curves, layout), caption, on_click)


def reliability_plot(result: dict[str, Any]) -> Plot:
    curves = [
        go.Scatter(
            x=bands["confidence"],
            y=bands["accuracy"],
            customdata=bands["items"],
            name=test,
            line={"color": colour},
            hovertemplate="%{y:.0%} right of %{customdata:,} at %{x:.0%}<extra></extra>",
        )
        for test, bands, colour in zip(result["tests"], result["reliability"], COLOURS, strict=False)
    ]
    shares = {"tickformat": ".0%", "range": [0, 1.03]}
    layout = {
        "xaxis": {"title": "Confidence", **shares},
        "yaxis": {"title": "Accuracy", **shares},
        "shapes": [DIAGONAL],
        "height": 440,
    }
    caption = "Above the diagonal the model is too modest; below it, too sure."
    return Plot("reliability", "Can its confidence be believed?", new_figure(curves, layout), caption)


def points_table(result: dict[str, Any]) -> Table:
    columns = [Column("Test"), Column("Threshold", ".2f")]
    columns += [
        Column(title, ".1%") for title in ("Coverage", "Accuracy", "Accuracy on the data that chose it")
    ]
    rows = [
        [curve_name(point), None if point["per_class"] else point["thresholds"][0]]
        + [point[name] for name in ("coverage", "accuracy", "fitted_accuracy")]
        for point in result["points"]
        if point["wanted"] in (0.6, AIM, 1)
    ]
    return Table("points", "Some points of the curves", columns, rows)
