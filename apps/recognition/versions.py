"""Adding versions to models, taking them out as files, and finding the model that a user means."""

import hashlib
from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from pathlib import Path
from statistics import median_low
from typing import Any

from django.contrib.auth.models import User
from django.core.files import File
from django.db import transaction
from django.db.models import Max, QuerySet

from apps.accounts.sign_in import first_user
from apps.datasets.files import file_checksum
from apps.datasets.labelling import clean
from apps.datasets.models import NAME_LENGTH
from apps.experiments.models import Run
from apps.recognition.methods import METHODS, loaded
from apps.recognition.models import ModelVersion, TrainedModel
from workers.cards import Card
from workers.errors import InputError, naming
from workers.model_files import STARTERS, ModelFile, check_size, starter_card
from workers.names import word_characters

UPLOADED = "It was uploaded as a file. This card is as the file gave it, and was not checked here."


@transaction.atomic
def add_version(model: TrainedModel, weights: bytes, card: Card, run: Run | None = None) -> ModelVersion:
    """It answers only once it is promoted."""
    TrainedModel.objects.select_for_update().get(pk=model.pk)
    number = model.versions.aggregate(last=Max("number", default=0))["last"] + 1
    checksum = hashlib.sha256(weights).hexdigest()
    return model.versions.create(
        number=number,
        run=run,
        card=card.to_json(),
        checksum=checksum,
        weights=weights,
    )


@transaction.atomic
def add_by_name(
    owner: User, name: str, medium: str, weights: bytes, card: Card, run: Run | None = None
) -> ModelVersion:
    """A further version of the owner's model of this name, or else a new model, which is put to use."""
    User.objects.select_for_update().get(pk=owner.pk)  # so that a name sent twice makes one model
    model = model_to_extend(owner, name, medium) or TrainedModel.objects.create(
        owner=owner, name=name, medium=medium
    )
    version = add_version(model, weights, card, run)
    if model.champion_id is None:
        promote(version)
    return version


def upload_version(owner: User, file: File, name: str = "") -> ModelVersion:
    """Under `name`, or else the file's. What is stored is written afresh from the parts that were checked."""
    path = Path(file.name or "")
    with naming(clean(path.name)):
        check_size(file.size)
        given = ModelFile.from_bytes(file.read())
    name = clean(name or path.stem[:NAME_LENGTH]) or "Uploaded model"
    card = replace(given.card, limits=list(dict.fromkeys([UPLOADED, *given.card.limits])))
    weights = given.model.to_bytes()
    with transaction.atomic():
        version = add_by_name(owner, name, given.medium, weights, card)
        version.operating_point = given.operating_point
        version.save(update_fields=["operating_point"])
    return version


def version_file(version: ModelVersion) -> tuple[bytes, str]:
    """Its content and name. A version that is not in use has the thresholds that it would then inherit."""
    champion = version.model.versions.defer("weights").get(pk=version.model.champion_id or 0)
    saved = ModelFile(loaded(version), Card.from_json(version.card), inherited_point(version, champion))
    return saved.to_bytes(), f"{word_characters(version.model.name, '-', '_')[:80]}-{version.number}.npz"


@transaction.atomic
def promote(version: ModelVersion) -> None:
    """Put it to use. When a model answers is its owner's choice, which no change of version undoes."""
    if champion := locked_champion(version.model):
        version.operating_point = inherited_point(version, champion)
        version.save(update_fields=["operating_point"])
    version.model.champion = version
    version.model.save(update_fields=["champion"])


def tick_dances(model: TrainedModel, names: Iterable[str]) -> None:
    """Make the published link choose among these dances alone. With none, it chooses among all."""
    assert model.champion
    ticked = loaded(model.champion).only(names)
    played = [label for at, label in enumerate(ticked.labels) if at not in ticked.unticked]
    model.tonight = played if ticked.unticked else []
    model.save(update_fields=["tonight"])


def locked_champion(model: TrainedModel) -> ModelVersion | None:
    """The version in use, which stays so until the transaction ends."""
    champion = TrainedModel.objects.select_for_update().get(pk=model.pk).champion_id
    return model.versions.defer("weights").filter(pk=champion).first() if champion else None


