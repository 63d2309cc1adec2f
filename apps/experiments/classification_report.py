"""The sentences, plots and tables of a cross-validated classifier."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from apps.experiments.report import SHADES, Column, Plot, Table, as_text, level_line, named_axis, new_figure
from workers.names import listing, spoken

Scores = Mapping[str, Any]
"""`workers.evaluation.metrics.Scores` as stored."""

TOP_FEATURES = 12


def with_spread(score: Mapping[str, Any]) -> str:
    spread = f" ± {100 * score['spread']:.1f}" if len(score["by_fold"]) > 1 else ""
    return f"{score['value']:.1%}{spread}"


def sharing_note(shared: Mapping[str, float]) -> str:
    if not shared:
        return "No field is still shared between training and test clips."
    fields = [f"{name} ({share:.0%})" for name, share in shared.items()]
    return (
        f"Still shared, with the share of test clips whose value also occurs in training: {listing(fields)}."
    )


def left_out_note(left_out: Sequence[str]) -> str:
    which = f"{len(left_out):,} clips, such as " if len(left_out) > 1 else ""
    return f"Left out: {which}{left_out[0]}"


def confusion_plot(classes: Sequence[str], scores: Scores, on_click: str = "") -> Plot:
    classes, counts = list(map(spoken, classes)), np.array(scores["confusion"])
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    names = [as_text(name) for name in classes]
    heatmap = go.Heatmap(
        z=shares.tolist(),
        zmin=0,
        zmax=1,
        text=[[str(count or "") for count in row] for row in counts],
        texttemplate="%{text}",
        hovertext=[
            [f"{truth} taken for {guess}: {count}" for guess, count in zip(names, row, strict=True)]
            for truth, row in zip(names, counts, strict=True)
        ],
        hoverinfo="text",
        colorscale=SHADES,
        showscale=False,
        xgap=2,
        ygap=2,
    )
    layout = {
        "xaxis": named_axis(
            classes, title="Taken for", showgrid=False, fixedrange=True, autotickangles=[0, 90]
        ),
        "yaxis": named_axis(classes, title="Labelled", showgrid=False, fixedrange=True, autorange="reversed"),
        "height": min(260 + 24 * len(classes), 900),
    }
    caption = "Choose a cell to play its clips." if on_click else ""
    return Plot(
        "confusion", "What was taken for what", new_figure(heatmap, layout), caption, on_click, wide=True
    )


def folds_plot(by_fold: Sequence[float], chance: float, measure: str = "Accuracy") -> Plot:
    bars = go.Bar(
        x=list(range(1, len(by_fold) + 1)),
        y=by_fold,
        name=measure,
        hovertemplate="Fold %{x}: %{y:.1%}<extra></extra>",
    )
    layout = {
        "xaxis": {"title": "Fold", "dtick": 1},
        "yaxis": {"title": measure, "tickformat": ".0%", "range": [0, 1.02]},
        "shapes": [level_line(chance, "Chance")],
    }
    return Plot("folds", f"{measure} by fold", new_figure(bars, layout))


def importance_plot(importance: Sequence[tuple[str, float]]) -> Plot:
    names, shares = zip(*importance[:TOP_FEATURES], strict=True)
    bars = go.Bar(
        x=shares, y=list(range(len(names))), orientation="h", hovertemplate="%{x:.1%}<extra></extra>"
    )
    layout = {
        "xaxis": {"title": "Importance", "tickformat": ".1~%"},
        "yaxis": named_axis(names, autorange="reversed", showgrid=False),
    }
    return Plot("importance", "What it relied on most", new_figure(bars, layout), "Averaged over the folds.")


def class_table(classes: Sequence[str], scores: Scores, unit: str = "Clips") -> Table:
    columns = [
        Column("Class"),
        Column(unit, ","),
        Column("Recall", ".1%"),
        Column("Precision", ".1%"),
        Column("F1", ".1%"),
    ]
    rows = [
        [spoken(name), row["support"]]
        + [row[score] if row["support"] else None for score in ("recall", "precision", "f1")]
        for name, row in zip(classes, scores["per_class"], strict=True)
    ]
    caption = (
        "Recall is how much of a class was found; precision is how often naming it was right. "
        "F1 combines the two, and macro-F1 is its mean over the classes."
    )
    return Table("classes", "Scores by class", columns, rows, caption)
