from typing import Any

from apps.jobs.execution import worker_name
from apps.jobs.models import Worker, silence_limit
from dancesite import command
from workers.errors import InputError


class Command(command.Command):
    help = "Exit with 0 if a worker on this machine has been heard from lately."
    migrates_first = False  # a health check must not migrate

    def handle(self, **options: Any) -> None:
        machine = worker_name().rpartition(":")[0]
        if not Worker.objects.filter(name__startswith=f"{machine}:", seen_at__gt=silence_limit()).exists():
            raise InputError(f"No worker on {machine} has been heard from lately.")
