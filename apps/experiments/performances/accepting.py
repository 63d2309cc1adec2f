"""Accepting a run's motifs as spans of its clips."""

from collections import defaultdict

from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest
from django.http.response import HttpResponseBase
from django.shortcuts import redirect
from django.urls import path
from django.views.decorators.http import require_POST
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from apps.accounts.access import GuardedViewSet, fetch
from apps.datasets.models import Origin
from apps.datasets.spans.api import Destination, ImportedSerializer
from apps.datasets.spans.files import Clock, Imported, import_spans
from apps.datasets.spans.views import back_to_spans
from apps.experiments.models import Run
from apps.experiments.performances.motifs import NamedPassage, passages_of
from workers.errors import InputError
from workers.spans.span import TimedSpan


@transaction.atomic
def accept_motifs(run: Run, level: int | None = None, tier: str = "", replace: bool = False) -> Imported:
    """Each passage lands on the frames that the run saw, whatever has been trimmed or corrected since."""
    by_clip: dict[int, list[NamedPassage]] = defaultdict(list)
    for passage in passages_of(run, level):
        by_clip[passage.clip.id].append(passage)
    if not (clips := run.dataset.clips.in_bulk(by_clip)):
        raise InputError("The run's clips have been deleted since; start a new run.")
    total = Imported()
    for pk, clip in sorted(clips.items()):
        first = by_clip[pk][0]
        clock = Clock(first.clip.corrections.get("trim", [0])[0], first.fps)
        spans = [TimedSpan(each.start, each.stop, each.name, tier) for each in by_clip[pk]]
        total += import_spans(clip, spans, clock, Origin.MOTIFS, replace=replace)
    return total


class AcceptingSerializer(Destination):
    level = serializers.IntegerField(default=None, allow_null=True, help_text="Default: the run's choice.")


@require_POST
def accept(request: HttpRequest, pk: int) -> HttpResponseBase:
    run, given = fetch(request, Run.objects.all(), pk), AcceptingSerializer(data=request.POST)
    if not given.is_valid():
        raise InputError("Give the tier a name of at most 200 characters.")
    accepted = accept_motifs(run, **given.validated_data)
    if len(run.clips) == 1:
        return back_to_spans(request, run.dataset.clips.get(pk=run.clips[0]["id"]), accepted)
    messages.success(request, f"{accepted} They are on each clip's page.")
    return redirect(run)


class AcceptingViewSet(GuardedViewSet):
    queryset = Run.objects.all()

    @extend_schema(request=AcceptingSerializer, responses=ImportedSerializer)
    def accept(self, request: Request, pk: str) -> Response:
        """Make the passages of its motifs spans of its clips."""
        return Response(accept_motifs(self.get_object(), **self.validated(AcceptingSerializer)).to_json())


urlpatterns = [
    path("runs/<int:pk>/accept-motifs/", accept, name="run-accept-motifs"),
    path("api/v1/runs/<int:pk>/accept-motifs/", AcceptingViewSet.as_view({"post": "accept"})),
]
