"""Making a point of a threshold sweep the one at which a model answers."""

from typing import Any

from django.contrib.auth.models import User
from django.db.models import QuerySet

from apps.accounts.models import GuardedQuerySet
from apps.experiments.kinds.thresholds import Thresholds
from apps.experiments.models import Run
from apps.experiments.thresholds.report import curve_name, promise
from apps.jobs.models import Status
from apps.recognition.models import ModelVersion
from workers.errors import InputError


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
    value |= {"sweep": sweep.pk, "promise": f"{promise(chosen)} ({curve_name(chosen).lower()})"}
    if not versions_for(user, sweep).filter(model=model).update(operating_point=value):
        raise InputError(
            "That model was not trained from the run that was swept; train it from that run first."
        )
