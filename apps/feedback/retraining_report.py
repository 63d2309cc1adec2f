"""The meeting of champion and challenger, as a page shows it."""

from collections.abc import Iterator
from typing import Any

import plotly.graph_objects as go
from django.template.defaultfilters import pluralize

from apps.experiments.report import Column, Plot, Report, Table, named_axis, new_figure
from apps.feedback.models import Retraining
from workers.retraining.contest import Comparison
from workers.retraining.examples import RARE

TESTS = {
    "feedback": "All feedback set aside",
    "strangers": "From other listeners",
    "later": "The newest",
    "original": "Its own clips",
}


def retraining_report(job: Retraining) -> Report:
    stored = job.result["comparisons"]
    comparisons = {title: Comparison(**stored[name]) for name, title in TESTS.items() if name in stored}
    old, new = f"Version {job.champion.number}", f"Version {job.result['version']}"
    scores = {}
    if held_out := comparisons.get(TESTS["feedback"]):
        scores = {
            old: f"{held_out.champion:.1%}",
            new: f"{held_out.challenger:.1%}",
            "Difference in points": f"{100 * held_out.difference:+.1f} ± {100 * held_out.margin:.1f}",
        }
    return Report(
        answer=answer(job),
        notes=list(notes(job)),
        scores=scores,
        plots=[differences(comparisons, f"{new} against {old.lower()}")] if held_out else [],
        tables=[table(comparisons, old, new)] if comparisons else [],
    )


def answer(job: Retraining) -> str:
    version = f"Version {job.result['version']}"
    if job.result["promoted"]:
        return f"{version} is better on feedback that it did not learn from, so it was put to use."
    if job.feedback_only:
        return f"{version} learnt from feedback alone, for comparison, and was not put to use."
    reason = job.result["objection"] or "Another version was put to use while it trained; retrain again."
    return f"{version} was not put to use. {reason}"


def lessons_of(result: dict[str, Any]) -> str:
    verdicts, people = result["learnt"], result["listeners"]
    return f"{verdicts:,} reviewed verdict{pluralize(verdicts)} by {people:,} listener{pluralize(people)}"


def notes(job: Retraining) -> Iterator[str]:
    result = job.result
    yield (
        f"It learnt from {lessons_of(result)}. Each dance counted equally, and no one person for too much."
    )
    if result["without_original"] and not job.feedback_only:
        yield f"{result['without_original']} So it built on what version {job.root.number} had learnt."
    counts = zip(job.root.names.values(), result["by_class"], strict=True)
    if rare := [name for name, count in counts if count < RARE]:
        yield f"Too little feedback to learn or judge by: {', '.join(rare)}."
    if result["duplicates"]:
        yield f"Duplicates merged by majority: {result['duplicates']:,}."
    if result["unusable"]:
        yield f"Left out, as too old or given on too different a version: {result['unusable']:,}."
    yield (
        "A score is how often it is right when it must answer, averaged over the dances. Listeners who "
        "heard the same songs or filmed the same dances flatter the gain, so expect less of it on new ones."
    )


def differences(comparisons: dict[str, Comparison], title: str) -> Plot:
    points = go.Scatter(
        x=[100 * each.difference for each in comparisons.values()],
        y=list(range(len(comparisons))),
        error_x={"array": [100 * each.margin for each in comparisons.values()]},
        mode="markers",
        marker={"size": 11},
        hovertemplate="%{x:+.1f} ± %{error_x.array:.1f} points<extra></extra>",
    )
    figure = new_figure(points).add_vline(0, line_width=1)
    figure.update_layout(
        height=320,
        xaxis={"title": "Points gained", "rangemode": "tozero"},
        yaxis=named_axis(list(comparisons), range=[len(comparisons) - 0.5, -0.5]),
    )
    caption = "With 95% intervals. It is put to use only when the first lies wholly right of the line."
    return Plot("difference", title, figure, caption, wide=True)


def table(comparisons: dict[str, Comparison], old: str, new: str) -> Table:
    columns = [
        Column("Test"),
        Column("Items", ","),
        Column("Groups", ","),
        Column(old, ".1%"),
        Column(new, ".1%"),
        Column("Points gained", "+.1f"),
        Column("±", ".1f"),
    ]
    rows = [
        [title, c.examples, c.groups, c.champion, c.challenger, 100 * c.difference, 100 * c.margin]
        for title, c in comparisons.items()
    ]
    caption = "Groups are listeners."
    if TESTS["original"] in comparisons:
        caption = (
            "Groups are listeners, songs or dancers. Both versions know their own clips, so each part of "
            "those is judged by stand-ins that were trained without it. Feedback on them flatters that row."
        )
    return Table("tests", "The tests", columns, rows, caption)
