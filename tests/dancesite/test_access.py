"""Every address, as each kind of visitor. A new address is covered without being listed."""

import re

import pytest
from django.apps import apps
from django.contrib import admin
from django.contrib.auth.models import User
from django.core.files.base import ContentFile
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import transaction
from django.test import Client
from django.urls import URLResolver, get_resolver, reverse

from apps.datasets.models import Correction, Dataset
from apps.experiments.bundle import bundle_of
from apps.experiments.exports import as_json
from apps.feedback.models import Feedback, Retraining
from apps.recognition.method import Card
from apps.recognition.models import TrainedModel, Training
from apps.recognition.predicting import predict
from apps.recognition.versions import add_version, promote, starter_for
from tests.support.app import import_files
from tests.support.files import dance_file

SECRET = "Studio"
"""The name of the owner's dataset and model."""
OPEN_TO_ALL = re.compile(
    r"/(sign-in/|sign-out/|healthz|certificate.crt|listen/|api/v1/(schema|docs|listen)/)"
)
METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE")


@pytest.fixture
def things(run, monkeypatch):
    """One of everything that the owner can have, by the word that its addresses start with."""
    dances, starter = run.dataset, starter_for(run.owner, "motion").champion
    model = TrainedModel.objects.create(owner=run.owner, name=SECRET, medium="motion")
    promote(add_version(model, bytes(starter.weights), Card(**starter.card), run))
    training = Training.objects.create(kind="training", owner=run.owner, dataset=dances, run=run)
    prediction = predict(dances.owner, ContentFile(dance_file(), "a.npz"), model, None)
    correction = Correction.objects.create(kind="correction", owner=dances.owner, dataset=dances, changes={})
    retraining = Retraining.objects.create(
        kind="retraining", owner=run.owner, model=model, champion=model.champion, root=model.champion
    )
    monkeypatch.setattr(transaction, "on_commit", lambda action, **options: None)  # each request is undone
    upload = dances.uploads.get()
    return {
        "datasets": dances,
        "clips": dances.clips.first(),
        "imports": upload,
        "uploads": upload,
        "corrections": correction,
        "runs": run,
        "trainings": training,
        "models": model,
        "versions": model.champion,
        "classify": prediction,
        "predictions": prediction,
        "feedback": Feedback.objects.get(),
        "retrainings": retraining,
    }


def routes(patterns=None, prefix="/"):
    for entry in get_resolver().url_patterns if patterns is None else patterns:
        route = prefix + str(entry.pattern).strip("^$").replace("/?", "/")
        if not isinstance(entry, URLResolver):
            yield re.sub(
                r"\(\?P<(\w+)>.*?\)|<(?:\w+:)?(\w+)>", lambda found: f"<{found[1] or found[2]}>", route
            )
        elif entry.app_name != "admin":
            yield from routes(entry.url_patterns, route)


def addresses(things):
    """Each address, with the thing that it is about if there is one."""
    for route in routes():
        thing = None
        if "<pk>" in route and not OPEN_TO_ALL.match(route):
            thing = things[re.search(r"([\w-]+)/<pk>", route)[1]]
        address = route.replace("<pk>", str(thing.pk if thing else 1)).replace("<name>", "result.json")
        yield re.sub(r"<\w+>", "1", address), thing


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
            thing in (things["predictions"], things["feedback"])
            or address.startswith("/trainings/")
            or address.endswith("/settings/")
        )
        if not personal:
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
