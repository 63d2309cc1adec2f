from functools import partial
from typing import Any

from django.apps import AppConfig
from django.db import transaction
from django.db.models.signals import post_delete

from dancesite.storage import delete_folder


def free_files(instance: Any, **kwargs: Any) -> None:
    """A `post_delete` receiver for models that have a `folder`."""
    transaction.on_commit(partial(delete_folder, instance.folder), robust=True)


class JobsConfig(AppConfig):
    name = "apps.jobs"

    def ready(self) -> None:
        post_delete.connect(free_files, "jobs.Job")
