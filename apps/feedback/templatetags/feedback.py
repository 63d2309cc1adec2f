"""The parts that feedback adds to the pages of models and predictions, whose views know nothing of it."""

from typing import Any

from django.conf import settings
from django.template import Library

from apps.feedback.labellers import is_labeller, labellers_of
from apps.feedback.models import Feedback
from apps.feedback.recordings import is_full
from apps.feedback.workflows import lessons_for
from apps.recognition.models import Prediction, TrainedModel

LISTED_RETRAININGS = 5

register = Library()
register.filter(is_labeller)
register.filter("has_no_room_for_recordings", is_full)


@register.inclusion_tag("feedback/verdict.html")
def verdict_form(prediction: Prediction) -> dict[str, Any]:
    given = (
        Feedback.objects.judged()
        .filter(prediction=prediction, person=prediction.person)
        .defer("features")
        .first()
    )
    return {"prediction": prediction, "given": given, "days": settings.FEEDBACK_AUDIO_DAYS}


@register.inclusion_tag("feedback/learning.html")
def learning_panel(model: TrainedModel, user: Any) -> dict[str, Any]:
    if not model.can_edit(user):
        return {"model": model}
    return {
        "model": model,
        "editable": True,
        "is_owner": model.owner_id == user.pk,
        "waiting": Feedback.objects.filter(version__model=model).waiting().count(),
        "lessons": lessons_for(model).count(),
        "retrainings": model.retrainings.all()[:LISTED_RETRAININGS],
        "labellers": labellers_of(model),
    }
