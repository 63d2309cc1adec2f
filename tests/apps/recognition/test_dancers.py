"""Classify answers for everybody in a file."""

import io
from functools import wraps

import numpy as np
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command

from apps.feedback.models import Feedback
from apps.recognition.predicting import predict
from apps.recognition.tracking import Tracking
from dancesite import storage
from tests.support.app import work
from tests.support.video import BlockNetworks, write_floor


def test_each_dancer_of_a_video_is_judged_and_can_be_watched(owner, pages, tmp_path, monkeypatch):
    monkeypatch.setattr("workers.motion.video.tracking.Networks", BlockNetworks)
    paths = {"red": np.full(75, 50), "blue": np.where(np.arange(75) < 30, 140, np.nan)}
    video = write_floor(tmp_path / "a.mkv", paths, "mpeg4")
    prediction = predict(owner, SimpleUploadedFile("a.mkv", video.read_bytes()), None, None)
    work()
    prediction.refresh_from_db()
    main, brief = prediction.result["details"]["dancers"]
    assert (main["label"], brief["label"]) == (prediction.result["label"], None)
    assert main["label"]

    address = prediction.get_absolute_url()
    page = pages.get(address, {"person": 1}).text
    assert "Person 2, shown below" in page
    assert "motion.json?person=1" in page
    first, second = (pages.get(f"{address}motion.json", {"person": person}).json() for person in (0, 1))
    assert first["bodies"] != second["bodies"]
    assert pages.get(second["video"]["src"]).getvalue()[4:8] == b"ftyp"

    call_command("predict", video, "--user", owner.username, stdout=(output := io.StringIO()))
    assert output.getvalue().splitlines()[1] == f"{video}, person 2: {brief['message']}"


def test_a_long_video_is_tracked_in_steps_and_each_dancer_takes_a_verdict(
    owner, api, pages, tmp_path, monkeypatch
):
    monkeypatch.setattr("workers.motion.video.tracking.Networks", BlockNetworks)
    monkeypatch.setattr("workers.motion.video.tracking.PIECE_SECONDS", 0.5)
    video = write_floor(tmp_path / "a.mp4", {"red": np.full(75, 50), "blue": np.full(75, 140)})
    prediction = predict(owner, SimpleUploadedFile("a.mp4", video.read_bytes()), None, None)
    steps, watch = [], Tracking.watch
    monkeypatch.setattr(
        Tracking, "watch", wraps(watch)(lambda self, **step: steps.append(watch(self, **step)))
    )
    work()
    assert len(steps) == 2
    assert not [name for name in storage.walk(prediction.folder) if "sightings" in name]

    address = prediction.get_absolute_url()
    assert f'action="{address}feedback/?person=1"' in pages.get(address, {"person": 1}).text
    assert "You said: Pop" in pages.post(f"{address}feedback/?person=1", {"label": "Pop"}, follow=True).text
    assert "You said" not in pages.get(address).text
    verdicts = f"/api/v1/predictions/{prediction.pk}/feedback/"
    assert [api.post(verdicts, {"label": "Lock", "person": n}).status_code for n in (0, 2)] == [200, 400]
    assert dict(Feedback.objects.values_list("person", "label")) == {0: "Lock", 1: "Pop"}
