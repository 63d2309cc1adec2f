"""The progress, cancel and retry pages of any kind of job."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import URLPattern, path
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from apps.accounts.access import fetch
from apps.jobs import lifecycle
from apps.jobs.health import live_workers
from apps.jobs.models import Job, Status


def job_urls(prefix: str, model: type[Job]) -> list[URLPattern]:
    """The addresses that jobs/status.html expects below a job's own page."""
    extra = {"model": model}
    return [
        path(f"{prefix}/<int:pk>/progress/", progress, extra),
        path(f"{prefix}/<int:pk>/cancel/", change, extra | {"action": lifecycle.cancel}),
        path(f"{prefix}/<int:pk>/retry/", change, extra | {"action": lifecycle.retry}),
    ]


def progress(request: HttpRequest, model: Any, pk: int) -> HttpResponse:
    job = fetch(request, model.objects.defer("result"), pk)
    if not job.is_active:
        return HttpResponseClientRefresh()
    unmanned = job.status == Status.QUEUED and not job.is_attended and not live_workers()
    return render(request, "jobs/progress.html", {"job": job, "unmanned": unmanned})


@require_POST
def change(request: HttpRequest, model: Any, pk: int, action: Any) -> HttpResponse:
    job = fetch(request, model.objects.defer("result"), pk)
    action(job)
    return redirect(job)
