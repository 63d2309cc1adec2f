"""Putting work back on the queue from the rows, after a worker or a message was lost."""

import logging
from collections.abc import Sequence
from datetime import timedelta

from django.db.models import F, QuerySet
from django.utils import timezone

from apps.jobs import lifecycle
from apps.jobs.execution import held
from apps.jobs.models import ACTIVE, Status, Step, Worker, silence_limit

logger = logging.getLogger(__name__)

MAX_ATTEMPTS = 5
DELIVERY_SECONDS = 3


def claimed_steps() -> QuerySet[Step]:
    return Step.objects.filter(state=Step.State.CLAIMED).defer("arguments", "result")


def silent_steps() -> QuerySet[Step]:
    return claimed_steps().filter(touched_at__lt=silence_limit())


def requeue(steps: QuerySet[Step]) -> None:
    """Take claimed steps from workers that died."""
    for step in steps:
        if step.attempts >= MAX_ATTEMPTS:
            reason = (
                f"A worker died {step.attempts} times while “{step.job.activity or 'Starting'}”, most likely "
                "for want of memory. Use fewer or shorter clips, or a larger machine, then retry."
            )
            if held(step).exists():
                lifecycle.end(step.job_id, Status.FAILED, reason)
        elif held(step).update(state=Step.State.WAITING, claim=None, progress=0, touched_at=timezone.now()):
            logger.warning("%s lost its worker %s, and is queued again", step, step.worker)
            lifecycle.dispatch(step.job, [step])


def requeue_silent() -> None:
    requeue(silent_steps())
    Worker.objects.filter(seen_at__lt=silence_limit()).delete()


def release(workers: Sequence[str], *, crashed: bool) -> None:
    """Requeue at once what workers held that are known to be gone."""
    steps = claimed_steps().filter(worker__in=workers)
    if not crashed:
        steps.update(attempts=F("attempts") - 1)
    requeue(steps)
    Worker.objects.filter(name__in=workers).delete()


def resend_waiting(queues: Sequence[str]) -> None:
    """For idle workers only: a step that waits while they have nothing to do has lost its message."""
    overdue = timezone.now() - timedelta(seconds=DELIVERY_SECONDS)
    waiting = Step.objects.filter(
        state=Step.State.WAITING, queue__in=queues, job__status__in=ACTIVE, touched_at__lt=overdue
    ).exclude(job__attended_at__gt=silence_limit())
    if steps := list(waiting.only("queue")[:500]):
        Step.objects.filter(pk__in=[step.pk for step in steps]).update(touched_at=timezone.now())
        lifecycle.send(steps)
