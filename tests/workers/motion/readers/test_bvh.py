import tracemalloc
import warnings

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from workers.errors import InputError
from workers.motion.readers import bvh
from workers.motion.readers.bvh_kernels import parse_lines
from workers.motion.reading import Corrections, read_motions

ARM = """HIERARCHY
ROOT Bip01 Pelvis
{
  OFFSET 9 9 9
  CHANNELS 6 Xposition Yposition Zposition Zrotation Xrotation Yrotation
  JOINT Bip01 L Hand
  {
    OFFSET 1 0 0
    CHANNELS 0
    End site
    {
      OFFSET 5 5 5
    }
  }
}
MOTION
Frames: 2
Frame Time: 0.008333
0 2 0 0 0 0
0 2.5 0 90 0 0
"""


@pytest.mark.parametrize(
    "content",
    [
        ARM,
        "\ufeff" + ARM,
        ARM.encode("utf-16"),
        ARM.lower().rstrip(),
        ARM.replace("\n", "\r"),
        ARM.replace("\n", " \r\n\r\n"),
        ARM.replace(".", ","),
        ARM.replace("Bip01 L Hand\n  {", "mixamorig:LeftHand {"),
    ],
    ids=["plain", "mark", "utf-16", "lower case", "CR", "blank lines", "decimal commas", "brace"],
)
def test_spellings_give_the_same_motion(read, content):
    motion = read("a.bvh", content).motion
    assert (motion.skeleton.joints, motion.fps) == (("pelvis", "left_wrist"), 120)
    np.testing.assert_allclose(motion["left_wrist"], [[1, 2, 0], [0, 3.5, 0]], atol=1e-6)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("Frames: 2", "Frames: 5", "promises 5 frames but the file ends after 2"),
        (" 90 0 0\n", " 9", "Line 20 stops part-way through frame 2"),
        ("0 2 0 0 0 0", "0 2 0", "Line 19 has 3 values where the hierarchy has 6"),
        ("2.5", "two", "Line 20 has a value that is not a number"),
        ("OFFSET 1 0 0", "OFFSET 1 0", "Line 8"),
    ],
)
def test_faults_are_named_with_their_place(read, old, new, message):
    with pytest.raises(InputError, match=message):
        read("a.bvh", ARM.replace(old, new))


@given(st.lists(st.tuples(st.permutations("XYZ"), st.booleans()), min_size=1, max_size=5))
def test_each_joint_follows_its_own_channels(tmp_path_factory, chain):
    random = np.random.default_rng(0)
    text, columns, expected = "HIERARCHY\n", [], []
    place, turn = np.zeros((3, 3)), Rotation.identity(3)
    for index, (order, has_position) in enumerate(chain):
        offset, moved, angles = (
            random.normal(size=3),
            random.normal(size=(3, 3)),
            random.uniform(-180, 180, (3, 3)),
        )
        channels = [f"{axis}position" for axis in "XYZ" if has_position] + [
            f"{axis}rotation" for axis in order
        ]
        text += f"{'JOINT' if index else 'ROOT'} j{index}\n{{\nOFFSET {' '.join(map(str, offset))}\n"
        text += f"CHANNELS {len(channels)} {' '.join(channels)}\n"
        columns += [moved, angles] if has_position else [angles]
        place = place + turn.apply(moved if has_position else offset)
        turn = turn * Rotation.from_euler("".join(order), angles, degrees=True)
        expected.append(place)
    text += "}\n" * len(chain) + "MOTION\nFrames: 3\nFrame Time: 0.04\n"
    text += "\n".join(" ".join(map(str, row)) for row in np.hstack(columns))
    (path := tmp_path_factory.getbasetemp() / "chain.bvh").write_text(text)
    [reading] = read_motions(path, Corrections(up_axis="y"))
    np.testing.assert_allclose(reading.motion.positions, np.stack(expected, axis=1), atol=1e-4)


@given(st.floats(-1e9, 1e9), st.sampled_from(["{!r}", "{:+.6f}", "{:E}", "{:.0f}.", "{:.25f}"]))
def test_numbers_parse_as_python_parses_them(value, style):
    text, values = style.format(value), np.empty((1, 1), np.float32)
    assert parse_lines(np.frombuffer(text.encode(), np.uint8), 0, values) == (1, len(text), False)
    assert values[0, 0] == pytest.approx(float(text), rel=1e-6, abs=1e-20)


def test_a_txt_suffix_does_not_make_it_a_table(read):
    assert read("a.txt", ARM).motion.skeleton.joints == ("pelvis", "left_wrist")


def test_frames_beyond_the_promised_are_kept(read):
    motion = read("a.bvh", ARM + "0 2 0 0 0 0\n" * 1500).motion
    assert motion.frames == 1502
    np.testing.assert_allclose(motion["pelvis"][[1, -1], 1], [2.5, 2])


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("piece", range(24, 42))
def test_no_line_is_lost_or_split_between_pieces_of_the_text(read, monkeypatch, ending, piece):
    monkeypatch.setattr(bvh, "PIECE_BYTES", piece)
    text = ARM + "".join(f"0 {height}.25 0 0 0 0\n" for height in range(3, 20))
    motion = read("a.bvh", text.replace("\n", ending).encode()).motion
    assert motion["pelvis"][2:, 1].tolist() == [height + 0.25 for height in range(3, 20)]
    with pytest.raises(InputError, match="Line 30 has a value that is not a number"):
        read("b.bvh", text.replace("12.25", "many").replace("\n", ending).encode())


def test_the_text_is_never_all_in_memory(read, tmp_path):
    read("loads_numba.bvh", ARM)
    (path := tmp_path / "long.bvh").write_text(ARM + f"0 2 0 0 0 0{' ' * 10_000}\n" * 8000)
    tracemalloc.start()
    [reading] = read_motions(path)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert (reading.motion.frames, peak < path.stat().st_size / 2) == (8002, True)


@pytest.mark.parametrize("name", ["cmu_modern", "cmu_salsa", "perfume", "walk", "z_up"])
def test_positions_agree_with_pybvh(samples, name):
    import pybvh

    path = samples / "motion_formats" / f"{name}.bvh"
    with warnings.catch_warnings(action="ignore"):
        expected = pybvh.read_bvh_file(path).joint_positions()
    [reading] = read_motions(path, Corrections(up_axis="y"))
    expected = expected[reading.calibration_frames :]
    np.testing.assert_allclose(reading.motion.positions, expected, atol=1e-5 * np.abs(expected).max())
