from dataclasses import replace

import numpy as np
import pytest

from workers.motion.exports import csv_lines, npz_bytes
from workers.motion.motion import Skeleton
from workers.motion.storage import motion_from_bytes, motion_to_bytes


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
