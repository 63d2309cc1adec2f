import json
from argparse import ArgumentParser
from contextlib import suppress
from typing import Any

from apps.accounts.sign_in import acting_user
from apps.datasets.correcting import Changes, draft_correction, waiting_for
from apps.datasets.lookup import find_dataset
from apps.jobs.foreground import run_in_foreground
from dancesite import command
from workers.errors import InputError


def parse_changes(settings: list[str]) -> Changes:
    """From NAME=VALUE, where a value is JSON or a bare word, and an empty one withdraws the correction."""
    changes: Changes = {}
    for name, _, value in (setting.partition("=") for setting in settings):
        changes[name] = value or None
        with suppress(ValueError):
            changes[name] = json.loads(value)
    return changes


class Command(command.Command):
    help = "Answer questions about a dataset's clips, correct how they are read, trim them or restore them."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--dataset", required=True, metavar="NAME")
        parser.add_argument(
            "--set",
            dest="changes",
            action="append",
            required=True,
            metavar="NAME=VALUE",
            help="such as fps=25",
        )
        parser.add_argument(
            "--clip",
            dest="names",
            action="append",
            metavar="NAME",
            help="default: those waiting for the answer",
        )
        parser.add_argument("--remember", action="store_true", help="for later files of the same layout")
        parser.add_argument("--user", help="default: the first administrator")
        parser.add_argument("--json", action="store_true")

    def handle(self, names: list[str] | None, remember: bool, **options: Any) -> None:
        user, changes = acting_user(options["user"]), parse_changes(options["changes"])
        dataset = find_dataset(user, options["dataset"])
        named = dataset.clips.filter(name__in=names or [])
        if unknown := set(names or []) - set(named.values_list("name", flat=True)):
            raise InputError(f"“{dataset}” has no clip called “{min(unknown)}”.")
        clips = list(named.values_list("pk", flat=True)) if names else waiting_for(dataset, changes)
        result: dict[str, Any] = {"files": 0, "failures": []}
        if clips or changes != {"read_again": True}:  # an upgrade step may be run twice
            job = draft_correction(user, dataset, clips, changes, remember)
            run_in_foreground(job)
            result = job.result
        files, failures = result["files"], result["failures"]
        if failures and len(failures) == files:
            raise InputError(failures[0])
        if options["json"]:
            self.print_json(result)
        else:
            self.stdout.write(f"Corrected the clips of {files - len(failures)} of {files} files.")
        for failure in failures:
            self.stderr.write(failure)
