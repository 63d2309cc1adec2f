"""Log lines name the job that the process is working on. A run's number is its job's."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_job: ContextVar[int | None] = ContextVar("job", default=None)


@contextmanager
def about_job(job_id: int) -> Iterator[None]:
    token = _job.set(job_id)
    try:
        yield
    finally:
        _job.reset(token)


class NameTheJob(logging.Filter):
    def filter(self, record: logging.LogRecord) -> bool:
        record.job = _job.get() or "-"
        return True
