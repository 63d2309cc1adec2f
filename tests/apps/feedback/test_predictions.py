"""Feedback on classified files."""

from django.core.files.base import ContentFile

from apps.feedback.models import Feedback
from apps.feedback.predictions import give_verdict
from apps.feedback.workflows import copy_starter
from apps.recognition.predicting import predict
from apps.recognition.versions import starter_for
from dancesite import storage
from tests.support.files import dance_file
from tests.support.songs import song_file


def test_a_classified_song_takes_a_verdict_and_shares_its_sound_by_consent(owner, model, pages, api):
    prediction = predict(owner, ContentFile(song_file("samba"), "a.wav"), model, None, keep_audio=True)
    assert Feedback.objects.values_list("outcome", "guess", "verdict").get() == ("answered", "samba", "")
    assert "Was it Samba?" in pages.get(prediction.get_absolute_url()).text

    address = f"/classify/{prediction.pk}/feedback/"
    assert (
        "You said: Jive" in pages.post(address, {"label": "jive", "share_recording": "on"}, follow=True).text
    )
    record = Feedback.objects.get()
    assert (record.verdict, storage.read_bytes(record.recording)[:4]) == ("wrong", b"RIFF")

    api.post(f"/api/v1/predictions/{prediction.pk}/feedback/", {"label": "samba"})
    assert Feedback.objects.values_list("verdict", "recording_until").get() == ("right", None)
    assert list(storage.walk("feedback")) == []
    assert (
        api.post(f"/api/v1/predictions/{prediction.pk}/feedback/", {"label": "polonaise"}).status_code == 400
    )


def test_a_refusal_is_not_offered_to_be_called_right(owner, model, pages):
    prediction = predict(owner, ContentFile(song_file("samba"), "a.wav"), model, None)
    assert ">Right<" in pages.get(prediction.get_absolute_url()).text
    prediction.result["answered"] = False
    prediction.save()
    page = pages.get(prediction.get_absolute_url()).text
    assert ">Right<" not in page
    assert 'value="samba">Samba<' in page


def test_sound_that_was_not_kept_cannot_be_shared(owner, model, api):
    prediction = predict(owner, ContentFile(song_file("samba"), "a.wav"), model, None)
    address = f"/api/v1/predictions/{prediction.pk}/feedback/"
    assert api.post(address, {"label": "", "share_recording": True}).status_code == 400
    assert api.post(address, {"label": ""}).status_code == 200
    assert Feedback.objects.get().verdict == "none"


def test_an_unreadable_file_is_a_recording_error(owner, model, api):
    prediction = predict(owner, ContentFile(b"not sound", "a.wav"), model, None)
    assert Feedback.objects.get().outcome == "recording_error"
    assert api.post(f"/api/v1/predictions/{prediction.pk}/feedback/", {"label": "jive"}).status_code == 400


def test_a_dance_is_reviewed_as_a_skeleton_and_follows_its_sender_to_a_copy(owner, pages, sign_in):
    starter, other = starter_for(owner, "motion"), sign_in("other")
    for client, user in ((pages, owner), (other, other.user)):
        prediction = predict(user, ContentFile(dance_file(), "a.npz"), starter, None)
        client.post(f"/classify/{prediction.pk}/feedback/", {"label": "Pop", "share_recording": "on"})
    assert pages.get("/review/feedback/feedback/queue/").context["waiting"] == 0

    copy_starter(owner, starter)
    queue = pages.get("/review/feedback/feedback/queue/").context
    assert (queue["waiting"], queue["duplicates"], queue["item"].sender) == (1, 0, owner)
    played = pages.get(f"/review/feedback/feedback/{queue['item'].pk}/recording").json()
    assert played["bodies"][0]["frames"] == 120


def test_reviewers_are_not_told_whose_classified_file_it_was(owner, model, pages, api):
    prediction = predict(owner, ContentFile(b"not sound", "a.wav"), model, None)
    (record,) = api.get("/api/v1/feedback/").json()["results"]
    assert record.keys().isdisjoint({"sender", "prediction"})
    assert pages.get("/review/feedback/feedback/", {"prediction": prediction.pk}).status_code == 400


def test_a_prediction_keeps_its_one_record_under_another_secret_key(owner, model, settings):
    """A backup is restored without the key."""
    prediction = predict(owner, ContentFile(song_file("samba"), "a.wav"), model, None)
    settings.SECRET_KEY = "another"
    give_verdict(prediction, "jive", share_recording=False)
    assert Feedback.objects.get().label == "jive"
    prediction.delete()
    assert Feedback.objects.get().label == "jive"
