import io
import json

import numpy as np
import pytest
from django.core.files.storage import default_storage
from django.core.management import CommandError, call_command

from apps.datasets.correcting import correct_file
from apps.datasets.files import DatasetFiles
from apps.datasets.models import Dataset
from apps.jobs.foreground import perform_here
from tests.support.app import finished_run, import_files, work
from tests.support.files import dance_file
from workers.motion.skeletons import COCO_JOINTS, LIMB_JOINTS
from workers.motion.synthetic import synthetic_dance

SHUFFLE = np.random.default_rng(0).permutation(17)
POINT_OF = {COCO_JOINTS[joint]: str(point) for point, joint in enumerate(SHUFFLE)}


def points(dancer=1):
    return synthetic_dance("Sway", dancer, 1, seconds=2).positions


def npy(array):
    np.save(file := io.BytesIO(), array)
    return file.getvalue()


def motion_of(clip):
    clip.refresh_from_db()
    return DatasetFiles(clip.dataset).motion(clip.content)


def post(pages, url, **data):
    pages.post(url, data)
    work()


def rates(dataset):
    return {clip.name: None if clip.questions else clip.details["fps"] for clip in dataset.clips.all()}


@pytest.fixture
def clip(dataset):
    import_files(dataset, {"a.npz": dance_file()})
    return dataset.clips.get()


def test_a_rate_is_given_once_and_remembered_but_never_overrules_a_file(pages, dataset):
    upload = import_files(
        dataset, {"a.npy": npy(points(1)), "b.npy": npy(points(2)), "own.npz": dance_file()}
    )
    assert upload.result["waiting"] == 2
    assert "and 1 like it: how many frames a second?" in pages.get(dataset.get_absolute_url()).text
    [questions] = dataset.open_questions()
    post(pages, f"/datasets/{dataset.pk}/rate/", layout=questions.layout, fps=50, remember="on")
    import_files(dataset, {"c.npy": npy(points(3)), "own too.npz": dance_file(dancer=2)})
    assert rates(dataset) == {"a": 50, "b": 50, "c": 50, "own": 30, "own too": 30}

    post(pages, f"/datasets/{dataset.pk}/forget-answers/")
    import_files(dataset, {"d.npy": npy(points(4))})
    assert rates(dataset)["d"] is None


def test_importing_again_with_a_rate_answers_the_waiting_clips(dataset):
    files = {"a.npy": npy(np.stack([points(1), points(2)]))}
    import_files(dataset, files)
    assert import_files(dataset, files, fps=25).result["duplicates"] == 2
    assert rates(dataset) == {"a 1": 25, "a 2": 25}


def test_joints_are_named_once_for_all_files_like_it(pages, dataset):
    files = {f"{n}.npy": npy(points(n)[:, SHUFFLE]) for n in (1, 2)}
    import_files(dataset, files | {"coco.npy": npy(points(5))}, fps=30)
    names = {joint: POINT_OF[joint] for joint in LIMB_JOINTS}
    post(pages, f"/clips/{dataset.clips.get(name='1').pk}/joints/", for_all="on", **names)
    import_files(dataset, {"3.npy": npy(points(3)[:, SHUFFLE])}, fps=30)
    for name, dancer in {"1": 1, "2": 2, "3": 3, "coco": 5}.items():
        wrist = motion_of(dataset.clips.ready().get(name=name))["left_wrist"]
        np.testing.assert_array_equal(wrist, points(dancer)[:, COCO_JOINTS.index("left_wrist")])


