"""Adding versions to models, and finding the model that a user means."""

import hashlib
from functools import cache
from pathlib import Path
from typing import Any

import orjson
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Max, QuerySet

from apps.accounts.sign_in import first_user
from apps.datasets.files import file_checksum
from apps.datasets.labelling import clean
from apps.experiments.models import Run
from apps.recognition.method import Card, all_methods
from apps.recognition.models import ModelVersion, TrainedModel
from workers.errors import InputError

STARTERS = Path(__file__).parent / "starters"


@transaction.atomic
def add_version(
    model: TrainedModel,
    weights: bytes,
    card: Card,
    run: Run | None = None,
    operating_point: dict[str, Any] | None = None,
) -> ModelVersion:
    """It answers only once it is promoted."""
    TrainedModel.objects.select_for_update().get(pk=model.pk)
    number = model.versions.aggregate(last=Max("number", default=0))["last"] + 1
    checksum = hashlib.sha256(weights).hexdigest()
    return model.versions.create(
        number=number,
        run=run,
        card=card.to_json(),
        operating_point=operating_point or {},
        checksum=checksum,
        weights=weights,
    )


def promote(version: ModelVersion) -> None:
    version.model.champion = version
    version.model.save(update_fields=["champion"])


def usable_models(user: User) -> QuerySet[TrainedModel]:
    install_starters()
    models = TrainedModel.objects.visible_to(user).exclude(champion=None)
    return models.select_related("champion", "owner").defer("champion__weights")


def find_model(user: User, name: str) -> TrainedModel:
    named = list(usable_models(user).filter(name__iexact=clean(name)))
    matches = [model for model in named if model.owner_id == user.pk] or named
    if len(matches) != 1:
        known = ", ".join(f"“{model}”" for model in usable_models(user)[:20])
        raise InputError(
            f"There is {'more than one' if matches else 'no'} model called “{name}”; there are {known}."
        )
    return matches[0]


def starter_for(user: User, medium: str) -> TrainedModel:
    if model := usable_models(user).filter(starter=True, medium=medium).first():
        return model
    raise InputError(f"There is no starter model for {medium}; train a model and name it.")


def install_starters() -> None:
    """Add the shipped models that the database lacks."""
    installed = set(ModelVersion.objects.filter(model__starter=True).values_list("checksum", flat=True))
    for medium, method in all_methods().items():
        if (checksum := starter_checksum(medium)) and checksum not in installed:
            install_starter(medium, method.starter_name)


@cache
def starter_checksum(medium: str) -> str:
    path = STARTERS / f"{medium}.npz"
    return file_checksum(path) if path.exists() else ""


@transaction.atomic
def install_starter(medium: str, name: str) -> None:
    owner = User.objects.select_for_update().get(pk=first_user().pk)  # so that two processes install it once
    model, _ = TrainedModel.objects.get_or_create(
        starter=True, medium=medium, defaults={"owner": owner, "name": name}
    )
    if model.versions.filter(checksum=starter_checksum(medium)).exists():
        return
    old = model.champion
    card = Card.from_json(orjson.loads((STARTERS / f"{medium}.json").read_bytes()))
    weights = (STARTERS / f"{medium}.npz").read_bytes()
    version = add_version(model, weights, card, operating_point=old.lasting_point if old else None)
    # Whoever has retrained it, or gone back to an older one, decides for themselves.
    if old is None or old.number == model.shipped:
        model.champion = version
    model.shipped = version.number
    model.save()
