"""Asking for a file to be judged, from a page or the API."""

import time
from collections.abc import Sequence
from contextlib import suppress
from typing import IO

from django.contrib.auth.models import User
from django.core.files import File
from django.core.files.storage import default_storage

from apps.datasets.clip_data import medium_by_suffix, medium_of
from apps.datasets.importing.sources import suffix_of
from apps.datasets.models import Medium
from apps.datasets.single_files import keep_original, name_of
from apps.jobs import lifecycle
from apps.jobs.foreground import perform_here
from apps.jobs.models import Job
from apps.recognition.methods import loaded
from apps.recognition.models import Prediction, TrainedModel
from apps.recognition.versions import model_for
from apps.recognition.workflows import Predict
from workers import limits
from workers.compiling import without_compiling
from workers.containers import open_container, stated_seconds
from workers.errors import InputError
from workers.motion.reading import VIDEO_SUFFIXES, Corrections

AT_ONCE_BYTES = 16 * 2**20
AT_ONCE_SECONDS = 20 * 60
COMPILED_SUFFIXES = (".bvh", ".txt")
"""BVH, which may be saved as text, is read only with Numba. That is for a worker to load and compile."""
PATIENCE_SECONDS = 1
"""An idle worker answers within this. Waiting for a busy one would use up the web server's few threads."""


def predict(
    owner: User,
    file: File,
    model: TrainedModel | None,
    fps: float | None,
    keep_audio: bool = False,
    dances: Sequence[str] = (),
    *,
    own_model: bool = False,
) -> Prediction:
    """Finished on return, unless the file is large, long or a video, or the worker that reads BVH is busy.

    Without a `model` it takes the starter or, with `own_model`, the owner's newest.
    """
    limits.check_limit(file.size, limits.VIDEO_BYTES, "bytes")
    corrections = Corrections(fps=fps).to_json()
    name = name_of(file)
    suffix = suffix_of(name)
    assert file.file
    model = model or model_for(owner, medium_of(file.file, suffix), own_model=own_model)
    if (medium := medium_by_suffix(suffix)) and medium != model.medium:
        raise InputError(
            f"This is {medium.label.lower()}, which “{model}” does not judge; choose another model."
        )
    assert model.champion
    prediction = Prediction.objects.create(
        kind=Predict.kind,
        owner=owner,
        version=model.champion,
        version_name=str(model.champion),
        medium=model.medium,
        file_name=name,
        suffix=suffix,
        corrections=corrections,
        keep_audio=keep_audio,
        dances=checked_dances(owner, model, dances),
    )
    at_once = file.size <= AT_ONCE_BYTES and is_quick(file.file, suffix, model.medium)
    keep_original(prediction, file)
    if at_once and suffix not in COMPILED_SUFFIXES:
        with without_compiling():
            perform_here(prediction)
    else:
        lifecycle.start(prediction)
        wait_for(prediction, PATIENCE_SECONDS if at_once else 0)
    return prediction


def checked_dances(
    owner: User, model: TrainedModel | None, dances: Sequence[str], *, own_model: bool = False
) -> list[str]:
    """Tonight's dances, if the model that would hear music knows them all. Motion has no use for them."""
    if not any(dances) or (model and model.medium != Medium.AUDIO):
        return []
    model = model or model_for(owner, Medium.AUDIO, own_model=own_model)
    assert model.champion
    loaded(model.champion).only(names := model.champion.split_dances(dances))
    return names


def predict_again(
    earlier: Prediction, model: TrainedModel | None, fps: float | None, dances: Sequence[str] = ()
) -> Prediction:
    """The file that it kept, with another model, frame rate or dances. One that had failed is replaced."""
    if not earlier.keeps_file:
        raise InputError("The sound was not kept; choose the file again.")
    with default_storage.open(earlier.original) as original:
        prediction = predict(
            earlier.owner, File(original.file, earlier.file_name), model, fps, earlier.keep_audio, dances
        )
    if earlier.error:
        lifecycle.delete(earlier)
    return prediction


def wait_for(prediction: Prediction, seconds: float) -> None:
    deadline = time.monotonic() + seconds
    while prediction.is_active and time.monotonic() < deadline:
        time.sleep(0.05)
        prediction.refresh_from_db(fields=[field.name for field in Job._meta.fields])


def is_quick(file: IO[bytes], suffix: str, medium: str) -> bool:
    if medium == Medium.MOTION:
        return suffix not in VIDEO_SUFFIXES
    with suppress(InputError), open_container(file) as container:  # a small file can hold hours
        return stated_seconds(container) <= AT_ONCE_SECONDS
    return True
