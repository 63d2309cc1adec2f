"""Asking for a run to become a model."""

from django.contrib.auth.models import User

from apps.datasets.labelling import clean
from apps.experiments.models import Run
from apps.recognition.method import all_methods
from apps.recognition.models import TrainedModel, Training
from apps.recognition.workflows import Train
from workers.errors import InputError


def create_training(owner: User, run: Run, name: str) -> Training:
    """Under the name of one of the user's models, it adds a version to that."""
    method, name = all_methods().get(run.dataset.medium), clean(name or run.dataset.name)
    if not (run.is_done and method and method.can_train(run)):
        raise InputError("Only a finished run of a default recipe can become a model; start one first.")
    if TrainedModel.objects.filter(owner=owner, name=name).exclude(medium=run.dataset.medium).exists():
        raise InputError(f"Your model “{name}” is for another medium; choose another name.")
    if TrainedModel.objects.filter(owner=owner, name=name, starter=True).exists():
        raise InputError(f"“{name}” is a starter model, which every user sees; choose another name.")
    return Training.objects.create(
        kind=Train.kind, owner=owner, dataset=run.dataset, run=run, model_name=name
    )
