from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, ClassVar, Self

from django.conf import settings
from django.db import models
from django.db.models.fields.json import KeyTextTransform
from django.db.models.functions import Cast, Greatest
from django.urls import reverse
from django.utils import timezone

from apps.accounts.models import GuardedQuerySet, M, Shared, SharedQuerySet
from apps.jobs.models import Job, JobQuerySet
from workers.errors import InputError
from workers.spans.span import LONGEST_LABEL, LONGEST_TIER, USUAL_TIER, TimedSpan, frame_at

NAME_LENGTH = 200
READING_VERSION = 2
"""Raise it when a motion file is read differently than before, so that stored clips are compared anew."""


class Medium(models.TextChoices):
    MOTION = "motion", "Motion"
    AUDIO = "audio", "Music"


@dataclass(frozen=True)
class Questions:
    layout: str
    example: int
    """The id of one of the clips."""
    example_name: str
    clips: Counter[str] = field(default_factory=Counter)
    """How many ask for "fps", and how many for "joints"."""


class Dataset(Shared):
    name = models.CharField(max_length=NAME_LENGTH)
    description = models.TextField(blank=True, max_length=10_000)
    medium = models.CharField(max_length=10, choices=Medium, blank=True, help_text="Set by the first import.")
    synthetic = models.BooleanField(default=False, help_text="Generated, not recorded.")
    dances = models.JSONField(
        default=dict, blank=True, help_text="Names, tempos and counting hints by label."
    )
    answers = models.JSONField(
        default=dict, blank=True, help_text="The rate and joint names for later files, by their layout."
    )
    created_at = models.DateTimeField(auto_now_add=True)
    changed_at = models.DateTimeField(
        default=timezone.now, editable=False, help_text="When its clips last changed."
    )
    untidy = models.BooleanField(default=False, editable=False, help_text="It has files that no clip needs.")

    objects = SharedQuerySet.as_manager()

    class Meta:
        ordering = ["-pk"]
        constraints = [models.UniqueConstraint(fields=["owner", "name"], name="one_dataset_per_name")]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("dataset", args=[self.pk])

    @property
    def folder(self) -> str:
        return f"datasets/{self.pk}"

    def open_questions(self) -> list["Questions"]:
        """What its clips are waiting to be told, once for each layout."""
        waiting = (
            self.clips.waiting().order_by("pk").values_list("pk", "name", "details__layout", "questions")
        )
        found: dict[str, Questions] = {}
        for pk, name, layout, asked in waiting:
            found.setdefault(layout, Questions(layout, pk, name)).clips.update(asked)
        return list(found.values())

    def require_medium(self, medium: str) -> None:
        if self.medium not in ("", medium) and self.clips.exists():
            raise InputError(f"“{self}” holds {self.get_medium_display().lower()}; make another dataset.")

    def touch(self) -> None:
        """Call after changing clips in bulk: summaries are cached by `changed_at`."""
        self.changed_at = timezone.now()
        Dataset.objects.filter(pk=self.pk).update(changed_at=self.changed_at)


class InDatasetQuerySet(GuardedQuerySet[M]):
    """What belongs to a dataset is shared with it."""

    def visible_to(self, user: Any) -> Self:
        return self.filter(dataset__in=Dataset.objects.visible_to(user))

    def editable_by(self, user: Any) -> Self:
        return self.filter(dataset__in=Dataset.objects.editable_by(user))


class DatasetJobQuerySet(InDatasetQuerySet[M], JobQuerySet[M]):  # type: ignore[override]
    def visible_to(self, user: Any) -> Self:
        """By their keys, which come in order. Otherwise SQLite reads every large row to sort them."""
        jobs = self.model.objects.filter(dataset__in=Dataset.objects.visible_to(user))  # type: ignore[attr-defined]
        return self.filter(pk__in=jobs.values("pk"))


class DatasetJob(Job):
    """A job that reads or writes a dataset's files, so none of them is removed while it is active."""

    job_ptr = models.OneToOneField(Job, models.CASCADE, parent_link=True, primary_key=True, related_name="+")
    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="%(class)ss")

    objects: ClassVar[Any] = DatasetJobQuerySet.as_manager()

    class Meta:
        abstract = True
        ordering = ["-pk"]

    @classmethod
    def readings_in(cls, dataset: Dataset) -> Iterable[tuple[str, str]]:
        """The checksum and content of each reading that such jobs made for themselves, and need again."""
        return ()

    def folders_left_behind(self) -> list[str]:
        gone = not Dataset.objects.filter(pk=self.dataset_id).exists()
        return [self.folder, Dataset(pk=self.dataset_id).folder] if gone else [self.folder]


