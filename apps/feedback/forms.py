from functools import cached_property
from typing import Any

from django import forms
from django.contrib.auth.validators import UnicodeUsernameValidator

from apps.feedback.field import PERIODS, FieldFigures, field_figures
from apps.feedback.models import Feedback
from apps.recognition.models import ModelVersion, TrainedModel


class LabellerForm(forms.Form):
    user = forms.CharField(max_length=150, validators=[UnicodeUsernameValidator()])


class FieldForm(forms.Form):
    """What the field dashboard shows, for its page and the API."""

    model = forms.ModelChoiceField(TrainedModel.objects.none(), required=False, empty_label="All my models")
    period = forms.ChoiceField(choices={name: f"By {name}" for name in PERIODS}, required=False)

    def __init__(self, user: Any, data: Any) -> None:
        super().__init__({"model": data.get("model"), "period": data.get("period") or "month"})
        self.models = TrainedModel.objects.editable_by(user)
        self.fields["model"].queryset = self.models  # type: ignore[attr-defined]

    def feedback(self) -> Any:
        model = self.cleaned_data["model"]
        return Feedback.objects.filter(version__model__in=[model] if model else self.models)

    @cached_property
    def version(self) -> ModelVersion | None:
        """The one whose curves are drawn: the last to be tried."""
        latest = self.feedback().values("version")[:1]
        return ModelVersion.objects.select_related("model").defer("weights").filter(pk=latest).first()

    def figures(self) -> FieldFigures:
        return field_figures(self.feedback(), self.cleaned_data["period"], self.version)