def test_spans_count_from_what_the_player_shows_and_can_be_undone(pages, clip):
    original, old_file = motion_of(clip), clip.stored_files[1]
    post(pages, f"/clips/{clip.pk}/span/", first=10, last=99, trim="")
    post(pages, f"/clips/{clip.pk}/span/", first=5, last=79, trim="")
    post(pages, f"/clips/{clip.pk}/span/", first=20, last=39, joint="left_wrist", missing="")
    corrected = motion_of(clip)
    np.testing.assert_array_equal(corrected["nose"], original["nose"][15:90])
    assert np.flatnonzero(np.isnan(corrected["left_wrist"][:, 0])).tolist() == list(range(20, 40))
    assert (clip.seconds, default_storage.exists(old_file)) == (2.5, False)
    assert "Kept frames 15 to 89 of 120." in pages.get(clip.get_absolute_url()).text

    post(pages, f"/clips/{clip.pk}/undo/", trim="")
    post(pages, f"/clips/{clip.pk}/undo/", missing="")
    np.testing.assert_array_equal(motion_of(clip).positions, original.positions)


def test_rate_and_axis_are_corrected_on_the_clip_page(pages, clip):
    original = motion_of(clip)
    post(pages, f"/clips/{clip.pk}/reading/", fps=60, up_axis="-y")
    np.testing.assert_array_equal(motion_of(clip).positions, original.positions * [1, -1, -1])
    assert clip.seconds == 2


def test_one_clip_of_a_file_is_corrected_alone(pages, dataset):
    np.savez(file := io.BytesIO(), long=points(1), short=points(2)[:20], fps=30)
    import_files(dataset, {"a.npz": file.getvalue()})
    post(pages, f"/clips/{dataset.clips.get(part='long').pk}/span/", first=30, last=59, trim="")
    assert [clip.details["frames"] for clip in dataset.clips.all()] == [30, 20]


def test_corrections_made_at_once_both_hold(clip):
    for changes in ({"fps": 60}, {"trim": [0, 10]}):
        correct_file(clip.dataset, [clip], changes)  # the second starts from a stale row
    assert (motion_of(clip).fps, motion_of(clip).frames) == (60, 10)


def test_marks_that_wait_together_all_hold_and_one_is_removed_alone(pages, clip):
    for first, joint in [(10, "left_arm"), (40, "right_knee"), (70, "nose")]:
        pages.post(f"/clips/{clip.pk}/span/", {"first": first, "last": first + 19, "joint": joint})
    work()
    post(pages, f"/clips/{clip.pk}/marks/", unmark='[{"start": 70, "stop": 90, "joints": ["nose"]}]')
    missing = np.isnan(motion_of(clip).positions[..., 0])
    assert {COCO_JOINTS[joint]: missing[:, joint].argmax() for joint in np.flatnonzero(missing.any(0))} == {
        "left_elbow": 10,
        "left_wrist": 10,
        "right_knee": 40,
        "right_ankle": 40,
    }
    post(pages, f"/clips/{clip.pk}/reading/", mirror="on")
    np.testing.assert_array_equal(np.isnan(motion_of(clip).positions[..., 0]), missing)


def test_a_mark_from_the_first_release_takes_its_hand_when_restored(dataset):
    positions = synthetic_dance("Sway", 1, 1, seconds=6).positions
    positions[60:90, COCO_JOINTS.index("left_elbow")] = np.nan  # and the wrist stayed, as 0.1.0 stored it
    import_files(dataset, {"a.npy": npy(positions)}, fps=30)
    dataset.clips.update(
        corrections={"fps": 30, "missing": [{"start": 60, "stop": 90, "joints": ["left_elbow"]}]}
    )
    run = finished_run(dataset, "restoration", clip=dataset.clips.get().pk, rehearsals=0)
    assert run.result["filled"] == 2 * 30


def test_a_mark_chosen_on_another_person_is_refused(pages, clip):
    response = pages.post(f"/clips/{clip.pk}/span/", {"first": 1, "last": 9, "person": 1})
    assert "follows another person" in response.json()["detail"]


