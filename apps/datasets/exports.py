from django.http import Http404, HttpRequest, StreamingHttpResponse
from django.http.response import HttpResponseBase

from apps.datasets.files import DatasetFiles
from apps.datasets.importing.manifest import ID_COLUMN
from apps.datasets.models import Clip, Dataset, Medium
from apps.datasets.summary import summarise
from apps.datasets.video import WEB_COPY
from dancesite.downloads import attachment, csv_bytes, download, stored_file
from workers.motion.exports import csv_lines, npz_bytes
from workers.motion.motion import Motion
from workers.motion.storage import frames_of


def manifest_csv(dataset: Dataset) -> bytes:
    """Every clip's label and fields, to be edited in a spreadsheet and uploaded again."""
    names = list(summarise(dataset).fields)
    rows = [
        [path, label, *(fields.get(name, "") for name in names), pk]
        for pk, path, label, fields in dataset.clips.values_list("pk", "path", "label", "fields")
    ]
    return csv_bytes([["file", "label", *names, ID_COLUMN], *rows])


def original_file(request: HttpRequest, clip: Clip) -> HttpResponseBase:
    name = DatasetFiles(clip.dataset).original(clip.checksum, clip.suffix)
    return stored_file(request, name, clip.path.rpartition("/")[2])


def video_file(request: HttpRequest, clip: Clip) -> HttpResponseBase:
    """The clip's video in a form that browsers play."""
    if "video" not in clip.details:
        raise Http404
    suffix = WEB_COPY if clip.details["video"]["copied"] else clip.suffix
    shown_as = ".webm" if suffix in (".webm", ".mkv") else ".mp4"
    return stored_file(
        request, DatasetFiles(clip.dataset).original(clip.checksum, suffix), clip.name + shown_as
    )


def opened_motion(clip: Clip) -> Motion:
    if clip.dataset.medium != Medium.MOTION:
        raise Http404
    return DatasetFiles(clip.dataset).opened(clip.content)


def clip_motion(clip: Clip) -> Motion:
    return frames_of(opened_motion(clip), slice(None))


def finished_motion(clip: Clip) -> Motion:
    """An export states its frame rate as a fact, so a provisional one must not get out."""
    if "fps" in clip.questions:
        raise Http404("The clip has no frame rate yet; give it one first.")
    return clip_motion(clip)


def motion_csv(clip: Clip) -> HttpResponseBase:
    return StreamingHttpResponse(csv_lines(finished_motion(clip)), headers=attachment(f"{clip.name}.csv"))


def motion_npz(clip: Clip) -> HttpResponseBase:
    return download(npz_bytes(finished_motion(clip)), f"{clip.name}.npz")
