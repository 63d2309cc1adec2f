"""Starting, correcting and deleting a library, and making a dataset of it."""

import zipfile
from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import IO, Any

from django.contrib.auth.models import User
from django.core.files import File
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models.signals import pre_delete
from django.dispatch import receiver

from apps.datasets.api import add_files
from apps.datasets.clip_data import is_suffix_of
from apps.datasets.importing.entries import Entry
from apps.datasets.importing.sources import Source, clean_path, is_system_file, suffix_of, zip_errors
from apps.datasets.importing.survey import gather
from apps.datasets.labelling import clean
from apps.datasets.models import Dataset, Medium, Upload, UploadedFile
from apps.datasets.workflows import Import
from apps.jobs import lifecycle
from apps.jobs.models import Status
from apps.recognition.library.workflow import JUDGED_FIELDS, SETTLED_FIELDS, TagLibrary
from apps.recognition.models import Library, LibraryRow, Prediction, TrainedModel
from apps.recognition.predicting import checked_dances, predict
from apps.recognition.versions import still_usable
from dancesite.downloads import csv_bytes
from workers.errors import InputError
from workers.motion.reading import Corrections


def holds_several(file: IO[bytes] | File) -> bool:
    """Whether it is a zipped folder. Other ZIPs hold the frames of one clip, or a motion and its skeleton."""
    if suffix_of(file.name or "") != ".zip" or not zipfile.is_zipfile(file):
        return False
    with zip_errors(), zipfile.ZipFile(file) as archive:
        paths = [clean_path(name) for name in archive.namelist() if not name.endswith("/")]
    entries = gather([Source(path, 0, "") for path in paths if not is_system_file(path)])
    clips = [entry for entry in entries if any(is_suffix_of(medium, entry.suffix) for medium in Medium)]
    return len(clips) > 1 and sum(entry.bundled for entry in clips) != 1


def draft_library(
    owner: User, model: TrainedModel | None, fps: float | None, dances: Sequence[str] = (), **options: Any
) -> Library:
    """Without a model, it takes one that suits most of the files."""
    library = Library(kind=TagLibrary.kind, owner=owner, fps=Corrections(fps=fps).fps, **options)
    library.dances = checked_dances(owner, model, dances, own_model=library.own_model)
    if model:
        library.use(model)
    library.save()
    return library


def start_library(
    library: Library, files: Sequence[File], paths: Sequence[str] = (), wait: bool = False
) -> None:
    """With `wait`, more files may follow."""
    try:
        add_files(library, files, paths)
    except Exception:
        library.delete()
        raise
    if not wait:
        lifecycle.start(library)


@transaction.atomic
def judge_again(library: Library, model: TrainedModel, fps: float | None, dances: Sequence[str]) -> None:
    """Corrections stay."""
    library.refresh_from_db(from_queryset=Library.objects.select_for_update())
    if library.is_active:
        raise InputError("The files are still being judged; wait, or cancel that first.")
    library.use(model)
    library.fps, library.dances = Corrections(fps=fps).fps, checked_dances(library.owner, model, dances)
    library.status, library.error, library.progress = Status.DRAFT, "", 0
    library.started_at = library.finished_at = None
    library.stage_from = library.stage_until = 0
    library.save()
    library.steps.all().delete()
    delete_details(library)
    blank = LibraryRow()
    cleared = {name: getattr(blank, name) for name in [*JUDGED_FIELDS, *SETTLED_FIELDS]}
    library.rows.exclude(stored_name="").update(**cleared)
    lifecycle.start(library)


@transaction.atomic
def correct(row: LibraryRow, dance: str) -> None:
    """An empty name takes the correction back. One that the table has keeps the table's spelling."""
    row.refresh_from_db(from_queryset=LibraryRow.objects.select_for_update())
    spellings = {name.casefold(): name for name in dance_names(row.library)}
    if version := row.library.version:
        spellings = {label.casefold(): name for label, name in version.names.items()} | spellings
    row.correction = spellings.get(clean(dance).casefold(), clean(dance))
    row.settle()
    row.save(update_fields=["correction", *SETTLED_FIELDS])


