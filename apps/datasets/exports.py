from django.http import HttpRequest
from django.http.response import HttpResponseBase

from apps.datasets.files import DatasetFiles
from apps.datasets.importing.manifest import ID_COLUMN
from apps.datasets.models import Clip, Dataset
from apps.datasets.summary import summarise
from dancesite.downloads import csv_bytes, stored_file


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
