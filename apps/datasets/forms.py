from collections.abc import Iterable
from typing import Any

from django import forms
from django.forms.utils import pretty_name

from apps.datasets.labelling import LABEL, clean
from apps.datasets.models import NAME_LENGTH, Clip, Dataset


def unused_name(name: str, dataset: Dataset) -> str:
    name = clean(name)
    if Dataset.objects.filter(owner=dataset.owner_id, name=name).exclude(pk=dataset.pk).exists():
        raise forms.ValidationError(f"There is already a dataset called “{name}”.")
    return name


class DatasetForm(forms.ModelForm):
    class Meta:
        model = Dataset
        fields = ["name", "description"]
        widgets = {"description": forms.Textarea({"rows": 3})}

    def clean_name(self) -> str:
        return unused_name(self.cleaned_data["name"], self.instance)


class BulkEditForm(forms.Form):
    field = forms.CharField(initial=LABEL, max_length=50)
    value = forms.CharField(required=False, max_length=NAME_LENGTH)


class ClipForm(forms.Form):
    """A clip's name and label, and a box for each of its dataset's fields."""

    name = forms.CharField(max_length=NAME_LENGTH)
    label = forms.CharField(
        max_length=NAME_LENGTH, required=False, widget=forms.TextInput({"list": "labels"})
    )

    def __init__(self, data: Any, clip: Clip, field_names: Iterable[str]) -> None:
        super().__init__(data, initial={"name": clip.name, LABEL: clip.label})
        for name in field_names:
            self.fields[f"field-{name}"] = forms.CharField(
                label=pretty_name(name),
                max_length=NAME_LENGTH,
                required=False,
                initial=clip.fields.get(name, ""),
            )

    def changed_tags(self) -> dict[str, str]:
        return {
            name.removeprefix("field-"): self.cleaned_data[name]
            for name in self.changed_data
            if name != "name"
        }
