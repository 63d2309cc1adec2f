"""One of every kind of record, and every address of the site."""

import re

from django.core.files.base import ContentFile
from django.urls import URLResolver, get_resolver

from apps.datasets.models import Correction
from apps.feedback.models import Feedback, Retraining
from apps.recognition.library.tables import draft_library, start_library
from apps.recognition.models import TrainedModel, Training
from apps.recognition.predicting import predict
from apps.recognition.versions import add_version, promote, starter_for
from apps.search.searching import start_search
from tests.support.app import work
from tests.support.files import dance_file
from workers.cards import Card

SECRET = "Studio"
"""The name of the owner's dataset and model."""
OPEN_TO_ALL = re.compile(
    r"/(sign-in/|sign-out/|healthz|certificate.crt|listen/|api/v1/(schema|docs|listen)/)"
)


def one_of_everything(run, name=SECRET):
    """One of everything that the owner can have, by the word that its addresses start with."""
    dances, starter = run.dataset, starter_for(run.owner, "motion").champion
    model = TrainedModel.objects.create(owner=run.owner, name=name, medium="motion")
    promote(add_version(model, bytes(starter.weights), Card.from_json(starter.card), run))
    training = Training.objects.create(kind="training", owner=run.owner, dataset=dances, run=run)
    prediction = predict(dances.owner, ContentFile(dance_file(), "a.npz"), model, None)
    search = start_search(dances.owner, file=ContentFile(dance_file(), "a.npz"), limit=3)
    library = draft_library(dances.owner, model, None, name=name)
    start_library(library, [ContentFile(dance_file(), "a.npz")])
    work()
    correction = Correction.objects.create(kind="correction", owner=dances.owner, dataset=dances, changes={})
    retraining = Retraining.objects.create(
        kind="retraining", owner=run.owner, model=model, champion=model.champion, root=model.champion
    )
    upload = dances.uploads.first()
    return {
        "datasets": dances,
        "clips": dances.clips.first(),
        "spans": dances.clips.first().spans.create(label=name, start=0, stop=30),
        "imports": upload,
        "uploads": upload,
        "corrections": correction,
        "runs": run,
        "searches": search,
        "trainings": training,
        "models": model,
        "versions": model.champion,
        "classify": prediction,
        "predictions": prediction,
        "libraries": library,
        "feedback": Feedback.objects.first(),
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
