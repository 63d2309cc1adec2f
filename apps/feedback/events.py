"""Tries that a Listen page reports, perhaps days later and perhaps more than once."""

import io
from base64 import b64decode
from dataclasses import dataclass
from functools import cached_property
from typing import Any
from uuid import UUID

import numpy as np
from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone
from rest_framework import serializers

from apps.datasets.models import NAME_LENGTH
from apps.feedback import recordings
from apps.feedback.models import GUESSED, Feedback, Outcome, Review, Verdict, class_of
from apps.recognition.method import loaded
from apps.recognition.models import ModelVersion, TrainedModel
from workers.audio.decoding import read_sound
from workers.audio.sound import Sound, sound_to_wav
from workers.errors import InputError

MOST_EVENTS = 100
AUDIO_SECONDS = 15
LARGEST_FEATURE = 100
"""Features are standardised, so real ones stay far below this."""


class EventSerializer(serializers.Serializer):
    id = serializers.UUIDField(help_text="Send it again to add or change the verdict.")
    at = serializers.DateTimeField(required=False, help_text="When it was heard. Default: now.")
    version = serializers.IntegerField()
    outcome = serializers.ChoiceField(Outcome.choices)
    guess = serializers.CharField(default="", allow_blank=True, allow_null=True, max_length=NAME_LENGTH)
    confidence = serializers.FloatField(default=0, allow_null=True)
    verdict = serializers.ChoiceField(Verdict.choices, default="", allow_blank=True, allow_null=True)
    label = serializers.CharField(  # type: ignore[assignment]
        default="", allow_blank=True, allow_null=True, help_text="The true class, where the verdict is wrong."
    )
    features = serializers.ListField(
        child=serializers.FloatField(), default=list, max_length=1000, help_text="Needed with a verdict."
    )
    audio = serializers.CharField(
        default="", allow_blank=True, allow_null=True, help_text="Only by consent: a sound file in Base64."
    )


@dataclass
class Inbox:
    """Where one listener's events about one music model arrive."""

    model: TrainedModel
    listener: UUID
    device: str
    sender: User | None

    @cached_property
    def versions(self) -> dict[int, ModelVersion]:
        return {version.number: version for version in self.model.versions.defer("weights")}

    def receive(self, events: list[dict[str, Any]]) -> dict[str, list[Any]]:
        """A bad event is refused by itself, so that it cannot hold up those behind it in an outbox."""
        received, refused, accepted = [], [], []
        for event in events:
            try:
                accepted.append(self.read(event))
                received.append(event["id"])
            except InputError as error:
                name = event.get("id")
                refused.append(
                    {"id": name if isinstance(name, str) and name.isascii() else None, "detail": str(error)}
                )
        with transaction.atomic():
            for feedback, audio in accepted:
                store(feedback, audio)
        return {"received": received, "refused": refused}

    def read(self, event: dict[str, Any]) -> tuple[Feedback, bytes]:
        serializer = EventSerializer(data=event)
        if not serializer.is_valid():
            raise InputError(f"These fields are missing or invalid: {', '.join(serializer.errors)}.")
        given = serializer.validated_data
        if not (version := self.versions.get(given["version"])):
            raise InputError("The model has no such version.")
        now = timezone.now()
        feedback = Feedback(
            event=given["id"],
            version=version,
            listener=self.listener,
            sender=self.sender,
            device=self.device,
            day=timezone.localdate(min(max(given.get("at", now), version.created_at), now)),  # clocks lie
            outcome=given["outcome"],
        )
        if feedback.outcome in GUESSED:
            feedback.guess, feedback.confidence = class_of(version, given["guess"]), given["confidence"] or 0
            if not 0 <= feedback.confidence <= 1:
                raise InputError("The confidence must be from 0 to 1.")
        if not given["verdict"]:
            return feedback, b""
        if not feedback.guess:
            raise InputError("A verdict needs a guess; send it with the outcome answered or abstained.")
        labels = {Verdict.RIGHT: feedback.guess, Verdict.NONE: ""}
        label = labels[given["verdict"]] if given["verdict"] in labels else class_of(version, given["label"])
        feedback.set_verdict(label, vector_of(version, given["features"]))
        return feedback, wav_of(given["audio"]) if given["audio"] else b""


def vector_of(version: ModelVersion, numbers: list[float]) -> np.ndarray:
    vector, size = np.array(numbers), len(loaded(version).centre)
    if len(vector) != size or not (np.abs(vector) <= LARGEST_FEATURE).all():
        raise InputError(f"A verdict needs the {size} features that the guess came from.")
    return vector


def wav_of(encoded: str) -> bytes:
    """Decoded and written anew, so that reviewers' browsers are never sent a stranger's file."""
    try:
        content = b64decode(encoded, validate=True)
    except ValueError:
        raise InputError("The audio is not in Base64.") from None
    sound = read_sound(io.BytesIO(content), first_seconds=AUDIO_SECONDS)
    return sound_to_wav(Sound(sound.middle(AUDIO_SECONDS), sound.rate))


def store(arrived: Feedback, audio: bytes) -> None:
    """The event's one record, which follows the listener's verdict until a reviewer has seen it."""
    names = ("version", "listener", "sender", "device", "day", "outcome", "guess", "confidence")
    feedback, _ = Feedback.objects.select_for_update().get_or_create(
        event=arrived.event, defaults={name: getattr(arrived, name) for name in names}
    )
    is_own = (feedback.listener, feedback.version_id) == (arrived.listener, arrived.version_id)
    if not (arrived.verdict and is_own and feedback.review == Review.WAITING):
        return
    arrived.pk, arrived.recording_until = feedback.pk, feedback.recording_until
    if audio:
        recordings.keep(arrived, audio)
    arrived.save()
