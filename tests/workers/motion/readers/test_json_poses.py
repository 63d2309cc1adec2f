import io
import json
import zipfile
from datetime import datetime, timedelta

import numpy as np
import pytest

from workers.errors import InputError
from workers.motion.frame_files import group_frames
from workers.motion.reading import read_motions
from workers.motion.skeletons import COCO_JOINTS
from workers.motion.synthetic import synthetic_dance


def named(pose):
    return zip(COCO_JOINTS, pose, strict=True)


def xyz(point):
    return dict(zip("xyz", point, strict=True))


SHAPES = {
    "nested lists": lambda poses: poses,
    "flat lists": lambda poses: {"data": [np.ravel(pose).tolist() for pose in poses]},
    "points by name": lambda poses: [{"joints": dict(named(pose))} for pose in poses],
    "named points": lambda poses: [
        [{"name": j, **xyz(p), "score": 0.9} for j, p in named(pose)] for pose in poses
    ],
    "PoseNet": lambda poses: [
        {"keypoints": [{"part": j, "position": xyz(p)} for j, p in named(pose)]} for pose in poses
    ],
    "frames by key": lambda poses: {f"frame_{n}": pose for n, pose in reversed(list(enumerate(poses)))},
    "paths by name": lambda poses: dict(named(np.swapaxes(poses, 0, 1).tolist())),
    "table rows": lambda poses: [
        {f"{j}_{a}": v for j, p in named(pose) for a, v in xyz(p).items()} for pose in poses
    ],
    "world beside picture": lambda poses: [
        {"landmarks": [[0.5, 0.5]] * 17, "world_landmarks": pose} for pose in poses
    ],
    "a face beside the body": lambda poses: [{"face": [[1, 2, 3]] * 468, "pose": pose} for pose in poses],
}


@pytest.mark.parametrize("shape", SHAPES)
def test_poses_are_found_wherever_they_are(read, dance, assert_is_dance, shape):
    assert_is_dance(read("a.json", json.dumps(SHAPES[shape](dance.positions.tolist()))))


@pytest.mark.parametrize("name", ["a.jsonl", "a.json"])
def test_json_lines(read, dance, assert_is_dance, name):
    reading = read(
        name,
        "\n".join(json.dumps({"ms": 40 * n, "pose": p.tolist()}) for n, p in enumerate(dance.positions)),
    )
    assert_is_dance(reading)
    assert reading.motion.fps == 25


def test_empty_frames_and_points_are_missing(read, dance):
    poses = dance.positions.tolist()
    poses[0], poses[-1], poses[1][0], poses[1][1] = [], None, None, [np.nan] * 3
    motion = read("a.json", json.dumps(poses)).motion
    assert np.isnan(motion.positions[..., 0]).sum(axis=1).tolist() == [17, 2, *[0] * 57, 17]


def test_one_document_holds_several_clips(read_all, dance):
    poses = dance.positions.tolist()
    listed = [{"label": label, "fps": 50, "frames": poses} for label in ("Jive", "Tango")]
    found = [(r.part, r.fields, r.motion.fps) for r in read_all("a.json", json.dumps(listed))]
    assert found == [("1", {"label": "Jive"}, 50), ("2", {"label": "Tango"}, 50)]
    assert [r.part for r in read_all("a.json", json.dumps({"jive": poses, "tango": poses[:20]}))] == [
        "jive",
        "tango",
    ]


def test_scores_may_stand_beside_the_points_and_files_may_name_frames(read, dance):
    scores = [0.9] * 16 + [0.1]
    frames = [
        {"file": f"{n}.bmp", "instances": [{"keypoints": pose, "keypoint_scores": scores, "score": 1}]}
        for n, pose in enumerate(dance.positions.tolist())
    ]
    assert np.isnan(read("a.json", json.dumps(frames)).motion.positions[..., 0]).sum(axis=0).tolist() == [
        0
    ] * 16 + [60]


def test_names_are_made_fit_to_store(read, dance):
    document = {"label": "Ji\0ve\ud800", "frames": dance.positions.tolist()}
    assert read("a.json", json.dumps(document)).fields == {"label": "Jive"}


def test_a_cut_document_says_where(read, dance):
    with pytest.raises(InputError, match="cut short at line 1, column 50"):
        read("a.json", json.dumps(dance.positions.tolist())[:500])


def test_a_zip_of_openpose_frames_is_one_clip(read, dance, assert_is_dance):
    pixels = dance.positions.astype(float) * [200, -200, 0] + [500, 500, 0.9]
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("__MACOSX/._a_0_keypoints.json", b"\0\5")
        for frame in reversed(range(60)):
            person = {"pose_keypoints_2d": pixels[frame].ravel().tolist(), "face_keypoints_2d": [1] * 210}
            archive.writestr(f"a_{frame}_keypoints.json", json.dumps({"people": [person]}))
    assert_is_dance(read("a.zip", file.getvalue()), pixels[..., :2] * [1, -1])


def test_frame_files_are_grouped_by_clip():
    paths = [
        "x/a_10_keypoints.json",
        "x/a_9_keypoints.json",
        "x/b_1_keypoints.json",
        "y/0_keypoints.json",
        "x/1.json",
    ]
    assert group_frames(paths) == {"x/a": paths[1::-1], "x/b": [paths[2]], "y": [paths[3]]}


def test_a_dance_across_midnight_keeps_its_order(tmp_path):
    poses, start = synthetic_dance("Sway", 0, 0, seconds=4), datetime(2024, 12, 30, 23, 59, 58)
    frames = [
        {"time": f"{start + timedelta(seconds=frame / 30):%H:%M:%S.%f}", "keypoints": pose.tolist()}
        for frame, pose in enumerate(poses.positions)
    ]
    (path := tmp_path / "ball.json").write_text(json.dumps(frames))
    assert [(each.motion.frames, each.motion.fps) for each in read_motions(path)] == [(120, 30)]
