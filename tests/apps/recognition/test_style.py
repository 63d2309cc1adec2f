import io
import json
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.urls import reverse

from apps.datasets.labelling import delete_clips
from apps.feedback.workflows import copy_starter
from apps.jobs import lifecycle
from apps.recognition import versions
from apps.recognition.methods import loaded
from apps.recognition.models import Prediction, TrainedModel
from apps.recognition.predicting import predict
from apps.recognition.training import create_training
from tests.support.app import finished_run, import_files, work
from tests.support.files import dance_file, dance_files
from tests.support.video import write_video
from workers.cards import EVERYDAY_CREDIT
from workers.errors import InputError
from workers.motion.reading import read_motions
from workers.motion.synthetic import synthetic_dance
from workers.style.judging import judge
from workers.style.model import StyleModel

BREAK = "motion_formats/gBR_sBM_cAll_d04_mBR0_ch01.pkl"


def test_a_run_becomes_a_model_that_classifies_and_can_be_a_starter(dances, pages, monkeypatch, tmp_path):
    import_files(dances, {"Sway/short.npz": dance_file("Sway", seconds=0.5)})
    run = finished_run(dances, "style", hold_out="none", folds=2, dimensions=2)
    lifecycle.start(create_training(run.owner, run, "Ours"))
    work()
    model = TrainedModel.objects.get(name="Ours")
    assert model.champion.card["data"].startswith("8 clips of “Studio”")
    assert any("Dancers were not held out" in limit for limit in model.champion.card["limits"])

    def classify():
        upload = {"file": SimpleUploadedFile("new.npz", dance_file("Sway", 0, 0)), "model": model.pk}
        return pages.post(reverse("classify"), upload, follow=True).text

    song = {"file": SimpleUploadedFile("song.mp3", b"ID3"), "model": model.pk}
    assert "which “Ours” does not judge" in pages.post(reverse("classify"), song).text
    page = classify()
    assert all(part in page for part in ("Sway, with", "<style-timeline", "Laban profile", "usual in Sway"))
    model.versions.update(operating_point={"by_class": {"Sway": 2}})
    assert "Not sure enough" in classify()

    remarks = ["--credit=Synthetic.", "--limit=Two styles."]
    call_command("build_starter", "Ours", *remarks, "--user", run.owner.username, into=tmp_path)
    assert StyleModel.from_bytes((tmp_path / "starter.npz").read_bytes()).styles == ["Bounce", "Sway"]
    card = json.loads((tmp_path / "starter.json").read_text())
    assert (card["credits"], card["limits"][-1]) == ([EVERYDAY_CREDIT, "Synthetic."], "Two styles.")


def test_a_model_is_not_trained_on_less_than_its_card_describes(dances):
    run = finished_run(dances, "style", hold_out="none")
    delete_clips(dances, dances.clips.filter(pk=dances.clips.first().pk))
    lifecycle.start(training := create_training(run.owner, run, "Ours"))
    work()
    training.refresh_from_db()
    assert "deleted or corrected since" in training.error
    assert not TrainedModel.objects.exists()


def test_a_style_with_one_clip_is_learnt_by_the_model(dances):
    import_files(dances, {"Kick/only.npz": dance_file("Kick")})
    lifecycle.start(
        create_training(dances.owner, finished_run(dances, "style", folds=2, dimensions=2), "Ours")
    )
    work()
    model = TrainedModel.objects.get(name="Ours")
    prediction = predict(dances.owner, SimpleUploadedFile("a.npz", dance_file("Kick", 0)), model, None)
    assert prediction.result["label"] == "Kick"


def test_a_paper_run_cannot_become_a_model(run):
    with pytest.raises(InputError, match="default recipe"):
        create_training(run.owner, run, "")


def test_untouched_the_page_takes_ones_own_model_for_the_file_or_else_the_starter(owner, pages):
    def judge_of_a_dance():
        assert pages.get(reverse("classify")).context["form"]["model"].value() is None
        page = pages.post(
            reverse("classify"), {"file": SimpleUploadedFile("a.npz", dance_file())}, follow=True
        )
        return page.context["prediction"].version.model

    motion = versions.starter_for(owner, "motion")
    copy_starter(owner, versions.starter_for(owner, "audio"))
    assert judge_of_a_dance() == motion
    assert copy_starter(owner, motion) == judge_of_a_dance()


def test_a_video_on_the_untouched_page_waits_for_the_motion_starter(pages, tmp_path):
    video = write_video(tmp_path / "a.mp4", np.zeros((2, 32, 32, 3), np.uint8), [0, 40])
    pages.post(reverse("classify"), {"file": SimpleUploadedFile("a.mp4", video.read_bytes())})
    assert Prediction.objects.values_list("status", "version__model__medium").get() == ("queued", "motion")


def test_a_short_clip_is_told_so(owner, pages):
    prediction = predict(owner, SimpleUploadedFile("blink.npz", dance_file(seconds=0.5)), None, None)
    prediction.refresh_from_db()
    assert (prediction.result["label"], prediction.result["answered"]) == (None, False)
    assert "too short to judge" in pages.get(prediction.get_absolute_url()).text


