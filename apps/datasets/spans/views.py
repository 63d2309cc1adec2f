"""What the editor on a clip's page does with whole files and tiers. Single spans go through the API."""

from typing import Any

from django.contrib import messages
from django.http import Http404, HttpRequest
from django.http.response import HttpResponseBase
from django.shortcuts import redirect
from django.template.defaultfilters import pluralize
from django.views.decorators.http import require_POST

from apps.accounts.access import fetch
from apps.datasets.exports import opened_motion
from apps.datasets.models import Clip, Dataset
from apps.datasets.playback import playback
from apps.datasets.spans import editing
from apps.datasets.spans.files import dataset_table, export_spans, import_upload
from apps.datasets.views.clips import fetch_clip
from dancesite.downloads import download
from workers.errors import InputError, naming
from workers.names import printable
from workers.spans.excerpts import excerpt


def clip_download(clip: Clip, suffix: str) -> HttpResponseBase:
    try:
        return download(export_spans(clip, f".{suffix}"), f"{clip.name}.{suffix}")
    except InputError as error:
        raise Http404(str(error)) from error


def dataset_download(dataset: Dataset) -> HttpResponseBase:
    return download(b"".join(dataset_table(dataset)), "spans.csv")


def clip_spans(request: HttpRequest, pk: int, suffix: str) -> HttpResponseBase:
    return clip_download(fetch_clip(request, pk), suffix)


def dataset_spans(request: HttpRequest, pk: int) -> HttpResponseBase:
    return dataset_download(fetch(request, Dataset.objects.all(), pk))


def excerpt_motion(request: HttpRequest, pk: int, start: int, stop: int) -> HttpResponseBase:
    """For a player of these frames of the untrimmed clip."""
    clip = fetch_clip(request, pk)
    motion = excerpt(opened_motion(clip), max(start - clip.first_frame, 0), max(stop - clip.first_frame, 0))
    if not motion.frames:
        raise Http404
    return playback(request, {clip.name: motion})


def back_to_spans(request: HttpRequest, clip: Clip, outcome: object) -> HttpResponseBase:
    messages.success(request, str(outcome))
    return redirect(f"{clip.get_absolute_url()}#spans")


def spans_counted(count: int) -> str:
    return f"{count:,} span{pluralize(count)}"


@require_POST
def import_file(request: HttpRequest, pk: int) -> HttpResponseBase:
    clip = fetch_clip(request, pk)
    file: Any = request.FILES.get("file")
    if not file:
        raise InputError("Choose a file.")
    with naming(file.name):
        return back_to_spans(request, clip, import_upload(clip, file, replace="replace" in request.POST))


@require_POST
def edit_tier(request: HttpRequest, pk: int) -> HttpResponseBase:
    clip, tier = fetch_clip(request, pk), printable(request.POST.get("tier", ""))
    if "delete" in request.POST:
        return back_to_spans(request, clip, f"Deleted {spans_counted(editing.delete_tier(clip, tier))}.")
    if not (name := request.POST.get("name", "").strip()):
        raise InputError("Type the tier's new name.")
    return back_to_spans(request, clip, f"Moved {spans_counted(editing.rename_tier(clip, tier, name))}.")


@require_POST
def answer_proposals(request: HttpRequest, pk: int) -> HttpResponseBase:
    clip = fetch_clip(request, pk)
    if "dismiss" in request.POST:
        return back_to_spans(request, clip, f"Dismissed {spans_counted(editing.dismiss_proposals(clip))}.")
    added = editing.accept_proposals(clip)
    left_out = f" {added.left_out:,} lay where there were spans already." if added.left_out else ""
    return back_to_spans(request, clip, f"Accepted {spans_counted(len(added.spans))}.{left_out}")
