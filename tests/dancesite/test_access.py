"""Every address, as each kind of visitor. A new address is covered without being listed."""

import pytest
from django.apps import apps
from django.contrib import admin
from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import transaction
from django.test import Client
from django.urls import reverse

from apps.datasets.models import Dataset
from apps.experiments.bundle import bundle_of
from apps.experiments.exports import as_json
from tests.support.app import import_files
from tests.support.everything import OPEN_TO_ALL, SECRET, addresses, one_of_everything
from tests.support.files import dance_file

METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE")


@pytest.fixture
def things(run, monkeypatch):
    things = one_of_everything(run)
    monkeypatch.setattr(transaction, "on_commit", lambda action, **options: None)  # each request is undone
    return things


def visit(client, method, address, *arguments, **options):
    with transaction.atomic():
        response = getattr(client, method.lower())(address, *arguments, **options)
        transaction.set_rollback(True)
    assert response.status_code != 500, (method, address)
    return response


def signed_in(user):
    client = Client()
    client.force_login(user)
    return client


def test_anonymous_visitors_are_sent_to_sign_in(things):
    for address, _ in addresses(things):
        for method in METHODS:
            response = visit(Client(), method, address)
            assert SECRET.encode() not in response.getvalue()
            if not OPEN_TO_ALL.match(address):
                assert response.status_code == 401 or response.url.startswith("/sign-in/"), (method, address)


def test_an_outsider_finds_nothing(things):
    outsider = User.objects.create_user("outsider")
    everything = {
        "run": [things["runs"].pk] * 2,
        "dataset": things["datasets"].pk,
        "model": things["models"].pk,
    }
    for address, thing in addresses(things):
        for method in METHODS:
            response = visit(signed_in(outsider), method, address, query_params=everything)
            assert SECRET.encode() not in response.getvalue(), (method, address)
            assert not thing or response.status_code in (404, 405), (method, address)


def test_a_viewer_reads_what_the_owner_reads_and_changes_nothing(things, owner):
    viewer = User.objects.create_user("viewer")
    things["datasets"].viewers.add(viewer)
    things["models"].viewers.add(viewer)
    readable = 0
    for address, thing in addresses(things):
        owners = {method: visit(signed_in(owner), method, address).status_code for method in METHODS}
        if thing is None:
            continue
        assert 403 not in owners.values(), address
        personal = (
            thing in (things["predictions"], things["feedback"], things["searches"], things["libraries"])
            or address.startswith("/trainings/")
            or address.endswith("/settings/")
        )
        if address.endswith(("/new-run/", "/clone/", "/train/")) and not address.startswith("/api/"):
            assert visit(signed_in(viewer), "GET", address).status_code == 403, address  # only a form
        elif not personal:
            assert visit(signed_in(viewer), "GET", address).status_code == owners["GET"], address
            readable += owners["GET"] == 200
        for method in METHODS[1:]:
            assert visit(signed_in(viewer), method, address).status_code in (403, 404, 405), (method, address)
    assert readable > 20


@pytest.mark.parametrize("role", ["outsider", "viewer"])
def test_ids_inside_requests_are_checked(things, role):
    user = User.objects.create_user(role)
    if role == "viewer":
        things["datasets"].viewers.add(user)
    own = Dataset.objects.create(owner=user, name="Own")
    import_files(own, {"a.npz": dance_file(dancer=7)})
    dataset, clip, run, model = (things[name].pk for name in ("datasets", "clips", "runs", "models"))

    def file(content=None):
        return SimpleUploadedFile("a.npz", content or dance_file())

    client = signed_in(user)
    for address, body in [
        ("uploads/", {"dataset": dataset, "file": file()}),
        ("runs/", {"dataset": dataset, "kind": "style"}),
        ("runs/repeat/", {"dataset": dataset, "bundle": file(as_json(bundle_of(things["runs"])))}),
        ("trainings/", {"run": run, "model_name": "Mine"}),
        ("predictions/", {"model": model, "file": file()}),
        ("libraries/", {"model": model, "file": file()}),
        (f"datasets/{own.pk}/edit-clips/", {"clips": [clip], "label": "Mine"}),
    ]:
        assert client.post(f"/api/v1/{address}", body).status_code == 400, address
    for address, body in [
        ("corrections/", {"dataset": own.pk, "clips": [clip], "changes": {"fps": 25}}),
        ("corrections/", {"dataset": dataset, "clips": [clip], "changes": {"fps": 25}}),
        ("runs/", {"dataset": own.pk, "kind": "reconstruction", "options": {"clip": clip}}),
        ("runs/", {"dataset": own.pk, "kind": "thresholds", "options": {"run": run}}),
    ]:
        assert client.post(f"/api/v1/{address}", body, "application/json").status_code == 400, address
    assert client.post("/classify/", {"model": model, "file": file()}).context["form"].errors
    client.post(f"/datasets/{own.pk}/edit-clips/", {"clip": clip, "delete": ""})
    assert things["datasets"].clips.count() == 8


def test_every_model_opens_in_the_admin(things, admin_client):
    ours = {model for model in apps.get_models() if model.__module__.startswith("apps.")}
    inline = {inline.model for model_admin in admin.site._registry.values() for inline in model_admin.inlines}
    assert ours <= set(admin.site._registry) | inline
    for model in ours - inline:
        name = f"admin:{model._meta.app_label}_{model._meta.model_name}"
        assert admin_client.get(reverse(f"{name}_changelist")).status_code == 200
        if row := model.objects.first():
            assert admin_client.get(reverse(f"{name}_change", args=[row.pk])).status_code == 200
            assert admin_client.get(reverse(f"{name}_delete", args=[row.pk])).status_code == 200
