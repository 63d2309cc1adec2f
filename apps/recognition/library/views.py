"""A library's page: its table, and what is done with it."""

from collections import Counter
from typing import Any

from django.core.files.storage import default_storage
from django.core.paginator import Paginator
from django.db.models import F, TextField, Value
from django.db.models.functions import Lower, NullIf
from django.http import Http404, HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.views.decorators.http import require_POST

from apps.accounts.access import SignedInRequest, fetch
from apps.datasets.playback import playback
from apps.jobs.views import job_urls
from apps.recognition.forms import ClassifyForm
from apps.recognition.judging import NO_RATE
from apps.recognition.library import exports, tables
from apps.recognition.models import Library, LibraryRow
from apps.recognition.versions import still_usable, usable_models
from apps.recognition.views.predictions import asked_model, tonight
from dancesite import storage
from dancesite.downloads import download, stored_file
from dancesite.editing import valid
from workers.audio.decoding import read_sound
from workers.audio.sound import sound_to_wav
from workers.errors import InputError
from workers.motion.storage import motion_from_bytes
from workers.music.recordings import SONG_SECONDS

ROWS_PER_PAGE = 100
ORDERS: dict[str, Any] = {
    "file": F("number"),
    "dance": NullIf(Lower("dance"), Value(""), output_field=TextField()),
    "tempo": F("beats_per_minute"),
    "confidence": F("confidence"),
}


def fetch_library(request: HttpRequest, pk: int) -> Library:
    libraries = Library.objects.filter(local_path="").select_related("version__model")
    return fetch(request, libraries.defer("version__weights"), pk)


def fetch_row(request: HttpRequest, pk: int, number: int) -> LibraryRow:
    return get_object_or_404(fetch_library(request, pk).rows, number=number)


def library(request: SignedInRequest, pk: int) -> HttpResponse:
    """Posting to it judges the same files again."""
    library = fetch_library(request, pk)
    model = still_usable(request.user, library.version)
    models = usable_models(request.user).filter(medium=library.medium)
    data = request.POST if request.method == "POST" else None
    form = ClassifyForm(models, data, initial={"model": model, "fps": library.fps}).for_judging_again()
    form.fields["fps"].help_text = "For the files that do not say."
    if form.is_bound:
        given = valid(form).cleaned_data
        if not (chosen := given["model"] or model):
            raise InputError("Choose a model.")
        tables.judge_again(library, chosen, given["fps"], given["dances"])
        return redirect(library)

    judged = library.rows.exclude(message="")
    sort = request.GET.get("sort", "")
    sort = sort if sort.removeprefix("-") in ORDERS else "file"
    key = ORDERS[sort.removeprefix("-")]
    rows = judged.order_by((key.desc if sort.startswith("-") else key.asc)(nulls_last=True), "number")
    if "dance" in request.GET:
        rows = rows.filter(dance=request.GET["dance"].replace("\0", ""))
    counts = Counter(judged.values_list("dance", flat=True))
    without_dance = counts.pop("", 0)
    context = {
        "library": library,
        "form": form,
        "tonight": tonight(asked_model(request, models) or model, library.dances),
        "page": Paginator(rows.defer("judgement", "entry", "tempi"), ROWS_PER_PAGE).get_page(
            request.GET.get("page")
        ),
        "headings": headings(library, sort),
        "names": tables.dance_names(library),
        "counts": counts.most_common(),
        "with_dance": counts.total(),
        "without_dance": without_dance,
        "judged": counts.total() + without_dance,
        "lacks_rate": judged.filter(message=NO_RATE).exists(),
    }
    return render(request, "recognition/library.html", context)


def headings(library: Library, sort: str) -> list[tuple[str, str, str]]:
    """Each column's title, the `sort` that a click on it asks for, and its `aria-sort`."""
    titles = (
        {"file": "Song", "dance": "Dance", "tempo": "Tempo"}
        if library.is_music
        else {"file": "File", "dance": "Style"}
    )
    return [
        (
            title,
            f"-{name}" if sort == name else name,
            {name: "ascending", f"-{name}": "descending"}.get(sort, ""),
        )
        for name, title in (titles | {"confidence": "Confidence"}).items()
    ]


@require_POST
def correct(request: HttpRequest, pk: int, number: int) -> HttpResponse:
    tables.correct(fetch_row(request, pk, number), request.POST.get("dance", ""))
    return HttpResponse(status=204)


@require_POST
def details(request: HttpRequest, pk: int, number: int) -> HttpResponse:
    return redirect(tables.prediction_of(fetch_row(request, pk, number)))


def sound(request: HttpRequest, pk: int, number: int) -> HttpResponseBase:
    """The song as it was sent or, with `playable`, as every browser plays it."""
    row = fetch_row(request, pk, number)
    if not (row.library.is_music and row.seconds and row.stored_name):
        raise Http404
    if "playable" not in request.GET:
        return stored_file(request, row.stored_name, row.file_name)
    if not default_storage.exists(name := f"{row.library.folder}/{row.number}/sound.wav"):
        with storage.local_path(row.stored_name) as original:
            storage.write_bytes(name, sound_to_wav(read_sound(original, first_seconds=SONG_SECONDS)))
    return stored_file(request, name, "sound.wav")


def motion(request: HttpRequest, pk: int, number: int) -> HttpResponse:
    row = fetch_row(request, pk, number)
    if not default_storage.exists(row.stored_clip):
        raise Http404
    return playback(request, {row.file_name: motion_from_bytes(storage.read_bytes(row.stored_clip))})


def table_csv(request: HttpRequest, pk: int) -> HttpResponse:
    return download(*exports.table_file(fetch_library(request, pk)))


def playlists(request: HttpRequest, pk: int) -> HttpResponse:
    return download(*exports.playlists_file(fetch_library(request, pk)))


@require_POST
def make_dataset(request: HttpRequest, pk: int) -> HttpResponse:
    return redirect(tables.make_dataset(fetch_library(request, pk), request.POST.get("name", "")).dataset)


@require_POST
def delete(request: HttpRequest, pk: int) -> HttpResponse:
    tables.delete_library(fetch_library(request, pk))
    return redirect("classify")


urlpatterns = [
    path("libraries/<int:pk>/", library, name="library"),
    path("libraries/<int:pk>/table.csv", table_csv, name="library-csv"),
    path("libraries/<int:pk>/playlists.zip", playlists, name="library-playlists"),
    path("libraries/<int:pk>/dataset/", make_dataset, name="library-dataset"),
    path("libraries/<int:pk>/delete/", delete, name="delete-library"),
    path("libraries/<int:pk>/<int:number>/correct/", correct, name="correct-row"),
    path("libraries/<int:pk>/<int:number>/details/", details, name="row-details"),
    path("libraries/<int:pk>/<int:number>/sound", sound, name="row-sound"),
    path("libraries/<int:pk>/<int:number>/motion.json", motion, name="row-motion"),
    *job_urls("libraries", Library),
]
