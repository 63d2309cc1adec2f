import hashlib
from typing import Any, ClassVar, Self

from django.contrib.auth.models import User
from django.db import models
from django.db.models import Case, F, Q, QuerySet, Value, When
from django.urls import reverse

from apps.accounts.models import GuardedQuerySet, M
from apps.datasets.models import NAME_LENGTH
from apps.jobs.models import Job, JobQuerySet
from apps.recognition.models import ModelVersion, OfModelQuerySet, Prediction, TrainedModel
from workers.errors import InputError

NO_CLASS = "None of these"
"""How an empty label reads."""
STORED_AS = "<f2"
DEVICES = {
    "iPhone": "iPhone",
    "iPad": "iPad",
    "Android": "Android",
    "CrOS": "Chromebook",
    "Macintosh": "Mac",
    "Windows": "Windows",
    "Linux": "Linux",
}
"""Only the kind of device is kept, since a whole User-Agent could single a listener out."""
OTHER_DEVICE = "Other"
UPLOADED = "Uploaded file"


class Outcome(models.TextChoices):
    ANSWERED = "answered"
    ABSTAINED = "abstained"
    NO_MUSIC = "no_music", "No music"
    RECORDING_ERROR = "recording_error", "Recording error"


GUESSED = (Outcome.ANSWERED, Outcome.ABSTAINED)


class Verdict(models.TextChoices):
    RIGHT = "right"
    WRONG = "wrong"
    NONE = "none", NO_CLASS


class Review(models.TextChoices):
    WAITING = "waiting"
    ACCEPTED = "accepted"
    REJECTED = "rejected"


def class_of(version: ModelVersion, name: str | None) -> str:
    if name not in version.card["classes"]:
        raise InputError(f"Name one of the model's classes: {', '.join(version.card['classes'])}.")
    return str(name)


def reviewable_models(user: Any) -> QuerySet[TrainedModel]:
    assigned = Assignment.objects.filter(labeller=user.pk).values("model")
    return TrainedModel.objects.editable_by(user) | TrainedModel.objects.filter(pk__in=assigned)


class FeedbackQuerySet(GuardedQuerySet["Feedback"]):
    """It may hold a listener's voice, so a model's viewers do not see it."""

    def visible_to(self, user: Any) -> Self:
        return self.filter(version__model__in=reviewable_models(user))

    def editable_by(self, user: Any) -> Self:
        return self.visible_to(user)

    def judged(self) -> Self:
        return self.filter(verdict__gt="")  # unlike “not equal”, an index can seek this

    def waiting(self) -> Self:
        return self.judged().filter(review=Review.WAITING)

    def most_informative_first(self) -> Self:
        """What a reviewer can check comes first, and then what surprised the model most."""
        surprise = Case(
            When(verdict=Verdict.WRONG, then=1 + F("confidence")),
            When(verdict=Verdict.RIGHT, then=1 - F("confidence")),
            default=F("confidence") / 2,  # there is no class to learn it as
        )
        playable = Case(When(recording_until=None, then=Value(0.0)), default=Value(2.0))
        return self.order_by((playable + surprise).desc(), "pk")


