from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from apps.datasets.media import medium_of, read_clips
from apps.datasets.models import Medium
from dancesite import command
from workers.errors import InputError, naming


class Command(command.Command):
    help = "Read one file and say what is in it, storing nothing."
    uses_database = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--fps", type=float, help="frames a second, in place of what the file says")
        parser.add_argument("--as", dest="medium", choices=Medium.values, help="what to take from a video")
        parser.add_argument("--json", action="store_true")

    def handle(self, file: Path, fps: float | None, medium: str | None, **options: Any) -> None:
        if not file.is_file():
            raise InputError(f"There is no file at {file}.")
        with naming(file.name), command.progress_bar(f"Reading {file.name}") as progress:
            medium = medium or medium_of(file)
            first, *others = read_clips(file, medium, {"fps": fps}, progress)
        facts = {"kind": str(medium), "seconds": first.seconds, **first.details, "clips": 1 + len(others)}
        facts["questions"] = first.questions
        if options["json"]:
            self.print_json(facts)
            return
        for name, value in facts.items():
            self.stdout.write(f"{name}: {', '.join(value) if isinstance(value, tuple) else value}")
