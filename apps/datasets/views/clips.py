from typing import Any

from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render

from apps.accounts.access import fetch
from apps.datasets.correcting import latest_corrections
from apps.datasets.correction_forms import FramesForm, ReadingForm
from apps.datasets.exports import motion_csv, motion_npz, opened_motion, original_file, video_file
from apps.datasets.forms import ClipForm
from apps.datasets.marks import Marks
from apps.datasets.models import Clip, Medium
from apps.datasets.playback import playback, video_of
from apps.datasets.summary import summarise


def fetch_clip(request: HttpRequest, pk: int) -> Clip:
    return fetch(request, Clip.objects.select_related("dataset"), pk)


def fetch_motion(request: Any, pk: int) -> Clip:
    return fetch(request, Clip.objects.select_related("dataset").filter(dataset__medium=Medium.MOTION), pk)


def clip(request: HttpRequest, pk: int) -> HttpResponse:
    clip = fetch_clip(request, pk)
    summary = summarise(clip.dataset)
    if request.method == "POST":
        with transaction.atomic():
            clip.refresh_from_db(from_queryset=Clip.objects.select_for_update())
            ClipForm(request.POST, clip, summary.fields).save()
        messages.success(request, "Saved.")
        return redirect(clip)
    context = {
        "clip": clip,
        "form": ClipForm(None, clip, summary.fields),
        "labels": summary.classes,
        "has_others": summary.clips > 1,
        "editable": clip.dataset.can_edit(request.user),
    }
    if clip.dataset.medium == Medium.MOTION:
        marks = Marks(clip)
        context |= {
            "reading_form": ReadingForm(None, clip),
            "quality": marks.quality,
            "marks": marks,
            "span_form": FramesForm(None, clip),
            "corrections": latest_corrections(clip.correction_jobs.all()),
        }
    return render(request, "datasets/clip.html", context)


def preview(request: HttpRequest, pk: int) -> HttpResponse:
    """The dialog in which a clip plays wherever it is named."""
    return render(request, "datasets/preview.html", {"clip": fetch_clip(request, pk)})


def motion(request: HttpRequest, pk: int) -> HttpResponse:
    clip = fetch_clip(request, pk)
    return playback(request, {clip.name: opened_motion(clip)}, video_of(clip))


def video(request: HttpRequest, pk: int) -> HttpResponseBase:
    return video_file(request, fetch_clip(request, pk))


def export_csv(request: HttpRequest, pk: int) -> HttpResponseBase:
    return motion_csv(fetch_clip(request, pk))


def export_npz(request: HttpRequest, pk: int) -> HttpResponseBase:
    return motion_npz(fetch_clip(request, pk))


def original(request: HttpRequest, pk: int) -> HttpResponseBase:
    return original_file(request, fetch_clip(request, pk))
