import io
from dataclasses import replace

import numpy as np
import pytest

from apps.experiments.creation import clone_run, create_run
from apps.experiments.experiment import experiment_of
from tests.support.app import finished_run, import_files
from tests.support.corrections import change
from tests.support.files import dance_file
from workers.errors import InputError
from workers.motion.exports import npz_bytes
from workers.motion.synthetic import synthetic_dance


def test_gaps_are_filled_and_marked(dataset, pages):
    dance = synthetic_dance("Kick", 0, 0)
    positions = dance.positions.copy()
    positions[60:90, 9] = positions[100:220, 10] = np.nan
    import_files(dataset, {"take.npz": npz_bytes(replace(dance, positions=positions))})
    run = finished_run(dataset, "restoration", longest_gap=2, rehearsals=1)
    assert (run.summary["filled"], run.summary["missing"], run.summary["rehearsals"]) == (30, 120, 4)
    assert "Gaps longer than 2 s stay gaps" in pages.get(run.get_absolute_url()).text
    exported = np.load(io.BytesIO(pages.get(f"/runs/{run.pk}/files/restored.npz").content))
    assert np.argwhere(exported["filled"]).tolist() == [[frame, 9] for frame in range(60, 90)]
    np.testing.assert_array_equal(
        exported["positions"][np.isfinite(positions)], positions[np.isfinite(positions)]
    )
    assert b"left_wrist_filled" in pages.get(f"/runs/{run.pk}/files/restored.csv").getvalue()


@pytest.mark.parametrize(("rehearsals", "shown"), [(1, "Rehearsal"), (0, "Restored")])
def test_a_whole_clip_shows_a_rehearsal_but_exports_itself(dataset, pages, rehearsals, shown):
    import_files(dataset, {"take.npz": dance_file()})
    run = finished_run(dataset, "restoration", rehearsals=rehearsals)
    assert "no gaps to fill" in pages.get(run.get_absolute_url()).text
    assert pages.get(f"/runs/{run.pk}/motion.json").json()["bodies"][1]["name"] == shown
    exported = np.load(io.BytesIO(pages.get(f"/runs/{run.pk}/files/restored.npz").content))
    np.testing.assert_array_equal(exported["positions"], np.load(io.BytesIO(dance_file()))["positions"])
    assert pages.post(f"/runs/{run.pk}/motifs/").status_code == 404


def test_a_comparison_finds_the_same_choreography_and_keeps_the_order_asked_for(dances, pages):
    run = finished_run(dances, "comparison", clip="Sway-d1-c1")
    assert run.options["other"] == "Sway-d0-c1"
    names = [body["name"] for body in pages.get(f"/runs/{run.pk}/motion.json").json()["bodies"]]
    assert names == ["Sway-d1-c1", "Sway-d0-c1"]
    assert "The second performance " in pages.get(run.get_absolute_url()).text
    unlike = finished_run(dances, "comparison", clip="Sway-d1-c1", other="Bounce-d0-c1")
    assert (run.summary["same_dance"], unlike.headline) == (True, "No shared passage")
    assert "cm" not in experiment_of(unlike).report().answer
    assert run.summary["difference"] < unlike.summary["difference"] / 2


def test_a_clip_is_not_compared_with_itself(dances):
    with pytest.raises(InputError, match="two different clips"):
        create_run(dances.owner, dances, "comparison", {"clip": "Sway-d1-c1", "other": "sway-d1-c1"})


@pytest.mark.parametrize("name", ["Sway-d1-c1", "Sway-d0-c1"])
def test_a_comparison_says_which_of_its_clips_was_corrected_since(dances, pages, name):
    run = finished_run(dances, "comparison", clip="Sway-d1-c1", other="Sway-d0-c1")
    assert "corrected since" not in pages.get(run.get_absolute_url()).text
    change(dances.clips.get(name=name), trim=[10, 100])
    assert f"“{name}” has been trimmed or corrected since" in pages.get(run.get_absolute_url()).text
    assert "from before" in pages.get(f"/clips/{dances.clips.get(name='Sway-d1-c1').pk}/results/").text


def test_a_clone_follows_its_clips_to_their_new_names(dances, pages):
    run = finished_run(dances, "comparison", clip="Sway-d1-c1", other="Sway-d0-c1")
    for old, new in {"Sway-d1-c1": "Premiere", "Sway-d0-c1": "Encore", "Bounce-d0-c1": "Sway-d1-c1"}.items():
        dances.clips.filter(name=old).update(name=new)
    form = pages.get(f"/runs/{run.pk}/clone/").text
    assert ('name="clip" value="Premiere"' in form, 'name="other" value="Encore"' in form) == (True, True)
    assert clone_run(dances.owner, run, {}).options == run.options | {"clip": "Premiere", "other": "Encore"}
