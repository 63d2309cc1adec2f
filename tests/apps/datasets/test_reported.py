"""Files that were once refused or misread, through every door. The right values are in their README."""

import io
import json
from typing import NamedTuple

import numpy as np
import pytest
from django.core.management import call_command

import dancesite
from tests.support.app import import_files, work
from workers.errors import InputError
from workers.motion.skeletons import LIMB_JOINTS


class Right(NamedTuple):
    frames: int
    fps: float | None
    """None if the file does not state it."""
    points: int | None = None
    units: str = ""
    dimensions: int = 3
    people: int = 1
    is_body: bool = True


REPORTED = {
    "gKR_sBM_cAll_d29_mKR0_ch06.pkl": Right(720, 60),
    "smpl_amass.npz": Right(100, 120, units="m"),
    "smpl_wham.pkl": Right(42, None, units="m"),
    "humanml3d.npy": Right(170, 20, 22, "m"),
    "generated_dictionary.npy": Right(196, None, 22, "m"),
    "body_names.npz": Right(300, 60, 15, "m"),
    "motive.c3d": Right(3361, 160, 12, "mm", is_body=False),
    "scalar_analog_scale.c3d": Right(200, 69.99, 46, "m", is_body=False),
    "repeated_parameter.c3d": Right(1, 100, units="mm"),
    "theia.c3d": Right(170, 85, 21, "mm"),
    "above_the_floor.c3d": Right(50, 120, units="mm"),
    "motive_rigid_body.csv": Right(499, 120, units="m", is_body=False),
    "motive_skeleton.csv": Right(200, 120, 21, "m"),
    "nexus_sections.csv": Right(2, 100, 4, "mm", is_body=False),
    "nexus_model_outputs.csv": Right(100, 120, units="mm"),
    "qualisys_markers.tsv": Right(300, 100, units="mm"),
    "qualisys_no_columns.tsv": Right(256, 30, 22),
    "sports2d.trc": Right(300, 60, 22, "px", dimensions=2),
    "t_pose.bvh": Right(479, 120),
    "xsens.mvnx": Right(40, 60, 23, "m"),
    "cmu.fbx": Right(165, 120),
    "86_01.amc": Right(4579, None),
    "two_dancers.c3d": Right(200, 120, units="mm", people=2),
    "two_dancers.bvh": Right(100, 60, 65, "cm", people=2),
    "two_dancers_deeplabcut.csv": Right(132, None, 17, "px", dimensions=2, people=2),
}
COMPANIONS = {"86_01.amc": ["86.asf"]}
each_file = pytest.mark.parametrize("name", REPORTED)


@pytest.fixture
def reported(samples):
    return samples / "reported"


def assert_is_right(facts, questions, right):
    assert (facts["frames"], facts["dimensions"], facts["people"]) == (
        right.frames,
        right.dimensions,
        right.people,
    )
    assert facts["fps"] == pytest.approx(right.fps or 30, abs=0.01)
    assert list(questions) == ["fps"] * (not right.fps) + ["joints"] * (not right.is_body)
    assert len(facts["joints"]) == (right.points or len(facts["joints"]))
    assert facts["units"] == (right.units or facts["units"])


def length(motion, start, end):
    return np.nanmedian(np.linalg.norm(motion[start] - motion[end], axis=1))


@each_file
def test_python_gives_each_dancer_upright_and_in_proportion(reported, name):
    right = REPORTED[name]
    motions = dancesite.read_motions(reported / name, fps=None if right.fps else 30)
    assert (len(motions), motions[0].frames) == (right.people, right.frames)
    for motion in motions if right.is_body else ():
        assert set(LIMB_JOINTS) <= set(motion.skeleton.joints)
        standing = np.nanmedian(motion["left_shoulder"] - motion["left_ankle"], axis=0)
        assert standing[1] > 0.8 * np.linalg.norm(standing)
        thigh = length(motion, "left_hip", "left_knee")
        assert 0.45 < length(motion, "left_shoulder", "left_elbow") / thigh < 0.95
        assert 0.9 < length(motion, "left_shoulder", "left_hip") / thigh < 1.6
        assert "left_toe" not in motion or length(motion, "left_ankle", "left_toe") < 0.6 * thigh


@each_file
def test_the_command_line(reported, name):
    right = REPORTED[name]
    arguments = [reported / name, "--json", "--person", str(right.people - 1)]
    call_command("inspect_clip", *arguments, stdout=(output := io.StringIO()))
    facts = json.loads(output.getvalue())
    assert_is_right(facts, facts["questions"], right)


@each_file
def test_the_api_and_the_page(api, pages, dataset, reported, name):
    right = REPORTED[name]
    import_files(
        dataset, {each: (reported / each).read_bytes() for each in [name, *COMPANIONS.get(name, [])]}
    )
    [clip] = api.get("/api/v1/clips/").json()["results"]
    assert_is_right(clip["details"], clip["questions"], right)
    assert f"<dt>Frames</dt><dd>{right.frames:,}" in pages.get(f"/clips/{clip['id']}/").text
    assert pages.get(f"/clips/{clip['id']}/motion.json").status_code == 200


@pytest.mark.parametrize("name", [name for name, right in REPORTED.items() if right.people == 2])
def test_either_dancer_is_chosen_alike_everywhere(api, pages, dataset, reported, name):
    clip = import_files(dataset, {name: (reported / name).read_bytes()}, fps=30).clips.get()
    dancers = [dancesite.read_motion(reported / name, fps=30, person=person) for person in (0, 1)]
    assert not np.allclose(dancers[0]["left_hip"], dancers[1]["left_hip"], rtol=0.1)

    def assert_follows(person):
        work()
        exported = np.load(io.BytesIO(api.get(f"/api/v1/clips/{clip.pk}/npz/").getvalue()))
        np.testing.assert_array_equal(exported["positions"], dancers[person].positions)

    pages.post(f"/clips/{clip.pk}/dancers/follow/", {"person": 1})
    assert_follows(1)
    api.post(
        "/api/v1/corrections/", {"dataset": dataset.pk, "clips": [clip.pk], "changes": {"person": 0}}, "json"
    )
    assert_follows(0)


def test_the_pyskl_sample_has_lost_its_keypoints_and_is_told_so(reported):
    with pytest.raises(InputError, match="without their keypoints"):
        dancesite.read_motions(reported / "pyskl.pkl")


def test_nobody_leaps_where_deeplabcut_swaps_their_ids(reported):
    for motion in dancesite.read_motions(reported / "two_dancers_deeplabcut.csv", fps=30):
        steps = np.nanmean(np.linalg.norm(np.diff(motion.positions, axis=0), axis=2), axis=1)
        assert steps[65] < 2 * steps[[63, 64, 66, 67]].max()


def test_qualisys_shoulders_and_hips_come_from_their_markers(reported):
    motion = dancesite.read_motion(reported / "qualisys_markers.tsv")
    np.testing.assert_array_equal(motion["left_shoulder"], motion["LShoulderTop"])
    assert 30 < np.median((motion["WaistLFront"] - motion["left_hip"])[:, 1]) < 130
