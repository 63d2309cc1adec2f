from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.contrib.auth.models import User

from apps.datasets.models import Dataset
from apps.experiments.bundle import repeat_run
from apps.experiments.management.commands import run_experiment
from apps.experiments.models import Run
from workers.errors import InputError


class Command(run_experiment.Command):
    help = "Repeat the run that a bundle.json describes, on a dataset that holds its files."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("bundle", type=Path)
        self.add_shared_arguments(parser)

    def create(self, user: User, dataset: Dataset, options: dict[str, Any]) -> Run:
        if not options["bundle"].is_file():
            raise InputError(f"There is no file at {options['bundle']}.")
        with options["bundle"].open("rb") as bundle:
            return repeat_run(user, dataset, bundle)
