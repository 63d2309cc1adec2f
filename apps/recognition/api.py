from dataclasses import asdict
from typing import Any

from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import mixins, serializers, status
from rest_framework.decorators import action
from rest_framework.exceptions import NotFound
from rest_framework.response import Response

from apps.accounts.access import EditableRelation, require_owner
from apps.accounts.sharing import SharedViewSet
from apps.datasets.models import NAME_LENGTH, Medium
from apps.experiments.models import BULKY_FIELDS, Run
from apps.jobs.api import JOB_FIELDS, JobSerializer, JobViewSet
from apps.recognition.models import ModelVersion, Prediction, TrainedModel, Training
from apps.recognition.operating_points import finished_sweeps, set_operating_point, set_threshold
from apps.recognition.predicting import predict
from apps.recognition.reports import track_list
from apps.recognition.training import create_training
from apps.recognition.versions import (
    install_starters,
    tick_dances,
    upload_version,
    usable_models,
    version_file,
)
from dancesite.downloads import download
from workers.cards import Card
from workers.errors import InputError


class VersionSerializer(serializers.ModelSerializer):
    card = serializers.SerializerMethodField()

    class Meta:
        model = ModelVersion
        fields = ["number", "card", "operating_point", "checksum", "created_at"]

    def get_card(self, version: ModelVersion) -> dict[str, Any]:
        return asdict(Card.from_json(version.card))


class TrainedModelSerializer(serializers.ModelSerializer):
    owner = serializers.CharField(source="owner.username")
    champion = VersionSerializer()

    class Meta:
        model = TrainedModel
        fields = ["id", "name", "medium", "starter", "owner", "champion", "public_path", "tonight"]


class ModelUploadSerializer(serializers.Serializer):
    file = serializers.FileField(help_text="Saved in Python, or downloaded from a model.")
    name = serializers.CharField(
        default="",
        allow_blank=True,
        max_length=NAME_LENGTH,
        help_text="Default: the file's. The name of a model that you have adds a version, to be promoted.",
    )


class UploadedModelSerializer(TrainedModelSerializer):
    version = serializers.SerializerMethodField(help_text="The number of the version that was added.")

    class Meta(TrainedModelSerializer.Meta):
        fields = [*TrainedModelSerializer.Meta.fields, "version"]

    def get_version(self, model: TrainedModel) -> int:
        return self.context["number"]


class PublishingSerializer(serializers.Serializer):
    published = serializers.BooleanField()
    tonight = serializers.ListField(
        child=serializers.CharField(), required=False, help_text="The dances played tonight. Empty for all."
    )


class ThresholdSerializer(serializers.Serializer):
    threshold = serializers.FloatField(
        min_value=0, max_value=1, allow_null=True, help_text="See the card's `trade_offs`. Null resets it."
    )


class OperatingPointSerializer(serializers.Serializer):
    sweep = EditableRelation(queryset=finished_sweeps(), pk_field=serializers.IntegerField())
    point = serializers.IntegerField(help_text="An index into the `points` of the sweep's result.")


class TrainedModelViewSet(
    mixins.ListModelMixin, mixins.RetrieveModelMixin, mixins.DestroyModelMixin, SharedViewSet
):
    queryset = TrainedModel.objects.select_related("champion", "owner").defer("champion__weights")
    serializer_class = TrainedModelSerializer
    filterset_fields = ["name", "medium"]

    def list(self, request: Any, *args: Any, **kwargs: Any) -> Response:
        install_starters()
        return super().list(request)

    @extend_schema(request=ModelUploadSerializer, responses={201: UploadedModelSerializer})
    def create(self, request: Any) -> Response:
        """Upload a model file, as a new model or as a further version of one."""
        if len(request.FILES.getlist("file")) > 1:
            raise InputError("A model is one file; send a request for each.")
        version = upload_version(request.user, **self.validated(ModelUploadSerializer))
        model = self.get_queryset().get(pk=version.model_id)
        uploaded = UploadedModelSerializer(model, context={"number": version.number})
        return Response(uploaded.data, status.HTTP_201_CREATED)

    @extend_schema(
        parameters=[OpenApiParameter("version", int, description="Its number. Default: the one in use.")],
        responses={(200, "application/octet-stream"): bytes},
    )
    @action(detail=True)
    def download(self, request: Any, pk: str) -> Any:
        """One version with its card and thresholds, as a file that Python loads."""
        model = self.get_object()
        number = request.query_params.get("version", str(model.champion.number))
        for version in model.versions.defer("weights"):
            if str(version.number) == number:
                return download(*version_file(version))
        raise NotFound("The model has no such version.")

    @extend_schema(request=PublishingSerializer)
    @action(detail=True, methods=["post"])
    def publish(self, request: Any, pk: str) -> Response:
        """Give a music model a link that needs no account, or withdraw the link for good."""
        model = self.get_object()
        require_owner(request, model)
        if model.medium != Medium.AUDIO:
            raise InputError("Only a music model can be published; share this one instead.")
        given = self.validated(PublishingSerializer)
        if "tonight" in given:
            tick_dances(model, given["tonight"])
        model.set_published(given["published"])
        return Response(self.get_serializer(model).data)

    @extend_schema(request=ThresholdSerializer)
    @action(detail=True, methods=["post"])
    def threshold(self, request: Any, pk: str) -> Response:
        """Make the version in use answer from this confidence."""
        model = self.get_object()
        set_threshold(model.champion, **self.validated(ThresholdSerializer))
        return Response(self.get_serializer(model).data)

    @extend_schema(request=OperatingPointSerializer)
    @action(detail=True, methods=["post"], url_path="operating-point")
    def operating_point(self, request: Any, pk: str) -> Response:
        """Make it answer at one point of a threshold sweep."""
        set_operating_point(
            request.user, model=self.get_object().pk, **self.validated(OperatingPointSerializer)
        )
        return Response(self.get_serializer(self.get_object()).data)


