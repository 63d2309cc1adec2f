"""The part of `scale` that runs inside Django: it adds runs and feedback, then times pages."""

import json
import random
import uuid
from datetime import date, timedelta
from functools import partial

from django.db import connection, transaction
from django.test import Client
from django.test.utils import CaptureQueriesContext

from apps.accounts.sign_in import first_user
from apps.datasets.models import Clip, Dataset
from apps.experiments.models import Run
from apps.feedback.models import Feedback
from apps.recognition.versions import starter_for
from benchmarks.side_by_side import seconds

LISTED_CLIPS = 1200
"""Each copy of the run keeps the record of this many clips, so that the database stays within a gigabyte."""


@transaction.atomic
def copy_run(run: Run, copies: int) -> None:
    shared = {
        name: getattr(run, name)
        for name in ("kind", "owner", "dataset", "status", "options", "score", "headline", "summary")
    }
    for number in range(copies):
        Run.objects.create(name=f"Copy {number}", clips=run.clips[:LISTED_CLIPS], **shared)
    Run.objects.exclude(pk=run.pk).update(finished_at=run.created_at)


def add_feedback(count: int) -> None:
    version, chance = starter_for(first_user(), "audio").champion, random.Random(0)
    assert version
    listeners = [uuid.uuid4() for _ in range(count // 20)]
    records = []
    for _ in range(count):
        guess, other = chance.sample(version.card["classes"], 2)
        verdict, label = chance.choices([("", ""), ("right", guess), ("wrong", other)], [5, 4, 1])[0]
        review = chance.choices(["waiting", "accepted", "rejected"], [2, 7, 1])[0] if verdict else "waiting"
        records.append(
            Feedback(
                event=uuid.uuid4(),
                version=version,
                listener=chance.choice(listeners),
                device=chance.choice(["iPhone", "Android"]),
                day=date.today() - timedelta(days=chance.randrange(365)),
                outcome=chance.choices(["answered", "abstained"], [4, 1])[0],
                guess=guess,
                confidence=chance.random(),
                verdict=verdict,
                label=label,
                review=review,
                reviewed_label=label if review == "accepted" else "",
                fingerprint=uuid.uuid4().hex if verdict else "",
                features=bytes(500) if verdict else b"",
            )
        )
    Feedback.objects.bulk_create(records, 500)


def main(runs: int, feedback: int) -> None:
    run, clips = Run.objects.get(), Dataset.objects.get(name="Clips")
    copy_run(run, runs - 1)
    add_feedback(feedback)
    client = Client(headers={"Host": "localhost"})
    client.force_login(first_user())
    addresses = {
        "Dashboard": "/",
        "Datasets": "/datasets/",
        "Clip list": clips.get_absolute_url(),
        "Clip list, filtered": f"{clips.get_absolute_url()}?label=Sway&field=dancer:3",
        "Run list": "/runs/",
        "A run's result": run.get_absolute_url(),
        "The capture's player": f"/clips/{Clip.objects.get(name='capture').pk}/motion.json",
        "The recording's page": Clip.objects.get(name="evening").get_absolute_url(),
        "Field dashboard": "/field/",
        "Feedback list": "/admin/feedback/feedback/",
        "Feedback list, filtered": "/admin/feedback/feedback/?review=waiting&verdict__exact=wrong",
        "Review queue": "/review/feedback/feedback/queue/",
        "API: clips": f"/api/v1/clips/?dataset={clips.pk}",
        "API: runs": "/api/v1/runs/",
        "API: feedback": "/api/v1/feedback/",
    }
    figures = {}
    for name, address in addresses.items():
        took = seconds(partial(client.get, address), 5)
        with CaptureQueriesContext(connection) as queries:
            response = client.get(address)
            count = len(queries)
        assert response.status_code == 200, address
        figures[name] = f"{1000 * took:.0f} ms, {count} queries, {len(response.content) / 1000:.0f} kB"
    print(json.dumps(figures))
