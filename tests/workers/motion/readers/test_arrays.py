import os
import pickle
from collections import OrderedDict
from itertools import permutations

import numpy as np
import pytest

from workers.errors import InputError


@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_axes_come_in_any_order(read, dance, assert_is_dance, order):
    assert_is_dance(read("a.npy", dance.positions.transpose(order)))


@pytest.mark.parametrize("order", list(permutations(range(4))))
def test_stacked_clips_come_in_any_order(read_all, dance, assert_is_dance, order):
    first, second = read_all("a.npy", np.stack([dance.positions, dance.positions * 1.1]).transpose(order))
    assert_is_dance(first)
    assert_is_dance(second, dance.positions * 1.1)


def test_points_may_be_flattened_either_way(read, read_all, dance, assert_is_dance):
    assert_is_dance(read("a.npy", dance.positions.reshape(60, 51)))
    assert_is_dance(read("a.npy", dance.positions.swapaxes(1, 2).reshape(60, 51)))
    assert_is_dance(read_all("a.npy", np.stack([dance.positions.reshape(60, 51)] * 3))[2])


def test_the_user_can_say_which_axis_is_which(read, dance):
    assert read("a.npy", dance.positions, axes=["joints", "frames", "xyz"]).motion.frames == 17


def test_movenet_has_y_first_and_a_score_last(read, dance, assert_is_dance):
    flat = dance.positions[..., :2] / 4 + [0.5, -0.8]
    scores = np.random.default_rng(0).uniform(0.4, 0.9, (60, 17))
    assert_is_dance(read("a.npy", np.dstack([-flat[..., 1], flat[..., 0], scores])[:, None], aspect=1), flat)


def test_an_archive_gives_rate_and_labels(read_all, dance):
    arrays = {"keypoints": np.stack([dance.positions] * 2), "fps": 50, "labels": ["Jive", "Tango"]}
    assert [(r.motion.fps, r.fields["label"]) for r in read_all("a.npz", arrays)] == [
        (50, "Jive"),
        (50, "Tango"),
    ]


def test_an_archive_may_hold_a_clip_under_each_name(read_all, dance):
    readings = read_all("a.npz", {"jive": dance.positions, "tango": dance.positions[:30]})
    assert [(r.part, r.motion.frames) for r in readings] == [("jive", 60), ("tango", 30)]


@pytest.mark.parametrize("protocol", range(6))
@pytest.mark.parametrize("order", "CF")
def test_aist_pickles_of_every_protocol(read, dance, assert_is_dance, protocol, order):
    content = OrderedDict(keypoints3d=np.array(dance.positions, ">f8", order=order), note="text")
    reading = read("a.pkl", pickle.dumps(content, protocol))
    assert_is_dance(reading)
    assert (reading.motion.fps, reading.questions) == (60, ())


def test_a_pickled_list_holds_poses_or_clips(read, read_all, dance, assert_is_dance):
    assert_is_dance(read("a.pkl", pickle.dumps(list(dance.positions))))
    assert [r.part for r in read_all("a.pkl", pickle.dumps([dance.positions, dance.positions[:9]]))] == [
        "1",
        "2",
    ]


def test_aist_2d_is_the_front_view_without_its_scores(read, dance, assert_is_dance):
    views = np.full((9, 60, 17, 3), np.nan)
    views[0] = dance.positions * [200, -200, 0] + [900, 900, 0.9]
    views[0, :30, 4] = np.nan
    assert_is_dance(read("a.pkl", pickle.dumps({"keypoints2d": views})), views[0, ..., :2] * [1, -1])


def test_nothing_in_a_pickle_is_run(read, dance, assert_is_dance, tmp_path):
    class MakesFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    assert_is_dance(read("a.pkl", pickle.dumps({"keypoints3d": dance.positions, "extra": MakesFolder()})))
    for name, content in [("a.pkl", pickle.dumps(MakesFolder())), ("a.npy", np.array([MakesFolder()]))]:
        with pytest.raises(InputError):
            read(name, content)
    assert not (tmp_path / "ran").exists()
