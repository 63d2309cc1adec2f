"""A video's clip and its dancers: following one, a clip of each, swaps, cuts and the steps of an import."""

from base64 import b64decode
from functools import wraps

import numpy as np
import pytest

from apps.datasets.files import DatasetFiles
from apps.datasets.video import LANDMARKS
from apps.datasets.workflows import Import
from dancesite import storage
from tests.support.app import import_files, work
from tests.support.files import dance_file
from tests.support.video import SIZE, BlockNetworks, write_floor
from workers.motion.exports import npz_bytes
from workers.motion.video import tracking

PLACES = {"red": np.full(60, 40), "green": np.full(60, 100), "blue": np.full(60, 160)}
HEIGHTS = {"red": 70, "green": 60, "blue": 50}


@pytest.fixture
def trackers(monkeypatch):
    started = []
    monkeypatch.setattr(tracking, "Networks", lambda: started.append(True) or BlockNetworks())
    return started


@pytest.fixture
def clip(dataset, tmp_path, trackers):
    video = write_floor(tmp_path / "line.mkv", PLACES, "mpeg4", heights=HEIGHTS)
    import_files(dataset, {"Salsa/line.mkv": video.read_bytes()})
    return dataset.clips.get()


def post(pages, clip, action, **data):
    response = pages.post(f"/clips/{clip.pk}/{action}/", data)
    work()
    return response


def motion_of(clip):
    clip.refresh_from_db()
    return DatasetFiles(clip.dataset).motion(clip.content)


def places(clip):
    return (motion_of(clip).image_points[:, 0, 0] * SIZE[1]).round(-1).tolist()


def test_a_video_is_tracked_once_and_stays_in_step_when_corrected(pages, clip, trackers):
    post(pages, clip, "dancers/follow", person=2)
    post(pages, clip, "span", first=25, last=49, trim="")
    post(pages, clip, "reading", fps=50, person=2)
    video = pages.get(f"/clips/{clip.pk}/motion.json").json()["video"]
    assert (len(trackers), video["start"], video["pace"], places(clip)) == (1, 1, 2, [160] * 25)
    response = pages.get(video["src"], headers={"Range": "bytes=4-7"})
    assert (response.status_code, response["Content-Type"], response.getvalue()) == (
        206,
        "video/mp4",
        b"ftyp",
    )


def test_each_dancer_gets_one_clip_with_the_label_and_without_the_first_ones_name(api, clip, trackers):
    api.patch(f"/api/v1/clips/{clip.pk}/", {"fields": {"dancer": "Ana", "song": "One"}}, format="json")
    address = f"/api/v1/clips/{clip.pk}/dancers/"
    assert [api.post(address).status_code for _ in range(2)] == [201, 201]
    work()
    clips = list(clip.dataset.clips.all())
    assert [(each.name, each.label, places(each)[0]) for each in clips] == [
        ("line", "Salsa", 40),
        ("line, Person 2", "Salsa", 100),
        ("line, Person 3", "Salsa", 160),
    ]
    assert (clips[1].fields, len(trackers)) == ({"song": "One"}, 1)
    assert api.get(address).json() == {
        "dancers": [
            {"person": n, "name": f"Person {n + 1}", "clip": clips[n].pk, "seen": 1} for n in range(3)
        ],
        "cuts": [],
    }
    assert "has a clip already" in api.post(address).text


def test_a_swap_is_mended_in_every_clip_of_the_video_and_can_be_undone(pages, clip, trackers):
    post(pages, clip, "dancers/each")
    first, second, third = clip.dataset.clips.all()
    post(pages, second, "span", first=10, last=59, trim="")
    post(pages, second, "dancers/swap", person=0, other=1, frame=20, offset=10)
    assert (places(first), places(second)) == ([40] * 30 + [100] * 30, [100] * 20 + [40] * 30)
    assert (places(third), len(trackers)) == ([160] * 60, 1)
    drawn = pages.get(f"/clips/{second.pk}/dancers/0.json").json()
    noses = np.frombuffer(b64decode(drawn["people"][0]), "<i2").reshape(250, -1)[:50, 0].cumsum().cumsum()
    assert (noses / 10_000 * SIZE[1]).round(-1).tolist() == [40] * 20 + [100] * 30
    post(pages, first, "dancers/swap", undo="30 0 1")
    assert (places(first), places(second)) == ([40] * 60, [100] * 50)


@pytest.mark.parametrize("wrong", [{"other": 0}, {"other": 3}, {"frame": 60}])
def test_a_swap_that_cannot_be_is_refused(pages, clip, wrong):
    response = post(pages, clip, "dancers/swap", **{"person": 0, "other": 1, "frame": 9, "offset": 0} | wrong)
    assert (response.status_code, clip.correction_jobs.count()) == (422, 0)


def test_a_long_video_is_tracked_in_steps_with_the_same_result(dataset, tmp_path, trackers, monkeypatch):
    monkeypatch.setattr(tracking, "PIECE_SECONDS", 0.4)
    path = 30 + 2 * np.arange(70)
    steps, watch = [], Import.watch
    monkeypatch.setattr(Import, "watch", wraps(watch)(lambda self, **step: steps.append(watch(self, **step))))
    import_files(dataset, {"a.mp4": write_floor(tmp_path / "a.mp4", {"red": path}).read_bytes()})
    assert (len(steps), len(trackers)) == (2, 7)
    np.testing.assert_allclose(motion_of(dataset.clips.get()).image_points[:, 0, 0] * SIZE[1], path, atol=2)


def test_the_landmarks_of_an_earlier_release_are_kept(api, pages, clip, trackers):
    """It stored one person's motion, as an export."""
    storage.write_bytes(
        DatasetFiles(clip.dataset).original(clip.checksum, LANDMARKS), npz_bytes(motion_of(clip))
    )
    post(pages, clip, "span", first=0, last=9, trim="")
    assert (places(clip), len(trackers)) == ([40] * 10, 1)
    assert len(api.get(f"/api/v1/clips/{clip.pk}/dancers/").json()["dancers"]) == 1


def test_a_capture_of_one_person_has_no_dancers_to_choose_from(pages, dataset):
    import_files(dataset, {"a.npz": dance_file()})
    assert 'id="dancers"' not in pages.get(dataset.clips.get().get_absolute_url()).text
