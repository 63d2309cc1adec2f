"""Asking for a challenger, and for a starter model of one's own to retrain."""

from itertools import count

from django.contrib.auth.models import User
from django.db import transaction

from apps.feedback.models import Feedback, FeedbackQuerySet, Retraining, Review
from apps.recognition.method import Card
from apps.recognition.models import TrainedModel
from apps.recognition.versions import add_version, promote
from workers.errors import InputError

KIND = "retraining"


def lessons_for(model: TrainedModel) -> FeedbackQuerySet:
    """Reviewed feedback that names a class."""
    return Feedback.objects.filter(version__model=model, review=Review.ACCEPTED).exclude(reviewed_label="")


def create_retraining(owner: User, model: TrainedModel, feedback_only: bool = False) -> Retraining:
    if not lessons_for(model).exists():
        raise InputError("There is no reviewed feedback to learn from; label or accept some first.")
    assert model.champion_id
    earlier = model.retrainings.filter(challenger=model.champion_id).first()
    return Retraining.objects.create(
        kind=KIND,
        owner=owner,
        model=model,
        champion_id=model.champion_id,
        root_id=earlier.root_id if earlier else model.champion_id,
        feedback_only=feedback_only,
    )


@transaction.atomic
def copy_starter(owner: User, starter: TrainedModel) -> TrainedModel:
    """The owner's own unreviewed feedback on the starter's present version moves to the copy."""
    source = starter.champion
    assert source
    taken = set(TrainedModel.objects.filter(owner=owner).values_list("name", flat=True))
    names = (f"{starter.name}, copy {number}" for number in count(1))
    copy = TrainedModel.objects.create(
        owner=owner, medium=starter.medium, name=next(name for name in names if name not in taken)
    )
    card = Card.from_json(source.card)
    version = add_version(copy, bytes(source.weights), card, None, source.operating_point)
    promote(version)
    source.feedback.filter(sender=owner, decisions=None).update(version=version)
    return copy
