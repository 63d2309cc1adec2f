from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from apps.accounts.admin import GuardedAdmin
from apps.jobs import lifecycle
from apps.jobs.models import Job, Step, Worker


class RecordAdmin(admin.ModelAdmin):
    """For rows that the workers write: to be read or deleted, never typed."""

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        fields = [*self.opts.fields, *self.opts.many_to_many]
        return [field.name for field in fields if field.name not in (self.exclude or ())]


@admin.register(Job)
class JobAdmin(RecordAdmin, GuardedAdmin):
    list_display = ["__str__", "owner", "status", "percent_done", "created_at"]
    list_filter = ["status", "kind"]
    list_select_related = ["owner"]
    exclude = ["result"]
    actions = ["cancel", "retry"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Job]:
        return super().get_queryset(request).defer(*self.exclude)

    @admin.display(description="Progress", ordering="progress")
    def percent_done(self, job: Job) -> str:
        return f"{job.progress:.0%}"

    @admin.action(description="Cancel the selected jobs", permissions=["change"])
    def cancel(self, request: HttpRequest, jobs: QuerySet[Job]) -> None:
        for job in jobs:
            lifecycle.cancel(job)

    @admin.action(description="Retry the selected jobs", permissions=["change"])
    def retry(self, request: HttpRequest, jobs: QuerySet[Job]) -> None:
        for job in jobs:
            lifecycle.retry(job)


@admin.register(Step)
class StepAdmin(RecordAdmin):
    list_display = ["__str__", "state", "queue", "worker", "attempts", "touched_at"]
    list_filter = ["state", "queue"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Step]:
        steps = super().get_queryset(request)
        return steps if request.user.is_superuser else steps.filter(job__owner=request.user.pk)

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        # Only together with its job, which would otherwise wait for it for ever.
        in_own_pages = request.resolver_match and "jobs_step" in (request.resolver_match.url_name or "")
        return not in_own_pages


@admin.register(Worker)
class WorkerAdmin(RecordAdmin):
    list_display = ["name", "queues", "seen_at"]