def test_a_missing_frame_rate_is_asked_for_and_the_file_is_kept(pages):
    np.save(file := io.BytesIO(), synthetic_dance("Sway", 0, 0, seconds=4).positions)
    asking = pages.post(
        reverse("classify"), {"file": SimpleUploadedFile("a.npy", file.getvalue())}, follow=True
    )
    assert "How many frames a second" in asking.text
    pages.post(asking.context["prediction"].get_absolute_url(), {"fps": 15})
    assert Prediction.objects.get().result["details"]["seconds"] == pytest.approx(8, abs=0.1)


@pytest.mark.parametrize("name", ["take.BVH", "take.txt"])
def test_bvh_is_left_to_a_worker_and_awaited(owner, monkeypatch, sent, name):
    monkeypatch.setattr("apps.recognition.predicting.time.sleep", lambda seconds: work())
    prediction = predict(owner, SimpleUploadedFile(name, b"HIERARCHY"), None, None)
    assert (bool(sent), prediction.status) == (True, "failed")


def test_a_busy_worker_holds_up_the_web_server_for_a_second_at_most(owner, monkeypatch):
    naps = []
    clock = SimpleNamespace(sleep=naps.append, monotonic=lambda: sum(naps))
    monkeypatch.setattr("apps.recognition.predicting.time", clock)
    prediction = predict(owner, SimpleUploadedFile("take.bvh", b"HIERARCHY"), None, None)
    assert (prediction.status, sum(naps)) == ("queued", pytest.approx(1, abs=0.1))


@pytest.fixture(scope="module")
def starter():
    return StyleModel.from_bytes(versions.STARTERS["motion"].read_bytes())


def test_the_starter_names_a_dance_however_it_is_recorded(starter, samples):
    dance = read_motions(samples / BREAK)[0].motion
    for motion in (
        dance,
        replace(dance, positions=dance.positions[::2, :, ::-1] * [0.01, 0.01, -0.01], fps=30),
        replace(dance, positions=dance.positions[..., :2]),
    ):
        judgement = judge(starter, motion)
        assert (judgement.label, judgement.answered) == ("Break", True)


@pytest.mark.parametrize("name", ["motion_formats/walk.bvh", "long_captures/bharatanatyam_dancer_a.bvh"])
def test_the_starter_refuses_what_is_none_of_its_styles(starter, samples, name):
    assert not judge(starter, read_motions(samples / name)[0].motion).answered


@pytest.mark.parametrize("dimensions", [3, 2])
@pytest.mark.parametrize("jitter_cm", [0, 1])
def test_the_starter_refuses_standing_still(starter, samples, dimensions, jitter_cm):
    dance = read_motions(samples / BREAK)[0].motion
    jitter = np.random.default_rng(0).normal(scale=jitter_cm, size=dance.positions.shape)
    assert not judge(
        starter, replace(dance, positions=(dance.positions[0] + jitter)[..., :dimensions])
    ).answered


@pytest.mark.parametrize("hold_out", ["dancer", "none"])
def test_a_model_learns_only_the_clips_that_its_run_trained_on(dataset, hold_out):
    import_files(dataset, dance_files(dancers=2, choreographies=2))
    options = {"hold_out": hold_out, "dimensions": 2, "train_on": "dancer=d0", "test_on": "dancer=d1"}

    def train():
        lifecycle.start(create_training(dataset.owner, finished_run(dataset, "style", **options), "Ours"))
        work()
        return TrainedModel.objects.get(name="Ours").versions.first()

    first = train()
    assert first.card["data"].startswith("4 clips of “Studio”")
    assert first.card["data"].endswith("It learnt only clips whose dancer is d0.")
    manifest = b"file,dancer\nSway/more.npz,d1"
    import_files(dataset, {"Sway/more.npz": dance_file("Sway", 5, 5), "manifest.csv": manifest})
    second = train()
    assert second.number == 2
    before, after = (loaded(version).heads[0].discriminant for version in (first, second))
    assert np.array_equal(before.means, after.means)


def test_results_outlive_their_model(owner, pages, api):
    model = copy_starter(owner, versions.starter_for(owner, "motion"))
    done = predict(owner, SimpleUploadedFile("a.npz", dance_file()), model, None)
    waiting = predict(owner, SimpleUploadedFile("b.txt", b"HIERARCHY"), model, None)
    pages.post(f"/models/{model.pk}/delete/")
    work()

    assert f"{model.name}, version 1, which has been deleted" in pages.get(done.get_absolute_url()).text
    assert pages.get(f"/classify/{done.pk}/motion.json").status_code == 200
    kept = api.get(f"/api/v1/predictions/{done.pk}/").json()
    assert (kept["model"], kept["version"], kept["result"]["details"]["seconds"]) == (
        None,
        None,
        pytest.approx(4, abs=0.1),
    )
    assert api.post(f"/api/v1/predictions/{done.pk}/feedback/", {"label": ""}).status_code == 400
    assert "model has been deleted" in pages.get(waiting.get_absolute_url()).text
    again = pages.post(done.get_absolute_url(), {"fps": 30}, follow=True)
    assert again.context["prediction"].version.model.starter
