"""Giving a verdict on a classified file, and reviewing feedback."""

from typing import Any

from django_filters import rest_framework as filters
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers
from rest_framework.decorators import action
from rest_framework.response import Response

from apps.accounts.access import GuardedViewSet
from apps.feedback import recordings, reviewing
from apps.feedback.models import Decision, Feedback
from apps.feedback.predictions import give_verdict
from apps.recognition.models import Prediction
from workers.errors import InputError

MOST_IDS = 10_000


class DecisionSerializer(serializers.ModelSerializer):
    reviewer = serializers.CharField(source="reviewer.username")

    class Meta:
        model = Decision
        fields = ["reviewer", "review", "label", "undone", "made_at"]


class FeedbackSerializer(serializers.ModelSerializer):
    model = serializers.IntegerField(source="version.model_id")
    version = serializers.IntegerField(source="version.number")
    decisions = DecisionSerializer(many=True)

    class Meta:
        model = Feedback
        exclude = ["sender", "prediction", "person", "features"]


class FeedbackFilter(filters.FilterSet):
    model = filters.NumberFilter("version__model")
    queue = filters.BooleanFilter(method="as_queue", help_text="What waits, the most informative first.")
    flagged = filters.BooleanFilter(method="by_flag", help_text="By listeners whom reviewers often overrule.")

    class Meta:
        model = Feedback
        fields = ["listener", "device", "outcome", "verdict", "review", "guess", "label", "fingerprint"]

    def as_queue(self, feedback: Any, name: str, wanted: bool) -> Any:
        return feedback.waiting().most_informative_first() if wanted else feedback

    def by_flag(self, feedback: Any, name: str, wanted: bool) -> Any:
        narrow = feedback.filter if wanted else feedback.exclude
        return narrow(listener__in=reviewing.doubtful_listeners(self.queryset))


class LabelSerializer(serializers.Serializer):
    label = serializers.CharField(allow_blank=True, help_text="The true class; empty for none of them.")  # type: ignore[assignment]


class ChosenSerializer(serializers.Serializer):
    ids = serializers.ListField(
        child=serializers.IntegerField(min_value=1, max_value=2**62), max_length=MOST_IDS
    )


class DecidedSerializer(serializers.Serializer):
    decided = serializers.IntegerField(help_text="How many records, duplicates included.")


class FeedbackViewSet(mixins.ListModelMixin, mixins.RetrieveModelMixin, GuardedViewSet):
    """The feedback on models that you edit or label for."""

    queryset = (
        Feedback.objects.select_related("version__model")
        .defer("features", "version__weights")
        .prefetch_related("decisions__reviewer")
    )
    serializer_class = FeedbackSerializer
    filterset_class = FeedbackFilter

    @extend_schema(request=LabelSerializer, responses=DecidedSerializer)
    @action(detail=True, methods=["post"])
    def label(self, request: Any, pk: str) -> Response:
        """Give it and its duplicates a label."""
        feedback = self.get_object()
        return Response(
            {"decided": reviewing.label(request.user, feedback, self.validated(LabelSerializer)["label"])}
        )

    @extend_schema(request=ChosenSerializer, responses=DecidedSerializer)
    @action(detail=False, methods=["post"])
    def accept(self, request: Any) -> Response:
        """Take the listeners' labels, by majority among duplicates."""
        return Response({"decided": reviewing.accept(request.user, self.chosen())})

    @extend_schema(request=ChosenSerializer, responses=DecidedSerializer)
    @action(detail=False, methods=["post"])
    def reject(self, request: Any) -> Response:
        """Keep them and their duplicates out of retraining and of the field's accuracy."""
        return Response({"decided": reviewing.reject(request.user, self.chosen())})

    @extend_schema(request=None, responses=DecidedSerializer)
    @action(detail=False, methods=["post"])
    def undo(self, request: Any) -> Response:
        """Take back your last decision."""
        last = reviewing.last_decision(request.user, self.get_queryset())
        return Response({"decided": reviewing.undo(last) if last else 0})

    @extend_schema(responses={(200, "audio/wav"): bytes, (200, "application/json"): dict})
    @action(detail=True)
    def recording(self, request: Any, pk: str) -> Any:
        """The sound or skeleton, while it is kept."""
        return recordings.played(request, self.get_object())

    def chosen(self) -> Any:
        ids = set(self.validated(ChosenSerializer)["ids"])
        chosen = self.get_queryset().filter(pk__in=ids)
        if chosen.count() < len(ids):
            raise InputError("Some of the ids are not of feedback that you may review.")
        return chosen


class UploadVerdictSerializer(LabelSerializer):
    share_recording = serializers.BooleanField(default=False, help_text="Let reviewers play it for a while.")
    person = serializers.IntegerField(required=False, help_text="Which of the file's dancers, from 0.")


class PredictionFeedbackViewSet(GuardedViewSet):
    queryset = Prediction.objects.select_related("version__model").defer("version__weights")

    @extend_schema(request=UploadVerdictSerializer, responses=UploadVerdictSerializer)
    @action(detail=True, methods=["post"])
    def feedback(self, request: Any, pk: str) -> Response:
        """Say what the file really was."""
        prediction, given = self.get_object(), self.validated(UploadVerdictSerializer)
        give_verdict(prediction, **given)
        return Response(given)
