"""Finding datasets by the names that people type on the command line."""

from django.contrib.auth.models import User

from apps.datasets.labelling import clean
from apps.datasets.models import Dataset
from workers.errors import InputError


def find_dataset(user: User, name: str, *, create: bool = False) -> Dataset:
    """The user's own dataset of that name, else the one that was shared with them to edit."""
    name = clean(name)
    named = list(Dataset.objects.editable_by(user).filter(name=name))
    matches = [dataset for dataset in named if dataset.owner_id == user.pk] or named
    if len(matches) > 1:
        raise InputError(f"Several datasets called “{name}” are shared with you; ask an owner to rename one.")
    if matches:
        return matches[0]
    if not (create and name):
        raise InputError(f"There is no dataset called “{name}”; `dancesite import_clips` makes one.")
    return Dataset.objects.get_or_create(owner=user, name=name)[0]
