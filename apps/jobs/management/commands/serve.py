import logging
import socket
from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.db import DatabaseError, InterfaceError, connection

from apps.accounts.sign_in import first_user, sign_in_link
from apps.jobs import recovery
from apps.jobs.execution import worker_name
from apps.jobs.models import Queue
from dancesite import command
from dancesite.supervisor import Supervisor
from workers.errors import InputError

logger = logging.getLogger(__name__)


class Command(command.Command):
    help = "Start the web server and the workers. Ctrl-C stops them all."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1")
        parser.add_argument("--port", type=int, default=8000)
        parser.add_argument(
            "--workers", type=int, default=settings.WORKERS, help="besides the one for imports"
        )

    def handle(self, host: str, port: int, workers: int, **options: Any) -> None:
        require_free(host, port)
        user = first_user()
        commands = [["web", "--host", host, "--port", str(port)], ["worker", "--queues", Queue.IMPORTS]]
        supervisor = Supervisor(commands + [["worker"]] * workers, lambda pid: release([pid], crashed=True))
        supervisor.start()
        try:
            link = sign_in_link(user, port) if not user.has_usable_password() else ""
            while not (is_listening(host, port) or supervisor.stopping.wait(0.05)):
                if supervisor.children[0].poll() is not None:
                    raise InputError("The web server could not start; the reason is above.")
            self.stdout.write(f"Dancesite is running, with its data in {settings.DATA_DIR}. Ctrl-C stops it.")
            self.stdout.write(f"Open {link or settings.PUBLIC_URL or f'http://localhost:{port}/'}")
            self.stdout.flush()
            supervisor.watch()
        finally:
            supervisor.stop()
            release([child.pid for child in supervisor.children], crashed=False)


def release(pids: list[int], *, crashed: bool) -> None:
    try:
        recovery.release([worker_name(pid) for pid in pids], crashed=crashed)
    except (DatabaseError, InterfaceError) as error:
        logger.warning("the database is away, so the steps wait for their heartbeats to lapse: %s", error)
    connection.close()


def require_free(host: str, port: int) -> None:
    # Granian would share the port with another server, and each would get half of the requests.
    try:
        socket.create_server((host, port)).close()
    except (OSError, OverflowError) as error:
        raise InputError(
            f"Port {port} on {host} cannot be used ({error}); choose another with --port."
        ) from error


def is_listening(host: str, port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((host, port)) == 0
