from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render

from apps.accounts.access import fetch
from apps.datasets.exports import original_file
from apps.datasets.files import DatasetFiles
from apps.datasets.forms import ClipForm
from apps.datasets.labelling import clean, edit_clips
from apps.datasets.models import Clip, Medium
from apps.datasets.playback import player_data
from apps.datasets.summary import summarise


def fetch_clip(request: HttpRequest, pk: int) -> Clip:
    return fetch(request, Clip.objects.select_related("dataset"), pk)


def clip(request: HttpRequest, pk: int) -> HttpResponse:
    clip = fetch_clip(request, pk)
    summary = summarise(clip.dataset)
    form = ClipForm(request.POST or None, clip, summary.fields)
    if form.is_valid():
        Clip.objects.filter(pk=pk).update(name=clean(form.cleaned_data["name"]))
        edit_clips(clip.dataset, [pk], form.changed_tags())
        messages.success(request, "Saved.")
        return redirect(clip)
    context = {
        "clip": clip,
        "form": form,
        "labels": summary.classes,
        "editable": clip.dataset.can_edit(request.user),
    }
    return render(request, "datasets/clip.html", context)


def preview(request: HttpRequest, pk: int) -> HttpResponse:
    """The dialog in which a clip plays wherever it is named."""
    return render(request, "datasets/preview.html", {"clip": fetch_clip(request, pk)})


def motion(request: HttpRequest, pk: int) -> HttpResponse:
    clip = fetch_clip(request, pk)
    if clip.dataset.medium != Medium.MOTION:
        raise Http404
    return JsonResponse(player_data({clip.name: DatasetFiles(clip.dataset).motion(clip.content)}))


def original(request: HttpRequest, pk: int) -> HttpResponseBase:
    return original_file(request, fetch_clip(request, pk))