class Feedback(models.Model):
    """One try of a model in the field, with what the listener said of it, if anything."""

    event = models.UUIDField(unique=True, help_text="Made by the sender, so that a repeat is recognised.")
    version = models.ForeignKey(ModelVersion, models.CASCADE, related_name="feedback")
    listener = models.UUIDField(db_index=True)
    sender = models.ForeignKey(User, models.SET_NULL, null=True, blank=True, related_name="+")
    device = models.CharField(max_length=20)
    day = models.DateField(help_text="When it was heard, which may be long before it arrived.")
    outcome = models.CharField(max_length=20, choices=Outcome)
    guess = models.CharField(max_length=NAME_LENGTH, blank=True, help_text="Even when the model abstained.")
    confidence = models.FloatField(default=0)
    verdict = models.CharField(max_length=10, choices=Verdict, blank=True)
    label = models.CharField(max_length=NAME_LENGTH, blank=True, help_text="What the listener says it was.")
    review = models.CharField(max_length=10, choices=Review, default=Review.WAITING)
    reviewed_label = models.CharField(max_length=NAME_LENGTH, blank=True)
    recording_until = models.DateTimeField(null=True, blank=True, db_index=True)
    fingerprint = models.CharField(max_length=32, blank=True, db_index=True, help_text="Duplicates share it.")
    features = models.BinaryField(default=b"")
    prediction = models.ForeignKey(
        Prediction, models.SET_NULL, null=True, blank=True, related_name="feedback"
    )
    person = models.PositiveSmallIntegerField(
        default=0, db_default=0, help_text="Which of the file's dancers, from 0."
    )

    objects = FeedbackQuerySet.as_manager()

    class Meta:
        ordering = ["-pk"]
        verbose_name_plural = "feedback"
        constraints = [models.UniqueConstraint(fields=["prediction", "person"], name="one_try_per_dancer")]
        indexes = [  # the rows are wide, and lists count them and the queue ranks them on every page
            models.Index(
                fields=["review", "verdict", "version", "reviewed_label", "confidence", "recording_until"],
                name="feedback_by_review",
            )
        ]

    def __str__(self) -> str:
        return f"Feedback {self.pk}"

    @property
    def recording(self) -> str:
        return f"feedback/{self.event}"

    @property
    def stored_files(self) -> list[str]:
        return [self.recording] if self.recording_until else []

    def name_of(self, label: str) -> str:
        return self.version.name_of(label) or NO_CLASS

    def set_verdict(self, label: str, features: Any) -> None:
        """An empty label is none of the model's classes."""
        self.label = label
        self.verdict = Verdict.RIGHT if label == self.guess else Verdict.WRONG if label else Verdict.NONE
        self.features = features.astype(STORED_AS).tobytes()
        self.fingerprint = hashlib.blake2b(self.features, digest_size=16).hexdigest()


OVERRULED = Q(review=Review.REJECTED) | Q(review=Review.ACCEPTED) & ~Q(reviewed_label=F("label"))


class DecisionQuerySet(GuardedQuerySet["Decision"]):
    def visible_to(self, user: Any) -> Self:
        return self.filter(feedback__version__model__in=reviewable_models(user))

    def editable_by(self, user: Any) -> Self:
        return self.visible_to(user)


class Decision(models.Model):
    """Who labelled what. A record's review is that of its last decision that was not undone."""

    feedback = models.ForeignKey(Feedback, models.CASCADE, related_name="decisions")
    reviewer = models.ForeignKey(User, models.PROTECT, related_name="+")
    action = models.UUIDField(db_index=True, help_text="Shared by the decisions that one undo takes back.")
    review = models.CharField(max_length=10, choices=Review)
    label = models.CharField(max_length=NAME_LENGTH, blank=True)
    undone = models.BooleanField(default=False)
    made_at = models.DateTimeField(auto_now_add=True)

    objects = DecisionQuerySet.as_manager()

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"{self.reviewer} {self.wording}"

    def others(self) -> int:
        """How many more records were decided by the same action."""
        return Decision.objects.filter(action=self.action).count() - 1

    @property
    def wording(self) -> str:
        if self.review == Review.REJECTED:
            return "rejected it"
        return f"labelled it “{self.feedback.name_of(self.label)}”"


class Assignment(models.Model):
    """A labeller may review one model's feedback."""

    model = models.ForeignKey(TrainedModel, models.CASCADE, related_name="assignments")
    labeller = models.ForeignKey(User, models.CASCADE, related_name="+")

    objects = OfModelQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["model", "labeller"], name="assigned_once")]

    def __str__(self) -> str:
        return f"{self.labeller} labels for {self.model}"


class RetrainingQuerySet(OfModelQuerySet[M], JobQuerySet[M]):  # type: ignore[override]
    pass


class Retraining(Job):
    """A challenger, trained with reviewed feedback and compared with the version that was in use."""

    model = models.ForeignKey(TrainedModel, models.CASCADE, related_name="retrainings")
    champion = models.ForeignKey(ModelVersion, models.CASCADE, related_name="+")
    root = models.ForeignKey(
        ModelVersion,
        models.CASCADE,
        related_name="+",
        help_text="The champion before any feedback. Starting from it, no feedback is learnt twice.",
    )
    challenger = models.OneToOneField(
        ModelVersion, models.CASCADE, null=True, blank=True, related_name="retraining"
    )
    feedback_only = models.BooleanField(
        default=False, help_text="The paper's comparison: learn from feedback alone. It is never promoted."
    )

    objects: ClassVar[Any] = RetrainingQuerySet.as_manager()

    class Meta:
        ordering = ["-pk"]

    def get_absolute_url(self) -> str:
        return reverse("retraining", args=[self.pk])
