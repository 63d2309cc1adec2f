from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings
from granian import Granian
from granian.constants import Interfaces
from granian.log import LogLevels

from dancesite import command
from dancesite.supervisor import die_with_supervisor


class Command(command.Command):
    help = "Run the web server alone, without workers."
    migrates_first = False  # `serve` or `migrate` prepares it

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1")
        parser.add_argument("--port", type=int, default=8000)
        parser.add_argument("--processes", type=int, default=1)

    def handle(self, host: str, port: int, processes: int, **options: Any) -> None:
        die_with_supervisor()
        certificate = Path(settings.OWN_CERTIFICATE) if settings.OWN_CERTIFICATE else None
        Granian(
            "dancesite.wsgi:application",
            address=host,
            port=port,
            interface=Interfaces.WSGI,
            workers=processes,
            blocking_threads=8,
            backpressure_timeout=10_000,
            respawn_failed_workers=True,
            ssl_cert=certificate and certificate / "server.crt",
            ssl_key=certificate and certificate / "server.key",
            websockets=False,
            log_level=LogLevels.error,
        ).serve()
