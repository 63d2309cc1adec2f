from dataclasses import replace

import numpy as np
import pybvh
import pytest
from scipy.spatial.transform import Rotation

from workers.motion.motion import Skeleton
from workers.motion.performance import Performance
from workers.motion.reading import read_motions
from workers.motion.rig import bvh_pieces, fit_rig
from workers.motion.synthetic import synthetic_dance

DANCE = synthetic_dance("Twirl", 0, 0, seconds=10)


def to_bvh(rig):
    return b"".join(bvh_pieces(rig))


def test_another_library_reads_the_bvh_with_the_error_that_we_state(tmp_path):
    rig = fit_rig(DANCE)
    (tmp_path / "dance.bvh").write_bytes(to_bvh(rig))
    theirs = pybvh.read_bvh_file(tmp_path / "dance.bvh")
    order = [theirs.joint_names.index(name) for name in DANCE.skeleton.joints]
    errors = np.linalg.norm(theirs.joint_positions()[:, order] - DANCE.positions, axis=2)
    assert (errors.mean(), errors.max()) == pytest.approx(rig.errors(), abs=1e-4)
    assert rig.errors()[0] < 0.005


def test_a_dancer_who_keeps_turning_has_no_leap_in_her_angles_from_block_to_block(tmp_path, monkeypatch):
    monkeypatch.setattr("workers.motion.performance.BLOCK_FRAMES", 37)
    turns = Rotation.from_euler("y", 9 * np.arange(DANCE.frames)[:, None], degrees=True).as_matrix()
    spinning = replace(DANCE, positions=DANCE.positions[0] @ turns)
    (tmp_path / "spin.bvh").write_bytes(text := to_bvh(fit_rig(spinning)))
    angles = np.loadtxt(text.splitlines()[-DANCE.frames :])[:, 3:]
    assert np.abs(np.diff(angles, axis=0)).max() <= 180
    assert np.ptp(angles, axis=0).max() > 2000
    np.testing.assert_allclose(
        read_motions(tmp_path / "spin.bvh")[0].motion["left_wrist"], spinning["left_wrist"], atol=1e-3
    )


def test_the_bvh_imports_again_with_its_joints_named(tmp_path):
    (tmp_path / "dance.bvh").write_bytes(to_bvh(fit_rig(DANCE)))
    (reading,) = read_motions(tmp_path / "dance.bvh")
    for joint in ("left_wrist", "right_knee"):
        np.testing.assert_allclose(reading.motion[joint], DANCE[joint], atol=0.03)


def test_a_rigid_capture_is_fitted_exactly(samples):
    (reading,) = read_motions(samples / "motion_formats" / "cmu_modern.bvh")
    assert fit_rig(reading.motion).errors()[0] < 1e-4 * Performance.of(reading.motion).height


def test_a_flat_clip_with_gaps_and_odd_names_still_exports(tmp_path):
    positions = DANCE.positions[..., :2].copy()
    positions[:, 3] = positions[20:40, 9] = np.nan
    names = ("a b", "a}b", *(f"marker {n}" for n in range(15)))
    (tmp_path / "flat.bvh").write_bytes(
        to_bvh(fit_rig(replace(DANCE, positions=positions, skeleton=Skeleton(names))))
    )
    theirs = pybvh.read_bvh_file(tmp_path / "flat.bvh")
    assert len({name for name in theirs.joint_names if "pivot" not in name}) == 16
    assert np.isfinite(theirs.joint_positions()).all()
