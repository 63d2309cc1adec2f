"""The one Celery task, and the housekeeping that each worker does beside it."""

import logging
import math
import time
from collections.abc import Sequence
from itertools import count

from django.db import DatabaseError, InterfaceError, OperationalError, close_old_connections, connection
from django.utils import timezone

from apps.jobs import execution, lifecycle, recovery
from apps.jobs.models import Worker
from dancesite.celery import app

logger = logging.getLogger(__name__)

SWEEP_SECONDS = 2
SWEEPS_A_MINUTE = 60 // SWEEP_SECONDS

idle_since = time.monotonic()


@app.task(name="perform_step")
def perform_step(step_id: int) -> None:
    global idle_since
    idle_since = math.inf
    try:
        close_old_connections()
        execution.perform(step_id)
    except (OperationalError, InterfaceError) as error:
        logger.warning("the database is away, so the step waits: %s", error)
    finally:
        idle_since = time.monotonic()


def keep_house(queues: Sequence[str]) -> None:
    """Runs for ever in a thread of each worker, so that recovery needs no scheduler."""
    for sweep in count():
        try:
            seen = {"queues": list(queues), "seen_at": timezone.now()}
            Worker.objects.update_or_create(name=execution.worker_name(), defaults=seen)
            recovery.requeue_silent()
            if time.monotonic() - idle_since > SWEEP_SECONDS:
                recovery.resend_waiting(queues)
            if sweep % SWEEPS_A_MINUTE == 0:
                lifecycle.housekeeping.send_robust(Worker)
        except (DatabaseError, InterfaceError) as error:
            logger.warning("the database is away: %s", error)
            connection.close()
        time.sleep(SWEEP_SECONDS)
