from dataclasses import replace

import numpy as np
import pytest
from scipy.ndimage import gaussian_filter1d

from workers.errors import InputError
from workers.motion.motion import Skeleton
from workers.motion.performance import bridge_gaps
from workers.motion.reading import read_motions
from workers.motion.synthetic import synthetic_dance
from workers.restoration.evidence import Evidence
from workers.restoration.filling import fill
from workers.restoration.rehearsal import LIMBS, hide_and_restore, rehearse

DANCE = synthetic_dance("Kick", 0, 0, seconds=12)
SHOULDER, ELBOW, WRIST = (
    DANCE.skeleton.joints.index(f"left_{part}") for part in ("shoulder", "elbow", "wrist")
)


def without(frames, joints, motion=DANCE):
    positions = motion.positions.copy()
    positions[frames, joints] = np.nan
    return replace(motion, positions=positions)


def error(positions, truth=DANCE):
    return np.linalg.norm(positions - truth.positions, axis=2).sum()


@pytest.mark.parametrize("joints", [[ELBOW, WRIST], [ELBOW], [SHOULDER, ELBOW, WRIST], [11, 13, 15]])
def test_a_hidden_limb_comes_back_marked_and_nothing_else_moves(joints):
    damaged = without(slice(100, 130), joints)
    restored, missing = fill(damaged), np.isnan(damaged.positions[..., 0])
    np.testing.assert_array_equal(restored.filled, missing)
    np.testing.assert_array_equal(restored.positions[~missing], DANCE.positions[~missing])
    assert error(restored.positions) < 0.4 * error(bridge_gaps(damaged.positions))


@pytest.mark.parametrize("joints", [[ELBOW, WRIST], [ELBOW], slice(None)])
def test_bones_keep_their_length(joints):
    arm = fill(without(slice(100, 120), joints)).positions[:, [SHOULDER, ELBOW, WRIST]]
    lengths = np.linalg.norm(np.diff(arm, axis=1), axis=2)
    np.testing.assert_allclose(lengths[100:120] / np.median(lengths, axis=0), 1, atol=0.02)


def test_a_bone_that_the_tracker_stretches_is_not_held_to_its_length_at_the_edges():
    """The forearm seems to shrink by half and back each second, and is hidden between two of its longest."""
    positions = DANCE.positions.copy()
    shrinkage = (1 - np.cos(np.arange(DANCE.frames) * 2 * np.pi / DANCE.fps))[:, None] / 4
    positions[:, WRIST] -= shrinkage * (positions[:, WRIST] - positions[:, ELBOW])
    positions[:, 0, 2] += shrinkage[:, 0]  # something visible that moves with it
    restored = fill(without(slice(121, 150), WRIST, replace(DANCE, positions=positions)))
    lengths = np.linalg.norm(restored["left_wrist"] - restored["left_elbow"], axis=1)
    assert lengths[135] < 0.75 * lengths[120]


def test_tracking_is_told_from_a_rigid_capture():
    jitter = np.random.default_rng(0).normal(scale=0.02, size=DANCE.positions.shape)
    assert not Evidence.of(DANCE).is_tracked
    assert Evidence.of(replace(DANCE, positions=DANCE.positions + jitter)).is_tracked


@pytest.mark.parametrize(
    "motion",
    [
        replace(DANCE, positions=DANCE.positions[..., :2]),
        replace(DANCE, skeleton=Skeleton(tuple(f"marker_{n}" for n in range(17)))),
    ],
    ids=["2D", "unnamed joints"],
)
@pytest.mark.parametrize("frames", [slice(0, 30), slice(330, None)], ids=["start", "end"])
def test_other_skeletons_and_gaps_at_either_end(motion, frames):
    damaged = without(frames, [ELBOW, WRIST], motion)
    assert error(fill(damaged).positions, motion) < 0.65 * error(bridge_gaps(damaged.positions), motion)


