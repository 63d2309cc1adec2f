"""Accepting files. Once a request returns, they are on disk and in the database."""

import uuid
from collections.abc import Sequence

from django.core.files import File
from django.core.files.storage import default_storage
from django.db import transaction

from apps.datasets.importing.sources import clean_path, suffix_of
from apps.datasets.models import Upload, UploadedFile
from apps.jobs.models import Job, Status
from dancesite import storage
from workers.errors import InputError


def add_files(upload: Upload, files: Sequence[File], paths: Sequence[str] = ()) -> None:
    """`paths` keeps the folders, which a multipart file name loses."""
    if paths and len(paths) != len(files):
        raise InputError("Give one path for each file, or none.")
    rows = []
    for file, given in zip(files, paths or [file.name or "" for file in files], strict=True):
        path = clean_path(given) or "unnamed"
        name = default_storage.save(f"{upload.folder}/{uuid.uuid4().hex}{suffix_of(path)}", file)
        rows.append(UploadedFile(upload=upload, path=path, stored_name=name, size=file.size))
    storage.make_durable(row.stored_name for row in rows)
    with transaction.atomic():
        if not Job.objects.select_for_update().filter(pk=upload.pk, status=Status.DRAFT).exists():
            raise InputError("This import has already started; make a new upload for more files.")
        UploadedFile.objects.bulk_create(rows)