class TrainingSerializer(JobSerializer):
    run = EditableRelation(queryset=Run.objects.defer(*BULKY_FIELDS))

    class Meta:
        model = Training
        read_only_fields = [*JOB_FIELDS, "result"]
        fields = ["run", "model_name", *read_only_fields]


class TrainingViewSet(JobViewSet):
    """Train a default-recipe run on all its clips. The result names the model and its new version."""

    queryset = Training.objects.all()
    serializer_class = TrainingSerializer

    @extend_schema(responses={201: TrainingSerializer})
    def create(self, request: Any) -> Response:
        given = self.validated(TrainingSerializer)
        return self.queue(create_training(request.user, given["run"], given["model_name"]))


class UsableModel(serializers.PrimaryKeyRelatedField):
    def get_queryset(self) -> Any:
        return usable_models(self.context["request"].user)


class JudgingSerializer(serializers.Serializer):
    model = UsableModel(
        default=None,
        allow_null=True,
        pk_field=serializers.IntegerField(),
        help_text="Default: the starter model that suits what is sent.",
    )
    fps = serializers.FloatField(
        default=None, allow_null=True, help_text="For motion files that do not state it."
    )
    dances = serializers.ListField(
        child=serializers.CharField(allow_blank=True),
        default=list,
        help_text="The dances played tonight, repeated or between commas. Default: all of the model's.",
    )


class PredictionRequestSerializer(JudgingSerializer):
    file = serializers.FileField()
    keep_audio = serializers.BooleanField(default=False, help_text="Otherwise music is deleted once judged.")


class PredictionSerializer(JobSerializer):
    model = serializers.IntegerField(
        source="version.model_id", allow_null=True, help_text="Null once deleted."
    )
    version = serializers.IntegerField(source="version.number", allow_null=True)

    class Meta:
        model = Prediction
        fields = [*JOB_FIELDS, "file_name", "model", "version", "result"]


class PredictionViewSet(JobViewSet):
    """Post a file to have it classified. The answer is in `result`; poll until `status` is done."""

    queryset = Prediction.objects.select_related("version").defer("version__weights")
    serializer_class = PredictionSerializer

    @extend_schema(request=PredictionRequestSerializer, responses={201: PredictionSerializer})
    def create(self, request: Any) -> Response:
        if len(request.FILES.getlist("file")) > 1:
            raise InputError("A prediction is of one file; send several to libraries/.")
        prediction = predict(request.user, **self.validated(PredictionRequestSerializer))
        return Response(self.get_serializer(prediction).data, status.HTTP_201_CREATED)

    @extend_schema(responses={(200, "text/csv"): bytes})
    @action(detail=True)
    def tracks(self, request: Any, pk: str) -> Any:
        """The songs of a recording, as CSV."""
        return download(*track_list(self.get_object(), "csv"))

    @extend_schema(responses={(200, "application/x-cue"): bytes})
    @action(detail=True)
    def cue(self, request: Any, pk: str) -> Any:
        """The songs of a recording, as a cue sheet."""
        return download(*track_list(self.get_object(), "cue"))
