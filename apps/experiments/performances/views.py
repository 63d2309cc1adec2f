"""The pages and data of a performance: what its runs play, their motifs, and its deposit."""

from dataclasses import dataclass
from typing import TypeVar

from django.contrib import messages
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse, QueryDict
from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods, require_POST

from apps.datasets.labelling import edit_clips
from apps.datasets.models import Clip
from apps.datasets.playback import playback
from apps.datasets.views.clips import fetch_motion
from apps.experiments.experiment import experiment_of
from apps.experiments.models import Run
from apps.experiments.performances.deposit import CREDITS, Deposit, DepositForm, usual_parts, words_from_files
from apps.experiments.performances.experiment import PerformanceExperiment, performance_kinds, results_of
from apps.experiments.performances.motifs import TimelineExperiment, level_in, rename_motifs
from apps.experiments.views.runs import fetch_run
from dancesite.editing import edits, valid
from workers.errors import InputError

Kind = TypeVar("Kind", bound=PerformanceExperiment)


@dataclass(frozen=True)
class Slot:
    """Which run of one kind goes into a deposit."""

    kind: str
    title: str
    invitation: str
    runs: list[Run]
    chosen: Run | None


def finished_performance(run: Run, kind: type[Kind]) -> Kind:
    experiment = experiment_of(run)
    if not (run.is_done and isinstance(experiment, kind)):
        raise Http404("The run has not finished, or is of another kind.")
    return experiment


def motion(request: HttpRequest, pk: int) -> HttpResponse:
    experiment = finished_performance(fetch_run(request, pk), PerformanceExperiment)
    return playback(request, experiment.played(), experiment.video(), experiment.stills())


@require_POST
def motifs(request: HttpRequest, pk: int) -> HttpResponse:
    experiment = finished_performance(fetch_run(request, pk), TimelineExperiment)
    rename_motifs(experiment.job, request.POST, level_in(request.GET))
    return HttpResponse(status=204)


def results(request: HttpRequest, pk: int) -> HttpResponse:
    """The list on a clip's page."""
    clip = fetch_motion(request, pk)
    found = results_of(clip)
    context = {"runs": [result.job for result in found], "outdated": outdated_runs(found)}
    return render(request, "experiments/performances/results.html", context)


def outdated_runs(results: list[PerformanceExperiment]) -> list[Run]:
    return [result.job for result in results if result.outdated]


def deposit(request: HttpRequest, pk: int) -> HttpResponse:
    """The address may give a `run` to be preferred to the usual one of its kind."""
    clip = fetch_motion(request, pk)
    found = results_of(clip)
    linked = {result.kind: result for result in found if str(result.job.pk) == request.GET.get("run")}
    chosen = {kind: result.job for kind, result in (usual_parts(clip, found) | linked).items()}
    runs = [result.job for result in found]
    choices = [
        Slot(name, kind.title, kind.invitation, [run for run in runs if run.kind == name], chosen.get(name))
        for name, kind in performance_kinds().items()
    ]
    form = DepositForm(clip)
    shown = [clip, *filter(None, (result.present(record) for result in found for record in result.clips))]
    context = {
        "clip": clip,
        "choices": choices,
        "outdated": outdated_runs(found),
        "form": form,
        "credits": [form[name] for name in CREDITS],
        "motif_names": list(dict.fromkeys(name for result in found for name in result.annotations())),
        "words": words_from_files(clip, found),
        "history": list(dict.fromkeys(step for each in shown for step in each.details["history"])),
        "editable": clip.dataset.can_edit(request.user),
    }
    return render(request, "experiments/performances/deposit.html", context)


@require_http_methods(["GET", "POST"])
def deposit_zip(request: HttpRequest, pk: int) -> HttpResponseBase:
    """A POST first stores the performer, place, date and rights as fields of the clip."""
    clip, given = fetch_motion(request, pk), request.POST or request.GET
    if request.method == "POST":
        keep_credits(clip, given)
    try:
        return Deposit.of(clip, given.getlist("run"), DepositForm(clip, given)).response()
    except InputError as error:
        messages.error(request, str(error))
        return redirect("clip-deposit", pk)


@transaction.atomic
def keep_credits(clip: Clip, given: QueryDict) -> None:
    clip.refresh_from_db(fields=["fields"], from_queryset=Clip.objects.select_for_update())
    edited = edits(valid(DepositForm(clip, given)))
    edit_clips(clip.dataset, [clip.pk], {name: edited[name] for name in CREDITS if name in edited})