def test_what_cannot_be_known_stays_missing():
    damaged = without(slice(None), 0, without(slice(20, 80), slice(None), without(slice(150, 330), WRIST)))
    restored = fill(damaged)
    assert np.isnan(restored.positions[20:80]).all()
    assert np.isnan(restored.positions[150:330, WRIST]).all()
    assert np.isnan(restored.positions[:, 0]).all()
    assert fill(damaged, longest_seconds=6).filled[150:330, WRIST].all()


def test_scattered_losses_are_all_filled():
    positions = DANCE.positions[:90].copy()
    positions[1:-1][np.random.default_rng(0).random((88, 17)) < 0.1] = np.nan
    restored = fill(replace(DANCE, positions=positions))
    assert np.linalg.norm(restored.positions - DANCE.positions[:90], axis=2)[restored.filled].mean() < 0.005
    assert np.isfinite(restored.positions).all()


def test_a_held_pose_is_restored_as_it_was():
    held = replace(DANCE, positions=DANCE.positions[[0] * 100])
    np.testing.assert_allclose(fill(without(slice(40, 60), WRIST, held)).positions, held.positions, atol=1e-4)


def test_earlier_estimates_are_made_again_or_else_kept():
    damaged = without(slice(50, 57), WRIST, without(slice(100, 300), 0))
    bridged = replace(
        DANCE, positions=bridge_gaps(damaged.positions), filled=np.isnan(damaged.positions[..., 0])
    )
    restored = fill(bridged)
    np.testing.assert_array_equal(restored.filled, bridged.filled)
    np.testing.assert_array_equal(restored.positions[:, 0], bridged.positions[:, 0])
    assert error(restored.positions) < error(bridged.positions)


def test_movement_at_a_few_frames_is_that_of_filtering_the_whole_clip():
    frames = np.array([0, 3, 200, DANCE.frames - 1])
    kinematics = Evidence.of(DANCE).kinematics(np.r_[frames, DANCE.frames + frames])

    def smoothed(seconds, order=0):
        around = DANCE.positions[:, None] - DANCE.positions[frames]
        return gaussian_filter1d(around, seconds * DANCE.fps, 0, order, mode="nearest")[frames, range(4)]

    for values, expected in zip(
        kinematics[1:], (smoothed(0.04, 1), smoothed(0.06, 2), smoothed(0.03) - smoothed(0.3)), strict=True
    ):
        np.testing.assert_allclose(values[:4], expected, atol=1e-6)
        np.testing.assert_allclose(values[4:, WRIST + 1], expected[:, WRIST] * [-1, 1, 1], atol=1e-6)


def test_a_rehearsal_knows_nothing_of_what_it_hides_and_leaves_no_trace():
    gappy = without(slice(95, 100), WRIST)
    misled = replace(gappy, positions=gappy.positions.copy())
    misled.positions[100:130, [ELBOW, WRIST]] += 5
    restored, other = (hide_and_restore(each, "left arm", 100, 130) for each in (gappy, misled))
    np.testing.assert_array_equal(restored.positions, other.positions)
    assert restored.filled.sum() == 60
    evidence = Evidence.of(gappy)
    with evidence.hiding(slice(100, 130), np.array([ELBOW, WRIST])):
        pass
    np.testing.assert_array_equal(evidence.motion.positions, Evidence.of(gappy).motion.positions)


def test_an_empty_clip_is_refused():
    with pytest.raises(InputError, match="no observed joints"):
        fill(without(slice(None), slice(None)))


def test_real_limbs_come_back_better_than_by_straight_lines(samples):
    (reading,) = read_motions(samples / "long_captures" / "cmu_indian.bvh")
    rehearsals = [
        each for limb in LIMBS for each in rehearse(reading.motion, limb, 2, np.random.default_rng(0))
    ]
    assert len(rehearsals) == 8
    assert sum(each.restored for each in rehearsals) < 0.65 * sum(each.linear for each in rehearsals)