def inherited_point(version: ModelVersion, champion: ModelVersion) -> dict[str, Any]:
    """The champion's thresholds for another version. What they promised was measured on the champion."""
    classes, chosen = version.card["classes"], champion.operating_point
    point = {name: chosen[name] for name in ("threshold", "by_class") if name in chosen}
    if by_class := point.get("by_class"):
        usual = median_low([threshold for threshold in by_class.values() if threshold <= 1] or [1])
        point["by_class"] = dict.fromkeys(classes, usual) | by_class

    def stated(choice: dict[str, Any]) -> list[float | None]:
        return [choice.get("by_class", {}).get(name, choice.get("threshold")) for name in classes]

    return version.operating_point if stated(version.operating_point) == stated(point) else point


def usable_models(user: User) -> QuerySet[TrainedModel]:
    install_starters()
    models = TrainedModel.objects.visible_to(user).exclude(champion=None)
    return models.select_related("champion", "owner").defer("champion__weights")


def still_usable(user: User, version: ModelVersion | None) -> TrainedModel | None:
    """The model of an earlier result, unless it has been deleted or is no longer shared with them."""
    return usable_models(user).filter(pk=version.model_id).first() if version else None


def called(name: str, models: Iterable[TrainedModel]) -> list[TrainedModel]:
    """Those of this name in any letter case, the exact spelling first. SQLite would fold only ASCII."""
    name = clean(name)
    alike = [model for model in models if model.name.casefold() == name.casefold()]
    return sorted(alike, key=lambda model: model.name != name)


def model_to_extend(owner: User, name: str, medium: str) -> TrainedModel | None:
    """The model that a training or file under this name adds a version to, if the owner has one."""
    model = next(iter(called(name, TrainedModel.objects.filter(owner=owner))), None)
    if model and model.medium != medium:
        raise InputError(f"Your model “{model}” is for another medium; choose another name.")
    if model and model.starter:
        raise InputError(f"“{model}” is a starter model, which every user sees; choose another name.")
    return model


def find_model(user: User, name: str) -> TrainedModel:
    named = called(name, usable_models(user))
    matches = [model for model in named if model.owner_id == user.pk][:1] or named
    if len(matches) != 1:
        known = ", ".join(f"“{model}”" for model in usable_models(user)[:20])
        raise InputError(
            f"There is {'more than one' if matches else 'no'} model called “{name}”; there are {known}."
        )
    return matches[0]


def model_for(user: User, medium: str, *, own_model: bool) -> TrainedModel:
    """The starter, or with `own_model` their newest. One shared with them would report to its owner."""
    own = usable_models(user).filter(owner=user, starter=False, medium=medium)
    return (own.first() if own_model else None) or starter_for(user, medium)


def starter_for(user: User, medium: str) -> TrainedModel:
    if model := usable_models(user).filter(starter=True, medium=medium).first():
        return model
    raise InputError(f"There is no starter model for {medium}; train a model and name it.")


def install_starters() -> None:
    """Add the shipped models that the database lacks. A release may also reword a starter's card."""
    installed = ModelVersion.objects.filter(model__starter=True)
    cards = dict(installed.values_list("checksum", "card"))
    for medium, method in METHODS.items():
        checksum, card = shipped(medium)
        if checksum not in cards:
            install_starter(medium, method.starter_name)
        elif Card.from_json(cards[checksum]) != card:
            installed.filter(checksum=checksum).update(card=card.to_json())


@cache
def shipped(medium: str) -> tuple[str, Card]:
    """The starter's checksum and card."""
    return file_checksum(STARTERS[medium]), starter_card(medium)


@transaction.atomic
def install_starter(medium: str, name: str) -> None:
    owner = User.objects.select_for_update().get(pk=first_user().pk)  # so that two processes install it once
    model, _ = TrainedModel.objects.get_or_create(
        starter=True, medium=medium, defaults={"owner": owner, "name": name}
    )
    checksum, card = shipped(medium)
    if model.versions.filter(checksum=checksum).exists():
        return
    old = model.champion
    version = add_version(model, STARTERS[medium].read_bytes(), card)
    # Whoever has retrained it, or gone back to an older one, decides for themselves.
    if old is None or old.number == model.shipped:
        promote(version)
    model.shipped = version.number
    model.save()
