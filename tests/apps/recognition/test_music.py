import errno
import json
import re
from base64 import b64decode

import numpy as np
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.utils.html import strip_tags

from apps.jobs import lifecycle
from apps.recognition.methods import loaded
from apps.recognition.models import Prediction, TrainedModel
from apps.recognition.operating_points import distinct_trade_offs
from apps.recognition.training import create_training
from apps.recognition.versions import starter_for
from apps.recognition.views.listening import BallroomThrottle
from dancesite import storage
from tests.support.app import finished_run, import_files, work
from tests.support.songs import song_file, song_files
from workers.audio.sound import Sound, sound_to_wav
from workers.errors import InputError
from workers.music.synthetic import synthetic_song


def upload(content):
    return {"file": SimpleUploadedFile("song.wav", content)}


@pytest.fixture
def starter(owner):
    """It belongs to the first administrator."""
    owner.is_superuser = True
    owner.save()
    return starter_for(owner, "audio")


def test_a_teachers_ticks_govern_her_link_and_a_request_may_bring_its_own(starter, pages, api):
    def chances(client, address):
        reply = client.post(address, upload(song_file("samba", 3, 4))).json()
        return {label for label, chance in reply["probabilities"].items() if chance}

    ticks = {"published": True, "tonight": ["Slow Waltz", "jive"]}
    published = api.post(f"/api/v1/models/{starter.pk}/publish/", ticks, format="json").json()
    link = f"/api/v1{published['public_path']}"
    assert published["tonight"] == ["jive", "waltz"]
    assert chances(Client(), link) <= {"jive", "waltz"}
    assert chances(Client(), f"{link}?dances=Rumba,+Wiener+Walzer") <= {"rumba", "viennese_waltz"}
    assert "samba" in chances(api, "/api/v1/listen/")
    refused = Client().get(f"{link}?dances=polonaise")
    assert refused.status_code == 400
    assert "no dance called “polonaise”" in refused.json()["detail"]

    assert 'value="jive" checked' in pages.get(starter.get_absolute_url()).text
    pages.post(f"/models/{starter.pk}/publish/", {"tick": ""})
    assert Client().get(link).json()["unticked"] == []


def test_from_songs_to_a_model_that_answers_at_a_chosen_point(dataset, starter, pages, api):
    import_files(dataset, song_files())
    run = finished_run(dataset, "music")
    edit = {"label": "Jive", "name": "Our jive", "beats_per_bar": 4, "hint": "Kick!"}
    api.post(f"/api/v1/datasets/{dataset.pk}/dances/", edit, format="json")
    lifecycle.start(create_training(dataset.owner, run, "School"))
    work()
    model = TrainedModel.objects.get(name="School")

    def ask():
        return api.post(f"/api/v1/listen/?model={model.pk}", upload(song_file("jive", 7))).json()

    answer = ask()["details"]["answer"]
    assert (answer["outcome"], answer["dance"], answer["hint"]) == ("dance", "Our jive", "Kick!")

    sweep = finished_run(dataset, "thresholds")
    point = sweep.result["points"][0]
    panel = pages.get(f"/runs/{sweep.pk}/operating-point/", {"x": point["coverage"], "y": point["accuracy"]})
    assert panel.context["form"].initial == {"point": 0}
    pages.post(f"/runs/{sweep.pk}/operating-point/", {"point": 0, "model": model.pk})
    assert api.get(f"/api/v1/listen/?model={model.pk}").json()["thresholds"] == point["thresholds"]

    sweep.result["points"][-1]["thresholds"] = [2, 0, 0]
    sweep.save()
    chosen = {"sweep": sweep.pk, "point": len(sweep.result["points"]) - 1}
    assert api.post(f"/api/v1/models/{model.pk}/operating-point/", chosen).status_code == 200
    assert (ask()["label"], ask()["answered"]) == ("Jive", False)
    assert api.post(f"/api/v1/models/{starter.pk}/operating-point/", chosen).status_code == 400

    api.post(f"/api/v1/models/{model.pk}/threshold/", {"threshold": 0.8})
    lifecycle.start(create_training(dataset.owner, run, "School"))
    work()
    promoted = api.post(f"/api/v1/models/{model.pk}/promote/", {"version": 2}).json()
    assert promoted["champion"]["operating_point"] == {"threshold": 0.8}


