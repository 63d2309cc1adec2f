from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers, status
from rest_framework.response import Response

from apps.accounts.access import EditableRelation, GuardedViewSet, require_owner
from apps.experiments.models import BULKY_FIELDS, Run
from apps.jobs.api import JOB_FIELDS, JobSerializer, JobViewSet
from apps.recognition.models import ModelVersion, Prediction, TrainedModel, Training
from apps.recognition.ordering import create_training, predict
from apps.recognition.versions import install_starters, usable_models


class VersionSerializer(serializers.ModelSerializer):
    class Meta:
        model = ModelVersion
        fields = ["number", "card", "operating_point", "checksum", "created_at"]


class TrainedModelSerializer(serializers.ModelSerializer):
    owner = serializers.CharField(source="owner.username")
    champion = VersionSerializer()

    class Meta:
        model = TrainedModel
        fields = ["id", "name", "medium", "starter", "owner", "champion"]


class TrainedModelViewSet(
    mixins.ListModelMixin, mixins.RetrieveModelMixin, mixins.DestroyModelMixin, GuardedViewSet
):
    queryset = TrainedModel.objects.select_related("champion", "owner").defer("champion__weights")
    serializer_class = TrainedModelSerializer
    filterset_fields = ["name", "medium"]

    def list(self, request: Any, *args: Any, **kwargs: Any) -> Response:
        install_starters()
        return super().list(request)

    def perform_destroy(self, model: TrainedModel) -> None:
        require_owner(self.request, model)
        model.delete()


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


class PredictionRequestSerializer(serializers.Serializer):
    file = serializers.FileField()
    model = UsableModel(
        default=None,
        allow_null=True,
        pk_field=serializers.IntegerField(),
        help_text="Default: the starter model that suits the file.",
    )
    fps = serializers.FloatField(
        default=None, allow_null=True, help_text="For motion files that do not state it."
    )


class PredictionSerializer(JobSerializer):
    model = serializers.IntegerField(source="version.model_id")
    version = serializers.IntegerField(source="version.number")

    class Meta:
        model = Prediction
        fields = [*JOB_FIELDS, "file_name", "model", "version", "result"]


class PredictionViewSet(JobViewSet):
    """Post a file to have it classified. The answer is in `result` at once, or after polling for a video."""

    queryset = Prediction.objects.select_related("version").defer("version__weights")
    serializer_class = PredictionSerializer

    @extend_schema(request=PredictionRequestSerializer, responses={201: PredictionSerializer})
    def create(self, request: Any) -> Response:
        prediction = predict(request.user, **self.validated(PredictionRequestSerializer))
        return Response(self.get_serializer(prediction).data, status.HTTP_201_CREATED)
