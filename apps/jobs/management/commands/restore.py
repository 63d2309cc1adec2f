from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from dancesite import command
from dancesite.backup import restore
from workers.errors import InputError


class Command(command.Command):
    help = "Fill an empty installation from a backup, made by this release or an earlier one."
    migrates_first = False  # it starts from the backup's tables, not from today's

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, file: Path, **options: Any) -> None:
        if not file.is_file():
            raise InputError(f"There is no file at {file}.")
        restore(file)
        self.stdout.write("Restored. Work that was under way carries on once the server starts.")
