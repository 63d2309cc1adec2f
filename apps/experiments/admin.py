from typing import Any

from django.contrib import admin
from django.http import HttpRequest

from apps.experiments.models import BULKY_FIELDS, Run
from apps.jobs.admin import JobAdmin


@admin.register(Run)
class RunAdmin(JobAdmin):
    list_display = ["name", "kind", "dataset", "status", "headline", "created_at"]
    list_select_related = ["dataset"]
    search_fields = ["name"]
    exclude = list(BULKY_FIELDS)

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return [name for name in super().get_readonly_fields(request, obj) if name != "name"]

    def save_model(self, request: HttpRequest, obj: Run, form: Any, change: bool) -> None:
        obj.save(update_fields=form.changed_data)  # a worker may be writing the rest
