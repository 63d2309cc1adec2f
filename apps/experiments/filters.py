import django_filters
from django.db.models import F, QuerySet

from apps.datasets.filters import JobFilter
from apps.experiments.models import Run

ORDERS = [("oldest", "Oldest first"), ("score", "Highest score first")]


class RunFilter(JobFilter):
    """For the run table and the API alike."""

    kind = django_filters.CharFilter()
    search = django_filters.CharFilter("name", "icontains", help_text="Part of the name.")
    order = django_filters.ChoiceFilter(method="sort", choices=ORDERS)

    def sort(self, runs: QuerySet[Run], name: str, order: str) -> QuerySet[Run]:
        return (
            runs.order_by(F("score").desc(nulls_last=True), "-pk")
            if order == "score"
            else runs.order_by("pk")
        )
