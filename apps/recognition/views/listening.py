"""Listening through the API. The sound is judged in the web process, and never stored."""

import re
from dataclasses import asdict
from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.utils.decorators import method_decorator
from django.views.decorators.cache import cache_control
from django.views.decorators.http import conditional_page
from drf_spectacular.utils import OpenApiParameter, extend_schema, extend_schema_view
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.throttling import AnonRateThrottle
from rest_framework.views import APIView

from apps.datasets.models import Medium
from apps.recognition.methods import judge_sound, loaded
from apps.recognition.models import ModelVersion, TrainedModel
from apps.recognition.versions import install_starters, starter_for, usable_models
from workers.audio.decoding import read_sound
from workers.judgement import thresholds_of
from workers.music.export import export

LONGEST_SECONDS = 60
"""Only the start of a longer recording is heard, so that no request holds the web process for long."""


def music_models(user: Any) -> QuerySet[TrainedModel]:
    return usable_models(user).filter(medium=Medium.AUDIO)


def chosen_model(request: Any) -> TrainedModel:
    """The one that the address names as `model`, or else the starter."""
    if number := request.GET.get("model"):
        return get_object_or_404(
            music_models(request.user), pk=number if re.fullmatch(r"[0-9]{1,18}", number) else None
        )
    return starter_for(request.user, Medium.AUDIO)


def published_model(token: str) -> TrainedModel:
    install_starters()  # after an upgrade, a phone may be the first to call
    models = (
        TrainedModel.objects.filter(medium=Medium.AUDIO).select_related("champion").defer("champion__weights")
    )
    return get_object_or_404(models, link_token=token)


class RecordingSerializer(serializers.Serializer):
    file = serializers.FileField(
        help_text=f"Any audio or video file. The first {LONGEST_SECONDS} s are heard."
    )


class JudgementSerializer(serializers.Serializer):
    label = serializers.CharField(allow_null=True, help_text="The best guess, even when it abstains.")  # type: ignore[assignment]
    confidence = serializers.FloatField()
    answered = serializers.BooleanField()
    message = serializers.CharField()
    probabilities = serializers.DictField(child=serializers.FloatField())
    details = serializers.DictField(help_text="The `answer` for the longest song, and the whole `timeline`.")


CHOICES = [
    OpenApiParameter("model", int),
    OpenApiParameter("dances", str, description="Tonight's dances, such as “waltz,tango”. By default, all."),
]


@extend_schema_view(
    get=extend_schema(operation_id="listen_export", parameters=CHOICES, responses=dict),
    post=extend_schema(
        operation_id="listen",
        parameters=CHOICES,
        request=RecordingSerializer,
        responses=JudgementSerializer,
    ),
)
class Listen(APIView):
    parser_classes = [MultiPartParser]

    def answering(self) -> ModelVersion:
        model = published_model(self.kwargs["token"]) if self.kwargs else chosen_model(self.request)
        assert model.champion
        return model.champion

    def dances(self, version: ModelVersion) -> list[str]:
        """Tonight's: those that the address names, or else those that were ticked for the published link."""
        labels, names = version.card["classes"], version.split_dances(self.request.GET.getlist("dances"))
        return names or [label for label in version.model.tonight if self.kwargs and label in labels]

    @method_decorator([conditional_page, cache_control(private=True, no_cache=True)])
    def get(self, request: Request, **kwargs: str) -> Response:
        """Every constant and weight that a client needs in order to listen by itself."""
        version = self.answering()
        model = loaded(version).only(self.dances(version))
        thresholds = thresholds_of(version.operating_point, model.labels)
        return Response(export(model, thresholds) | {"version": version.number})

    def post(self, request: Request, **kwargs: str) -> Response:
        """Name the dance that fits some music, at once. Nothing is stored."""
        version, given = self.answering(), RecordingSerializer(data=request.data)
        given.is_valid(raise_exception=True)
        sound = read_sound(given.validated_data["file"].file, first_seconds=LONGEST_SECONDS)
        return Response(asdict(judge_sound(version, sound, dances=self.dances(version))))


class BallroomThrottle(AnonRateThrottle):
    rate = "3000/minute"  # a ballroom behind one address: 150 clients that call every three seconds


@extend_schema_view(
    get=extend_schema(
        operation_id="listen_published_export",
        responses=dict,
        parameters=[OpenApiParameter("model", exclude=True)],
    ),
    post=extend_schema(operation_id="listen_published", parameters=[OpenApiParameter("model", exclude=True)]),
)
class PublicListen(Listen):
    authentication_classes = []
    permission_classes = []
    throttle_classes = [BallroomThrottle]
