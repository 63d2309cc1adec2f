from typing import Any

from django import forms
from django.db.models import QuerySet

from apps.datasets.models import NAME_LENGTH
from apps.recognition.models import TrainedModel


class TrainingForm(forms.Form):
    name = forms.CharField(
        max_length=NAME_LENGTH,
        help_text="Its users see it. The name of a model that you have adds a version to that model.",
    )


class ClassifyForm(forms.Form):
    model = forms.ModelChoiceField(
        TrainedModel.objects.none(),
        required=False,
        empty_label="My newest that suits the file, or else the starter",
    )
    fps = forms.FloatField(
        label="Frames a second", required=False, help_text="In place of what the file says."
    )
    keep_audio = forms.BooleanField(
        label="Keep a song's sound, so that it can be played back", required=False
    )
    file = forms.FileField()

    def __init__(self, models: QuerySet[TrainedModel], *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["model"].queryset = models  # type: ignore[attr-defined]
