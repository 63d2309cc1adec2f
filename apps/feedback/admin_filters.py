from operator import itemgetter
from typing import Any

from django.contrib import admin
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.http import HttpRequest

from apps.feedback.models import DEVICES, OTHER_DEVICE, UPLOADED, Feedback, Review, reviewable_models
from apps.feedback.reviewing import doubtful_listeners
from apps.recognition.models import ModelVersion, TrainedModel


def listed_models(request: HttpRequest) -> QuerySet[TrainedModel]:
    return TrainedModel.objects.all() if request.user.is_superuser else reviewable_models(request.user)


class ReviewFilter(admin.SimpleListFilter):
    """Attempts without a verdict are only counted, so they are listed only on request."""

    title = parameter_name = "review"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[Any]:
        return [*Review.choices, ("unjudged", "Attempts without feedback")]

    def queryset(self, request: HttpRequest, feedback: Any) -> Any:
        if self.value() == "unjudged":
            return feedback.filter(verdict="")
        return feedback.judged().filter(review=self.value()) if self.value() else feedback.judged()


class ModelFilter(admin.SimpleListFilter):
    title = parameter_name = "model"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[Any]:
        return list(listed_models(request).values_list("pk", "name"))

    def queryset(self, request: HttpRequest, feedback: Any) -> Any:
        chosen = [pk for pk, _ in self.lookup_choices if str(pk) == self.value()]
        return feedback.filter(version__model__in=chosen) if self.value() else feedback


class KnownValuesFilter(admin.SimpleListFilter):
    """Django's own filter for a field would read every record to find its values."""

    def queryset(self, request: HttpRequest, feedback: Any) -> Any:
        return feedback.filter(**self.used_parameters)


class GuessFilter(KnownValuesFilter):
    title, parameter_name = "what the model said", "guess"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[Any]:
        with_feedback = Exists(Feedback.objects.filter(version=OuterRef("pk")))
        versions = ModelVersion.objects.filter(with_feedback, model__in=listed_models(request))
        names: dict[str, str] = {}
        for version in versions.select_related("model").defer("weights"):
            names |= version.names
        return sorted(names.items(), key=itemgetter(1))


class LabelFilter(GuessFilter):
    title, parameter_name = "what the listener says", "label"


class DeviceFilter(KnownValuesFilter):
    title = parameter_name = "device"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[Any]:
        return [(name, name) for name in (*DEVICES.values(), OTHER_DEVICE, UPLOADED)]


class AttentionFilter(admin.SimpleListFilter):
    title, parameter_name = "what it has", "has"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[Any]:
        self.doubtful = Q(listener__in=doubtful_listeners(model_admin.reviewable(request)))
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
                return feedback.filter(self.doubtful)
            case "no-flag":
                return feedback.exclude(self.doubtful)
        return feedback
