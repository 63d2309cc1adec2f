import uuid
from collections.abc import Sequence
from typing import Any

from django.core.files import File
from django.core.files.storage import default_storage
from django.db import transaction
from django.http.response import HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema, inline_serializer
from rest_framework import mixins, serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.viewsets import ModelViewSet

from apps.accounts.access import GuardedViewSet, require_owner
from apps.accounts.sharing import SharedViewSet
from apps.datasets.correcting import draft_correction, waiting_for
from apps.datasets.exports import manifest_csv, motion_csv, motion_npz, original_file, video_file
from apps.datasets.feature_export import dataset_features
from apps.datasets.filters import ClipFilter, JobFilter
from apps.datasets.importing.sources import clean_path, suffix_of
from apps.datasets.label_sources import label_from_field, label_from_names
from apps.datasets.labelling import clean, delete_clips, edit_clips
from apps.datasets.models import Clip, Correction, Dataset, Upload, UploadedFile
from apps.datasets.serializers import (
    BulkEditSerializer,
    ClipSerializer,
    CorrectionSerializer,
    DatasetSerializer,
    FilesSerializer,
    LabelFieldSerializer,
    NamePartsSerializer,
    NamesReadSerializer,
    UploadSerializer,
    tags_in,
)
from apps.datasets.workflows import Import
from apps.jobs import lifecycle
from apps.jobs.api import JobViewSet
from apps.jobs.models import Job, Status
from dancesite import storage
from dancesite.downloads import download
from workers.errors import InputError


def own_clips(dataset: Dataset, clips: list[int]) -> list[int]:
    if strangers := set(clips) - set(dataset.clips.values_list("pk", flat=True)):
        raise InputError(f"The dataset has no clip {min(strangers)}.")
    return clips


class DatasetViewSet(SharedViewSet, ModelViewSet):
    queryset = Dataset.objects.select_related("owner")
    serializer_class = DatasetSerializer
    filterset_fields = ["name", "medium"]

    def perform_create(self, serializer: Any) -> None:
        serializer.save(owner=self.request.user)

    def perform_update(self, serializer: Any) -> None:
        require_owner(self.request, serializer.instance)
        serializer.save()

    @extend_schema(responses={(200, "text/csv"): OpenApiTypes.BINARY})
    @action(detail=True)
    def manifest(self, request: Request, pk: str) -> HttpResponseBase:
        """Every clip's label and fields as CSV. Upload an edited copy to apply it."""
        return download(manifest_csv(self.get_object()), "manifest.csv")

    @extend_schema(responses={(200, "text/csv"): OpenApiTypes.BINARY})
    @action(detail=True)
    def features(self, request: Request, pk: str) -> HttpResponseBase:
        """The default style recipe's features as CSV, with a row for each clip and each of its windows."""
        return dataset_features(self.get_object(), "features.csv")

    @extend_schema(responses={(200, "text/csv"): OpenApiTypes.BINARY})
    @action(detail=True, url_path="feature-columns")
    def feature_columns(self, request: Request, pk: str) -> HttpResponseBase:
        """The unit and meaning of each column of the features, as CSV."""
        return dataset_features(self.get_object(), "feature_columns.csv")

    @extend_schema(responses=inline_serializer("Changed", {"changed": serializers.IntegerField()}))
    @action(detail=True, methods=["post"], url_path="edit-clips", serializer_class=BulkEditSerializer)
    def edit_clips(self, request: Request, pk: str) -> Response:
        """Give many of the dataset's clips the same label or fields."""
        dataset, edit = self.get_object(), self.validated(BulkEditSerializer)
        return Response({"changed": edit_clips(dataset, own_clips(dataset, edit["clips"]), tags_in(edit))})

    @extend_schema(responses=NamesReadSerializer)
    @action(detail=True, methods=["post"], url_path="label-from-names", serializer_class=NamePartsSerializer)
    def label_from_names(self, request: Request, pk: str) -> Response:
        """Read labels and fields from every clip's path, after one example."""
        dataset, given = self.get_object(), self.validated(NamePartsSerializer)
        return Response(label_from_names(dataset, request.user, **given))

    @extend_schema(responses=inline_serializer("Labelled", {"changed": serializers.IntegerField()}))
    @action(detail=True, methods=["post"], url_path="label-from-field", serializer_class=LabelFieldSerializer)
    def label_from_field(self, request: Request, pk: str) -> Response:
        """Make a field the label of the clips that have none, as an import's `label_choices` asks."""
        dataset, given = self.get_object(), self.validated(LabelFieldSerializer)
        return Response({"changed": label_from_field(dataset, request.user, given["field"])})

    @extend_schema(request=None)
    @action(detail=True, methods=["post"], url_path="forget-manifests")
    def forget_manifests(self, request: Request, pk: str) -> Response:
        """Drop the rows of manifests that wait for their files."""
        dataset = self.get_object()
        dataset.waiting_manifests.all().delete()
        return Response(self.get_serializer(dataset).data)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"], url_path="forget-answers")
    def forget_answers(self, request: Request, pk: str) -> Response:
        """Have later uploads asked for their rate and joint names again."""
        dataset = self.get_object()
        dataset.answers = {}
        dataset.save(update_fields=["answers"])
        return Response(self.get_serializer(dataset).data)


