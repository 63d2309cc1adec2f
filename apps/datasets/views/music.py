"""The pages that only music datasets have."""

import re
from typing import Any

import numpy as np
from django.contrib import messages
from django.core.files import File
from django.core.files.storage import default_storage
from django.db import transaction
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from apps.accounts.access import fetch
from apps.datasets.dances import DanceSerializer, dance_of, dance_rows, edit_dance, hall_role, label_names
from apps.datasets.files import DatasetFiles
from apps.datasets.forms import DanceForm
from apps.datasets.models import Clip, Dataset, Medium
from apps.datasets.song_checks import SongFindings, overview_of
from dancesite.downloads import stored_file
from dancesite.editing import edits, valid
from workers.audio.decoding import spooled
from workers.audio.sound import write_wav
from workers.errors import InputError
from workers.music.model import dance_prior, tempo_of


def fetch_music(request: Any, pk: int) -> Dataset:
    return fetch(request, Dataset.objects.filter(medium=Medium.AUDIO), pk)


def fetch_song(request: HttpRequest, pk: int) -> Clip:
    return fetch(request, Clip.objects.filter(dataset__medium=Medium.AUDIO).select_related("dataset"), pk)


def dances(request: HttpRequest, pk: int) -> HttpResponse:
    dataset = fetch_music(request, pk)
    if request.method == "POST":
        name = save_dance(dataset, request.POST)
        messages.success(request, f"Saved {name}. New runs will use it.")
        return redirect("dances", pk)
    context = {"dataset": dataset, "dances": dance_rows(dataset), "editable": dataset.can_edit(request.user)}
    return render(request, "datasets/edit_dances.html", context)


@transaction.atomic
def save_dance(dataset: Dataset, data: Any) -> str:
    dataset.refresh_from_db(from_queryset=Dataset.objects.select_for_update())
    label = data.get("label", "")
    stored = next((row for row in dance_rows(dataset) if row["label"] == label), {"label": label})
    edited = edits(valid(DanceForm(data, initial=stored)))
    given = DanceSerializer(data=stored | edited, context={"dataset": dataset})
    if not given.is_valid():
        raise InputError(next(iter(given.errors.values()))[0])
    edit_dance(dataset, **given.validated_data)
    return given.validated_data["name"]


class Dances(APIView):
    """The name, metre, tempo range and counting hint that each label of a music dataset stands for."""

    @extend_schema(responses=DanceSerializer(many=True))
    def get(self, request: Request, pk: int) -> Response:
        return Response(DanceSerializer(dance_rows(fetch_music(request, pk)), many=True).data)

    @extend_schema(request=DanceSerializer, responses=DanceSerializer)
    def post(self, request: Request, pk: int) -> Response:
        dataset = fetch_music(request, pk)
        given = DanceSerializer(data=request.data, context={"dataset": dataset})
        given.is_valid(raise_exception=True)
        edit_dance(dataset, **given.validated_data)
        return Response(given.data)


def waveform(request: HttpRequest, pk: int) -> HttpResponse:
    """What static/js/song.js draws, with the tempo as the clip's dance counts it."""
    clip = fetch_song(request, pk)
    files, dance = DatasetFiles(clip.dataset), dance_of(clip.dataset.dances, clip.label)
    arrays = overview_of(files, clip.content)
    tempo = ""
    if "rhythm" in arrays and not hall_role(clip.label):
        beats = float(tempo_of(arrays["rhythm"], dance_prior(dance)))
        tempo = f"{beats:.0f} beats a minute"
        if dance.bars_per_minute and dance.beats_per_bar:
            slowest, fastest = dance.bars_per_minute
            bars = beats / dance.beats_per_bar
            tempo = f"{bars:.0f} bars ({beats:.0f} beats) a minute; usual is {slowest:g}–{fastest:g} bars"
    return JsonResponse(
        {
            "levels": np.round(arrays["levels"].astype(float), 2).tolist(),
            "seconds": clip.seconds,
            "tempo": tempo,
        }
    )


def song_findings(request: HttpRequest, pk: int) -> HttpResponse:
    """The doubtful labels, and the tempi of the listed `clips`. Empty while a worker is still at them."""
    dataset = fetch_music(request, pk)
    if (findings := SongFindings(dataset)).is_pending:
        return HttpResponse(status=204)
    clips = dataset.clips.filter(pk__in=re.findall("[0-9]{1,18}", request.GET.get("clips", "")))
    context = {"findings": findings, "songs": list(map(findings.song, clips)), "names": label_names(dataset)}
    return render(request, "datasets/song_findings.html", context | {"swapped": True})


def playable(request: HttpRequest, pk: int) -> HttpResponseBase:
    """For originals that the browser cannot play."""
    clip = fetch_song(request, pk)
    files = DatasetFiles(clip.dataset)
    name = f"{files.derived}/{clip.content}/sound.wav"
    if not default_storage.exists(name):
        with files.recording(clip.content) as sound, spooled() as file:
            write_wav(sound, file)
            default_storage.save(name, File(file))
    return stored_file(request, name, f"{clip.name}.wav")


urlpatterns = [
    path("datasets/<int:pk>/dances/", dances, name="dances"),
    path("datasets/<int:pk>/song-findings/", song_findings, name="song-findings"),
    path("clips/<int:pk>/waveform.json", waveform, name="clip-waveform"),
    path("clips/<int:pk>/sound.wav", playable, name="clip-sound"),
    path("api/v1/datasets/<int:pk>/dances/", Dances.as_view(), name="api-dances"),
]
