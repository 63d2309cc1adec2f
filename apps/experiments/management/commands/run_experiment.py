from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.contrib.auth.models import User

from apps.accounts.sign_in import acting_user
from apps.datasets.lookup import find_dataset
from apps.datasets.models import Dataset
from apps.experiments.creation import create_run
from apps.experiments.experiment import experiment_of
from apps.experiments.exports import save_exports
from apps.experiments.models import Run
from apps.jobs.foreground import run_in_foreground
from dancesite import command
from workers.errors import InputError


class Command(command.Command):
    help = "Run an experiment here, without a server, and print its result. The dashboard shows it too."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("kind", help="`dancesite experiment_kinds` lists them, with their options")
        parser.add_argument("--set", action="append", default=[], metavar="OPTION=VALUE")
        parser.add_argument("--name", default="")
        self.add_shared_arguments(parser)

    def add_shared_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--dataset", required=True, metavar="NAME")
        parser.add_argument("--output", type=Path, metavar="FOLDER", help="save the run's files there")
        parser.add_argument("--user", help="default: the first administrator")
        parser.add_argument("--json", action="store_true")

    def create(self, user: User, dataset: Dataset, options: dict[str, Any]) -> Run:
        if malformed := [setting for setting in options["set"] if "=" not in setting]:
            raise InputError(f"Write “--set {malformed[0]}” as OPTION=VALUE.")
        values = dict(setting.split("=", 1) for setting in options["set"])
        return create_run(user, dataset, options["kind"], values, options["name"])

    def handle(self, **options: Any) -> None:
        user, output = acting_user(options["user"]), options["output"]
        if output and output.exists() and any(output.iterdir()):
            raise InputError(f"{output} is not empty; choose a new folder.")
        run = self.create(user, find_dataset(user, options["dataset"]), options)
        run_in_foreground(run)
        if output:
            save_exports(run, output)
        if options["json"]:
            self.print_json({"run": run.pk, "kind": run.kind, "options": run.options, **run.summary})
        else:
            report = experiment_of(run).report()
            self.stdout.write(
                "\n".join([report.answer, *report.notes, *report.background, f"This is run {run.pk}."])
            )
