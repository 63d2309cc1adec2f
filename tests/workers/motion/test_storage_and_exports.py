from dataclasses import replace

import numpy as np
import pytest

from workers.motion.exports import csv_lines, npz_bytes
from workers.motion.motion import Skeleton
from workers.motion.storage import frames_of, motion_from_bytes, motion_to_bytes, open_motion


@pytest.fixture
def awkward(dance):
    """Upside down, with a gap, a point truly at the origin, and filled points."""
    positions = dance.positions * np.float32([1, -1, -1])
    positions[10:40, 3], positions[5, 2] = np.nan, 0
    filled = np.zeros((60, 17), bool)
    filled[50, 4] = True
    return replace(
        dance, positions=positions, fps=29.97, filled=filled, image_points=np.abs(positions[..., :2])
    )


def test_stored_bytes_hold_the_whole_motion(awkward):
    again = motion_from_bytes(motion_to_bytes(awkward))
    np.testing.assert_equal(vars(again), vars(awkward))
    assert motion_to_bytes(again) == motion_to_bytes(awkward)


def test_numpy_export_reads_back_the_same(read, awkward):
    np.testing.assert_equal(vars(read("a.npz", npz_bytes(awkward)).motion), vars(awkward))


def test_csv_export_reads_back_the_same(read, awkward):
    again = read("a.csv", "".join(csv_lines(awkward))).motion
    np.testing.assert_equal(vars(again), vars(replace(awkward, image_points=None, history=())))


def test_a_joint_named_like_a_formula_stays_text(read, dance):
    skeleton = Skeleton(("=1+1", *dance.skeleton.joints[1:]))
    text = "".join(csv_lines(replace(dance, skeleton=skeleton)))
    assert ",'=1+1_x," in text
    assert read("a.csv", text).motion.skeleton.joints == skeleton.joints


@pytest.mark.parametrize(
    "part", [slice(None), slice(5, 9), slice(3, None, 7), slice(20, 10_000), slice(9, 9)]
)
def test_an_opened_motion_reads_only_about_the_frames_that_are_asked_for(awkward, part, monkeypatch):
    monkeypatch.setattr("workers.motion.storage.OPENING_BYTES", 16)
    monkeypatch.setattr("workers.motion.storage.READ_BYTES", 3000)
    data, sizes = motion_to_bytes(awkward), []
    opened = open_motion(lambda start, stop: sizes.append(stop - start) or data[start:stop])
    sizes.clear()
    some = frames_of(opened, part)
    assert sum(sizes) <= len(data) * (part.step or 1) * some.frames / awkward.frames
    np.testing.assert_array_equal(some.positions, awkward.positions[part])
    np.testing.assert_array_equal(some.filled, awkward.filled[part])
    np.testing.assert_array_equal(opened.positions[np.array([25, 3, 3, 4])], awkward.positions[[25, 3, 3, 4]])
    assert max(sizes, default=0) <= 3000
