"""How models do in the field: the paper's Table 1 and Figure 1. The database does all the counting."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

import plotly.graph_objects as go
from django.db.models import CharField, Count, F, Q
from django.db.models.functions import Cast, Floor, Left

from apps.experiments.report import Column, Plot, Report, Table
from apps.feedback.models import GUESSED, FeedbackQuerySet, Outcome, Review, Verdict
from apps.recognition.models import ModelVersion

PERIODS = {"day": 10, "month": 7, "year": 4}
"""How much of an ISO date names each. SQLite would call Python for every row to truncate a date."""
MOST_ROWS = 60
BANDS = 20
LEAST_JUDGED = 10
"""For a point on the field's curve."""

JUDGED = ~Q(verdict="") & ~Q(review=Review.REJECTED)
RIGHT = Q(review=Review.ACCEPTED, reviewed_label=F("guess")) | Q(review=Review.WAITING, verdict=Verdict.RIGHT)
ANSWERED = Q(outcome=Outcome.ANSWERED)
COUNTS = {
    "listeners": Count("listener", distinct=True),
    "tries": Count("pk"),
    "verdicts": Count("pk", filter=JUDGED),
    "answered": Count("pk", filter=ANSWERED),
    "abstained": Count("pk", filter=Q(outcome=Outcome.ABSTAINED)),
    "failed": Count("pk", filter=Q(outcome=Outcome.RECORDING_ERROR)),
    "judged_answers": Count("pk", filter=ANSWERED & JUDGED),
    "right_answers": Count("pk", filter=ANSWERED & RIGHT),
}
COLUMNS = [
    Column("Listeners", ","),
    Column("Tries", ","),
    Column("Feedback", ","),
    Column("Per listener", ".1f"),
    Column("Accuracy", ".1%"),
    Column("Coverage", ".1%"),
    Column("Not sure", ".1%"),
    Column("Recording errors", ".1%"),
]


def ratio(part: int, whole: int) -> float | None:
    return part / whole if whole else None


@dataclass(frozen=True)
class Tally:
    name: str
    listeners: int
    tries: int
    verdicts: int
    answered: int
    abstained: int
    failed: int
    judged_answers: int
    right_answers: int

    @property
    def accuracy(self) -> float | None:
        return ratio(self.right_answers, self.judged_answers)

    @property
    def coverage(self) -> float | None:
        return ratio(self.answered, self.answered + self.abstained)

    @property
    def recording_errors(self) -> float | None:
        return ratio(self.failed, self.tries)

    def row(self) -> list[Any]:
        counts = [self.listeners, self.tries, self.verdicts, ratio(self.verdicts, self.listeners)]
        unsure = ratio(self.abstained, self.answered + self.abstained)
        return [self.name, *counts, self.accuracy, self.coverage, unsure, self.recording_errors]


@dataclass(frozen=True)
class FieldFigures:
    total: Tally
    by_period: list[Tally]
    by_version: list[Tally]
    by_device: list[Tally]
    curves_of: str
    """The newest version with enough feedback to draw."""
    field_curve: list[list[float]]
    validation_curve: list[list[float]]
    """Rows of [coverage, accuracy]."""


def field_figures(feedback: FeedbackQuerySet, period: str) -> FieldFigures:
    def tallies(name: Any, order: str) -> list[Any]:
        return list(feedback.values(name=name).annotate(**COUNTS).order_by(order)[:MOST_ROWS])

    by_version = tallies(F("version"), "-name")
    versions = ModelVersion.objects.select_related("model").only("number", "card", "model__name")
    named = versions.in_bulk([row["name"] for row in by_version])
    drawable = [row for row in by_version if row["verdicts"] >= LEAST_JUDGED] or by_version
    version = named[drawable[0]["name"]] if drawable else None
    return FieldFigures(
        total=Tally("All", **feedback.aggregate(**COUNTS)),
        by_period=[Tally(**row) for row in tallies(Left(Cast("day", CharField()), PERIODS[period]), "-name")],
        by_version=[Tally(**row | {"name": str(named[row["name"]])}) for row in by_version],
        by_device=[Tally(**row) for row in tallies(F("device"), "-tries")],
        curves_of=str(version or ""),
        field_curve=field_curve(feedback.filter(version=version)) if version else [],
        validation_curve=version.card.get("curve", []) if version else [],
    )


def field_curve(feedback: FeedbackQuerySet) -> list[list[float]]:
    """Rows of [coverage, accuracy] that a falling threshold would have given."""
    by_band = feedback.filter(outcome__in=GUESSED).values(band=Floor(F("confidence") * BANDS))
    counted = by_band.annotate(
        tries=Count("pk"), judged=Count("pk", filter=JUDGED), right=Count("pk", filter=RIGHT)
    ).order_by("-band")
    bands = list(counted)
    tries, judged, right = (
        list(accumulate(band[name] for band in bands)) for name in ("tries", "judged", "right")
    )
    return [
        [tried / tries[-1], hits / verdicts]
        for tried, verdicts, hits in zip(tries, judged, right, strict=True)
        if verdicts >= LEAST_JUDGED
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
            "Tries": f"{total.tries:,}",
            "Feedback": f"{total.verdicts:,}",
        }
        | {name: f"{share:.1%}" for name, share in shares.items() if share is not None},
        notes=[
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
    return Table(
        by, f"By {by}", [Column(by.capitalize()), *COLUMNS], [each.row() for each in tallies], caption
    )


def curves(figures: FieldFigures) -> Plot:
    lines = {
        "Cross-validation": (figures.validation_curve, "dash"),
        "Feedback": (figures.field_curve, "solid"),
    }
    figure = go.Figure(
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
