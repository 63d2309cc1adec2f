"""Reviewing, retraining and the field's figures. views/sending.py receives the Listen page's events."""

from dataclasses import asdict
from typing import Any

from django.shortcuts import get_object_or_404
from django_filters import rest_framework as filters
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import mixins, serializers, status
from rest_framework.decorators import action
from rest_framework.exceptions import ValidationError
from rest_framework.response import Response
from rest_framework.views import APIView

from apps.accounts.access import EditableRelation, GuardedViewSet, require_owner
from apps.accounts.sign_in import sign_in_path
from apps.feedback import labellers, recordings, reviewing
from apps.feedback.field import PERIODS
from apps.feedback.forms import FieldForm, LabellerForm
from apps.feedback.models import Decision, Feedback, Retraining
from apps.feedback.retraining import copy_starter, create_retraining
from apps.feedback.uploads import give_verdict
from apps.jobs.api import JOB_FIELDS, JobSerializer, JobViewSet
from apps.recognition import versions
from apps.recognition.api import TrainedModelSerializer
from apps.recognition.models import Prediction, TrainedModel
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
        exclude = ["sender", "features"]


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


class PredictionFeedbackViewSet(GuardedViewSet):
    queryset = Prediction.objects.select_related("version__model").defer("version__weights")

    @extend_schema(request=UploadVerdictSerializer, responses=UploadVerdictSerializer)
    @action(detail=True, methods=["post"])
    def feedback(self, request: Any, pk: str) -> Response:
        """Say what the file really was."""
        prediction, given = self.get_object(), self.validated(UploadVerdictSerializer)
        give_verdict(prediction, **given)
        return Response(given)


class PromotionSerializer(serializers.Serializer):
    version = serializers.IntegerField(help_text="Its number.")


class LabellerSerializer(serializers.Serializer):
    user = serializers.CharField(validators=LabellerForm.base_fields["user"].validators)
    assigned = serializers.BooleanField(default=True)


class LabellersSerializer(serializers.Serializer):
    labellers = serializers.ListField(child=serializers.CharField())
    sign_in_path = serializers.CharField(allow_null=True, help_text="For an account that was just made.")


class ModelUpkeepViewSet(GuardedViewSet):
    queryset = TrainedModel.objects.all()
    serializer_class = TrainedModelSerializer

    @extend_schema(request=PromotionSerializer)
    @action(detail=True, methods=["post"])
    def promote(self, request: Any, pk: str) -> Response:
        """Put a version to use: a challenger, or an earlier one to roll back."""
        model = self.get_object()
        if not (
            version := model.versions.filter(number=self.validated(PromotionSerializer)["version"]).first()
        ):
            raise InputError("The model has no such version.")
        versions.promote(version)
        return Response(self.get_serializer(version.model).data)

    @extend_schema(request=None, responses={201: TrainedModelSerializer})
    @action(detail=True, methods=["post"])
    def copy(self, request: Any, pk: str) -> Response:
        """Make a starter model your own, to publish and retrain."""
        model = copy_starter(request.user, get_object_or_404(TrainedModel, pk=pk, starter=True))
        return Response(self.get_serializer(model).data, status.HTTP_201_CREATED)

    @extend_schema(request=LabellerSerializer, responses=LabellersSerializer)
    @action(detail=True, methods=["post"])
    def labellers(self, request: Any, pk: str) -> Response:
        """Assign a labeller to it, or stop them. An administrator's new name makes an account."""
        model = self.get_object()
        require_owner(request, model)
        given, new = self.validated(LabellerSerializer), None
        if given["assigned"]:
            new = labellers.assign(model, request.user, given["user"])
        else:
            labellers.unassign(model, given["user"])
        return Response(
            {"labellers": labellers.labellers_of(model), "sign_in_path": new and sign_in_path(new)}
        )


class RetrainingSerializer(JobSerializer):
    model = EditableRelation(queryset=TrainedModel.objects.all(), pk_field=serializers.IntegerField())
    champion = serializers.IntegerField(source="champion.number", read_only=True)
    feedback_only = serializers.BooleanField(
        default=False, help_text="The paper's comparison. It is never promoted."
    )

    class Meta:
        model = Retraining
        read_only_fields = [*JOB_FIELDS, "result"]
        fields = ["model", "feedback_only", "champion", *read_only_fields]


class RetrainingViewSet(JobViewSet):
    """Train a challenger with the reviewed feedback. The result says whether it was promoted."""

    queryset = Retraining.objects.select_related("champion").defer("champion__weights")
    serializer_class = RetrainingSerializer

    @extend_schema(responses={201: RetrainingSerializer})
    def create(self, request: Any) -> Response:
        return self.queue(create_retraining(request.user, **self.validated(RetrainingSerializer)))

    def perform_destroy(self, job: Any) -> None:
        if job.is_done:
            raise InputError("A finished retraining is the record of what its version learnt, so it stays.")
        super().perform_destroy(job)


class Field(APIView):
    @extend_schema(
        parameters=[OpenApiParameter("model", int), OpenApiParameter("period", enum=list(PERIODS))],
        responses=dict,
    )
    def get(self, request: Any) -> Response:
        """Counts by period, version and device, and accuracy against coverage, for models that you edit."""
        form = FieldForm(request.user, request.query_params)
        if not form.is_valid():
            raise ValidationError(form.errors)
        return Response(asdict(form.figures()))
