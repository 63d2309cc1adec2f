from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from apps.accounts.sign_in import acting_user
from apps.datasets.lookup import find_dataset
from apps.datasets.models import Medium
from apps.experiments.performances.choosing import find_clip
from apps.experiments.performances.deposit import Deposit
from dancesite import command
from dancesite.storage import whole_file
from workers.errors import InputError


class Command(command.Command):
    help = "Pack a performance for an archive: its original, its restoration, its motifs and their checksums."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="the ZIP to write")
        parser.add_argument("--dataset", required=True, metavar="NAME")
        parser.add_argument("--clip", required=True, metavar="NAME")
        parser.add_argument(
            "--run", action="append", default=[], metavar="ID", help="default: the usual ones"
        )
        parser.add_argument("--user", help="default: the first administrator")

    def handle(self, file: Path, **options: Any) -> None:
        if file.exists():
            raise InputError(f"{file} exists already; choose another name.")
        dataset = find_dataset(acting_user(options["user"]), options["dataset"])
        if dataset.medium != Medium.MOTION:
            raise InputError(f"“{dataset}” holds no motion, and only motion can be deposited.")
        deposit = Deposit.of(find_clip(dataset, options["clip"]), options["run"])
        with whole_file(file) as output:
            output.writelines(deposit.stream())
        self.stdout.write(
            f"Wrote {file}: {', '.join(['original', *(part.folder for part in deposit.parts)])}."
        )
