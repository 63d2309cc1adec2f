import csv
import json

import pytest
from django.core.files.base import ContentFile

from apps.datasets.labelling import delete_clips
from apps.experiments.bundle import repeat_run
from apps.experiments.creation import clone_run, create_run
from apps.experiments.experiment import experiment_of
from apps.jobs import lifecycle
from apps.jobs.foreground import perform_next
from tests.support.app import finished_run, import_files, work
from tests.support.files import dance_file
from workers.errors import InputError

SMALL = {"repeats": 2, "population": 6, "generations": 3, "max_states": 5, "max_mixtures": 4, "em_steps": 5}


@pytest.fixture
def takes(dataset):
    import_files(dataset, {"Solo.npz": dance_file("Kick", seconds=8), "short.npz": dance_file("Sway")})
    return dataset


@pytest.fixture
def rebuilt(takes):
    return finished_run(takes, "reconstruction", recipe="paper", checks=False, **SMALL)


@pytest.mark.parametrize("recipe", ["paper", "default"])
def test_a_run_reports_every_figure(takes, pages, recipe):
    run = finished_run(takes, "reconstruction", recipe=recipe, **SMALL)
    fittest = min(run.result["trials"], key=lambda trial: trial["fitness"])
    assert list(run.summary["best"].values()) == fittest["candidate"]
    assert run.result["families"][0]["validation"]["joint_error"] == pytest.approx(fittest["joint_error"])
    assert run.summary["candidates"] == len({tuple(trial["candidate"]) for trial in run.result["trials"]})
    assert run.summary["pca_limit"] < run.summary["held_out_error"] < run.summary["mean_pose_error"]
    assert run.summary["pca_limit"] < run.summary["kmeans_error"] < run.summary["mean_pose_error"]
    assert ("paper_error" in run.summary) == (recipe == "default")
    assert len(experiment_of(run).report().plots) == 10
    assert "Reconstruction" in pages.get(run.get_absolute_url()).text
    bodies = pages.get(f"/runs/{run.pk}/motion.json").json()["bodies"]
    assert [(body["name"], body["frames"]) for body in bodies] == [("Original", 240), ("Reconstruction", 240)]


def test_an_interrupted_run_shows_its_curve_and_ends_as_a_repeat_does(takes, rebuilt, pages):
    bundle = pages.get(f"/runs/{rebuilt.pk}/files/bundle.json").content
    run = repeat_run(takes.owner, takes, ContentFile(bundle))
    lifecycle.start(run)
    while not run.steps.filter(stage=1, position=1).exists():
        assert perform_next(run.pk)
    assert "Search 2" in pages.get(f"/runs/{run.pk}/live-plots/").json()[0]["figure"]
    lifecycle.cancel(run)
    run.refresh_from_db()
    lifecycle.retry(run)
    work()
    run.refresh_from_db()
    assert run.summary == rebuilt.summary


def test_a_time_budget_ends_the_search_with_a_result(takes, pages):
    run = finished_run(takes, "reconstruction", minutes=0.001, checks=False)
    assert run.summary["cut_short"]
    assert run.summary["candidates"] < 60
    assert "cut the search short" in pages.get(run.get_absolute_url()).text


def test_a_clip_is_named_in_any_ordinary_way(takes, pages):
    short = takes.clips.get(name="short")
    for given, expected in {"": "Solo", " SHORT": "short", "short.npz": "short", short.pk: "short"}.items():
        run = create_run(takes.owner, takes, "reconstruction", {"clip": given})
        assert [clip["name"] for clip in run.clips] == [run.options["clip"]] == [expected]
    assert (
        'name="clip" value="short"'
        in pages.get(f"/datasets/{takes.pk}/new-run/?kind=restoration&clip={short.pk}").text
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"clip": "duet"}, "no clip called “duet”"),
        ({"families": "gmm, lstm"}, "Choose from gaussian"),
        ({"min_states": 9, "max_states": 3}, "below min_states"),
        ({"mse_weight": 0, "dtw_weight": 0, "frechet_weight": 0}, "at least one metric"),
        ({"bits_per_second": 50}, "has been removed. Leave it out"),
    ],
)
def test_options_that_cannot_work_are_refused(takes, options, message):
    with pytest.raises(InputError, match=message):
        create_run(takes.owner, takes, "reconstruction", options)


def test_motifs_are_named_and_exported_as_text(rebuilt, pages, api):
    address = f"/api/v1/runs/{rebuilt.pk}/motifs/"
    blanks = [""] * (rebuilt.summary["motifs"] - 1)
    assert api.put(address, {"names": ["Sembah", *blanks]}, format="json").json()[0]["name"] == "Sembah"
    assert api.put(address, {"names": ["one", "too many", *blanks]}, format="json").status_code == 400
    pages.post(f"/runs/{rebuilt.pk}/motifs/", {"motif_1": "=1+1 <b>"})
    assert [motif["name"] for motif in api.get(address).json()][:2] == ["=1+1 <b>", "Key pose 2"]
    _, *rows = csv.reader(pages.get(f"/runs/{rebuilt.pk}/files/motifs.csv").text.splitlines())
    assert rows[0][3] == "'=1+1 <b>"
    assert ["0.0", *(row[1] for row in rows)] == [*(row[0] for row in rows), "8.0"]


@pytest.mark.parametrize("bits", [None, 80.0])
def test_a_stored_run_with_coded_corrections_opens_and_repeats(takes, pages, bits):
    run = finished_run(takes, "reconstruction", checks=False, **SMALL)
    run.options["bits_per_second"] = bits
    for family in run.result["families"]:
        for part in (family[name] for name in ("training", "validation", "test")):
            part["outline"] = part.pop("one_state")
            del part["kmeans"]
    run.save()
    assert "added coded corrections" in pages.get(run.get_absolute_url()).text
    assert "Uncorrected" in pages.get(f"/runs/{run.pk}/files/errors.csv").text
    bundle = pages.get(f"/runs/{run.pk}/files/bundle.json").content
    expected = json.loads(bundle)["options"]
    assert expected.pop("bits_per_second") == bits
    assert repeat_run(takes.owner, takes, ContentFile(bundle)).options == expected
    assert clone_run(takes.owner, run, {}).options == expected


def test_a_run_outlives_its_clip(takes, rebuilt, pages):
    delete_clips(takes, takes.clips.all())
    work()
    assert pages.get(f"/runs/{rebuilt.pk}/motion.json").status_code == 200
    assert "Deposit" not in pages.get(rebuilt.get_absolute_url()).text


def test_unfinished_runs_have_nothing_to_play(takes, pages):
    run = create_run(takes.owner, takes, "reconstruction", {})
    assert pages.get(f"/runs/{run.pk}/motion.json").status_code == 404


def test_a_clip_past_the_limit_is_refused_before_it_is_queued(takes, api, monkeypatch):
    monkeypatch.setattr("workers.reconstruction.settings.MOST_FRAMES", 100)
    refusal = api.post("/api/v1/runs/", {"dataset": takes.pk, "kind": "reconstruction"}, format="json")
    assert (refusal.status_code, "takes 100 at most; trim it" in refusal.text) == (400, True)
    assert not takes.runs.exists()
