"""The parts of a run's page that follow its choice of level and clip."""

from dataclasses import replace

from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.http.response import HttpResponseBase
from django.shortcuts import render
from django.urls import path
from django.views.decorators.gzip import gzip_page

from apps.datasets.playback import body_data, playback
from apps.experiments.kinds.motifs.plan import MotifsExperiment
from apps.experiments.kinds.motifs.report import View
from apps.experiments.performances.motifs import NamedPassage, level_in
from apps.experiments.performances.views import finished_performance
from apps.experiments.views.runs import fetch_run
from dancesite.downloads import csv_bytes, download
from workers.errors import InputError
from workers.motion.motion import Motion
from workers.steps.motifs.findings import Motifs

LOOP_SECONDS, LOOP_FPS = 15, 30
"""At most."""


def fetch_view(request: HttpRequest, pk: int) -> View:
    """The address may give a `level`, and a `clip` by its position among the run's."""
    experiment = finished_performance(fetch_run(request, pk), MotifsExperiment)
    positions = {str(position): position for position in range(len(experiment.clips))}
    if (position := positions.get(request.GET.get("clip", "0"))) is None:
        raise Http404("The run has no such clip.")
    try:
        return View(experiment, Motifs(experiment.job.result, level_in(request.GET)), position)
    except InputError as error:
        raise Http404(str(error)) from error


def view(request: HttpRequest, pk: int) -> HttpResponse:
    shown = fetch_view(request, pk)
    run = shown.experiment.job
    context = {"run": run, "view": shown, "editable": run.dataset.can_edit(request.user)}
    return render(request, "experiments/motifs/view.html", context)


def motion(request: HttpRequest, pk: int, position: int) -> HttpResponse:
    experiment = finished_performance(fetch_run(request, pk), MotifsExperiment)
    return playback(request, experiment.played(position), experiment.video_at(position))


@gzip_page
def loops(request: HttpRequest, pk: int, number: int) -> HttpResponse:
    """A body for each of a motif's loops, or null where the clip can no longer be played."""
    shown = fetch_view(request, pk)
    if not 1 <= number <= len(shown.motifs):
        raise Http404("The run has no such motif.")
    passages = shown.loops(shown.motifs[number - 1])
    motions = {
        position: shown.experiment.motion_at(position) for position in {each.position for each in passages}
    }
    cuts = [(whole := motions[each.position]) and cut(whole, each) for each in passages]
    return JsonResponse([each and body_data("", each, [range(each.frames)]) for each in cuts], safe=False)


def cut(whole: Motion, passage: NamedPassage) -> Motion:
    stride = max(1, round(whole.fps / LOOP_FPS))
    first = min(round(passage.start * whole.fps), whole.frames - 1)
    stop = round(min(passage.stop, passage.start + LOOP_SECONDS) * whole.fps)
    positions = whole.positions[first : max(stop, first + 1) : stride]
    return replace(
        whole, positions=positions, fps=whole.fps / stride, filled=None, image_points=None, cuts=()
    )


def table(request: HttpRequest, pk: int) -> HttpResponseBase:
    shown = fetch_view(request, pk)
    return download(csv_bytes(shown.experiment.table(shown.found.level)), f"run-{pk}-motifs.csv")


def subtitles(request: HttpRequest, pk: int) -> HttpResponseBase:
    shown = fetch_view(request, pk)
    return download(shown.experiment.subtitles(shown.found.level, shown.position), f"run-{pk}-motifs.vtt")


urlpatterns = [
    path("view/", view, name="motifs-view"),
    path("clips/<int:position>/motion.json", motion, name="motifs-motion"),
    path("<int:number>/loops.json", loops, name="motifs-loops"),
    path("motifs.csv", table, name="motifs-table"),
    path("motifs.vtt", subtitles, name="motifs-subtitles"),
]
