import secrets
from collections.abc import Iterable
from copy import copy
from functools import cached_property
from typing import Any, Self

from django.db import models, transaction
from django.urls import reverse

from apps.accounts.models import GuardedQuerySet, M, Shared, SharedQuerySet
from apps.datasets.models import NAME_LENGTH, DatasetJob, Medium
from apps.experiments.models import Run
from apps.jobs.models import Job
from workers.names import spoken


class TrainedModelQuerySet(SharedQuerySet["TrainedModel"]):
    def visible_to(self, user: Any) -> Self:
        return super().visible_to(user) | self.filter(starter=True)


class TrainedModel(Shared):
    """A name that people use and share. Its champion is the version that answers."""

    name = models.CharField(max_length=NAME_LENGTH)
    medium = models.CharField(max_length=10, choices=Medium)
    starter = models.BooleanField(
        default=False, help_text="It came with Dancesite, and every user may use it."
    )
    shipped = models.PositiveIntegerField(
        default=1, help_text="For a starter: the number of the newest version that a release brought."
    )
    champion = models.ForeignKey("ModelVersion", models.RESTRICT, null=True, blank=True, related_name="+")
    link_token = models.SlugField(blank=True, editable=False, help_text="Set while it is published.")
    tonight = models.JSONField(
        default=list, blank=True, help_text="The labels that its published link chooses among. Empty for all."
    )
    created_at = models.DateTimeField(auto_now_add=True)

    objects = TrainedModelQuerySet.as_manager()

    class Meta:
        ordering = ["starter", "-pk"]
        constraints = [models.UniqueConstraint(fields=["owner", "name"], name="one_model_per_name")]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("model", args=[self.pk])

    @property
    def public_path(self) -> str:
        return reverse("public-listen", args=[self.link_token]) if self.link_token else ""

    @transaction.atomic
    def set_published(self, published: bool) -> None:
        """A link that was withdrawn never works again."""
        if self.link_token and not published:
            self.withdrawn_links.get_or_create(token=self.link_token)
        self.link_token = (self.link_token or secrets.token_urlsafe(12)) if published else ""
        self.save(update_fields=["link_token"])


class OfModelQuerySet(GuardedQuerySet[M]):
    """What belongs to a model is shared with it."""

    def visible_to(self, user: Any) -> Self:
        return self.filter(model__in=TrainedModel.objects.visible_to(user))

    def editable_by(self, user: Any) -> Self:
        return self.filter(model__in=TrainedModel.objects.editable_by(user))


class WithdrawnLink(models.Model):
    """Remembered so that phones can still deliver the feedback that was given before."""

    model = models.ForeignKey(TrainedModel, models.CASCADE, related_name="withdrawn_links")
    token = models.SlugField(unique=True)
    withdrawn_at = models.DateTimeField(auto_now_add=True)

    objects = OfModelQuerySet.as_manager()

    def __str__(self) -> str:
        return f"A withdrawn link to {self.model}"


class ModelVersion(models.Model):
    """Weights that never change, with a card that says where they came from."""

    model = models.ForeignKey(TrainedModel, models.CASCADE, related_name="versions")
    number = models.PositiveIntegerField()
    run = models.ForeignKey(Run, models.SET_NULL, null=True, blank=True, related_name="model_versions")
    card = models.JSONField()
    operating_point = models.JSONField(default=dict, blank=True, help_text="In place of the weights' own.")
    checksum = models.CharField(max_length=64)
    created_at = models.DateTimeField(auto_now_add=True)
    weights = models.BinaryField()  # the last column, since SQLite walks through it to reach any later one

    objects = OfModelQuerySet.as_manager()

    class Meta:
        ordering = ["model_id", "-number"]
        constraints = [models.UniqueConstraint(fields=["model", "number"], name="one_version_per_number")]

    def __str__(self) -> str:
        return f"{self.model}, version {self.number}"

    def get_absolute_url(self) -> str:
        return reverse("model", args=[self.model_id], query={"version": self.number})

    @cached_property
    def names(self) -> dict[str, str]:
        """Each class as people write it, by its label."""
        labels = self.card["classes"]
        return dict(zip(labels, self.card["names"] or map(spoken, labels), strict=True))

    def split_dances(self, given: Iterable[str]) -> list[str]:
        """Each text is one of its labels, which may have a comma, or else names between commas."""
        parts = (
            [text] if text in self.card["classes"] else map(str.strip, text.split(",")) for text in given
        )
        return [name for names in parts for name in names if name]

    def name_of(self, label: str) -> str:
        return self.names.get(label) or spoken(label)

    @property
    def in_use(self) -> bool:
        return self.model.champion_id == self.pk


