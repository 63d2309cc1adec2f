from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from apps.accounts.admin import GuardedAdmin, SharedAdmin
from apps.jobs.admin import JobAdmin, RecordAdmin
from apps.recognition.models import (
    Library,
    LibraryRow,
    ModelVersion,
    Prediction,
    TrainedModel,
    Training,
    WithdrawnLink,
)


@admin.register(TrainedModel)
class TrainedModelAdmin(SharedAdmin):
    list_display = ["name", "medium", "owner", "starter", "created_at"]
    list_filter = ["medium"]
    list_select_related = ["owner"]
    search_fields = ["name"]
    readonly_fields = ["medium", "starter", "shipped", "champion"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False  # models come from runs and files


@admin.register(ModelVersion)
class ModelVersionAdmin(RecordAdmin, GuardedAdmin):
    list_display = ["__str__", "created_at"]
    list_select_related = ["model"]
    exclude = ["weights"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        return super().get_queryset(request).defer("weights")


@admin.register(WithdrawnLink)
class WithdrawnLinkAdmin(RecordAdmin, GuardedAdmin):
    list_display = ["model", "withdrawn_at"]
    exclude = ["token"]


@admin.register(LibraryRow)
class LibraryRowAdmin(RecordAdmin, GuardedAdmin):
    list_display = ["path", "dance", "library"]
    list_select_related = ["library"]
    exclude = ["entry"]


admin.site.register([Training, Prediction, Library], JobAdmin)
