"""The sentence, plot and tables of the field dashboard."""

from collections.abc import Sequence
from typing import Any

import plotly.graph_objects as go

from apps.experiments.report import Column, Report, Table
from apps.feedback.field import LEAST_JUDGED, MOST_ROWS, FieldFigures, Tally, ratio
from workers.plots import Plot, new_figure

COLUMNS = [
    Column("Listeners", ","),
    Column("Attempts", ","),
    Column("Feedback", ","),
    Column("Per listener", ".1f"),
    Column("Accuracy", ".1%"),
    Column("Coverage", ".1%"),
    Column("Not sure", ".1%"),
    Column("Recording errors", ".1%"),
]


def field_report(figures: FieldFigures, period: str) -> Report:
    total = figures.total
    shares = {
        "Accuracy": total.accuracy,
        "Coverage": total.coverage,
        "Recording errors": total.recording_errors,
    }
    groupings = {period: figures.by_period, "model": figures.by_version, "device": figures.by_device}
    return Report(
        answer=answer(total),
        scores={
            "Listeners": f"{total.listeners:,}",
            "Attempts": f"{total.tries:,}",
            "Feedback": f"{total.verdicts:,}",
        }
        | {name: f"{share:.1%}" for name, share in shares.items() if share is not None},
        background=[
            "Accuracy is over answers with feedback, by the reviewer's label where there is one. People may "
            "report mistakes more readily than right answers.",
            "Coverage is the share of songs and dances that got an answer rather than “not sure”.",
        ],
        plots=[curves(figures)],
        tables=[table(by, tallies) for by, tallies in groupings.items()],
    )


def answer(total: Tally) -> str:
    if total.coverage is None:
        return "No song or dance has been judged yet."
    answered = f"Answered {total.coverage:.0%} of the time"
    if total.accuracy is None:
        return f"{answered}; nobody has said yet whether rightly."
    return f"{answered}, and right in {total.accuracy:.0%} of the answers that were judged."


def table(by: str, tallies: Sequence[Tally]) -> Table:
    caption = f"The latest {MOST_ROWS}." if len(tallies) == MOST_ROWS else ""
    return Table(by, f"By {by}", [Column(by.capitalize()), *COLUMNS], list(map(row, tallies)), caption)


def curves(figures: FieldFigures) -> Plot:
    lines = {
        "Cross-validation": (figures.validation_curve, "dash"),
        "Feedback": (figures.field_curve, "solid"),
    }
    figure = new_figure(
        [
            go.Scatter(
                x=[coverage for coverage, _ in points],
                y=[accuracy for _, accuracy in points],
                name=name,
                mode="lines+markers",
                line={"dash": dash},
                showlegend=True,
                hovertemplate="%{y:.1%} right at %{x:.0%} coverage",
            )
            for name, (points, dash) in lines.items()
        ]
    )
    axis = {"tickformat": ".0%", "range": [0, 1.02]}
    figure.update_layout(xaxis=axis | {"title": "Coverage"}, yaxis=axis | {"title": "Accuracy"})
    caption = f"{figures.curves_of}, as its threshold falls."
    if not figures.field_curve:
        caption += f" The field's line appears with {LEAST_JUDGED} items of feedback."
    return Plot("field", "Cross-validation against the field", figure, caption, wide=True)


def row(tally: Tally) -> list[Any]:
    counts = [tally.listeners, tally.tries, tally.verdicts, ratio(tally.verdicts, tally.listeners)]
    unsure = ratio(tally.abstained, tally.answered + tally.abstained)
    return [tally.name, *counts, tally.accuracy, tally.coverage, unsure, tally.recording_errors]
