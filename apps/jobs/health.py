"""How the database, the broker and the workers are doing."""

from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import PermissionDenied
from django.db import DatabaseError, InterfaceError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET

from apps.jobs.models import ACTIVE, Queue, Step, Worker, silence_limit
from apps.jobs.recovery import claimed_steps


def live_workers() -> int | None:
    """None when the database does not answer."""
    try:
        return Worker.objects.filter(seen_at__gt=silence_limit()).count()
    except (DatabaseError, InterfaceError):
        return None


def broker_answers() -> bool:
    from dancesite.celery import app

    try:
        with app.connection_for_write() as broker:
            broker.ensure_connection(max_retries=0)
            broker.default_channel.queue_declare("compute")
    except Exception:  # each transport has errors of its own
        return False
    return True


@login_not_required
@never_cache
def healthz(request: HttpRequest) -> JsonResponse:
    workers = live_workers()
    health = {"database": workers is not None, "broker": broker_answers(), "workers": workers or 0}
    return JsonResponse(health, status=200 if all(health.values()) else 503)


@require_GET
def queues(request: HttpRequest) -> HttpResponse:
    if not request.user.is_superuser:
        raise PermissionDenied("Only administrators see the queues.")
    workers = list(Worker.objects.filter(seen_at__gt=silence_limit()).order_by("name"))
    running = list(claimed_steps().select_related("job__owner").defer("job__result"))
    waiting = Step.objects.filter(state=Step.State.WAITING, job__status__in=ACTIVE)
    by_worker = {step.worker: step for step in running}
    context = {
        "broker": broker_answers(),
        "workers": [(worker, by_worker.get(worker.name)) for worker in workers],
        "queues": [
            {
                "name": queue.label,
                "workers": sum(queue in worker.queues for worker in workers),
                "running": sum(step.queue == queue for step in running),
                "waiting": waiting.filter(queue=queue).count(),
            }
            for queue in Queue
        ],
    }
    return render(request, "jobs/queues.html", context)
