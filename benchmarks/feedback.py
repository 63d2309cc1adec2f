"""The whole loop through a running server on real songs, then its pages with 100,000 records."""

import time
from dataclasses import replace
from datetime import date, timedelta
from pathlib import Path
from uuid import UUID, uuid4

import numpy as np
import requests

from benchmarks import feedback_accuracy as replay
from benchmarks.side_by_side import Product, scratch, seconds
from tests.support.feedback import batches, event
from tests.support.files import write_files
from workers.music.dances import PAPER_DANCES
from workers.music.model import MusicModel
from workers.retraining.contest import compare
from workers.retraining.examples import Examples

RECORDS = 100_000
PAGES = (
    "/field/",
    "/field/?period=day",
    "/review/feedback/feedback/",
    "/review/feedback/feedback/queue/",
    "/review/feedback/decision/",
)


def in_product(product: Product, call: str) -> None:
    """Run one of this module's functions with the product's database."""
    finished = product.command("shell", "-v0", "-c", f"from benchmarks import feedback; feedback.{call}")
    assert finished.returncode == 0, finished.stderr


def write_champion(model: int, path: str) -> None:
    from apps.recognition.models import TrainedModel

    Path(path).write_bytes(TrainedModel.objects.get(pk=model).champion.weights)


def champion_of(product: Product, model: int) -> MusicModel:
    path = scratch() / "champion.npz"
    in_product(product, f"write_champion({model}, {str(path)!r})")
    return MusicModel.from_bytes(path.read_bytes())


def retrain(product: Product, model: int, champion: MusicModel, feedback: Examples) -> dict:
    """Listeners send feedback by the public link, all of it is accepted, and a challenger is queued."""
    link = product.api("POST", f"models/{model}/publish/", json={"published": True})["public_path"]
    events = [
        event(champion, champion.labels[label], features)
        for label, features in zip(feedback.labels, feedback.features, strict=True)
    ]
    for body in batches(events, [UUID(name).int for name in feedback.groups]):
        assert not requests.post(f"{product.url}/api/v1{link}feedback/", json=body).json()["refused"]
    waiting = product.api("GET", f"feedback/?model={model}&queue=true&page_size=1000")["results"]
    product.api("POST", "feedback/accept/", json={"ids": [each["id"] for each in waiting]})
    start = time.perf_counter()
    job = product.finished(f"retrainings/{product.api('POST', 'retrainings/', json={'model': model})['id']}/")
    return job["result"] | {"seconds": time.perf_counter() - start}


def one_turn(product: Product) -> None:
    songs, rng = (
        np.array([song for song in replay.SONGS if song.parent.name in PAPER_DANCES]),
        np.random.default_rng(0),
    )
    parts = replay.deal([song.parent.name for song in songs], 3, rng)
    own, field, untouched = (songs[parts == part] for part in range(3))
    files = {f"{replay.label_of(song, five=True)}/{song.name}": song.read_bytes() for song in own}
    product.json("import_clips", write_files(scratch(), files), "--dataset", "School")
    run = product.json("run_experiment", "music", "--dataset", "School")["run"]

    def heard(chosen: np.ndarray, model: MusicModel) -> Examples:
        labels = [model.labels.index(replay.label_of(song, five=True)) for song in chosen]
        return replay.heard(chosen, replay.ROOMS[0], model, labels)

    for name in ("Helpful feedback", "Random labels"):
        model = product.json("train_model", run, "--name", name)["model"]
        champion = champion_of(product, model)
        feedback, _ = replay.simulated_feedback(heard(field, champion), len(champion.labels), rng)
        if name == "Random labels":
            feedback = replace(feedback, labels=rng.permutation(feedback.labels))
        result = retrain(product, model, champion, feedback)
        test = heard(untouched, champion).equalised()
        guesses = (
            each.probabilities(test.features).argmax(axis=1)
            for each in (champion, champion_of(product, model))
        )
        compared = compare(test, *guesses)
        print(
            f"{name}: retrained in {result['seconds']:.1f} s. {result['objection'] or 'Promoted.'} Untouched "
            f"songs in the hall: {compared.champion:.1%} to {compared.challenger:.1%} "
            f"± {compared.margin:.1%}",
            flush=True,
        )


def add_records() -> None:
    """Two years of synthetic tries, every one with a verdict, and a third of them reviewed."""
    from django.contrib.auth.models import User

    from apps.feedback import reviewing
    from apps.feedback.models import Feedback
    from apps.recognition.method import loaded
    from apps.recognition.models import ModelVersion

    rng, versions = np.random.default_rng(0), list(ModelVersion.objects.filter(model__starter=False))
    records, size = [], len(loaded(versions[0]).centre)
    for number, confidence in enumerate(rng.beta(3, 2, RECORDS)):
        version = versions[number % len(versions)]
        guess, other = rng.choice(version.card["classes"], 2, replace=False).tolist()
        record = Feedback(
            event=uuid4(),
            version=version,
            listener=UUID(int=int(rng.integers(2000)) * 2**116),
            device=("iPhone", "Android", "iPad")[number % 7 % 3],
            day=date.today() - timedelta((RECORDS - number) * 730 // RECORDS),
            outcome="answered" if confidence > 0.5 else "abstained",
            guess=guess,
            confidence=confidence,
        )
        record.set_verdict(guess if rng.random() < confidence else other, rng.normal(size=size))
        records.append(record)
    Feedback.objects.bulk_create(records, batch_size=2000)
    reviewing.accept(User.objects.get(), Feedback.objects.filter(pk__lte=RECORDS // 3))


def main() -> None:
    product = Product().serve()
    one_turn(product)
    in_product(product, "add_records()")
    browser = requests.Session()
    browser.get(product.link)
    for page in PAGES:
        took = seconds(lambda page=page: browser.get(product.url + page).raise_for_status(), repeats=3)
        print(f"{page} with {RECORDS:,} records: {took:.2f} s", flush=True)


if __name__ == "__main__":
    main()
