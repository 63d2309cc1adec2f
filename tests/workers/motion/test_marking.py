"""What a mark takes, and which points are proposed for marking."""

from dataclasses import replace

import numpy as np
import pytest

from workers.motion.corrections import Corrections, Mark
from workers.motion.marking import hanging_from, honouring_marks
from workers.motion.motion import Skeleton
from workers.motion.reading import read_motions
from workers.motion.skeletons import COCO, left, scheme_skeleton
from workers.motion.suspects import find_suspects
from workers.motion.synthetic import STYLES, synthetic_dance
from workers.restoration.filling import fill

ELBOW, WRIST = map(COCO.joints.index, left("elbow", "wrist"))


def taken(name, skeleton, positions=None):
    positions = np.zeros((2, len(skeleton.joints), 3)) if positions is None else positions
    return {skeleton.joints[joint] for joint in hanging_from([name], skeleton, positions)}


@pytest.mark.parametrize(
    ("scheme", "name", "expected"),
    [
        ("MediaPipe-33", "left_arm", left("elbow", "wrist", "pinky", "index", "thumb")),
        ("MediaPipe-33", "left_hip", left("hip", "knee", "ankle", "heel", "toe")),
        ("COCO-17", "left_shoulder", left("shoulder", "elbow", "wrist")),
        ("BODY_25", "left_leg", left("knee", "ankle", "heel", "toe", "small_toe")),
        ("Kinect v2", "left_wrist", left("wrist", "hand", "hand_tip", "thumb")),
    ],
)
def test_a_mark_takes_what_hangs_from_it_and_no_more(scheme, name, expected):
    assert taken(name, scheme_skeleton(scheme)) == set(expected)


def test_a_rigs_own_joints_and_points_without_bones_go_too():
    rig = Skeleton(("pelvis", "left_elbow", "Twist", "left_wrist"), ((0, 1), (1, 2), (2, 3)), "BVH")
    assert taken("left_arm", rig) == {"left_elbow", "Twist", "left_wrist"}
    body = synthetic_dance("Sway", 1, 1, seconds=2).positions
    positions = np.concatenate([body, body[:, [WRIST, 0]] * 1.001], axis=1)
    skeleton = replace(COCO, joints=(*COCO.joints, "finger", "chin"))
    assert taken("left_wrist", skeleton, positions) == {"left_wrist", "finger"}


def test_a_mark_stored_without_its_hand_is_completed():
    motion = synthetic_dance("Sway", 1, 1, seconds=2)
    motion.positions[10:30, ELBOW] = np.nan
    corrections = Corrections(trim=(100, 160), missing=(Mark(110, 130, ("left_elbow",)), Mark(0, 50)))
    missing = np.isnan(honouring_marks(motion, corrections).positions[..., 0])
    assert (missing[10:30, [ELBOW, WRIST]].all(), missing.sum()) == (True, 40)


@pytest.mark.parametrize("style", STYLES)
def test_nothing_is_proposed_in_a_clean_dance_even_after_a_cut(style):
    motion = synthetic_dance(style, 1, 1, seconds=6)
    motion.positions[60:90] += 500
    assert find_suspects(motion) == []


@pytest.mark.parametrize("dimensions", [2, 3])
def test_a_limb_that_teleports_with_its_bones_intact_is_proposed(dimensions):
    motion = synthetic_dance("Sway", 1, 1, seconds=6)
    shoulder = motion["left_shoulder"][60:90, None]
    motion.positions[60:90, [ELBOW, WRIST]] = 2 * shoulder - motion.positions[60:90, [ELBOW, WRIST]]
    suspects = find_suspects(replace(motion, positions=motion.positions[..., :dimensions]))
    assert [suspect.mark for suspect in suspects] == [Mark(60, 90, ("left_arm",))]


def test_a_bone_that_slowly_doubles_is_proposed():
    motion = synthetic_dance("Sway", 1, 1, seconds=6)
    growth = np.interp(np.arange(motion.frames), [40, 60, 90, 110], [0, 1, 1, 0])[:, None]
    motion.positions[:, WRIST] += growth * (motion["left_wrist"] - motion["left_elbow"])
    [(span, reason)] = find_suspects(motion)
    assert (span.joints, reason) == (("left_wrist",), "A bone is far longer than elsewhere.")
    assert 40 < span.start <= 60 < 90 <= span.stop < 110


def test_a_long_clip_is_examined_in_sections_with_the_same_result(monkeypatch):
    """The forearm is too long all through some sections, so they alone would find it usual."""
    motion = synthetic_dance("Sway", 1, 1, seconds=60)
    motion.positions[500:1200, WRIST] += 1.2 * (motion["left_wrist"] - motion["left_elbow"])[500:1200]
    motion.positions[1395:1420, [ELBOW, WRIST]] += [1, 0, 0]
    whole = [suspect.mark for suspect in find_suspects(motion)]
    assert whole == [Mark(500, 1200, ("left_wrist",)), Mark(1395, 1420, ("left_arm",))]
    monkeypatch.setattr("workers.motion.suspects.SECTION_POINTS", 17 * 200)
    assert [suspect.mark for suspect in find_suspects(motion)] == whole
    assert [suspect.mark for suspect in find_suspects(motion, Corrections(missing=(whole[0],)))] == whole[1:]


def test_a_misplaced_arm_in_real_tracking_is_found_marked_and_restored(samples):
    path = samples / "long_captures" / "solo_mediapipe.csv"
    truth = read_motions(path)[0].motion
    positions = truth.positions.copy()
    arm = [truth.skeleton.joints.index(name) for name in left("elbow", "wrist", "pinky", "index", "thumb")]
    positions[700:725, arm] += [0.8, 0.6, 0]
    misplaced = replace(truth, positions=positions)
    assert Mark(700, 725, ("left_arm",)) in [suspect.mark for suspect in find_suspects(misplaced)]
    marks = Corrections(missing=tuple(Mark(700, 725, (joint,)) for joint in left("elbow", "wrist")))
    restored = fill(honouring_marks(misplaced, marks))
    assert np.linalg.norm(restored["left_wrist"] - truth["left_wrist"], axis=1)[700:725].mean() < 0.15
