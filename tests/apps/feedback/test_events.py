from base64 import b64encode
from datetime import datetime, timedelta

import pytest
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from apps.feedback import reviewing
from apps.feedback.models import Feedback
from apps.jobs.lifecycle import housekeeping
from dancesite import storage
from tests.support.feedback import event, listener_id
from tests.support.songs import song_file

IPHONE = "Mozilla/5.0 (iPhone; CPU iPhone OS 17_5 like Mac OS X) AppleWebKit/605.1.15 Mobile/15E148"


def audio(seconds=4):
    return b64encode(song_file("samba", seconds=seconds)).decode()


def test_an_event_arrives_once_however_often_and_in_whatever_order_it_is_sent(send, music):
    judged = event(music, "tango", guess="samba")
    counted = {name: value for name, value in judged.items() if name not in ("verdict", "label", "features")}
    for given in (counted, judged, counted, judged):
        assert send(given, given, headers={"User-Agent": IPHONE}).json()["received"] == [judged["id"]] * 2
    record = Feedback.objects.get()
    assert (record.verdict, record.label, record.device, record.sender) == ("wrong", "tango", "iPhone", None)
    assert (record.confidence, len(record.features)) == (judged["confidence"], 2 * len(music.centre))


def test_only_its_listener_changes_a_verdict_and_only_until_it_is_reviewed(send, music, owner):
    given = event(music, "tango", guess="samba")
    send(given)
    send(given | {"label": "jive"}, listener=2)
    assert Feedback.objects.get().label == "tango"
    send(given | {"label": "samba"})
    assert Feedback.objects.get().verdict == "right"
    reviewing.accept(owner, Feedback.objects.all())
    send(given | {"verdict": "none"})
    assert Feedback.objects.values_list("label", "review").get() == ("samba", "accepted")


@pytest.mark.parametrize(
    "fault",
    [
        {"id": 7.5},
        {"id": "\ud800"},
        {"version": 9},
        {"at": "yesterday"},
        {"outcome": "maybe"},
        {"outcome": "recording_error"},
        {"guess": "polonaise"},
        {"confidence": 1.5},
        {"confidence": "NaN"},
        {"label": "polonaise"},
        {"features": [1, 2]},
        {"features": [[1], [2, 3]]},
        {"features": {"a": 1}},
        {"features": 7},
        {"audio": "not Base64!"},
        {"audio": "AAAA"},
    ],
    ids=ascii,
)
def test_a_bad_event_is_refused_and_the_rest_are_kept(send, music, fault):
    good = event(music, "tango")
    receipt = send(event(music, "tango") | fault, good).json()
    assert (receipt["received"], len(receipt["refused"]), Feedback.objects.count()) == ([good["id"]], 1, 1)


@pytest.mark.parametrize("value", [1e30, 10**400, None, "inf", "nan"])
def test_features_that_would_swamp_training_are_refused(send, music, value):
    assert send(event(music, "tango") | {"features": [value] * len(music.centre)}).json()["received"] == []


def test_a_wrong_envelope_is_refused(send, music, model):
    assert send().status_code == send("text").status_code == 400
    assert send(*[event(music)] * 101).status_code == 400
    assert send(event(music, audio="A" * 2**21)).status_code == 413
    model.set_published(False)
    model.link_token = "withdrawn"
    assert send(event(music)).status_code == 404
    assert not Feedback.objects.exists()


def test_a_phones_clock_cannot_move_a_record_outside_the_versions_life(give):
    assert {give(at=f"{year}-06-01T12:00:00Z").day for year in (1970, 2999)} == {timezone.localdate()}


def test_the_limit_counts_events_by_address(send, music, monkeypatch):
    monkeypatch.setattr("apps.feedback.events.ALLOWANCE", 10)
    monkeypatch.setattr("apps.feedback.events.WINDOW_SECONDS", 10**9)
    statuses = [send(*[event(music)] * 4, listener=number).status_code for number in range(3)]
    assert statuses == [200, 200, 429]
    assert "Retry-After" in send(event(music))
    assert send(event(music), REMOTE_ADDR="192.0.2.7").status_code == 200


def test_signed_in_feedback_needs_a_model_that_the_user_may_use(model, starter, music, sign_in, client):
    def status(sender, about):
        body = {"listener": listener_id(1), "events": [event(music, "jive")]}
        return sender.post(f"/api/v1/models/{about.pk}/feedback/", body, "application/json").status_code

    guest = sign_in("guest")
    assert (status(client, starter), status(guest, model), status(guest, starter)) == (401, 404, 200)
    model.viewers.add(guest.user)
    assert status(guest, model) == 200
    assert guest.get("/api/v1/feedback/").json()["count"] == 0


