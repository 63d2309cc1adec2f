from typing import Any

from django import forms
from django.contrib.auth.validators import UnicodeUsernameValidator

from apps.feedback.field import PERIODS, FieldFigures, field_figures
from apps.feedback.models import Feedback
from apps.recognition.models import TrainedModel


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

    def figures(self) -> FieldFigures:
        model = self.cleaned_data["model"]
        feedback = Feedback.objects.filter(version__model__in=[model] if model else self.models)
        return field_figures(feedback, self.cleaned_data["period"])
