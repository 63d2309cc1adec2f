from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect
from django.views.decorators.http import require_http_methods, require_POST

from apps.datasets.labelling import edit_clips
from apps.datasets.playback import player_data
from apps.experiments.experiment import experiment_of
from apps.experiments.models import Run
from apps.experiments.performances.deposit import deposit_response
from apps.experiments.performances.experiment import PerformanceExperiment
from apps.experiments.performances.motifs import name_motifs
from apps.experiments.views.runs import fetch_run
from workers.errors import InputError


def finished_performance(run: Run, having: str = "body") -> PerformanceExperiment:
    experiment = experiment_of(run)
    if not (run.is_done and isinstance(experiment, PerformanceExperiment) and having in run.result):
        raise Http404("The run has not finished, or is of another kind.")
    return experiment


def motion(request: HttpRequest, pk: int) -> HttpResponse:
    return JsonResponse(player_data(finished_performance(fetch_run(request, pk)).bodies()))


@require_POST
def motifs(request: HttpRequest, pk: int) -> HttpResponse:
    run = finished_performance(fetch_run(request, pk), having="motifs").job
    try:
        name_motifs(run, request.POST.getlist("name"))
    except InputError as error:
        messages.error(request, str(error))
        return redirect(run)
    return HttpResponse("Saved.") if request.headers.get("HX-Request") else redirect(run)


@require_http_methods(["GET", "POST"])
def deposit(request: HttpRequest, pk: int) -> HttpResponseBase:
    """A POST first stores the performer, place, date and rights as fields of the clip."""
    experiment = finished_performance(fetch_run(request, pk))
    try:
        if request.POST and (clip := experiment.present_clip()):
            given = {name: request.POST[name] for name in experiment.credits() if name in request.POST}
            edit_clips(clip.dataset, [clip.pk], given)
        return deposit_response(experiment)
    except InputError as error:
        messages.error(request, str(error))
        return redirect(experiment.job)
