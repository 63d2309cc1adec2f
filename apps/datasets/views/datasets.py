from itertools import zip_longest

from django.contrib import messages
from django.core.paginator import Paginator
from django.db import IntegrityError, transaction
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize
from django.views.decorators.http import require_POST

from apps.accounts.access import fetch, require_owner
from apps.datasets.correcting import latest_corrections
from apps.datasets.exports import manifest_csv
from apps.datasets.filters import ClipFilter
from apps.datasets.forms import BulkEditForm, DatasetForm
from apps.datasets.labelling import LABEL, Spellings, delete_clips
from apps.datasets.models import Clip, Dataset, Medium, Upload
from apps.datasets.song_checks import SongFindings
from apps.datasets.summary import Summary, summarise
from apps.datasets.undoing import edit_undoably, undo
from apps.jobs.models import Status
from dancesite.downloads import download
from dancesite.editing import edits, valid
from dancesite.template_filters import words
from workers.errors import InputError
from workers.evaluation.fields import fields_for

CLIPS_PER_PAGE = 50
MOST_COLUMNS = 6
MOST_FILTER_VALUES = 200
SUGGESTED_FIELDS: dict[str, tuple[str, ...]] = {
    Medium.MOTION: ("dancer", "choreography"),
    Medium.AUDIO: ("song",),
}


def dataset_list(request: HttpRequest) -> HttpResponse:
    datasets = Dataset.objects.visible_to(request.user).select_related("owner")
    page = Paginator(datasets, 24).get_page(request.GET.get("page"))
    cards = [(dataset, summarise(dataset)) for dataset in page]
    return render(request, "datasets/list.html", {"page": page, "cards": cards})


def new_dataset(request: HttpRequest) -> HttpResponse:
    """The page's script creates the dataset through the API, once there are files to put in it."""
    return render(request, "datasets/new.html")


def dataset(request: HttpRequest, pk: int) -> HttpResponse:
    dataset = fetch(request, Dataset.objects.all(), pk)
    summary = summarise(dataset)
    clips = ClipFilter(request.GET, dataset.clips.defer("details")).qs
    page = Paginator(clips, CLIPS_PER_PAGE).get_page(request.GET.get("page"))
    columns = list(dict.fromkeys([*fields_for("dancer", summary.fields), *summary.fields]))[:MOST_COLUMNS]
    findings = SongFindings(dataset) if dataset.medium == Medium.AUDIO and summary.clips else None
    songs = list(map(findings.song, page)) if findings else []
    context = {
        "dataset": dataset,
        "findings": findings,
        "songs": songs,
        "summary": summary,
        "largest_class": max([summary.unlabelled, *summary.classes.values()]),
        "editable": dataset.can_edit(request.user),
        "imports": dataset.uploads.exclude(status=Status.DRAFT, files=None).order_by("-pk")[:3],
        "corrections": latest_corrections(dataset.corrections.all()),
        "last_edit": dataset.edits.filter(owner=request.user.pk).defer("changes").first(),
        "labels": dict.fromkeys(filter(None, [*summary.classes, request.GET.get("label")])),
        "filters": field_filters(summary, request.GET.getlist("field")),
        "settable": dict.fromkeys([LABEL, *summary.fields, *SUGGESTED_FIELDS.get(dataset.medium, ())]),
        "chosen": request.GET.getlist("field"),
        "page": page,
        "columns": columns,
        "rows": [
            (clip, [clip.fields.get(name, "") for name in columns], song)
            for clip, song in zip_longest(page, songs)
        ],
    }
    return render(request, "datasets/dataset.html", context)


def field_filters(summary: Summary, chosen: list[str]) -> list[tuple[str, list[tuple[str, str]]]]:
    """Each field's values, with the filter for each. A filter in force is listed even if no clip fits it."""
    offered = {
        name: dict.fromkeys(values)
        for name, values in summary.fields.items()
        if len(values) <= MOST_FILTER_VALUES
    }
    for name, _, value in (pair.partition(":") for pair in chosen if pair):
        offered.setdefault(name, {})[value] = None
    return [(name, [(value, f"{name}:{value}") for value in values]) for name, values in offered.items()]


