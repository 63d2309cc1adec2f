"""Labels and fields, kept in one spelling however they were typed."""

import re
import unicodedata
from collections.abc import Container, Iterable, Mapping
from functools import lru_cache

from django.db import transaction
from django.db.models import QuerySet

from apps.datasets.models import NAME_LENGTH, Clip, Dataset
from apps.datasets.unused_files import remove_unused_files_soon
from workers.errors import InputError
from workers.names import field_name

LABEL = "label"
MOST_FIELDS = 100
KEPT_AS_TYPED = ("performer", "place", "date", "rights")
"""Credits, which deposits publish."""

Tags = Mapping[str, str]
"""Values by field name, with the label under "label". An empty value clears the field."""


def clean(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).replace("\0", "").split())[:NAME_LENGTH]


@lru_cache(maxsize=4096)  # a dataset repeats a few values in every clip
def spelling_key(name: str, value: str) -> tuple[str, str]:
    if name in KEPT_AS_TYPED:
        return name, value
    plain = unicodedata.normalize("NFKC", value).casefold().removesuffix(".") or value
    plain = re.sub(r"^(\d+)\.0$", r"\1", plain)  # as a spreadsheet writes a whole number
    return name, plain.replace("_", " ").replace("-", " ") if name == LABEL else plain


class Spellings:
    """“hip_hop” and “Hip-hop” are one class, and “D04” and “d04” one dancer. The first spelling stands."""

    def __init__(self, dataset: Dataset, ignoring: Container[int] = ()) -> None:
        self.known = {
            spelling_key(name, value): value
            for pk, label, fields in dataset.clips.order_by("-pk").values_list("pk", "label", "fields")
            if pk not in ignoring
            for name, value in (fields | {LABEL: label}).items()
        }

    def settle(self, tags: Tags) -> dict[str, str]:
        named = {field_name(name): clean(value) for name, value in tags.items()}
        if "" in named:
            raise InputError("A field's name needs a letter or a digit.")
        if len(named) < len(tags):
            raise InputError("Two fields differ only in case or punctuation; rename one of them.")
        return {
            name: self.known.setdefault(spelling_key(name, value), value) for name, value in named.items()
        }


def apply_tags(clip: Clip, tags: Tags) -> None:
    fields = clip.fields | dict(tags)
    clip.label = fields.pop(LABEL, clip.label)
    clip.fields = {name: value for name, value in fields.items() if value}
    if len(clip.fields) > MOST_FIELDS:
        raise InputError(f"A clip can have at most {MOST_FIELDS} fields; leave some out.")


@transaction.atomic
def retag(dataset: Dataset, tags_by_clip: Mapping[int, Tags]) -> int:
    """Store settled tags. Returns how many clips changed."""
    changed = []
    for clip in (
        dataset.clips.select_for_update().only("dataset", "label", "fields").in_bulk(tags_by_clip).values()
    ):
        before = (clip.label, clip.fields)
        apply_tags(clip, tags_by_clip[clip.pk])
        if (clip.label, clip.fields) != before:
            changed.append(clip)
    Clip.objects.bulk_update(changed, ["label", "fields"], batch_size=200)
    dataset.touch()
    return len(changed)


def edit_clips(dataset: Dataset, ids: Iterable[int], tags: Tags) -> int:
    """Give clips the same tags. A value that all its holders are given anew takes the new spelling."""
    ids = set(ids)
    return retag(dataset, dict.fromkeys(ids, Spellings(dataset, ignoring=ids).settle(tags)))


@transaction.atomic
def delete_clips(dataset: Dataset, clips: QuerySet[Clip]) -> int:
    deleted = clips.filter(dataset=dataset).delete()[1].get(Clip._meta.label, 0)
    remove_unused_files_soon(dataset)
    return deleted
