"""When a model answers: from one of its card's thresholds, or at a point of a sweep."""

from typing import Any

from django.contrib.auth.models import User
from django.db.models import QuerySet

from apps.accounts.models import GuardedQuerySet
from apps.experiments.kinds.thresholds import Thresholds
from apps.experiments.models import Run
from apps.experiments.thresholds.report import curve_name, promise, promise_at
from apps.jobs.models import Status
from apps.recognition.method import method_of
from apps.recognition.models import ModelVersion
from workers.errors import InputError


def threshold_of(version: ModelVersion) -> float | None:
    """None unless it has one threshold for all classes."""
    point = version.operating_point
    return point.get("threshold") if point else method_of(version).threshold


def distinct_trade_offs(version: ModelVersion) -> list[list[float]]:
    """The threshold in use, and those that are right more often than any that answers more."""
    in_use, rows = threshold_of(version), version.card.get("trade_offs", [])
    by_promise = {promise(*row[1:]): row for row in sorted(rows, key=lambda row: row[0] == in_use)}
    offered, best = [], -1.0
    for threshold, coverage, accuracy in sorted(by_promise.values()):
        if round(accuracy, 2) > best or threshold == in_use:
            offered.append([threshold, coverage, accuracy])
        best = max(best, round(accuracy, 2))  # as the page shows it
    return offered


def promise_of(version: ModelVersion) -> str:
    """What to expect of it now, where that was measured."""
    measured = {threshold: promise(*rest) for threshold, *rest in version.card.get("trade_offs", [])}
    return version.operating_point.get("promise") or measured.get(threshold_of(version), "")


def set_threshold(version: ModelVersion, threshold: float | None) -> None:
    """None makes it answer as it did when it was trained."""
    version.operating_point = {} if threshold is None else {"threshold": threshold}
    version.save(update_fields=["operating_point"])


def finished_sweeps() -> GuardedQuerySet[Run]:
    return Run.objects.filter(kind=Thresholds.kind, status=Status.DONE).defer("clips")


def versions_for(user: User, sweep: Run) -> QuerySet[ModelVersion]:
    """Thresholds mean nothing to a model of other classes or songs, so only the swept run's qualify."""
    versions = ModelVersion.objects.editable_by(user).filter(run=sweep.options["run"])
    return versions.select_related("model").defer("weights")


def set_operating_point(user: User, sweep: Run, model: int, point: int) -> None:
    """`point` is an index into the sweep's points."""
    if not 0 <= point < len(sweep.result["points"]):
        raise InputError(f"The sweep has no such point; choose from 0 to {len(sweep.result['points']) - 1}.")
    chosen = sweep.result["points"][point]
    value: dict[str, Any]
    if chosen["per_class"]:
        value = {"by_class": dict(zip(sweep.result["classes"], chosen["thresholds"], strict=True))}
    else:
        value = {"threshold": chosen["thresholds"][0]}
    value |= {"sweep": sweep.pk, "promise": f"{promise_at(chosen)} ({curve_name(chosen).lower()})"}
    if not versions_for(user, sweep).filter(model=model).update(operating_point=value):
        raise InputError(
            "That model was not trained from the run that was swept; train it from that run first."
        )