class Upload(DatasetJob):
    """Files on their way to becoming clips. Its result lists what became of each."""

    label = models.CharField(max_length=NAME_LENGTH, blank=True, help_text="For every clip in the upload.")
    fps = models.FloatField(
        null=True, blank=True, help_text="Frames a second, in place of what the files say."
    )
    medium = models.CharField(
        max_length=10, choices=Medium, blank=True, help_text="What to take from a video. Default: motion."
    )
    local_path = models.TextField(blank=True, editable=False, help_text="Set by the command line alone.")

    def __str__(self) -> str:
        return f"Import {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("upload", args=[self.pk])


class UploadedFile(models.Model):
    """A file that waits for the job that it was sent to: an import, or the tagging of a library."""

    upload = models.ForeignKey(Job, models.CASCADE, related_name="files")
    path = models.CharField(max_length=1000)
    sent_path = models.TextField(blank=True, help_text="Before its spaces and accents were made regular.")
    stored_name = models.CharField(max_length=200)
    size = models.PositiveBigIntegerField()

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.path

    @property
    def stored_files(self) -> list[str]:
        return [self.stored_name]


class WaitingManifest(models.Model):
    """A manifest with rows about files that have not been imported yet."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="waiting_manifests")
    path = models.CharField(max_length=1000)
    sheets = models.JSONField(
        help_text="As they were read: which column lists the files may not be known yet."
    )
    used = models.JSONField(help_text="The places of the rows that have found their files.")
    rows = models.PositiveIntegerField(help_text="How many still wait.")

    def __str__(self) -> str:
        return self.path


class ClipQuerySet(InDatasetQuerySet["Clip"]):
    def having(self, field: str, value: str) -> Self:
        # The field's name is a parameter here. As part of a lookup it could be taken for an operator.
        text = Cast(KeyTextTransform(field, "fields"), models.TextField())
        return self.filter(models.lookups.Exact(text, value))

    def ready(self) -> Self:
        """Those about which nothing remains to be asked."""
        return self.filter(questions=[])

    def waiting(self) -> Self:
        return self.exclude(questions=[])

    def with_layout(self, layout: str) -> Self:
        return self.filter(details__layout=layout)


class Clip(models.Model):
    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="clips")
    upload = models.ForeignKey(Upload, models.SET_NULL, null=True, blank=True, related_name="clips")
    name = models.CharField(max_length=NAME_LENGTH)
    label = models.CharField(max_length=NAME_LENGTH, blank=True)
    fields = models.JSONField(default=dict, blank=True, help_text='Such as {"dancer": "d04"}.')
    path = models.CharField(max_length=1000, help_text="Where the file was in its upload.")
    part = models.CharField(max_length=NAME_LENGTH, blank=True, help_text="Which clip, in a file of several.")
    checksum = models.CharField(max_length=64, help_text="SHA-256 of the original file.")
    suffix = models.CharField(max_length=20)
    corrections = models.JSONField(
        default=dict, blank=True, help_text="What the user told us about the file."
    )
    questions = models.JSONField(default=list, blank=True, help_text="What we still have to ask about it.")
    content = models.CharField(
        max_length=64, help_text="SHA-256 of the motion or sound that was read from it."
    )
    seconds = models.FloatField()
    details = models.JSONField(default=dict)
    created_at = models.DateTimeField(auto_now_add=True)

    objects = ClipQuerySet.as_manager()

    class Meta:
        ordering = ["name", "pk"]
        indexes = [
            models.Index(fields=["dataset", "name"]),
            models.Index(fields=["dataset", "label", "name"]),
            models.Index(fields=["dataset"], condition=~models.Q(questions=[]), name="clips_waiting"),
        ]
        constraints = [
            models.UniqueConstraint(fields=["dataset", "checksum", "part"], name="one_clip_per_file")
        ]

    def __str__(self) -> str:
        return self.name

    def save(self, *args: Any, **kwargs: Any) -> None:
        super().save(*args, **kwargs)
        self.dataset.touch()

    def get_absolute_url(self) -> str:
        return reverse("clip", args=[self.pk])

    @property
    def first_frame(self) -> int:
        """Where it starts in its untrimmed form."""
        return self.corrections.get("trim", [0])[0]

    @property
    def rate(self) -> float:
        """Frames a second. Those of music are its samples."""
        return self.details.get("fps") or self.details["rate"]

    def untrimmed_frame(self, seconds: float) -> float:
        return self.first_frame + frame_at(seconds, self.rate)

    def seconds_at(self, untrimmed_frame: float) -> float:
        """Negative, or past the end, for a frame that has been trimmed away."""
        return round((untrimmed_frame - self.first_frame) / self.rate, 6)

    @property
    def has_earlier_reading(self) -> bool:
        """Whether its motion was read by a release that read some files otherwise."""
        return "frames" in self.details and self.details.get("reading_version", 1) < READING_VERSION

    def was_reread_since(self, moment: datetime) -> bool:
        """Whether such a reading has given way to a different one."""
        return self.details.get("reread_at", 0) > moment.timestamp()

    @property
    def stored_files(self) -> list[str]:
        folder = Dataset(pk=self.dataset_id).folder
        return [f"{folder}/originals/{self.checksum}{self.suffix}", f"{folder}/derived/{self.content}/clip"]


class Origin(models.TextChoices):
    PERSON = "person", "Made by a person"
    FILE = "file", "Imported from a file"
    MOTIFS = "motifs", "Found as a motif"
    SEARCH = "search", "Found by a search"
    MODEL = "model", "Proposed by a model"


class SpanQuerySet(GuardedQuerySet["Span"]):
    def visible_to(self, user: Any) -> Self:
        return self.filter(clip__dataset__in=Dataset.objects.visible_to(user))

    def editable_by(self, user: Any) -> Self:
        return self.filter(clip__dataset__in=Dataset.objects.editable_by(user))

    def shift(self, frames: int) -> None:
        """For a clip that has gained frames at its start, or lost some. A span with none left is deleted."""
        self.filter(stop__lte=-frames).delete()
        self.update(start=Greatest(models.F("start") + frames, 0.0), stop=models.F("stop") + frames)


class Span(models.Model):
    """A labelled stretch of a clip. It is kept in frames of the untrimmed clip, which no correction moves."""

    clip = models.ForeignKey(Clip, models.CASCADE, related_name="spans")
    tier = models.CharField(max_length=LONGEST_TIER, default=USUAL_TIER)
    label = models.CharField(max_length=LONGEST_LABEL, blank=True)
    start = models.FloatField(help_text="In frames of the untrimmed clip.")
    stop = models.FloatField(help_text="The first frame after it.")
    origin = models.CharField(max_length=10, choices=Origin, default=Origin.PERSON)
    proposed = models.BooleanField(default=False, help_text="It waits for a person to accept it.")
    confidence = models.FloatField(null=True, blank=True, help_text="Of the model that proposed it.")

    objects = SpanQuerySet.as_manager()

    class Meta:
        ordering = ["clip_id", "tier", "start", "pk"]
        constraints = [
            models.CheckConstraint(
                condition=models.Q(start__gte=0, stop__gt=models.F("start")), name="span_has_frames"
            )
        ]

    def __str__(self) -> str:
        return self.label or "Unnamed span"

    @property
    def start_seconds(self) -> float:
        return self.clip.seconds_at(self.start)

    @property
    def stop_seconds(self) -> float:
        return self.clip.seconds_at(self.stop)

    def shown(self) -> TimedSpan | None:
        """As much of it as the clip's trim leaves."""
        start, stop = max(self.start_seconds, 0), min(self.stop_seconds, round(self.clip.seconds, 6))
        return TimedSpan(start, stop, self.label, self.tier, self.confidence) if start < stop else None