class ClipViewSet(
    mixins.ListModelMixin,
    mixins.RetrieveModelMixin,
    mixins.UpdateModelMixin,
    mixins.DestroyModelMixin,
    GuardedViewSet,
):
    queryset = Clip.objects.all()
    serializer_class = ClipSerializer
    filterset_class = ClipFilter

    @transaction.atomic
    def perform_update(self, serializer: Any) -> None:
        clip = serializer.instance
        Clip.objects.filter(pk=clip.pk).update(name=clean(serializer.validated_data.get("name", clip.name)))
        edit_clips(clip.dataset, [clip.pk], tags_in(serializer.validated_data))
        clip.refresh_from_db()

    def perform_destroy(self, clip: Clip) -> None:
        delete_clips(clip.dataset, Clip.objects.filter(pk=clip.pk))

    @extend_schema(responses={(200, "*/*"): OpenApiTypes.BINARY})
    @action(detail=True)
    def original(self, request: Request, pk: str) -> HttpResponseBase:
        """The file as it was uploaded."""
        return original_file(request, self.get_object())

    @extend_schema(responses={(200, "*/*"): OpenApiTypes.BINARY})
    @action(detail=True)
    def video(self, request: Request, pk: str) -> HttpResponseBase:
        """The video that it was tracked in, in a form that browsers play."""
        return video_file(request, self.get_object())

    @extend_schema(responses={(200, "text/csv"): OpenApiTypes.BINARY})
    @action(detail=True)
    def csv(self, request: Request, pk: str) -> HttpResponseBase:
        """The motion as it is now, with a row for each frame."""
        return motion_csv(self.get_object())

    @extend_schema(responses={(200, "application/octet-stream"): OpenApiTypes.BINARY})
    @action(detail=True)
    def npz(self, request: Request, pk: str) -> HttpResponseBase:
        """The motion as it is now, as a NumPy archive."""
        return motion_npz(self.get_object())


class CorrectionViewSet(JobViewSet):
    """Answers to questions about clips, and corrections to them. Poll one until its status is `done`."""

    queryset = Correction.objects.all()
    serializer_class = CorrectionSerializer
    filterset_class = JobFilter

    def create(self, request: Request) -> Response:
        given = self.validated(CorrectionSerializer)
        dataset, changes = given["dataset"], given["changes"]
        clips = (
            own_clips(dataset, given["clips"])
            if "clips" in given
            else waiting_for(dataset, changes, given["layout"])
        )
        return self.queue(
            draft_correction(request.user, dataset, clips, changes, given.get("remember", False))
        )


class UploadViewSet(mixins.CreateModelMixin, JobViewSet):
    """Imports. Post files to start one, then poll it until its status is `done`."""

    queryset = Upload.objects.all()
    serializer_class = UploadSerializer
    filterset_class = JobFilter

    def perform_create(self, serializer: Any) -> None:
        files, paths, draft = (serializer.validated_data.pop(name) for name in ("file", "path", "draft"))
        upload = serializer.save(kind=Import.kind, owner=self.request.user)
        try:
            add_files(upload, files, paths)
        except Exception:
            upload.delete()
            raise
        if not draft:
            lifecycle.start(upload)

    @extend_schema(request=FilesSerializer, responses=UploadSerializer)
    @action(detail=True, methods=["post"])
    def files(self, request: Request, pk: str) -> Response:
        """Add files to a draft."""
        upload, given = self.get_object(), self.validated(FilesSerializer)
        add_files(upload, given["file"], given["path"])
        return Response(self.get_serializer(upload).data)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def start(self, request: Request, pk: str) -> Response:
        """Import a draft's files."""
        return self.apply(lifecycle.start)


def add_files(upload: Job, files: Sequence[File], paths: Sequence[str] = ()) -> None:
    """`paths` keeps the folders, which a multipart file name loses."""
    if paths and len(paths) != len(files):
        raise InputError("Give one path for each file, or none.")
    rows = []
    for file, given in zip(files, paths or [file.name or "" for file in files], strict=True):
        path = clean_path(given) or "unnamed"
        name = default_storage.save(f"{upload.folder}/{uuid.uuid4().hex}{suffix_of(path)}", file)
        rows.append(UploadedFile(upload=upload, path=path, sent_path=given, stored_name=name, size=file.size))
    storage.make_durable(row.stored_name for row in rows)
    with transaction.atomic():
        if not Job.objects.select_for_update().filter(pk=upload.pk, status=Status.DRAFT).exists():
            raise InputError("The work on this upload has already started; make a new upload for more files.")
        UploadedFile.objects.bulk_create(rows)
