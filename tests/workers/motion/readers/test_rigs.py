"""FBX, ASF with AMC, and MVNX. The expected positions come from SciPy's rotations."""

import re
import zipfile

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.spatial.transform import Rotation

from tests.support import rigs
from workers.errors import InputError
from workers.motion import posing
from workers.motion.corrections import NO_CORRECTIONS
from workers.motion.file_pairs import pair_skeletons
from workers.motion.readers import acclaim, fbx, mvnx
from workers.motion.reading import read_motions
from workers.types import ignore_progress

ANGLES = st.integers(-1800, 1800).map(lambda tenths: tenths / 10)
MOTION = rigs.amc(np.arange(40.0).reshape(4, 10))


def turned(degrees):
    return Rotation.from_euler("xyz", degrees, degrees=True)


@pytest.fixture(scope="module")
def capture_of(tmp_path_factory):
    folder = tmp_path_factory.mktemp("rigs")
    (folder / "a.asf").write_text(rigs.ASF)

    def capture(reader, name, text):
        (folder / name).write_text(text, newline="")
        [found] = reader.read(folder / name, NO_CORRECTIONS, ignore_progress)
        return found

    return capture


@given(
    values=arrays(float, (3, 10), elements=ANGLES), ending=st.sampled_from(["\n", "\r\n", "\r", " \n\n\t"])
)
def test_amc_turns_each_bone_about_its_own_axes(capture_of, values, ending):
    axes, lower_axes = turned([10, -20, 30]), turned([0, 0, 20])
    upper = turned(values[:, 3:6]) * axes * turned(values[:, 6:9]) * axes.inv()
    lower = upper * lower_axes * turned(values[:, 9:] * [1, 0, 0]) * lower_axes.inv()
    steps = [values[:, :3], np.zeros((3, 3)), upper.apply([0, -9, 0]), lower.apply([2.7, -3.6, 0])]
    capture = capture_of(acclaim, "a_1.amc", rigs.amc(values).replace("\n", ending))
    np.testing.assert_allclose(capture.points, np.stack(steps, 1).cumsum(1) * 2.54 / 0.45, atol=2e-3)
    assert (capture.names, capture.fps) == (("root", "upper", "lower", "tip"), None)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (MOTION[: MOTION.rindex("lower")], "Frame 4 lacks or repeats the line for lower"),
        (MOTION.replace("lower", "tail"), "'tail', which the skeleton lacks"),
        (MOTION.replace("lower 19.0", "lower 19.0 1"), "for lower does not have the 1 numbers"),
    ],
)
def test_a_faulty_amc_is_explained(capture_of, text, message):
    with pytest.raises(InputError, match=message):
        capture_of(acclaim, "a_1.amc", text)


@pytest.mark.parametrize(
    ("motion", "skeletons", "expected"),
    [
        ("86_01.amc", ["8.asf", "86.ASF", "87.asf"], "86.ASF"),
        ("amc/86_01.amc", ["asf/86.asf"], "asf/86.asf"),
        ("b/take.amc", ["a/take.asf", "b/take.asf"], "b/take.asf"),
        ("waltz.amc", ["dancer.asf"], "dancer.asf"),
        ("waltz.amc", ["lead.asf", "follow.asf"], None),
        ("87_01.amc", ["86.asf"], None),
    ],
)
def test_a_motion_finds_its_own_skeleton(motion, skeletons, expected):
    assert pair_skeletons([motion, *skeletons]).get(motion) == expected


@pytest.mark.parametrize(
    ("numbers", "seen"), [((1, 2, 30, 31), [0, 1, 29, 30]), ((4, 8, 12, 16), [0, 1, 2, 3])]
)
def test_frames_left_out_of_an_amc_are_a_gap(tmp_path, numbers, seen):
    (tmp_path / "a.asf").write_text(rigs.ASF)
    renumbered = re.sub(r"(?m)^\d$", lambda old: f"{numbers[int(old[0]) - 1]} # a remark", MOTION)
    (tmp_path / "a.amc").write_text(renumbered + "\x1a")
    [reading] = read_motions(tmp_path / "a.amc")
    assert np.flatnonzero(np.isfinite(reading.motion.positions[:, 0, 0])).tolist() == seen


