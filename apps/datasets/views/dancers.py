"""A clip of several people: following another, a clip of each, and mending a swap."""

from typing import Any

from django import forms
from django.db import transaction
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect
from django.urls import path
from django.views.decorators.gzip import gzip_page
from django.views.decorators.http import require_POST
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from apps.datasets.correcting import draft_correction
from apps.datasets.dancers import Dancers
from apps.datasets.models import Clip, Correction
from apps.datasets.serializers import CorrectionSerializer
from apps.datasets.views.clips import fetch_motion
from apps.datasets.views.corrections import start
from apps.datasets.workflows import MakeClipOfEach
from apps.jobs import lifecycle
from dancesite.editing import valid
from workers.errors import InputError


class PersonForm(forms.Form):
    person = forms.TypedChoiceField(coerce=int)

    def __init__(self, data: Any, dancers: Dancers) -> None:
        super().__init__(data, auto_id="swap_%s", initial={"offset": dancers.clip.first_frame})
        self.dancers = dancers
        for field in self.fields.values():
            if isinstance(field, forms.ChoiceField):
                field.choices = [(dancer.person, dancer.name) for dancer in dancers.listed]


class SwapForm(PersonForm):
    other = forms.TypedChoiceField(label="With", coerce=int)
    frame = forms.IntegerField(label="From frame", min_value=0)
    offset = forms.IntegerField(min_value=0, widget=forms.HiddenInput)
    """Where the page's frames began, since the clip may have been trimmed in another."""

    def __init__(self, data: Any, dancers: Dancers) -> None:
        super().__init__(data, dancers)
        self.fields["person"].label = "Swap"
        self.initial.update(person=dancers.followed, other=int(not dancers.followed))

    def clean(self) -> None:
        if self.errors:
            return
        entered, clip = self.cleaned_data, self.dancers.clip
        if entered["person"] == entered["other"]:
            raise forms.ValidationError("Choose two different people to swap.")
        if entered["offset"] + entered["frame"] >= clip.first_frame + clip.details["frames"]:
            raise forms.ValidationError(f"Choose a frame between 0 and {clip.details['frames'] - 1}.")

    def swap(self) -> list[int]:
        entered = self.cleaned_data
        return [entered["offset"] + entered["frame"], entered["person"], entered["other"]]


@require_POST
def follow(request: HttpRequest, pk: int) -> HttpResponse:
    """Somebody who has a clip of their own is followed there."""
    dancers = Dancers(fetch_motion(request, pk))
    dancer = dancers.listed[valid(PersonForm(request.POST, dancers)).cleaned_data["person"]]
    if not dancer.clip:
        # The trim and the marks were chosen by looking at the other person.
        start(request, dancers.clip.dataset, [pk], {"person": dancer.person, "trim": None, "missing": None})
    return redirect(dancer.clip or dancers.clip)


@require_POST
def swap(request: HttpRequest, pk: int) -> HttpResponse:
    """In every clip of the video, or two of them would show one person."""
    dancers = Dancers(fetch_motion(request, pk))
    if "undo" in request.POST:
        swaps = [each for each in dancers.swaps if " ".join(map(str, each)) != request.POST["undo"]]
    else:
        swaps = [*dancers.swaps, valid(SwapForm(request.POST, dancers)).swap()]
    start(request, dancers.clip.dataset, [clip.pk for clip in dancers.clips], {"swaps": swaps or None})
    return redirect(dancers.clip)


@transaction.atomic
def start_clip_of_each(request: Any, clip: Clip) -> Correction:
    if not Dancers(clip).without_clips:
        raise InputError("Everybody in the file has a clip already.")
    job = draft_correction(request.user, clip.dataset, [clip.pk], {})
    job.kind = MakeClipOfEach.kind
    job.save(update_fields=["kind"])
    lifecycle.start(job)
    return job


@require_POST
def clip_of_each(request: HttpRequest, pk: int) -> HttpResponse:
    clip = fetch_motion(request, pk)
    start_clip_of_each(request, clip)
    return redirect(clip)


@gzip_page
def window(request: HttpRequest, pk: int, number: int) -> HttpResponse:
    return JsonResponse(Dancers(fetch_motion(request, pk)).window(min(number, 2**31)))


class DancerSerializer(serializers.Serializer):
    person = serializers.IntegerField(help_text="From 0. A correction's `person` and `swaps` take it.")
    name = serializers.CharField()
    clip = serializers.IntegerField(source="clip.pk", allow_null=True, help_text="One that follows them.")
    seen = serializers.FloatField(
        source="seen_share", allow_null=True, help_text="The share of a video's frames."
    )


class DancersSerializer(serializers.Serializer):
    dancers = DancerSerializer(source="listed", many=True)
    cuts = serializers.ListField(
        child=serializers.IntegerField(), help_text="The frames that begin a new shot."
    )


class DancerList(APIView):
    @extend_schema(responses=DancersSerializer)
    def get(self, request: Request, pk: int) -> Response:
        """Everybody in the clip's file, and the cuts in its video."""
        return Response(DancersSerializer(Dancers(fetch_motion(request, pk))).data)

    @extend_schema(request=None, responses={201: CorrectionSerializer})
    def post(self, request: Request, pk: int) -> Response:
        """Make a clip of each person who has none. Poll the correction until its status is `done`."""
        job = start_clip_of_each(request, fetch_motion(request, pk))
        return Response(CorrectionSerializer(job, context={"request": request}).data, status.HTTP_201_CREATED)


urlpatterns = [
    path("clips/<int:pk>/dancers/follow/", follow, name="clip-follow"),
    path("clips/<int:pk>/dancers/swap/", swap, name="clip-swap"),
    path("clips/<int:pk>/dancers/each/", clip_of_each, name="clip-of-each"),
    path("clips/<int:pk>/dancers/<int:number>.json", window, name="clip-dancers"),
    path("api/v1/clips/<int:pk>/dancers/", DancerList.as_view(), name="api-dancers"),
]