def dance_names(library: Library) -> list[str]:
    """Those of its model, and those in its table."""
    merged = library.version.names.values() if library.version else []
    names = {name for each in merged for name in (each.split(" + ") if library.is_music else [each])}
    names |= set(library.rows.exclude(dance="").order_by().values_list("dance", flat=True).distinct())
    return sorted(names, key=str.casefold)


def prediction_of(row: LibraryRow) -> Prediction:
    """The file judged by itself, with reasons, a track list and a place for feedback."""
    library = row.library
    if row.prediction:
        return row.prediction
    if not (model := still_usable(library.owner, library.version)):
        raise InputError(
            "The model has been deleted or is no longer shared; judge the files again with another."
        )
    if not row.stored_name:
        raise InputError("The file was not kept; classify it by itself.")
    with default_storage.open(row.stored_name) as stored:
        file = File(stored.file, PurePosixPath(stored_path(row)).name)
        row.prediction = predict(library.owner, file, model, row.fps, True, library.dances)
    row.save(update_fields=["prediction"])
    return row.prediction


def stored_path(row: LibraryRow) -> str:
    """Its path, with the suffix of what is kept: a clip of several files is one ZIP."""
    path, suffix = clean_path(row.path), suffix_of(row.stored_name)
    return path if suffix_of(path) == suffix else str(PurePosixPath(path).with_suffix(suffix))


@transaction.atomic
def make_dataset(library: Library, name: str) -> Upload:
    """Queues the import of every file that has a dance. Its field `labelled_by` says who chose that."""
    rows = library.rows.exclude(dance="").exclude(stored_name="").filter(judgement__isnull=False)
    if not (library.is_done and (kept := list(rows.defer("judgement", "tempi")))):
        raise InputError("No file has a dance yet; wait for the table, or choose some dances in it.")
    name = clean(name) or library.name
    User.objects.select_for_update().get(pk=library.owner_id)  # so that a name sent twice makes one dataset
    if Dataset.objects.filter(owner=library.owner, name=name).exists():
        raise InputError(f"You have a dataset called “{name}”; choose another name.")
    dataset = Dataset.objects.create(owner=library.owner, name=name)
    upload = Upload.objects.create(
        kind=Import.kind, owner=library.owner, dataset=dataset, medium=library.medium
    )
    heads = ["file", "label", "labelled_by", *([] if library.is_music else ["fps"])]
    labels = [[stored_path(row), row.dance, "person" if row.correction else "model", row.fps] for row in kept]
    add_files(
        upload, [ContentFile(csv_bytes([heads, *(each[: len(heads)] for each in labels)]))], ["manifest.csv"]
    )
    UploadedFile.objects.bulk_create(
        UploadedFile(
            upload=upload,
            path=stored_path(row),
            stored_name=row.stored_name,
            size=Entry.from_json(row.entry).size,
        )
        for row in kept
    )
    lifecycle.start(upload)
    return upload


def lent_files(library: Library) -> Any:
    """Those that an unfinished import reads where they lie."""
    return UploadedFile.objects.filter(stored_name__startswith=f"{library.folder}/").exclude(
        upload=library.pk
    )


def delete_library(library: Library) -> None:
    if lent_files(library).filter(upload__status__in=[Status.QUEUED, Status.RUNNING]).exists():
        raise InputError(
            "Its files are still being copied into a dataset; delete the table when that is done."
        )
    delete_details(library)
    lifecycle.delete(library)


def delete_details(library: Library) -> None:
    """The results that `prediction_of` made. Each has a copy of its file."""
    for prediction in Prediction.objects.filter(pk__in=library.rows.values("prediction")):
        lifecycle.delete(prediction)


@receiver(pre_delete, sender=Library)
def forget_lent_files(instance: Library, **kwargs: Any) -> None:
    lent_files(instance).delete()  # every backup would miss them
