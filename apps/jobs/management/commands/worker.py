import os
import threading
import warnings
from argparse import ArgumentParser
from typing import Any

from celery.exceptions import SecurityWarning

from apps.jobs.execution import worker_name
from apps.jobs.models import Queue
from apps.jobs.tasks import keep_house
from dancesite import command
from dancesite.celery import app
from dancesite.supervisor import die_with_supervisor


class Command(command.Command):
    help = "Run one Celery worker. Start as many as you have cores."
    migrates_first = False  # `serve` or `migrate` prepares it, once for all workers

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--queues", nargs="+", choices=Queue.values, default=Queue.values)

    def handle(self, queues: list[str], **options: Any) -> None:
        die_with_supervisor()
        if Queue.COMPUTE in queues:
            os.nice(10)  # people never wait behind a search
        os.environ["CELERY_SKIP_CHECKS"] = "1"  # Django's checks load every view
        # They are about root and pickles, and we accept only JSON.
        warnings.filterwarnings("ignore", category=SecurityWarning)
        threading.Thread(target=keep_house, args=[queues], daemon=True).start()
        # The solo pool never forks: OpenMP hangs after a fork, and a forked task cannot start processes.
        quiet = {"without_gossip": True, "without_mingle": True, "without_heartbeat": True, "quiet": True}
        app.Worker(hostname=worker_name(), queues=queues, pool_cls="solo", concurrency=1, **quiet).start()
