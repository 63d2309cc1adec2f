"""The meeting of champion and challenger, as a page shows it."""

from collections.abc import Iterator

import plotly.graph_objects as go

from apps.experiments.report import Column, Plot, Report, Table, named_axis
from apps.feedback.models import Retraining
from workers.retraining.contest import Comparison
from workers.retraining.examples import RARE

TESTS = {
    "feedback": "All held-out feedback",
    "strangers": "Held-out listeners",
    "later": "Later feedback",
    "original": "Its own clips, by fold",
}


def retraining_report(job: Retraining) -> Report:
    stored = job.result["comparisons"]
    comparisons = {title: Comparison(**stored[name]) for name, title in TESTS.items() if name in stored}
    scores = {}
    if held_out := comparisons.get(TESTS["feedback"]):
        scores = {
            f"Champion, version {job.champion.number}": f"{held_out.champion:.1%}",
            f"Challenger, version {job.result['version']}": f"{held_out.challenger:.1%}",
            "Difference in points": f"{100 * held_out.difference:+.1f} ± {100 * held_out.margin:.1f}",
        }
    return Report(
        answer=answer(job),
        notes=list(notes(job)),
        scores=scores,
        plots=[differences(comparisons)] if comparisons else [],
        tables=[table(comparisons)] if comparisons else [],
    )


def answer(job: Retraining) -> str:
    version = f"Version {job.result['version']}"
    if job.result["promoted"]:
        return f"{version} is better on held-out feedback, so it was put to use."
    if job.feedback_only:
        return f"{version} learnt from feedback alone, for comparison, and was not put to use."
    reason = job.result["objection"] or "Another version was put to use while it trained; retrain again."
    return f"{version} was not put to use. {reason}"


def notes(job: Retraining) -> Iterator[str]:
    result = job.result
    yield (
        f"Learnt from: {result['learnt']:,} reviewed items by {result['listeners']:,} listeners, with "
        "classes balanced and each listener's influence capped."
    )
    if result["without_original"] and not job.feedback_only:
        yield f"{result['without_original']} So it was adapted from the weights of version {job.root.number}."
    counts = zip(job.root.card["classes"], result["by_class"], strict=True)
    if rare := [name for name, count in counts if count < RARE]:
        yield f"Too little feedback to learn or judge by: {', '.join(rare)}."
    if result["duplicates"]:
        yield f"Duplicates merged by majority: {result['duplicates']:,}."
    if result["unusable"]:
        yield f"Left out, as too old or given on too different a version: {result['unusable']:,}."
    yield (
        "Scores are balanced accuracy when it always answers, by the reviewed labels. Listeners who heard "
        "the same songs or filmed the same dances flatter the gain, so expect less of it on new ones."
    )


def differences(comparisons: dict[str, Comparison]) -> Plot:
    points = go.Scatter(
        x=[100 * each.difference for each in comparisons.values()],
        y=list(range(len(comparisons))),
        error_x={"array": [100 * each.margin for each in comparisons.values()]},
        mode="markers",
        marker={"size": 11},
        hovertemplate="%{x:+.1f} ± %{error_x.array:.1f} points<extra></extra>",
    )
    figure = go.Figure(points).add_vline(0, line_width=1)
    figure.update_layout(
        height=110 + 45 * len(comparisons),
        xaxis={"title": "Points gained", "rangemode": "tozero"},
        yaxis=named_axis(list(comparisons), range=[len(comparisons) - 0.5, -0.5]),
    )
    caption = "With 95% intervals. It is put to use only when the first lies wholly right of the line."
    return Plot("difference", "Challenger against champion", figure, caption, wide=True)


def table(comparisons: dict[str, Comparison]) -> Table:
    columns = [
        Column("Test"),
        Column("Items", ","),
        Column("Groups", ","),
        Column("Champion", ".1%"),
        Column("Challenger", ".1%"),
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
            "Groups are listeners, songs or dancers. Each fold of its own clips is judged by two stand-ins "
            "that were trained without it: one with no feedback, and one like the challenger."
        )
    return Table("tests", "The tests", columns, rows, caption)
