"""The base of Dancesite's own commands."""

import json
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from django.apps import apps
from django.conf import settings
from django.core.management import BaseCommand, CommandError, call_command
from django.core.management.sql import emit_post_migrate_signal
from django.db import OperationalError, connection
from django.db.migrations.executor import MigrationExecutor
from tqdm import tqdm

from dancesite.storage import DISK_FULL, is_disk_full
from workers.errors import InputError


def migrate_if_needed() -> None:
    executor = MigrationExecutor(connection)
    if executor.migration_plan(executor.loader.graph.leaf_nodes()):
        from filelock import FileLock

        with FileLock(settings.DATA_DIR / "migrate.lock"):
            if not connection.introspection.table_names():
                create_tables(executor)
            else:
                call_command("migrate", verbosity=0, interactive=False, skip_checks=True)


def create_tables(executor: MigrationExecutor) -> None:
    """An empty database gets today's tables at once, without their history and its data migrations."""
    with connection.schema_editor() as editor:
        record = executor.recorder.Migration
        editor.create_model(record)
        for model in apps.get_models():
            if not model._meta.proxy:
                editor.create_model(model)
        record.objects.bulk_create(record(app=app, name=name) for app, name in executor.loader.graph.nodes)
    emit_post_migrate_signal(0, False, connection.alias)


@contextmanager
def progress_bar(activity: str) -> Iterator[Callable[..., None]]:
    """Yields a function that takes the share done and, if it has changed, the activity."""
    on_screen = sys.stderr.isatty()
    layout = "{desc} {percentage:3.0f}% |{bar}| {elapsed}"
    with tqdm(
        desc=activity,
        total=1,
        bar_format=layout,
        leave=False,
        delay=0.5 if on_screen else 2,
        mininterval=0.2 if on_screen else 5,
        miniters=0,
    ) as bar:

        def show(share: float, activity: str = "") -> None:
            bar.desc = activity or bar.desc
            bar.update(min(share, 1) - bar.n)

        yield show


class Command(BaseCommand):
    """Works in an empty data folder, and ends with one sentence on a bad input."""

    requires_system_checks: list[str] = []  # they load every view, which doubles the start-up time
    migrates_first = True

    def execute(self, *args: Any, **options: Any) -> str | None:
        try:
            if self.migrates_first:
                migrate_if_needed()
            return super().execute(*args, **options)
        except InputError as error:
            raise CommandError(error) from error
        except (OperationalError, OSError) as error:
            cause = "The database cannot be used: " if isinstance(error, OperationalError) else ""
            raise CommandError(
                DISK_FULL if is_disk_full(error) else cause + str(error).partition("\n")[0]
            ) from error
        except KeyboardInterrupt:
            raise CommandError("Interrupted.", returncode=130) from None

    def print_json(self, value: Any) -> None:
        self.stdout.write(json.dumps(value, allow_nan=False))