class Training(DatasetJob):
    """A run's recipe, being trained on all of the run's clips."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="trainings")
    model_name = models.CharField(max_length=NAME_LENGTH)

    def get_absolute_url(self) -> str:
        return reverse("training", args=[self.pk])


class Prediction(Job):
    """One file, judged by one version. Its result is a `Judgement`, which outlives the model."""

    version = models.ForeignKey(
        ModelVersion, models.SET_NULL, null=True, blank=True, related_name="predictions"
    )
    version_name = models.TextField(help_text="For when its model has been deleted.")
    medium = models.CharField(max_length=10, choices=Medium)
    file_name = models.CharField(max_length=NAME_LENGTH)
    suffix = models.CharField(max_length=20)
    corrections = models.JSONField(default=dict, blank=True)
    keep_audio = models.BooleanField(default=False, help_text="The listener agreed that the sound be kept.")
    dances = models.JSONField(default=list, blank=True, help_text="Those played tonight. Empty for all.")

    person = 0
    """Whose result and clip these are; see `of_person`."""

    def __str__(self) -> str:
        return self.file_name

    def get_absolute_url(self) -> str:
        return reverse("prediction", args=[self.pk])

    @property
    def original(self) -> str:
        return f"{self.folder}/original{self.suffix}"

    @property
    def stored_clip(self) -> str:
        return self.clip_of(self.person)

    def clip_of(self, person: int) -> str:
        return f"{self.folder}/clip" + (f"-{person}" if person else "")

    @property
    def dancers(self) -> list[dict[str, Any]]:
        """Each one's judgement, if the file shows several."""
        return self.result.get("details", {}).get("dancers", []) if self.is_done else []

    def of_person(self, person: int) -> Self:
        """A copy, never to be saved, with one dancer's result and clip."""
        own = copy(self)
        own.person, own.result = person, self.dancers[person] if person else self.result
        return own

    @property
    def keeps_file(self) -> bool:
        """Sound may hold a private conversation, so it outlives its judgement only by consent."""
        return self.keep_audio or self.medium != Medium.AUDIO

    @property
    def can_retry(self) -> bool:
        return super().can_retry and self.keeps_file

    @property
    def stored_files(self) -> list[str]:
        return [self.original] if self.keeps_file else []


class Library(Job):
    """A folder of songs or takes, each judged by one version. Its result counts the files."""

    name = models.CharField(max_length=NAME_LENGTH, blank=True)
    version = models.ForeignKey(ModelVersion, models.SET_NULL, null=True, blank=True, related_name="+")
    version_name = models.TextField(blank=True, help_text="For when its model has been deleted.")
    medium = models.CharField(max_length=10, choices=Medium, blank=True)
    own_model = models.BooleanField(
        default=False, help_text="If no model was named, prefer the owner's newest to the starter."
    )
    fps = models.FloatField(null=True, blank=True, help_text="For motion files that do not state it.")
    dances = models.JSONField(default=list, blank=True, help_text="Those played tonight. Empty for all.")
    local_path = models.TextField(blank=True, editable=False, help_text="Set by the command line alone.")

    class Meta:
        ordering = ["-pk"]
        verbose_name_plural = "libraries"

    def __str__(self) -> str:
        return self.name or "New table"

    def get_absolute_url(self) -> str:
        return reverse("library", args=[self.pk])

    @property
    def is_music(self) -> bool:
        return self.medium == Medium.AUDIO

    def use(self, model: TrainedModel) -> None:
        self.version, self.version_name, self.medium = model.champion, str(model.champion), model.medium


class LibraryRowQuerySet(GuardedQuerySet["LibraryRow"]):
    def visible_to(self, user: Any) -> Self:
        return self.filter(library__owner=user.pk)

    def editable_by(self, user: Any) -> Self:
        return self.visible_to(user)


class LibraryRow(models.Model):
    """One file of a library, with what the model made of it and what its owner says."""

    library = models.ForeignKey(Library, models.CASCADE, related_name="rows")
    number = models.PositiveIntegerField(help_text="From 1, in the order of the paths.")
    path = models.TextField(help_text="From the folder that was given, spelt as on its owner's disk.")
    entry = models.JSONField(help_text="Where the file is read from.")
    stored_name = models.CharField(max_length=200, blank=True)
    judgement = models.JSONField(null=True, blank=True)
    message = models.TextField(blank=True, help_text="The answer, or why there is none. Empty until judged.")
    guess = models.TextField(blank=True, help_text="The best guess by name, even if the model abstains.")
    named = models.JSONField(default=list, help_text="The dances that the model answered with, best first.")
    confidence = models.FloatField(null=True, blank=True)
    seconds = models.FloatField(null=True, blank=True)
    tempi = models.JSONField(default=dict, help_text="Beats a minute and to the bar, as each dance counts.")
    correction = models.CharField(max_length=NAME_LENGTH, blank=True)
    dance = models.TextField(blank=True, help_text="The correction, or else the model's answer.")
    beats_per_minute = models.FloatField(null=True, blank=True, help_text="As that dance counts them.")
    bars_per_minute = models.FloatField(null=True, blank=True)
    prediction = models.ForeignKey(Prediction, models.SET_NULL, null=True, blank=True, related_name="+")

    objects = LibraryRowQuerySet.as_manager()

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["library", "number"], name="one_row_per_number")]

    def __str__(self) -> str:
        return self.path

    @property
    def file_name(self) -> str:
        return self.path.rpartition("/")[2]

    @property
    def folder_name(self) -> str:
        return self.path.rpartition("/")[0]

    @property
    def fps(self) -> float | None:
        """The rate that it was given, as its file states none."""
        return self.entry["stated"].get("fps")

    @property
    def dances(self) -> list[str]:
        """All that it is good for."""
        return [self.correction] if self.correction else self.named

    @property
    def stored_clip(self) -> str:
        return f"{self.library.folder}/{self.number}/clip"

    @property
    def stored_files(self) -> list[str]:
        return [self.stored_name] if self.stored_name else []

    def settle(self) -> None:
        """Set the dance and its tempo, by which the table is sorted."""
        self.dance = next(iter(self.dances), "")
        beats, metre = self.tempi.get(self.dance) or self.tempi.get(self.guess) or (None, None)
        self.beats_per_minute, self.bars_per_minute = beats, None
        if beats and metre and (self.dance or self.guess) in self.tempi:
            self.bars_per_minute = round(beats / metre, 1)
