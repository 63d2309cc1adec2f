from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from apps.datasets.api import add_files
from apps.datasets.labelling import clean
from apps.datasets.models import NAME_LENGTH
from apps.datasets.serializers import FilesSerializer, UploadSerializer
from apps.jobs import lifecycle
from apps.jobs.api import JOB_FIELDS, JobSerializer, JobViewSet
from apps.recognition.api import JudgingSerializer
from apps.recognition.library import tables
from apps.recognition.library.exports import playlists_file, table_file
from apps.recognition.models import Library, LibraryRow
from dancesite.downloads import download


class LibraryRequestSerializer(JudgingSerializer, FilesSerializer):
    name = serializers.CharField(
        max_length=NAME_LENGTH, allow_blank=True, default="", help_text="Default: the folder's."
    )
    own_model = serializers.BooleanField(default=False, help_text="Prefer your newest model to the starter.")
    draft = serializers.BooleanField(default=False, help_text="Wait for more files and `start`.")

    def validate_name(self, name: str) -> str:
        return clean(name)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if not (attrs["file"] or attrs["draft"]):
            raise serializers.ValidationError({"file": "Attach at least one file."})
        return attrs


class LibrarySerializer(JobSerializer):
    model = serializers.IntegerField(
        source="version.model_id", allow_null=True, help_text="Null once deleted."
    )

    class Meta:
        model = Library
        fields = [*JOB_FIELDS, "name", "medium", "model", "dances", "result"]


class LibraryRowSerializer(serializers.ModelSerializer):
    file = serializers.CharField(source="path")
    dances = serializers.ListField(child=serializers.CharField(), help_text="All that it is good for.")

    class Meta:
        model = LibraryRow
        fields = [
            *["number", "file", "dance", "dances", "guess", "correction", "confidence"],
            *["beats_per_minute", "bars_per_minute", "seconds", "message"],
        ]


class RowCorrectionSerializer(serializers.Serializer):
    number = serializers.IntegerField(min_value=1, max_value=2**31 - 1)
    dance = serializers.CharField(
        max_length=NAME_LENGTH, allow_blank=True, help_text="Empty to take it back."
    )


class DatasetNameSerializer(serializers.Serializer):
    name = serializers.CharField(
        max_length=NAME_LENGTH, allow_blank=True, default="", help_text="Default: the library's."
    )


class LibraryViewSet(JobViewSet):
    """Post a folder's files, or a ZIP, to have each classified. Poll it, then read its `rows`."""

    queryset = Library.objects.filter(local_path="").select_related("version").defer("version__weights")
    serializer_class = LibrarySerializer

    @extend_schema(request=LibraryRequestSerializer, responses={201: LibrarySerializer})
    def create(self, request: Any) -> Response:
        given = self.validated(LibraryRequestSerializer)
        files, paths, draft = (given.pop(name) for name in ("file", "path", "draft"))
        library = tables.draft_library(request.user, **given)
        tables.start_library(library, files, paths, wait=draft)
        return Response(self.get_serializer(library).data, status.HTTP_201_CREATED)

    def perform_destroy(self, job: Any) -> None:
        tables.delete_library(job)

    @extend_schema(request=FilesSerializer)
    @action(detail=True, methods=["post"])
    def files(self, request: Request, pk: str) -> Response:
        """Add files to a draft."""
        library, given = self.get_object(), self.validated(FilesSerializer)
        add_files(library, given["file"], given["path"])
        return Response(self.get_serializer(library).data)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def start(self, request: Request, pk: str) -> Response:
        """Judge a draft's files."""
        return self.apply(lifecycle.start)

    @extend_schema(responses=LibraryRowSerializer(many=True))
    @action(detail=True)
    def rows(self, request: Request, pk: str) -> Response:
        """The table, with a row for each file."""
        page = self.paginate_queryset(self.get_object().rows.defer("judgement", "entry", "tempi"))
        return self.get_paginated_response(LibraryRowSerializer(page, many=True).data)

    @extend_schema(request=RowCorrectionSerializer, responses=LibraryRowSerializer)
    @action(detail=True, methods=["post"])
    def correct(self, request: Request, pk: str) -> Response:
        """Say which dance a row is."""
        library, given = self.get_object(), self.validated(RowCorrectionSerializer)
        tables.correct(row := get_object_or_404(library.rows, number=given["number"]), given["dance"])
        return Response(LibraryRowSerializer(row).data)

    @extend_schema(responses={(200, "text/csv"): bytes})
    @action(detail=True)
    def csv(self, request: Request, pk: str) -> Any:
        """The table as CSV."""
        return download(*table_file(self.get_object()))

    @extend_schema(responses={(200, "application/zip"): bytes})
    @action(detail=True)
    def playlists(self, request: Request, pk: str) -> Any:
        """A ZIP with an M3U playlist for each dance."""
        return download(*playlists_file(self.get_object()))

    @extend_schema(request=DatasetNameSerializer, responses={201: UploadSerializer})
    @action(detail=True, methods=["post"])
    def dataset(self, request: Request, pk: str) -> Response:
        """Make a dataset of the rows that have a dance. The answer is its import, to be polled."""
        upload = tables.make_dataset(self.get_object(), self.validated(DatasetNameSerializer)["name"])
        return Response(UploadSerializer(upload).data, status.HTTP_201_CREATED)