def test_a_zip_gives_a_clip_for_each_motion(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        for name, text in {"a.asf": rigs.ASF, "a_1.amc": MOTION, "a_2.amc": MOTION}.items():
            archive.writestr(name, text)
    assert [(r.part, r.motion.frames) for r in read_motions(tmp_path / "a.zip")] == [("a_1", 4), ("a_2", 4)]


@settings(max_examples=10)
@given(degrees=arrays(float, (12, 4, 3), elements=ANGLES), fps=st.sampled_from([30, 120]))
def test_fbx_is_posed_at_the_rate_of_its_keys(capture_of, degrees, fps):
    offsets = np.array([[1, 90, 2], [0, 40, 5], [30, 0, 0], [0, 3, 20]])
    expected, facing = [np.zeros((12, 3))], Rotation.identity(12)
    for bone, offset in enumerate(offsets):
        expected.append(expected[-1] + facing.apply(offset))
        facing = facing * turned(degrees[:, bone])
    capture = capture_of(fbx, "a.fbx", rigs.fbx(offsets, degrees, fps))
    np.testing.assert_allclose(capture.points, np.stack(expected[1:], 1), atol=2e-3)
    assert (capture.fps, capture.bones) == (fps, ((0, 1), (1, 2), (2, 3)))


@given(points=arrays(np.float32, (3, 2, 3), elements=st.floats(-99, 99, width=32)))
def test_mvnx_keeps_its_numbers_without_the_calibration(capture_of, points):
    capture = capture_of(mvnx, "a.mvnx", rigs.mvnx(points, ["Pelvis", "Head"]))
    np.testing.assert_array_equal(capture.points, points)
    assert (capture.names, capture.fps, capture.up_axis) == (("Pelvis", "Head"), 60, "z")


def test_a_faulty_mvnx_is_explained(capture_of):
    whole = rigs.mvnx(np.ones((3, 2, 3)), ["Pelvis", "Head"])
    with pytest.raises(InputError, match=r"not valid XML .*line \d+, column \d+"):
        capture_of(mvnx, "a.mvnx", whole.replace("Head", "R&B"))
    with pytest.raises(InputError, match="is cut short; copy"):
        capture_of(mvnx, "a.mvnx", whole[:-40])


def test_posing_carries_on_from_block_to_block(monkeypatch):
    monkeypatch.setattr(posing, "FRAMES_AT_ONCE", 4)
    rotations = Rotation.random(9, rng=0)
    for turn in (
        posing.by_quaternions(rotations.as_quat().T),
        posing.by_rotation_vectors(rotations.as_rotvec().T),
        posing.by_matrices(rotations.as_matrix().transpose(1, 2, 0)),
    ):
        points = posing.pose_skeleton([posing.Link(-1, (0, 0, 0), [turn]), posing.Link(0, (1, 2, 3))], 9)
        np.testing.assert_allclose(points[:, 1], rotations.apply([1, 2, 3]), atol=1e-5)


FILES = {
    "b.asf": rigs.ASF,
    "b.amc": MOTION,
    "b.mvnx": rigs.mvnx(np.arange(36.0).reshape(4, 3, 3), ["Pelvis", "Neck", "Head"]),
    "b.fbx": rigs.fbx(np.eye(3), np.arange(36.0).reshape(4, 3, 3)),
}


@pytest.mark.parametrize("name", FILES)
@given(
    place=st.floats(0, 1),
    length=st.integers(0, 30),
    splice=st.sampled_from(["", "\n", " ", "\0", "-", "e999", "9" * 20, "nan", '"', "}", "<", ":", "root "]),
)
def test_a_damaged_file_reads_or_gets_a_message(tmp_path_factory, name, place, length, splice):
    folder, start = tmp_path_factory.getbasetemp(), int(place * len(FILES[name]))
    for each, text in (FILES | {name: FILES[name][:start] + splice + FILES[name][start + length :]}).items():
        (folder / each).write_text(text)
    try:
        readings = read_motions(folder / name.replace(".asf", ".amc"))
    except InputError:
        return
    assert not np.isinf(readings[0].motion.positions).any()
