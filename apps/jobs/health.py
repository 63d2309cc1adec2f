from django.contrib.auth.decorators import login_not_required
from django.db import DatabaseError, InterfaceError
from django.http import HttpRequest, JsonResponse
from django.views.decorators.cache import never_cache

from apps.jobs.models import Worker, silence_limit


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
