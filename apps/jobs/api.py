"""What the endpoints of every kind of job share."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers, status
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from apps.accounts.access import GuardedViewSet
from apps.jobs import lifecycle
from apps.jobs.models import Job

JOB_FIELDS = [
    "id",
    "status",
    "activity",
    "progress",
    "seconds_left",
    "error",
    "created_at",
    "started_at",
    "finished_at",
]


class JobSerializer(serializers.ModelSerializer):
    seconds_left = serializers.FloatField(read_only=True, allow_null=True)


class JobViewSet(mixins.ListModelMixin, mixins.RetrieveModelMixin, mixins.DestroyModelMixin, GuardedViewSet):
    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def cancel(self, request: Request, pk: str) -> Response:
        """Stop the work. What was finished is kept."""
        return self.apply(lifecycle.cancel)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def retry(self, request: Request, pk: str) -> Response:
        """Carry on after a failure or a cancellation."""
        return self.apply(lifecycle.retry)

    def perform_destroy(self, job: Job) -> None:
        lifecycle.delete(job)

    def queue(self, draft: Job) -> Response:
        lifecycle.start(draft)
        return Response(self.get_serializer(draft).data, status.HTTP_201_CREATED)

    def apply(self, change: Any) -> Response:
        job: Job = self.get_object()
        change(job)
        job.refresh_from_db()
        return Response(self.get_serializer(job).data)
