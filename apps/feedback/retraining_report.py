"""The meeting of champion and challenger, as a page shows it."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import plotly.graph_objects as go
from django.template.defaultfilters import pluralize

from apps.datasets.models import Medium
from apps.experiments.report import Column, Report, Table
from apps.feedback.models import Retraining
from workers.cards import Card
from workers.evaluation.challenge import PairedScores
from workers.evaluation.examples import RARE
from workers.plots import Plot, named_axis, new_figure

TESTS = {
    "feedback": "All feedback set aside",
    "strangers": "From other listeners",
    "later": "The newest",
    "original": "Its own clips",
}


def retraining_report(job: Retraining) -> Report:
    stored = job.result["comparisons"]
    tests = {title: PairedScores(**stored[name]) for name, title in TESTS.items() if name in stored}
    old, new = f"Version {job.champion.number}", f"Version {job.result['version']}"
    scores = leading_scores(job, job.result)
    if held_out := tests.get(TESTS["feedback"]):
        scores["Difference in points"] = (
            f"{100 * held_out.difference:+.1f} ± {100 * held_out.shown_margin:.1f}"
        )
    return Report(
        answer=answer(job),
        notes=list(notes(job)),
        scores=scores,
        plots=[differences(tests, f"{new} against {old.lower()}")] if held_out else [],
        tables=[table(tests, old, new)] if tests else [],
        background=[how_tested(job, job.result)],
        featured=1 if held_out else None,
    )


def answer(job: Retraining) -> str:
    """Whether it is in use now, and then what the tests found, which people may since have overruled."""
    assert job.challenger
    if job.feedback_only:
        found = "It learnt from feedback alone, for comparison."
    elif job.result["objection"]:
        found = job.result["objection"]
    else:
        found = f"It is better than version {job.champion.number} on feedback that it did not learn from."
    if job.challenger.in_use:
        overruled = "" if job.result["promoted"] else ", by choice"
        return f"Version {job.challenger.number} is in use{overruled}. {found}"
    in_use = next(each.number for each in job.model.versions.defer("weights") if each.in_use)
    return f"Version {job.challenger.number} is not in use; version {in_use} is. {found}"


def unheard(job: Retraining) -> str:
    return "new songs" if job.model.medium == Medium.AUDIO else "new clips"


def leading_scores(job: Retraining, result: dict[str, Any]) -> dict[str, str]:
    """What a new song or clip can expect, and only then the score on feedback, which is often far higher."""
    tests = {name: PairedScores(**stored) for name, stored in result["comparisons"].items()}
    title, scores = f"On {unheard(job)}", {}
    if (own := tests.get("original")) and own.cautious:
        score, low, high = own.cautious
        scores[title] = f"{score:.0%} ({low:.0%} to {high:.0%})"
    elif job.feedback_only or not job.root.card["scores"]:
        scores[title] = "Not measured"
    else:
        name, before = job.root.card["scores"][0]
        measure = "" if name.startswith(title) else f" ({name.lower()})"  # a copy may have been retrained
        scores[f"{title}, before feedback{measure}"] = before
    if held_out := tests.get("feedback"):
        scores["On feedback set aside"] = f"{held_out.challenger:.1%}"
        scores[f"Version {job.champion.number} on the same"] = f"{held_out.champion:.1%}"
    return scores


def how_tested(job: Retraining, result: dict[str, Any]) -> str:
    if result["comparisons"].get("original", {}).get("worth"):
        first = (
            f"The score on {unheard(job)} is from the model's own clips, held out in turn, with a 95% "
            "interval by group. It counts what the feedback loses there but not what it gains, since "
            "listeners may have met those clips."
        )
    else:
        first = f"What the feedback gains or loses on {unheard(job)} was not measured."
    return (
        f"{first} The feedback set aside is often about songs or dances that it learnt from, which raises "
        "that score. A score is how often it is right when it must answer, averaged over the dances."
    )


def challenger_card(job: Retraining, result: dict[str, Any]) -> Card:
    card, protocol = Card.from_json(job.root.card), how_tested(job, result)
    if job.feedback_only:  # nothing of the cross-validated weights is left
        card = replace(card, data=f"Only {lessons_of(result)}.", curve=[], trade_offs=[])
    else:
        card = replace(card, data=f"{card.data} Then {lessons_of(result)}.")
        if card.trade_offs:
            protocol += f" How often it answers is from the cross-validation of version {job.root.number}."
    limits = [result["objection"], *card.limits] if result["objection"] else card.limits
    return replace(card, protocol=protocol, scores=leading_scores(job, result), limits=limits)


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


def differences(tests: dict[str, PairedScores], title: str) -> Plot:
    points = go.Scatter(
        x=[100 * each.difference for each in tests.values()],
        y=list(range(len(tests))),
        error_x={"array": [100 * each.shown_margin for each in tests.values()]},
        mode="markers",
        marker={"size": 11},
        hovertemplate="%{x:+.1f} ± %{error_x.array:.1f} points<extra></extra>",
    )
    figure = new_figure(points).add_vline(0, line_width=1)
    figure.update_layout(
        height=320,
        xaxis={"title": "Points gained", "rangemode": "tozero"},
        yaxis=named_axis(list(tests), range=[len(tests) - 0.5, -0.5]),
    )
    caption = (
        "With 95% intervals, which are wide when the groups are few. Promotion asks less: that the first "
        "gain is about two standard errors above zero."
    )
    return Plot("difference", title, figure, caption, wide=True)


def table(tests: dict[str, PairedScores], old: str, new: str) -> Table:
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
        [title, c.examples, c.groups, c.champion, c.challenger, 100 * c.difference, 100 * c.shown_margin]
        for title, c in tests.items()
    ]
    caption = "Groups are listeners."
    if TESTS["original"] in tests:
        caption = (
            "Groups are listeners, songs or dancers. Both versions have learnt the model's own clips, so "
            "each part of those is tested on copies of the two that were trained without it. Feedback on the "
            "same clips flatters that row."
        )
    return Table("tests", "The tests", columns, rows, caption)