def test_when_it_answers_is_one_step_from_its_page(starter, pages, api):
    def thresholds():
        return set(api.get("/api/v1/listen/").json()["thresholds"])

    promises = {
        threshold: f"{accuracy:.0%} right, answering {coverage:.0%} of the time"
        for threshold, coverage, accuracy in starter.champion.card["trade_offs"]
    }
    assert f"<dd>{promises[0.5]}</dd>" in pages.get(starter.get_absolute_url()).text
    address = f"/versions/{starter.champion_id}/threshold/"
    page = pages.post(address, {"threshold": "0.7"}, follow=True)
    assert f"Expect it to be {promises[0.7]}." in page.text
    assert pages.post(address, {"threshold": "nan"}).status_code == 400
    assert api.post(f"/api/v1/models/{starter.pk}/threshold/", {"threshold": "nan"}).status_code == 400
    assert thresholds() == {0.7}
    for given, expected in [(0, 0), (None, 0.5)]:
        api.post(f"/api/v1/models/{starter.pk}/threshold/", {"threshold": given}, format="json")
        assert thresholds() == {expected}


def test_thresholds_that_promise_the_same_are_offered_once(starter):
    starter.champion.card["trade_offs"] = [[0, 1, 0.9], [0.3, 0.999, 0.9], [0.5, 0.8, 1], [0.6, 0.8, 1]]
    assert [row[0] for row in distinct_trade_offs(starter.champion)] == [0.3, 0.5]


def test_a_threshold_that_gains_nothing_is_offered_only_while_in_use(starter):
    starter.champion.card["trade_offs"] = [[0, 1, 0.7], [0.4, 0.9, 0.7], [0.5, 0.8, 0.6], [0.6, 0.5, 0.8]]
    assert [row[0] for row in distinct_trade_offs(starter.champion)] == [0, 0.5, 0.6]


def test_folder_names_are_shown_as_a_dancer_writes_them(dataset, pages, api):
    import_files(dataset, song_files({"ChaChaCha": "chacha", "lindy_hop": "jive"}))
    run = finished_run(dataset, "music")
    lifecycle.start(create_training(dataset.owner, run, "School"))
    work()
    model = TrainedModel.objects.get(name="School")
    judged = api.post("/api/v1/predictions/", upload(song_file("jive")) | {"model": model.pk}).json()
    assert judged["result"]["label"] == "lindy_hop"
    for address in (run.get_absolute_url(), model.get_absolute_url(), f"/classify/{judged['id']}/"):
        text = strip_tags(pages.get(address).text)
        assert ("Cha-cha" in text, "Lindy hop" in text, "lindy_hop" in text) == (True, True, False), address


def test_a_cards_scores_keep_their_order_in_a_database_that_sorts_keys(starter, api):
    starter.versions.update(card=json.loads(json.dumps(starter.champion.card, sort_keys=True)))
    scores = api.get(f"/api/v1/models/{starter.pk}/").json()["champion"]["card"]["scores"]
    assert list(scores) == ["Clean, 3 s", "In a hall, 3 s", "Clean, 9 s", "In a hall, 9 s", "Chance"]


def test_a_published_link_needs_no_account_until_it_is_withdrawn(starter, api, pages):
    stranger = Client()
    assert stranger.post("/api/v1/listen/", upload(song_file("samba"))).status_code == 401
    link = api.post(f"/api/v1/models/{starter.pk}/publish/", {"published": True}).json()["public_path"]
    assert "Which dance is this?" in stranger.get(link).text
    assert stranger.post(f"/api/v1{link}", upload(song_file("samba"))).json()["label"] == "samba"
    assert pages.get(f"/models/{starter.pk}/qr.svg")["Content-Type"] == "image/svg+xml"
    assert not Prediction.objects.exists()

    pages.post(f"/models/{starter.pk}/publish/", {"withdraw": ""})
    pages.post(f"/models/{starter.pk}/publish/")
    assert stranger.get(link).status_code == stranger.get(f"/api/v1{link}").status_code == 404


def test_others_may_listen_with_the_starter_but_not_publish_it_or_reach_a_private_model(
    starter, django_user_model
):
    guest = Client()
    guest.force_login(django_user_model.objects.create_user("guest"))
    assert guest.post("/api/v1/listen/", upload(song_file("samba"))).status_code == 200
    assert guest.post(f"/models/{starter.pk}/publish/").status_code == 403
    private = TrainedModel.objects.create(
        owner=starter.owner, name="Own", medium="audio", champion=starter.champion
    )
    for address in (
        f"/listen/?model={private.pk}",
        f"/api/v1/listen/?model={private.pk}",
        "/listen/?model=x",
    ):
        assert guest.get(address).status_code == 404