def matching_clips(request: HttpRequest, dataset: Dataset) -> QuerySet[Clip]:
    matching = ClipFilter(request.GET, dataset.clips.all())
    return matching.qs if matching.is_valid() else dataset.clips.none()


def back_to_list(request: HttpRequest, dataset: Dataset) -> HttpResponse:
    """With its filters, unless they no longer fit any clip."""
    filters = request.GET.urlencode() if matching_clips(request, dataset).exists() else ""
    return redirect(f"{dataset.get_absolute_url()}{filters and '?'}{filters}#clips")


def clip_count(count: int) -> str:
    return f"{count:,} clip{pluralize(count)}"


@require_POST
def bulk_edit(request: HttpRequest, pk: int) -> HttpResponse:
    """Acts on the ticked clips or, when asked to, on all that match the filter in the address."""
    dataset = fetch(request, Dataset.objects.all(), pk)
    clips = matching_clips(request, dataset)
    if (listed := request.POST.get("everything")) is None:
        clips = dataset.clips.filter(pk__in=[pk for pk in request.POST.getlist("clip") if pk.isdecimal()])
    elif listed != str(count := clips.count()):
        raise InputError(
            f"The list has changed and now holds {clip_count(count)}. Reload the page to see them."
        )
    if not (ids := set(clips.values_list("pk", flat=True))):
        raise InputError("Tick the clips to change first.")
    if "delete" in request.POST:
        messages.success(request, f"Deleted {clip_count(delete_clips(dataset, clips))}.")
        return back_to_list(request, dataset)
    tags = Spellings(dataset, ignoring=ids).settle(valid(BulkEditForm(request.POST)).tags())
    [(field, value)] = tags.items()
    summary = f"Set {words(field)} to “{value}”" if value else f"Cleared {words(field)}"
    if count := edit_undoably(dataset, request.user, dict.fromkeys(ids, tags), summary):
        messages.success(request, f"Changed {clip_count(count)}.", extra_tags="undoable")
    else:
        messages.info(request, "Nothing was changed: the clips were like that already.")
    return back_to_list(request, dataset)


@require_POST
def undo_edit(request: HttpRequest, pk: int) -> HttpResponse:
    dataset = fetch(request, Dataset.objects.all(), pk)
    number = request.POST.get("edit", "")
    if not (edit := number.isdecimal() and dataset.edits.filter(owner=request.user.pk, pk=number).first()):
        raise InputError("That edit has been undone already, or is too old to undo.")
    restored, left = undo(edit)
    others = f" Left {clip_count(left)} that had been edited since." if left else ""
    messages.success(request, f"Undid the edit of {clip_count(restored)}.{others}")
    return back_to_list(request, dataset)


def settings(request: HttpRequest, pk: int) -> HttpResponse:
    dataset = fetch(request, Dataset.objects.all(), pk)
    require_owner(request, dataset)
    try:
        with transaction.atomic():
            dataset.refresh_from_db(from_queryset=Dataset.objects.select_for_update())
            form = DatasetForm(request.POST or None, instance=dataset)
            if form.is_valid():
                dataset.save(update_fields=edits(form))
                messages.success(request, "Saved.")
                return redirect(dataset)
    except IntegrityError:  # another dataset took the name at the same moment
        form.full_clean()
    return render(request, "datasets/settings.html", {"dataset": dataset, "form": form})


@require_POST
def delete(request: HttpRequest, pk: int) -> HttpResponse:
    dataset = fetch(request, Dataset.objects.all(), pk)
    require_owner(request, dataset)
    dataset.delete()
    messages.success(request, f"Deleted “{dataset}”, with its clips and runs.")
    return redirect("datasets")


def manifest(request: HttpRequest, pk: int) -> HttpResponse:
    return download(manifest_csv(fetch(request, Dataset.objects.all(), pk)), "manifest.csv")


def upload(request: HttpRequest, pk: int) -> HttpResponse:
    upload = fetch(request, Upload.objects.select_related("dataset"), pk)
    notes = sorted(upload.result.get("notes", []), key=lambda note: note["verdict"] != "failed")
    context = {
        "upload": upload,
        "editable": upload.dataset.can_edit(request.user),
        "page": Paginator(notes, 100).get_page(request.GET.get("page")),
    }
    return render(request, "datasets/upload.html", context)
