"""Feedback on classified files. Each is a try in the field, whether or not its sender gives a verdict."""

from typing import Any
from uuid import UUID, uuid4

from django.db import transaction
from django.utils import timezone
from django.utils.crypto import salted_hmac

from apps.feedback import recordings
from apps.feedback.models import UPLOADED, Feedback, Outcome, Review, class_of
from apps.jobs.models import Status
from apps.recognition.models import Prediction
from workers.errors import InputError


def pseudonym(user_id: int) -> UUID:
    """Reviewers see which feedback is one person's, but not whose."""
    return UUID(bytes=salted_hmac("dancesite.feedback", f"user {user_id}", algorithm="sha256").digest()[:16])


def record_try(job_id: int, **signal: Any) -> None:
    ended = Prediction.objects.filter(pk=job_id, status__in=[Status.DONE, Status.FAILED]).exclude(
        version=None
    )
    prediction = ended.first()
    if prediction and "tracks" not in prediction.result.get("details", {}):  # a set has no answer to be right
        record_of(prediction)


def record_of(prediction: Prediction) -> Feedback:
    result = prediction.result if prediction.is_done else {}
    if result.get("label"):
        outcome = Outcome.ANSWERED if result["answered"] else Outcome.ABSTAINED
    else:
        heard = result.get("details", {}).get("answer", {}).get("outcome")
        outcome = Outcome.NO_MUSIC if heard == Outcome.NO_MUSIC else Outcome.RECORDING_ERROR
    judged = {
        "outcome": outcome,
        "guess": result.get("label") or "",
        "confidence": result.get("confidence", 0),
    }
    new = {
        "event": uuid4(),
        "version_id": prediction.version_id,
        "listener": pseudonym(prediction.owner_id),
        "sender_id": prediction.owner_id,
        "device": UPLOADED,
        "day": timezone.localdate(prediction.created_at),
    }
    return Feedback.objects.update_or_create(  # a failed prediction may be retried
        prediction=prediction, person=prediction.person, defaults=judged, create_defaults=new | judged
    )[0]


def give_verdict(prediction: Prediction, label: str, share_recording: bool, person: int = 0) -> Feedback:
    """`label` is the true class, or empty for none of them."""
    from apps.recognition.methods import loaded, method_of  # every command loads this module at start-up

    if (version := prediction.version) is None:
        raise InputError("The model has been deleted, so it takes no more feedback.")
    if not 0 <= person < max(1, len(prediction.dancers)):
        raise InputError("The file shows no such dancer.")
    prediction = prediction.of_person(person)
    if not (prediction.is_done and prediction.result["label"]):
        raise InputError("The model made no guess about this file, so there is nothing to give a verdict on.")
    if share_recording and not prediction.keeps_file:
        raise InputError("The sound was not kept, so it cannot be shared; send the verdict without it.")
    method = method_of(version)
    label = label and class_of(version, label)
    features = method.features(prediction, loaded(version))
    recording = method.recording(prediction) if share_recording else b""
    with transaction.atomic():
        feedback = record_of(prediction)
        if feedback.review == Review.WAITING:
            feedback.set_verdict(label, features)
        elif label != feedback.label:
            raise InputError("A reviewer has already seen your verdict, so it can no longer be changed.")
        if recording:
            recordings.keep(feedback, recording)
        feedback.save()
        if not recording:
            recordings.discard(feedback)
    return feedback
