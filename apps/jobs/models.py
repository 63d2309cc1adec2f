from datetime import datetime, timedelta
from typing import Any, Self

from django.conf import settings
from django.contrib.auth.models import User
from django.db import models
from django.utils import timezone

from apps.accounts.models import GuardedQuerySet, M


def silence_limit() -> datetime:
    """Whatever was last heard from before this moment is taken for dead."""
    return timezone.now() - timedelta(seconds=settings.HEARTBEAT_TIMEOUT)


class Queue(models.TextChoices):
    COMPUTE = "compute"
    IMPORTS = "imports"


class Status(models.TextChoices):
    DRAFT = "draft"
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"


ACTIVE = (Status.QUEUED, Status.RUNNING)


class JobQuerySet(GuardedQuerySet[M]):
    def visible_to(self, user: Any) -> Self:
        return self.filter(owner=user.pk)

    def editable_by(self, user: Any) -> Self:
        return self.visible_to(user)

    def active(self) -> Self:
        return self.filter(status__in=ACTIVE)


class Job(models.Model):
    """One piece of long work. Apps subclass it, and register the `Workflow` that its `kind` names."""

    kind = models.CharField(max_length=40)
    owner = models.ForeignKey(User, models.PROTECT, related_name="+")
    status = models.CharField(max_length=10, choices=Status, default=Status.DRAFT, db_index=True)
    error = models.TextField(blank=True)
    activity = models.CharField(max_length=200, blank=True)
    progress = models.FloatField(default=0)
    stage_from = models.FloatField(default=0, help_text="The progress at the start of the current stage.")
    stage_until = models.FloatField(default=0, help_text="The progress at its end.")
    created_at = models.DateTimeField(auto_now_add=True)
    started_at = models.DateTimeField(null=True, blank=True)
    stage_started_at = models.DateTimeField(null=True, blank=True)
    finished_at = models.DateTimeField(null=True, blank=True)
    attended_at = models.DateTimeField(
        null=True,
        blank=True,
        help_text="When the command that works on it, in place of the queue, last spoke.",
    )
    result = models.JSONField(default=dict, blank=True, help_text="While it runs, a preview of the result.")
    releases = models.JSONField(
        default=list, editable=False, help_text="The code that has begun it. Its steps are those of the last."
    )

    objects = JobQuerySet.as_manager()

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"{self.kind.replace('_', ' ').capitalize()} {self.pk}"

    @property
    def folder(self) -> str:
        """Where its steps store files. It is deleted with the job."""
        return f"jobs/{self.pk}"

    def folders_left_behind(self) -> list[str]:
        """Where its steps write that nothing owns, now that it has been deleted."""
        return [self.folder]

    @property
    def is_active(self) -> bool:
        return self.status in ACTIVE

    @property
    def is_done(self) -> bool:
        return self.status == Status.DONE

    @property
    def can_retry(self) -> bool:
        return self.status in (Status.DRAFT, Status.FAILED, Status.CANCELLED)

    @property
    def is_attended(self) -> bool:
        return self.attended_at is not None and self.attended_at > silence_limit()

    @property
    def seconds(self) -> float | None:
        return (
            ((self.finished_at or timezone.now()) - self.started_at).total_seconds()
            if self.started_at
            else None
        )

    @property
    def seconds_left(self) -> float | None:
        # A large stage sets the pace by itself: those before it may have come from the cache.
        large = self.stage_until - self.stage_from > 0.2
        since, gained = (
            (self.stage_started_at, self.progress - self.stage_from)
            if large
            else (self.started_at, self.progress)
        )
        if self.status != Status.RUNNING or since is None or gained < 0.01:
            return None
        return (timezone.now() - since).total_seconds() * (1 - self.progress) / gained


class Step(models.Model):
    """The unit that a worker claims. Position 0 of a stage plans it, and adds the other positions."""

    class State(models.TextChoices):
        WAITING = "waiting"
        CLAIMED = "claimed"
        DONE = "done"

    job = models.ForeignKey(Job, models.CASCADE, related_name="steps")
    stage = models.PositiveIntegerField()
    position = models.PositiveIntegerField()
    queue = models.CharField(max_length=10, choices=Queue)
    state = models.CharField(max_length=10, choices=State, default=State.WAITING, db_index=True)
    attempts = models.PositiveSmallIntegerField(default=0)
    claim = models.UUIDField(null=True, blank=True)
    worker = models.CharField(max_length=300, blank=True)
    touched_at = models.DateTimeField(
        default=timezone.now, help_text="When it was sent, its last heartbeat, or when it was done."
    )
    progress = models.FloatField(default=0)
    action = models.CharField(max_length=100, blank=True)
    arguments = models.JSONField(default=dict, blank=True)
    result = models.JSONField(null=True, blank=True)
    seconds = models.FloatField(default=0, help_text="How long it took, once done.")

    class Meta:
        ordering = ["job_id", "stage", "position"]
        constraints = [
            models.UniqueConstraint(fields=["job", "stage", "position"], name="one_step_per_position")
        ]
        indexes = [  # the rows are wide, and this is read before each step while jobs compete
            models.Index(fields=["state", "touched_at", "queue", "job", "seconds"], name="recent_steps")
        ]

    def __str__(self) -> str:
        return f"job {self.job_id} step {self.stage}.{self.position} ({self.action or 'plan'})"

    @property
    def is_planner(self) -> bool:
        return self.position == 0


class Worker(models.Model):
    name = models.CharField(max_length=300, unique=True)
    queues = models.JSONField(default=list)
    seen_at = models.DateTimeField()

    def __str__(self) -> str:
        return self.name
