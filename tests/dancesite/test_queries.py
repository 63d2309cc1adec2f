"""No page or endpoint asks the database once for each row that it lists."""

from django.contrib import admin
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from apps.datasets.models import Dataset
from apps.feedback import reviewing
from apps.feedback.models import Feedback
from tests.support.app import finished_run, import_files
from tests.support.everything import addresses, one_of_everything
from tests.support.files import dance_file, dance_files


def queries_of(client, address):
    client.get(address)  # fills the caches
    with CaptureQueriesContext(connection) as queries:
        client.get(address)
    return len(queries)


def more_of_everything(run, name):
    things = one_of_everything(run, name)
    Feedback.objects.update(verdict="right", fingerprint=name)
    reviewing.reject(run.owner, Feedback.objects.filter(pk=things["feedback"].pk))
    return things


def test_more_records_take_no_more_queries(run, pages, owner):
    owner.is_staff = owner.is_superuser = True
    owner.save()
    lists = [
        reverse(f"admin:{model._meta.app_label}_{model._meta.model_name}_changelist")
        for model in admin.site._registry
    ]
    everywhere = [address for address, _ in addresses(more_of_everything(run, "First"))] + lists
    everywhere.remove(reverse("schema"))  # slow, and reads no records
    few = {address: queries_of(pages, address) for address in everywhere}

    other = Dataset.objects.create(owner=owner, name="Other")
    import_files(other, dance_files())
    import_files(run.dataset, {"new/extra.npz": dance_file(dancer=5)})
    more_of_everything(finished_run(other, "style", recipe="paper", classifier="lr"), "Second")
    more_of_everything(run, "Third")
    assert {address: queries_of(pages, address) for address in everywhere} == few
