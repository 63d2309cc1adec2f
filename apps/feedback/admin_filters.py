from typing import Any

from django.contrib import admin
from django.http import HttpRequest

from apps.feedback.models import Review, reviewable_models
from apps.recognition.models import TrainedModel


class ReviewFilter(admin.SimpleListFilter):
    """Tries without a verdict are only counted, so they are listed only on request."""

    title = parameter_name = "review"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[Any]:
        return [*Review.choices, ("unjudged", "Tries without feedback")]

    def queryset(self, request: HttpRequest, feedback: Any) -> Any:
        if self.value() == "unjudged":
            return feedback.filter(verdict="")
        return feedback.judged().filter(review=self.value()) if self.value() else feedback.judged()


class ModelFilter(admin.SimpleListFilter):
    title = parameter_name = "model"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[Any]:
        models = TrainedModel.objects.all() if request.user.is_superuser else reviewable_models(request.user)
        return list(models.values_list("pk", "name"))

    def queryset(self, request: HttpRequest, feedback: Any) -> Any:
        chosen = [pk for pk, _ in self.lookup_choices if str(pk) == self.value()]
        return feedback.filter(version__model__in=chosen) if self.value() else feedback


class ClassFilter(admin.AllValuesFieldListFilter):
    """Without the empty value, which would be a link with no text."""

    def choices(self, changelist: Any) -> Any:
        return (choice for choice in super().choices(changelist) if choice["display"])


class AttentionFilter(admin.SimpleListFilter):
    """By what `FeedbackAdmin` annotates."""

    title, parameter_name = "what it has", "has"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[Any]:
        return [
            ("recording", "A recording"),
            ("duplicates", "Duplicates"),
            ("flag", "A listener often overruled"),
            ("no-flag", "Any other listener"),
        ]

    def queryset(self, request: HttpRequest, feedback: Any) -> Any:
        match self.value():
            case "recording":
                return feedback.exclude(recording_until=None)
            case "duplicates":
                return feedback.filter(copies__gt=1)
            case "flag":
                return feedback.filter(flagged=True)
            case "no-flag":
                return feedback.filter(flagged=False)
        return feedback
