"""Asking for a training or a prediction, from a page or the API."""

from pathlib import Path, PurePosixPath
from tempfile import NamedTemporaryFile

from django.contrib.auth.models import User
from django.core.files import File
from django.core.files.storage import default_storage

from apps.datasets.importing.sources import clean_path, suffix_of
from apps.datasets.labelling import clean
from apps.datasets.media import medium_by_suffix, medium_of
from apps.datasets.models import Medium
from apps.experiments.models import Run
from apps.jobs import lifecycle
from apps.jobs.attending import perform_here
from apps.recognition.method import all_methods
from apps.recognition.models import Prediction, TrainedModel, Training
from apps.recognition.versions import starter_for
from apps.recognition.workflows import Predict, Train
from dancesite import storage
from workers import limits
from workers.errors import InputError
from workers.motion.reading import VIDEO_SUFFIXES, Corrections

AT_ONCE_BYTES = 16 * 2**20


def create_training(owner: User, run: Run, name: str) -> Training:
    """Under the name of one of the user's models, it adds a version to that."""
    method, name = all_methods().get(run.dataset.medium), clean(name or run.dataset.name)
    if not (run.is_done and method and method.can_train(run)):
        raise InputError("Only a finished run of a default recipe can become a model; start one first.")
    if TrainedModel.objects.filter(owner=owner, name=name).exclude(medium=run.dataset.medium).exists():
        raise InputError(f"Your model “{name}” is for another medium; choose another name.")
    return Training.objects.create(
        kind=Train.kind, owner=owner, dataset=run.dataset, run=run, model_name=name
    )


def predict(
    owner: User, file: File, model: TrainedModel | None, fps: float | None, keep_audio: bool = False
) -> Prediction:
    """Finished on return, unless the file is large or a video: a worker then takes it."""
    limits.check_limit(file.size, limits.VIDEO_BYTES, "bytes")
    corrections = Corrections(fps=fps).to_json()
    name = clean(PurePosixPath(clean_path(file.name or "")).name[-200:]) or "unnamed"
    model = model or starter_for(owner, medium_of_upload(file, suffix_of(name)))
    assert model.champion
    prediction = Prediction.objects.create(
        kind=Predict.kind,
        owner=owner,
        version=model.champion,
        file_name=name,
        suffix=suffix_of(name),
        corrections=corrections,
        keep_audio=keep_audio,
    )
    default_storage.save(prediction.original, file)
    storage.make_durable([prediction.original])
    if file.size > AT_ONCE_BYTES or (prediction.suffix in VIDEO_SUFFIXES and model.medium == Medium.MOTION):
        lifecycle.start(prediction)
    else:
        perform_here(prediction)
    return prediction


def medium_of_upload(file: File, suffix: str) -> str:
    if suffix not in VIDEO_SUFFIXES:
        return medium_by_suffix(suffix) or Medium.MOTION
    with NamedTemporaryFile(suffix=suffix) as copy:
        copy.writelines(file.chunks())
        copy.flush()
        return medium_of(Path(copy.name))