def test_the_public_endpoint_is_limited(starter, monkeypatch):
    starter.set_published(True)
    monkeypatch.setattr(BallroomThrottle, "rate", "2/minute")
    address, hour = f"/api/v1{starter.public_path}", sound_to_wav(Sound(np.zeros(360_000, np.float32), 100))
    assert Client().post(address, upload(hour)).json()["details"]["answer"]["end"] == 60
    assert "damaged" in Client().post(address, upload(b"no sound")).json()["detail"]
    assert Client().post(address, upload(hour)).status_code == 429


def test_the_export_holds_the_weights_exactly(starter, api):
    weights = api.get("/api/v1/listen/").json()["weights"]
    restored = np.frombuffer(b64decode(weights["float32"]), "<f4").reshape(weights["shape"])
    assert np.array_equal(restored, loaded(starter.champion).weights)


def test_a_long_recording_gets_a_timeline(starter, api, pages):
    evening = np.concatenate(
        [
            synthetic_song("samba", seconds=9, seed=3).samples,
            np.zeros(48_000),
            synthetic_song("waltz", seconds=12).samples,
        ]
    )
    prediction = api.post("/api/v1/predictions/", upload(sound_to_wav(Sound(evening, 16_000)))).json()
    assert [entry.get("dance") for entry in prediction["result"]["details"]["timeline"]] == [
        "Samba",
        None,
        "Waltz",
    ]
    assert "Waltz, at 30 bars a minute" in pages.get(f"/classify/{prediction['id']}/").text


@pytest.mark.parametrize("keep", [False, True])
def test_audio_is_kept_only_by_consent(starter, api, pages, keep):
    prediction = Prediction.objects.get(
        pk=api.post("/api/v1/predictions/", upload(song_file("jive")) | {"keep_audio": keep}).json()["id"]
    )
    assert bool(list(storage.walk(prediction.folder))) == keep
    assert pages.get(f"/classify/{prediction.pk}/original").status_code == (200 if keep else 404)


@pytest.mark.parametrize("keep", [True, False])
def test_a_song_that_failed_offers_a_retry_only_if_it_was_kept(starter, pages, keep):
    sent = {"file": SimpleUploadedFile("a.wav", b"not sound"), "keep_audio": keep}
    page = pages.post("/classify/", sent, follow=True).text
    assert "damaged" in page
    assert ("Retry" in page) is keep


def test_the_next_file_is_not_given_a_model_that_nobody_chose(starter, pages):
    def next_address(name, **choices):
        sent = {"file": SimpleUploadedFile(name, song_file("samba")), **choices}
        return re.search(r'href="(\S+)">Classify another', pages.post("/classify/", sent, follow=True).text)[
            1
        ]

    assert next_address("song.wav") == "/classify/"
    assert next_address("ball.mp4", model=starter.pk) == f"/classify/?model={starter.pk}"


def test_a_moment_of_sound_is_too_short(starter, api, pages):
    prediction = api.post("/api/v1/predictions/", upload(song_file("jive", 0, 1))).json()
    assert (prediction["result"]["label"], prediction["result"]["answered"]) == (None, False)
    assert "Too short" in pages.get(f"/classify/{prediction['id']}/").text


def test_a_small_file_of_many_minutes_waits_for_a_worker(starter, api, monkeypatch):
    monkeypatch.setattr("apps.recognition.predicting.AT_ONCE_SECONDS", 5)
    assert api.post("/api/v1/predictions/", upload(song_file("jive"))).json()["status"] == "queued"
    work()
    assert Prediction.objects.get().result["label"] == "jive"


def test_a_private_run_cannot_become_a_version_of_the_starter(dataset, starter):
    import_files(dataset, song_files({"Samba": "samba", "Jive": "jive"}))
    with pytest.raises(InputError, match="every user sees"):
        create_training(dataset.owner, finished_run(dataset, "music"), starter.name)


def test_a_file_that_cannot_be_stored_leaves_no_prediction(starter, api, monkeypatch):
    def fill_disk(names):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(storage, "make_durable", fill_disk)
    assert api.post("/api/v1/predictions/", upload(song_file("jive"))).status_code == 507
    assert not Prediction.objects.exists()
