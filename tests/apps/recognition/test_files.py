"""Models go between the application and Python, and answer alike in both."""

import json
from dataclasses import asdict, replace

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

import dancesite
from apps.feedback import reviewing
from apps.feedback.models import Feedback
from apps.feedback.workflows import copy_starter
from apps.recognition.models import TrainedModel
from apps.recognition.operating_points import set_threshold
from apps.recognition.versions import UPLOADED, starter_for
from tests.support.app import work
from tests.support.files import dance_file
from tests.support.songs import song_file
from workers.cards import UNTESTED
from workers.model_files import ModelFile
from workers.motion.synthetic import synthetic_dance
from workers.music.synthetic import synthetic_song

MARKUP = "<img src=x onerror=alert(1)>"


def estimator_and_file(medium, folder):
    if medium == "motion":
        (file := folder / "clip.npz").write_bytes(dance_file("Sway", 7))
        return dancesite.StyleClassifier, dancesite.read_motion(file), file
    (file := folder / "clip.wav").write_bytes(song_file("jive", 7))
    return dancesite.MusicClassifier, dancesite.read_sound(file), file


def classified(api, model, file):
    return api.post("/api/v1/predictions/", {"file": file.open("rb"), "model": model}).json()


def assert_alike(judgement, prediction):
    prediction["result"]["details"].pop("version", None)
    assert asdict(judgement) == prediction["result"]


@pytest.mark.parametrize("medium", ["motion", "audio"])
def test_a_downloaded_model_answers_and_draws_as_it_does_here(owner, api, pages, tmp_path, medium):
    estimator, clip, file = estimator_and_file(medium, tmp_path)
    model = copy_starter(owner, starter_for(owner, medium))
    set_threshold(model.champion, 1)
    download = pages.get(f"/versions/{model.champion.pk}/download/")
    assert download.content == api.get(f"/api/v1/models/{model.pk}/download/?version=1").content
    assert api.get(f"/api/v1/models/{model.pk}/download/?version=2").status_code == 404
    (tmp_path / "model.npz").write_bytes(download.content)

    loaded, prediction = estimator.load(tmp_path / "model.npz"), classified(api, model.pk, file)
    assert (loaded.card_, loaded.operating_point_) == (estimator.starter().card_, {"threshold": 1})
    assert_alike(judgement := loaded.judge(clip), prediction)
    drawn = pages.get(f"/classify/{prediction['id']}/").context["report"].plots
    assert {plot.key: plot.figure.data for plot in drawn} == {
        key: figure.data for key, figure in judgement.figures().items()
    }

    again = api.post("/api/v1/models/", {"file": (tmp_path / "model.npz").open("rb")}).json()
    assert (again["name"], again["champion"]["operating_point"]) == ("model", {"threshold": 1})


@pytest.mark.parametrize("medium", ["motion", "audio"])
def test_a_model_from_python_classifies_and_is_retrained(owner, api, pages, tmp_path, medium):
    estimator, clip, file = estimator_and_file(medium, tmp_path)
    if medium == "motion":
        labels = ["Sway", "Bounce"] * 3
        clips = [synthetic_dance(style, n, n, seconds=3) for n, style in enumerate(labels)]
    else:
        labels = ["jive", "waltz"] * 2
        clips = [synthetic_song(dance, seconds=4, seed=n) for n, dance in enumerate(labels)]
    fitted = estimator().fit(clips, labels)
    fitted.save(saved := tmp_path / "ours.npz")

    page = pages.post("/models/upload/", {"file": saved.open("rb")}, follow=True)
    model, card = page.context["model"], page.context["card"]
    assert (model.name, card.scores, card.protocol, card.limits[0]) == ("ours", {}, UNTESTED, UPLOADED)
    assert card.data.startswith(f"{len(clips)} ")
    prediction = classified(api, model.pk, file)
    assert_alike(fitted.judge(clip), prediction)
    assert prediction["result"]["label"] == labels[0]
    if medium == "audio":
        heard = api.post(f"/api/v1/listen/?model={model.pk}", {"file": file.open("rb")}).json()
        assert heard["label"] == "jive"
        assert api.get(f"/api/v1/listen/?model={model.pk}").json()["labels"] == ["jive", "waltz"]

    api.post(f"/api/v1/predictions/{prediction['id']}/feedback/", {"label": labels[0]})
    reviewing.accept(owner, Feedback.objects.all())
    Feedback.objects.update(listener="0" * 31 + "1")
    pages.post(f"/models/{model.pk}/retrain/")
    work()
    assert model.versions.get(number=2).card["scores"][0][1] == "Not measured"

    second = api.post("/api/v1/models/", {"file": saved.open("rb"), "name": "OURS"}).json()
    assert (second["id"], second["version"], second["champion"]["number"]) == (model.pk, 3, 1)


def test_a_bad_upload_is_told_why_and_leaves_nothing(owner, api, pages):
    copy = copy_starter(owner, starter_for(owner, "motion"))
    clip = SimpleUploadedFile("take.npz", dance_file())
    assert "take.npz: This is not a model file" in pages.post("/models/upload/", {"file": clip}).text
    music = SimpleUploadedFile("a.npz", ModelFile.starter("audio").to_bytes())
    refusal = api.post("/api/v1/models/", {"file": music, "name": copy.name})
    assert (refusal.status_code, "for another medium" in refusal.text) == (400, True)
    assert (TrainedModel.objects.filter(starter=False).get(), copy.versions.count()) == (copy, 1)


def test_a_files_text_stays_text(api, pages, tmp_path):
    starter = ModelFile.starter("audio")
    model = replace(
        starter.model, dances=[replace(each, name=MARKUP, hint=MARKUP) for each in starter.model.dances]
    )
    card = replace(
        starter.card,
        data=MARKUP,
        scores={"items": MARKUP},
        limits=[MARKUP],
        names=[MARKUP] * len(model.labels),
    )
    file = SimpleUploadedFile("a.npz", ModelFile(model, card).to_bytes())
    pk = api.post("/api/v1/models/", {"file": file, "name": MARKUP}).json()["id"]
    prediction = classified(api, pk, estimator_and_file("audio", tmp_path)[2])
    for address in (f"/models/{pk}/", f"/listen/?model={pk}", f"/classify/{prediction['id']}/"):
        page = pages.get(address)
        assert ("&lt;img src=x" in page.text, MARKUP in page.text) == (True, False), address
    assert MARKUP not in json.dumps(json.loads(page.context["report"].plots[-1].json))