class Correction(DatasetJob):
    """Clips being read again from their originals, with something more that the user told us."""

    clips = models.ManyToManyField(Clip, related_name="correction_jobs")
    changes = models.JSONField(help_text="Corrections to set. A null one is withdrawn.")
    remember = models.BooleanField(
        default=False, help_text="Give the same answers to later files of the same layout that need them."
    )

    def __str__(self) -> str:
        return f"Correction {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("correction", args=[self.pk])


class ReadingCheck(DatasetJob):
    """Whether a clip of an earlier release would now be read differently. Its result says how."""

    clip = models.ForeignKey(Clip, models.CASCADE, related_name="reading_checks")
    version = models.PositiveSmallIntegerField(help_text="Of the reading that the clip is compared with.")

    def __str__(self) -> str:
        return f"Reading check {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("clip", args=[self.clip_id])


class SongCheck(DatasetJob):
    """The tempo of each song of a music dataset, and which labels look wrong. Its result holds both."""

    state = models.CharField(max_length=64, help_text="Stands for the clips, labels and dances that it saw.")

    def __str__(self) -> str:
        return f"Song check {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("dataset", args=[self.dataset_id])


class Edit(models.Model):
    """A change to the labels or fields of many clips, which its owner can still undo."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="edits")
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    summary = models.TextField()
    changes = models.JSONField(help_text="The values before and after, by the id of each clip that changed.")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.summary
