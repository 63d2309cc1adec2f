"""Which version answers, and when."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from apps.jobs import lifecycle
from apps.recognition.models import TrainedModel
from apps.recognition.training import create_training
from apps.recognition.versions import find_model
from tests.support.app import finished_run, import_files, work
from tests.support.songs import song_file, song_files


@pytest.fixture
def songs(dataset):
    import_files(dataset, song_files())
    return dataset


def train(run, name):
    lifecycle.start(create_training(run.owner, run, name))
    work()
    return find_model(run.owner, name)


def test_thresholds_stay_as_last_chosen_whichever_version_is_put_to_use(songs, pages, api):
    model = train(finished_run(songs, "music", leave_out="Samba"), "School")
    sweep = finished_run(songs, "thresholds")
    sweep.result["points"][-1]["thresholds"] = [0.7, 0.9]
    sweep.save()
    address, point = (
        f"/api/v1/models/{model.pk}",
        {"sweep": sweep.pk, "point": len(sweep.result["points"]) - 1},
    )
    promise = api.post(f"{address}/operating-point/", point).json()["champion"]["operating_point"]["promise"]
    second, first = train(finished_run(songs, "music"), "School").versions.all()

    def use(version):
        return pages.post(f"/versions/{version.pk}/promote/", follow=True).text

    def thresholds():
        return api.get(f"/api/v1/listen/?model={model.pk}").json()["thresholds"]

    rule = "these confidences: Jive 70%, Samba 70%, Waltz 90%"
    assert rule in pages.get(second.get_absolute_url()).text
    page = use(second)
    assert (rule in page, promise in page, thresholds()) == (True, False, [0.7, 0.7, 0.9])
    assert (promise in use(first), thresholds()) == (True, [0.7, 0.9])

    use(second)
    assert "put version 1 to use first" in api.post(f"{address}/operating-point/", point).json()["detail"]
    assert "Use this point" not in pages.get(f"/runs/{sweep.pk}/operating-point/").text
    stale = pages.post(f"/runs/{sweep.pk}/operating-point/", {"point": 0, "model": model.pk})
    assert "this sweep did not measure it" in stale.text
    assert (
        "version 2 is in use now"
        in pages.post(f"/versions/{first.pk}/threshold/", {"threshold": 0}, follow=True).text
    )
    assert thresholds() == [0.7, 0.7, 0.9]

    for chosen, version, expected in [(0.8, first, [0.8] * 2), (None, second, [0.5] * 3)]:
        api.post(f"{address}/threshold/", {"threshold": chosen}, format="json")
        assert f"It answers from {expected[0]:.0%} confidence." in use(version)
        assert thresholds() == expected


def test_training_again_offers_the_same_model_in_any_letter_case(songs, pages):
    run = finished_run(songs, "music")

    def offered():
        return pages.get(f"/runs/{run.pk}/train/").context["form"]["name"].value()

    assert offered() == "Studio"
    model = train(run, "Škola")
    assert (offered(), train(run, "šKOLA"), model.versions.count()) == ("Škola", model, 2)

    for name in ("trial", "Trial"):  # both are asked for before either exists
        lifecycle.start(create_training(run.owner, run, name))
    work()
    assert (TrainedModel.objects.filter(starter=False).count(), offered().lower()) == (2, "trial")
    model.set_published(True)
    assert offered() == "Škola"

    older = TrainedModel.objects.create(owner=run.owner, name="škola", medium="audio")  # as 0.1.0 allowed
    older.champion = model.champion
    older.save()
    assert [find_model(run.owner, name) for name in ("Škola", "škola")] == [model, older]


def test_each_of_several_files_is_judged_or_refused_by_name(pages, api, owner):
    def files(**contents):
        return [SimpleUploadedFile(name.replace("_", "."), content) for name, content in contents.items()]

    given = files(a_wav=song_file("samba"), b_bvh=b"HIERARCHY", c_wav=b"", d_wav=song_file("waltz"))
    page = pages.post(
        "/classify/", {"file": given, "model": find_model(owner, "ballroom starter").pk}, follow=True
    )
    work()
    page = pages.get(page.context["library"].get_absolute_url())
    assert ("b.bvh: This is not music" in page.text, "cut short, damaged" in page.text) == (True, True)
    assert {row.path: row.dance for row in page.context["page"]} == {
        "a.wav": "Samba",
        "c.wav": "",
        "d.wav": "Waltz",
    }
    assert (
        "of one file"
        in api.post("/api/v1/predictions/", {"file": files(a_wav=b"1", b_wav=b"2")}).json()["detail"]
    )