def test_audio_is_kept_only_by_consent_and_deleted_when_it_expires(give, pages, settings):
    settings.FEEDBACK_AUDIO_DAYS = 7
    silent, old, fresh = give("samba"), give("samba", audio=audio(20)), give("samba", audio=audio())
    assert (silent.stored_files, (fresh.recording_until - timezone.now()).days) == ([], 6)
    assert len(pages.get(f"/api/v1/feedback/{old.pk}/recording/").getvalue()) == 44 + 15 * 32000

    Feedback.objects.filter(pk=old.pk).update(recording_until=timezone.now() - timedelta(seconds=1))
    assert pages.get(f"/api/v1/feedback/{old.pk}/recording/").status_code == 404
    housekeeping.send(None)
    assert list(storage.walk("feedback")) == [fresh.recording]
    assert Feedback.objects.get(pk=old.pk).stored_files == []

    fresh.version.model.delete()
    assert not default_storage.exists(fresh.recording)


def test_past_the_most_recordings_the_listener_and_the_owner_are_told(send, music, model, pages, monkeypatch):
    monkeypatch.setattr("apps.feedback.recordings.MOST_KEPT", 1)
    first, second = (event(music, "samba", audio=audio()) for _ in range(2))
    assert "no room" not in pages.get(model.get_absolute_url()).text
    for _ in range(2):
        assert send(first, second).json()["sound_not_kept"] == [second["id"]]
    assert list(storage.walk("feedback")) == [f"feedback/{first['id']}"]
    assert Feedback.objects.get(event=second["id"]).label == "samba"
    assert "no room" in pages.get(model.get_absolute_url()).text


def test_a_stranger_cannot_add_sound_to_a_record(send, music):
    given = event(music, "samba")
    send(given)
    assert send(given | {"audio": audio()}, listener=2).json()["sound_not_kept"] == [given["id"]]
    assert not Feedback.objects.get().stored_files


@pytest.mark.parametrize("hours_ahead", [0, 5, -5])
def test_a_withdrawn_link_takes_only_what_was_heard_before(model, music, client, hours_ahead):
    def clock():
        return (timezone.now() + timedelta(hours=hours_ahead)).isoformat()

    def deliver():
        body = {"listener": listener_id(1), "sent_at": clock(), "events": [before, after, event(music)]}
        return client.post(address, body, "application/json")

    address = f"/api/v1{model.public_path}feedback/"
    model.versions.update(created_at=timezone.now() - timedelta(days=1))
    before = event(music, "tango", at=(datetime.fromisoformat(clock()) - timedelta(minutes=2)).isoformat())
    model.set_published(False)
    model.withdrawn_links.update(withdrawn_at=timezone.now() - timedelta(minutes=1))
    after = event(music, "tango", at=clock())
    model.set_published(True)
    receipt = deliver().json()
    assert (receipt["received"], len(receipt["refused"]), receipt["withdrawn"]) == ([before["id"]], 2, True)
    assert Feedback.objects.get().label == "tango"

    model.withdrawn_links.update(withdrawn_at=timezone.now() - timedelta(days=31))
    assert deliver().status_code == 404


def test_a_full_batch_takes_a_few_statements_and_a_repeat_takes_none(send, music):
    def writes(events):
        with CaptureQueriesContext(connection) as queries:
            assert len(send(*events).json()["received"]) == 100
        assert len(queries) < 20
        return sum(query["sql"].startswith(("INSERT", "UPDATE")) for query in queries)

    events = [event(music, "tango") for _ in range(100)]
    corrected = [each | {"label": "jive"} for each in events]
    assert 0 < writes(events) <= 2
    assert writes(events) == 0
    assert 0 < writes(corrected) <= 2
    assert Feedback.objects.filter(label="jive").count() == Feedback.objects.count() == 100


def test_a_classified_file_that_finds_no_room_is_not_dropped_unmentioned(model, api, monkeypatch):
    monkeypatch.setattr("apps.feedback.recordings.MOST_KEPT", 0)
    given = {
        "file": SimpleUploadedFile("song.wav", song_file("samba")),
        "model": model.pk,
        "keep_audio": True,
    }
    address = f"/api/v1/predictions/{api.post('/api/v1/predictions/', given).json()['id']}/feedback/"
    assert "no room" in api.post(address, {"label": "jive", "share_recording": True}).text
    assert api.post(address, {"label": "jive"}).json()["label"] == "jive"
