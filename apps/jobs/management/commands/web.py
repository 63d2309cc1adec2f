from argparse import ArgumentParser
from typing import Any

from dancesite import command, web


class Command(command.Command):
    help = "Run the web server alone, without workers."
    migrates_first = False  # `serve` or `migrate` prepares it

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1")
        parser.add_argument("--port", type=int, default=8000)
        parser.add_argument("--processes", type=int, default=1)

    def handle(self, host: str, port: int, processes: int, **options: Any) -> None:
        web.serve(host, port, processes)
