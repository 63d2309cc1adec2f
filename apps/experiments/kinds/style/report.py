from django.urls import reverse

from apps.experiments.classification import class_table, with_test_clips
from apps.experiments.experiment import Headline
from apps.experiments.models import Run
from apps.experiments.report import Report
from workers.style.validation import StyleResult


def style_headline(result: StyleResult) -> Headline:
    numbers = result.numbers
    summary = {
        "accuracy": result.accuracy,
        "interval": result.interval,
        "balanced_accuracy": result.balanced_accuracy,
        "macro_f1": result.macro_f1,
        "accuracy_spread": numbers["scores"]["accuracy"]["spread"],
        "chance": result.chance,
        "folds": numbers["folds"],
        "tested": len(result.predictions),
        "untested": numbers["untested"],
        "hold_out": result.design.hold_out,
        "still_shared": list(numbers["shared"]),
    }
    text = f"{result.scores()['Accuracy']} accuracy"
    return Headline(result.accuracy, text, summary | result.clip_counts())


def style_report(run: Run, result: StyleResult) -> Report:
    actions, links = {}, {}
    if run.options["recipe"] == "default":
        actions["Train a model"] = reverse("train-model", args=[run.pk])
    if result.has_mistakes:
        links["Watch its mistakes"] = reverse("run-clips", args=[run.pk])
    return Report(
        answer=result.answer,
        notes=list(result.notes()),
        scores=result.scores(),
        actions=actions,
        links=links,
        plots=with_test_clips(plots := result.plots(), run),
        featured=len(plots) - 1,  # all but the accuracy of each fold
        tables=[
            class_table(
                result.classes, result.numbers["scores"]["per_class"], f"{result.sample.noun.capitalize()}s"
            )
        ],
    )
