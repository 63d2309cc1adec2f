"""What a dataset holds, counted once for each change to it."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from django.core.cache import cache

from apps.datasets.models import Dataset


@dataclass(frozen=True)
class Summary:
    clips: int
    seconds: float
    unlabelled: int
    classes: dict[str, int]
    """Clips by label."""
    fields: dict[str, dict[str, int]]
    """Clips by value, for each field."""

    @property
    def class_counts(self) -> list[tuple[str, int]]:
        """With the unlabelled clips last, under "". Templates would take a class named “items” for a key."""
        return [*self.classes.items(), *([("", self.unlabelled)] if self.unlabelled else [])]


def summarise(dataset: Dataset) -> Summary:
    key = f"summary-{dataset.pk}-{dataset.changed_at.timestamp()}"
    if (summary := cache.get(key)) is None:
        summary = count(dataset)
        cache.set(key, summary, timeout=None)
    return summary


def count(dataset: Dataset) -> Summary:
    rows = list(dataset.clips.order_by().values_list("label", "fields", "seconds"))
    labels = Counter(label for label, _, _ in rows)
    values: dict[str, Counter[str]] = defaultdict(Counter)
    for _, fields, _ in rows:
        for name, value in fields.items():
            values[name][value] += 1
    return Summary(
        clips=len(rows),
        seconds=sum(seconds for _, _, seconds in rows),
        unlabelled=labels.pop("", 0),
        classes=dict(sorted(labels.items(), key=lambda item: item[0].casefold())),
        fields={name: dict(sorted(values[name].items())) for name in sorted(values)},
    )