def test_the_api_proposes_spans_that_can_be_marked_as_they_are(api, dataset):
    positions = synthetic_dance("Sway", 1, 1, seconds=6).positions
    arm = [COCO_JOINTS.index(joint) for joint in ("left_elbow", "left_wrist")]
    positions[60:90, arm] += np.ptp(positions[0, :, 1]) / 2
    import_files(dataset, {"a.npy": npy(positions)}, fps=30)
    clip = dataset.clips.get()

    def suspects_after(changes):
        body = {"dataset": dataset.pk, "clips": [clip.pk], "changes": changes}
        assert api.post("/api/v1/corrections/", body, format="json").status_code < 300
        work()
        return api.get(f"/api/v1/clips/{clip.pk}/suspects/").json()

    suspects = suspects_after({"trim": [20, 170]})
    assert suspects == [
        {"start": 60, "stop": 90, "joints": ["left_arm"], "reason": "It leaps away and back."}
    ]
    assert suspects_after({"mark": suspects}) == []
    assert suspects_after({"unmark": suspects}) == suspects


def test_the_api_corrects_clips_and_reports_what_does_not_suit(api, pages, clip):
    def correct(changes, clips=(clip.pk,)):
        body = {"dataset": clip.dataset_id, "clips": clips, "changes": changes}
        response = api.post("/api/v1/corrections/", body, format="json")
        work()
        return response

    correct({"fps": 60, "missing": [{"start": 0, "stop": 50}]})
    correct({"missing": None})
    job = correct({"trim": [500, 600]}).json()["id"]
    failure = "a.npz: The clip has 120 frames; start the trim within them."
    assert api.get(f"/api/v1/corrections/{job}/").json()["result"]["failures"] == [failure]
    assert failure in pages.get(clip.get_absolute_url()).text
    assert api.get(f"/api/v1/clips/{clip.pk}/").json()["corrections"] == {"fps": 60}
    refused = [correct({"fps": 0}), correct({}), correct({"fps": 9}, clips=[clip.pk + 1])]
    assert [response.status_code for response in refused] == [400] * 3


@pytest.mark.parametrize("kind", ["csv", "npz"])
def test_an_export_imports_as_the_same_clip(api, owner, clip, kind):
    exported = api.get(f"/api/v1/clips/{clip.pk}/{kind}/").getvalue()
    other = Dataset.objects.create(owner=owner, name="Other")
    import_files(other, {f"a.{kind}": exported})
    np.testing.assert_array_equal(motion_of(other.clips.ready().get()).positions, motion_of(clip).positions)


def test_a_provisional_rate_is_never_exported(pages, dataset):
    import_files(dataset, {"a.npy": npy(points())})
    assert pages.get(f"/clips/{dataset.clips.get().pk}/motion.csv").status_code == 404


def test_reading_again_succeeds_when_no_clip_is_from_an_earlier_release(dances, capsys):
    call_command("correct_clips", "--dataset", dances.name, "--user", "owner", "--set", "read_again=true")
    assert "0 of 0 files" in capsys.readouterr().out


def test_the_command_line_answers_and_corrects(dataset, monkeypatch):
    monkeypatch.setattr("apps.datasets.management.commands.correct_clips.run_in_foreground", perform_here)
    import_files(dataset, {"a.npy": npy(points()), "own.npz": dance_file()})
    command = ["correct_clips", "--dataset", "Studio", "--user", "owner", "--set"]
    call_command(*command, "fps=25")
    call_command(*command, "trim=[0,10]", "--set", "up_axis=y", "--clip", "own")
    assert {clip.name: clip.seconds for clip in dataset.clips.all()} == {
        "a": 2.4,
        "own": pytest.approx(1 / 3),
    }
    with pytest.raises(CommandError, match="no person 2"):
        call_command(*command, "person=1", "--clip", "a")


def test_inspect_clip_describes_and_converts_a_file(tmp_path):
    (tmp_path / "a.npy").write_bytes(npy(points()))
    call_command("inspect_clip", tmp_path / "a.npy", "--fps", "25", "--save", tmp_path / "b.csv")
    call_command("inspect_clip", tmp_path / "b.csv", "--json", stdout=(output := io.StringIO()))
    expected = {"kind": "motion", "seconds": 2.4, "frames": 60, "fps": 25, "joints": list(COCO_JOINTS)}
    assert json.loads(output.getvalue()).items() >= expected.items()
