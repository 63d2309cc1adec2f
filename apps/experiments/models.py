from collections.abc import Iterable
from itertools import chain

from django.db import models
from django.urls import reverse

from apps.datasets.models import NAME_LENGTH, Dataset, DatasetJob

BULKY_FIELDS = ("result", "readings", "clips")
"""They have an entry for every clip, so lists leave them in the database."""


class Run(DatasetJob):
    """One experiment on one dataset. It keeps all that is needed to draw its page and to repeat it."""

    name = models.CharField(max_length=NAME_LENGTH)
    score = models.FloatField(null=True, blank=True, help_text="The headline figure.")
    headline = models.CharField(max_length=NAME_LENGTH, blank=True, help_text="That figure in words.")
    options = models.JSONField(default=dict)
    summary = models.JSONField(default=dict, blank=True, help_text="The main figures of the result.")
    versions = models.JSONField(default=dict, blank=True)
    inputs = models.JSONField(
        default=dict, blank=True, help_text="Whatever else its kind took from the dataset at the start."
    )
    readings = models.JSONField(
        default=list,
        blank=True,
        help_text="The checksum and content of each clip that a bundle had read in its own way.",
    )
    clips = models.JSONField(
        default=list, help_text="The clips, labels and fields as they were at the start."
    )

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("run", args=[self.pk])

    @classmethod
    def readings_in(cls, dataset: Dataset) -> Iterable[tuple[str, str]]:
        return chain.from_iterable(cls.objects.filter(dataset=dataset).values_list("readings", flat=True))
