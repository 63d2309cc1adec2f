"""Running a job from a command, without a server: the same steps, claimed by forked processes."""

import gc
import multiprocessing
import os
import signal
import time
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess

from django.conf import settings
from django.db import connections
from django.utils import timezone

from apps.jobs import execution, lifecycle, recovery
from apps.jobs.models import ACTIVE, Job, Step
from dancesite.command import progress_bar
from workers.errors import InputError

POLL_SECONDS = 0.02
WATCH_SECONDS = 0.5


def perform_next(job_id: int) -> bool:
    """Perform one of the job's waiting steps, if there is one to be had."""
    waiting = Step.objects.filter(job=job_id, state=Step.State.WAITING).values_list("pk", flat=True)
    return any(execution.perform(pk) for pk in list(waiting[: settings.WORKERS]))


def perform_here(job: Job) -> None:
    """Start a draft job and do all of it in this process."""
    start_attended(job)
    with execution.heartbeat(lambda: Job.objects.filter(pk=job.pk).update(attended_at=timezone.now())):
        while perform_next(job.pk):
            pass
    job.refresh_from_db()


def start_attended(job: Job) -> None:
    job.attended_at = timezone.now()
    job.save(update_fields=["attended_at"])
    lifecycle.start(job)


def attend(job: Job) -> None:
    """Start a draft job and return when it is done, showing progress on standard error."""
    start_attended(job)
    helpers = [fork_helper(job.pk) for _ in range(settings.WORKERS)]
    try:
        with progress_bar("Starting") as show:
            while job.is_active:
                wait([helper.sentinel for helper in helpers], WATCH_SECONDS)
                Job.objects.filter(pk=job.pk).update(attended_at=timezone.now())
                job.refresh_from_db(fields=["status", "activity", "progress"])
                show(job.progress, job.activity)
                if job.is_active:
                    recovery.requeue(recovery.silent_steps().filter(job=job.pk))
                    helpers = [helper if helper.is_alive() else replace(helper, job.pk) for helper in helpers]
    finally:
        for helper in helpers:
            helper.kill()
            helper.join()
        lifecycle.cancel(job)
    job.refresh_from_db()
    if not job.is_done:
        raise InputError(job.error or "The job was cancelled.")


def fork_helper(job_id: int) -> BaseProcess:
    connections.close_all()  # a connection must not be shared across a fork
    gc.freeze()  # or each helper's collector would copy every page that it shares with us
    helper = multiprocessing.get_context("fork").Process(target=help_with, args=[job_id, os.getpid()])
    helper.start()
    return helper


def replace(dead: BaseProcess, job_id: int) -> BaseProcess:
    recovery.release([execution.worker_name(dead.pid)], crashed=True)
    return fork_helper(job_id)


def help_with(job_id: int, parent: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C
    while os.getppid() == parent:
        if perform_next(job_id):
            continue
        if not Job.objects.filter(pk=job_id, status__in=ACTIVE).exists():
            return
        time.sleep(POLL_SECONDS)
