"""Claiming a step, performing it and recording its result."""

import logging
import os
import socket
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import groupby
from operator import itemgetter
from typing import Any

from django.conf import settings
from django.db import DatabaseError, InterfaceError, OperationalError, connection, transaction
from django.db.models import Avg, F, QuerySet
from django.utils import timezone

from apps.jobs import lifecycle
from apps.jobs.models import ACTIVE, Job, Status, Step
from apps.jobs.workflow import Stage, Workflow, load_workflow
from dancesite.logs import about_job
from dancesite.storage import DISK_FULL, delete_folder, is_disk_full
from workers.errors import InputError

logger = logging.getLogger(__name__)

REPORT_SECONDS = 0.5


class ClaimLostError(BaseException):
    """The job was stopped, or the step given to another worker. No step may catch this by accident."""


def worker_name(pid: int | None = None) -> str:
    return f"{socket.gethostname()}:{pid or os.getpid()}"


def perform(step_id: int) -> bool:
    """Do the step unless someone else has; a message may arrive twice. Returns whether it was ours."""
    step = claim(step_id)
    if step is None:
        return False
    with about_job(step.job_id):
        follow_up = attempt(step)
    if follow_up:
        perform(follow_up.pk)
    return True


def attempt(step: Step) -> Step | None:
    logger.info("%s started", step)
    trying = Attempt(step)
    try:
        return trying.run()
    except ClaimLostError:
        logger.info("%s was stopped", step)
    except Exception as error:
        if isinstance(error, OperationalError | InterfaceError) and not is_disk_full(error):
            logger.warning("%s lost the database, and is tried again once it goes silent: %s", step, error)
            return None
        if held(step).exists():
            lifecycle.end(step.job_id, Status.FAILED, explain(error, step))
    # Its folders were removed when it was deleted, but the step may have written to them since.
    if trying.job and not Job.objects.filter(pk=step.job_id).exists():
        for folder in trying.job.folders_left_behind():
            delete_folder(folder)
    return None


def claim(step_id: int) -> Step | None:
    now, token = timezone.now(), uuid.uuid4()
    active = Job.objects.filter(status__in=ACTIVE).values("pk")
    waiting = Step.objects.filter(pk=step_id, state=Step.State.WAITING, job__in=active)
    if not waiting.update(
        state=Step.State.CLAIMED,
        claim=token,
        worker=worker_name(),
        attempts=F("attempts") + 1,
        touched_at=now,
    ):
        return None
    step = Step.objects.filter(pk=step_id, claim=token).first()
    if step:
        Job.objects.filter(pk=step.job_id, status=Status.QUEUED).update(status=Status.RUNNING, started_at=now)
    return step


def held(step: Step) -> QuerySet[Step]:
    """The step's row, for as long as our claim on it stands."""
    return Step.objects.filter(pk=step.pk, claim=step.claim, state=Step.State.CLAIMED)


def explain(error: Exception, step: Step) -> str:
    if isinstance(error, InputError):
        return str(error)
    if is_disk_full(error):
        return DISK_FULL
    logger.error("%s failed", step, exc_info=error)
    if isinstance(error, MemoryError):
        return "The worker ran out of memory. Use fewer or shorter clips, or a larger machine."
    return (
        f"Dancesite met a fault of its own ({type(error).__name__}). The log has the details under “{step}”."
    )


class Attempt:
    """One worker's try at one claimed step."""

    def __init__(self, step: Step) -> None:
        self.step = step
        self.job: Job | None = None
        self.reported_at = time.monotonic()

    def run(self) -> Step | None:
        """Returns the next stage's planner when this step was the last of its stage."""
        workflow = load_workflow(self.step.job_id, self.report)
        if workflow is None:
            raise ClaimLostError
        job = self.job = workflow.job
        with heartbeat(lambda: held(self.step).update(touched_at=timezone.now())):
            if self.step.is_planner:
                outcome = replay(workflow, self.step.stage)
            else:
                outcome = getattr(workflow, self.step.action)(**self.step.arguments)
        with transaction.atomic():
            # Locking the job makes exactly one of a stage's last steps see that the others are done.
            list(Job.objects.select_for_update().filter(pk=job.pk).values("pk"))
            result = None if self.step.is_planner else outcome
            if not held(self.step).update(state=Step.State.DONE, progress=1, result=result, arguments={}):
                raise ClaimLostError
            if not self.step.is_planner:
                self.publish_progress()
            elif isinstance(outcome, Stage):
                self.begin(outcome, workflow)
            else:
                self.finish(outcome, workflow)
                return None
            if job.steps.exclude(state=Step.State.DONE).exists():
                return None
            return lifecycle.add_planner(job, self.step.stage + 1)

    def begin(self, stage: Stage, workflow: Workflow[Any]) -> None:
        job = workflow.job
        shared = {"job_id": job.pk, "stage": self.step.stage, "queue": stage.queue or workflow.queue}
        steps = Step.objects.bulk_create(
            Step(position=position, action=call.action, arguments=call.arguments, **shared)
            for position, call in enumerate(stage.calls, start=1)
        )
        Job.objects.filter(pk=job.pk).update(
            activity=stage.activity,
            progress=job.stage_until,
            stage_from=job.stage_until,
            stage_until=max(stage.until, job.stage_until),
            stage_started_at=timezone.now(),
            result=stage.preview,
        )
        lifecycle.dispatch(job, steps)

    def finish(self, result: Any, workflow: Workflow[Any]) -> None:
        job = workflow.job
        job.result = result
        Job.objects.filter(pk=job.pk).update(result=result, progress=1, activity="")
        workflow.record(result)
        job.steps.all().delete()
        lifecycle.end(job.pk, Status.DONE)

    def report(self, share: float) -> None:
        if time.monotonic() - self.reported_at < REPORT_SECONDS:
            return
        self.reported_at = time.monotonic()
        if not held(self.step).update(progress=float(share), touched_at=timezone.now()):
            raise ClaimLostError
        self.publish_progress()

    def publish_progress(self) -> None:
        steps = Step.objects.filter(job=self.step.job_id, stage=self.step.stage, position__gt=0)
        share = steps.aggregate(share=Avg("progress", default=0.0))["share"]
        progress = F("stage_from") + (F("stage_until") - F("stage_from")) * share
        Job.objects.filter(pk=self.step.job_id, status__in=ACTIVE).update(progress=progress)


def replay(workflow: Workflow[Any], finished_stages: int) -> Any:
    """Feed the plan its stored results. Returns the next `Stage`, or the job's result if the plan ends."""
    rows = workflow.job.steps.filter(position__gt=0).values_list("stage", "result")
    results = {stage: [result for _, result in group] for stage, group in groupby(rows, itemgetter(0))}
    plan = workflow.plan()
    try:
        stage = next(plan)
        for number in range(finished_stages):
            stage = plan.send(results.get(number, []))
    except StopIteration as end:
        return end.value
    return stage


@contextmanager
def heartbeat(beat: Callable[[], object]) -> Iterator[None]:
    """Call `beat` from a thread, since a long fit may never return to our code."""
    stop = threading.Event()

    def keep_beating() -> None:
        while not stop.wait(settings.HEARTBEAT_TIMEOUT / 6):
            with suppress(DatabaseError, InterfaceError):
                beat()
            connection.close()

    threading.Thread(target=keep_beating, daemon=True).start()
    try:
        yield
    finally:
        stop.set()
