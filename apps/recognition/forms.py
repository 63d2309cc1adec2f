from typing import Any, Self

from django import forms
from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.utils.html import format_html

from apps.datasets.filters import Repeated
from apps.datasets.models import NAME_LENGTH, Dataset
from apps.experiments.options import Suggesting
from apps.recognition.models import TrainedModel
from apps.recognition.training import extendable_models, usual_model


class TrainingForm(forms.Form):
    name = forms.CharField(max_length=NAME_LENGTH, help_text="Its users see it.")

    def __init__(self, owner: User, dataset: Dataset, data: Any) -> None:
        model = usual_model(owner, dataset)
        super().__init__(data, initial={"name": model.name if model else dataset.name})
        field, names = self.fields["name"], [each.name for each in extendable_models(owner, dataset)]
        field.widget = Suggesting(names)
        if model:
            field.help_text = format_html(
                "This makes a new version of “{}”, which keeps its link, thresholds and feedback. "
                "For a separate model, type a new name.",
                model,
            )
        elif names:
            field.help_text += " The name of a model that you have adds a version to that model."


class UploadForm(forms.Form):
    file = forms.FileField(
        widget=forms.FileInput({"accept": ".npz"}),
        help_text="One that was saved in Python, or downloaded from a model's page.",
    )
    name = forms.CharField(
        max_length=NAME_LENGTH,
        required=False,
        help_text="Leave it empty to take the file's. The name of a model that you have adds a version to "
        "that model, which answers once you put it to use.",
    )

    def __init__(self, owner: User, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        own = TrainedModel.objects.filter(owner=owner, starter=False)
        self.fields["name"].widget = Suggesting(list(own.values_list("name", flat=True)))


class SeveralFilesInput(forms.FileInput):
    allow_multiple_selected = True


class SeveralFilesField(forms.Field):
    """An empty file is no reason to refuse the others, so each is left to be judged by itself."""

    widget = SeveralFilesInput
    default_error_messages = {"required": "Choose a file."}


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
        label="Keep a single recording's sound, so that it can be played back", required=False
    )
    dances = Repeated(required=False)
    file = SeveralFilesField()

    def __init__(self, models: QuerySet[TrainedModel], *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["model"].queryset = models  # type: ignore[attr-defined]

    def for_judging_again(self) -> Self:
        del self.fields["file"]
        self.fields["model"].empty_label = None  # type: ignore[attr-defined]
        return self
