"""What an archivist takes away: motifs, comparisons, BVH files and deposits."""

import hashlib
import io
from dataclasses import replace
from zipfile import ZipFile

import numpy as np
import pybvh
import pytest
from scipy.spatial.transform import Rotation

from workers.errors import InputError
from workers.motion.motion import Skeleton
from workers.motion.reading import read_motions
from workers.motion.synthetic import synthetic_dance
from workers.reconstruction.bagit import stream_bag
from workers.reconstruction.comparison import compare
from workers.reconstruction.motifs import find_motifs
from workers.reconstruction.performance import Performance
from workers.reconstruction.rig import fit_rig, to_bvh

DANCE = synthetic_dance("Twirl", 0, 0, seconds=10)


def test_motifs_are_numbered_as_they_appear_and_ignore_flickers():
    states = np.repeat([7, 2, 7, 3, 7], [60, 3, 57, 90, 90])
    motifs = find_motifs(Performance.of(DANCE), states)
    assert [motif.passages for motif in motifs] == [[(0, 4), (7, 10)], [(4, 7)]]
    assert [states[round(motif.key_seconds * 30)] for motif in motifs] == [7, 3]


def test_comparison_sees_through_timing_size_facing_and_frame_rate():
    fine = synthetic_dance("Twirl", 0, 0, seconds=10, fps=240)
    when = np.linspace(0, 1, 720) ** 1.2
    turn = Rotation.from_euler("y", 130, degrees=True).as_matrix()
    other = replace(
        fine, positions=100 * fine.positions[(when * 2392).astype(int)] @ turn, fps=60, units="cm"
    )
    comparison = compare(DANCE, other)
    np.testing.assert_allclose(comparison.matched_seconds, 12 * np.linspace(0, 1, 300) ** (1 / 1.2), atol=0.1)
    assert comparison.differences.mean() < 0.01 < comparison.evenly_stretched / 5
    assert comparison.pace.mean() == pytest.approx(1.2, abs=0.03)
    assert np.abs(comparison.aligned.positions - DANCE.positions).mean() < 0.01


def test_comparison_needs_shared_joints():
    with pytest.raises(InputError, match="share 0 joints"):
        compare(DANCE, replace(DANCE, skeleton=Skeleton(tuple("abcdefghijklmnopq"))))


def test_another_library_reads_the_bvh_with_the_error_that_we_state(tmp_path):
    rig = fit_rig(DANCE)
    (tmp_path / "dance.bvh").write_text(to_bvh(rig))
    theirs = pybvh.read_bvh_file(tmp_path / "dance.bvh")
    order = [theirs.joint_names.index(name) for name in DANCE.skeleton.joints]
    errors = np.linalg.norm(theirs.joint_positions()[:, order] - DANCE.positions, axis=2)
    assert (errors.mean(), errors.max()) == pytest.approx((rig.mean_error, rig.largest_error), abs=1e-4)
    assert rig.mean_error < 0.005


def test_the_bvh_imports_again_with_its_joints_named(tmp_path):
    (tmp_path / "dance.bvh").write_text(to_bvh(fit_rig(DANCE)))
    (reading,) = read_motions(tmp_path / "dance.bvh")
    for joint in ("left_wrist", "right_knee"):
        np.testing.assert_allclose(reading.motion[joint], DANCE[joint], atol=0.03)


def test_a_rigid_capture_is_fitted_exactly(samples):
    (reading,) = read_motions(samples / "motion_formats" / "cmu_modern.bvh")
    assert fit_rig(reading.motion).mean_error < 1e-4 * Performance.of(reading.motion).height


def test_a_flat_clip_with_gaps_and_odd_names_still_exports(tmp_path):
    positions = DANCE.positions[..., :2].copy()
    positions[:, 3] = positions[20:40, 9] = np.nan
    names = ("a b", "a}b", *(f"marker {n}" for n in range(15)))
    (tmp_path / "flat.bvh").write_text(
        to_bvh(fit_rig(replace(DANCE, positions=positions, skeleton=Skeleton(names))))
    )
    theirs = pybvh.read_bvh_file(tmp_path / "flat.bvh")
    assert len({name for name in theirs.joint_names if "pivot" not in name}) == 16
    assert np.isfinite(theirs.joint_positions()).all()


def test_a_deposit_verifies_and_stays_inside_its_folder():
    files = {"original/../take 1.bvh": [b"orig", b"inal"], "results/motifs.csv": [b"a,b"]}
    archive = ZipFile(
        io.BytesIO(b"".join(stream_bag("../Bedoyo", {"Performer": "Troupe\nRights: none"}, files)))
    )
    assert all(name.startswith("_Bedoyo/") and ".." not in name for name in archive.namelist())
    assert archive.read("_Bedoyo/bag-info.txt") == b"Performer: Troupe Rights: none\n"
    manifests = archive.read("_Bedoyo/manifest-sha256.txt") + archive.read("_Bedoyo/tagmanifest-sha256.txt")
    assert len(manifests.splitlines()) == len(archive.namelist()) - 1
    for line in manifests.decode().splitlines():
        checksum, path = line.split("  ")
        assert hashlib.sha256(archive.read(f"_Bedoyo/{path}")).hexdigest() == checksum
