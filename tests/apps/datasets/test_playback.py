import gzip
from base64 import b64decode
from dataclasses import replace

import numpy as np
import orjson
import pytest
from django.http import Http404

from apps.datasets.playback import MISSING, playback
from apps.datasets.quality import Quality
from workers.motion.synthetic import synthetic_dance

DANCE = synthetic_dance("Kick", 0, 0, seconds=10)
FINE = np.ptp(DANCE.positions[..., 1]) / 3000


def repeated(times):
    return replace(DANCE, positions=np.tile(DANCE.positions, (times, 1, 1)))


def stretches(response):
    return orjson.loads(response.content)["bodies"][0]["stretches"]


def positions(stretch):
    accelerations = np.frombuffer(b64decode(stretch["steps"]), "<i2").reshape(-1, 17, 3)
    steps = accelerations.cumsum(axis=0).cumsum(axis=0).astype("<i2")
    return np.where(steps == MISSING, np.nan, steps * stretch["scale"] + stretch["origin"])


def test_a_clip_ten_times_as_long_opens_with_as_few_bytes(rf):
    short, long = (len(playback(rf.get("/"), {"": repeated(times)}).content) for times in (12, 120))
    assert long < 1.1 * short < 100_000


def test_the_windows_hold_every_frame_once(rf):
    motion = repeated(10)
    windows = [stretches(playback(rf.get("/", {"window": number}), {"": motion}))[0] for number in range(3)]
    np.testing.assert_allclose(np.concatenate([*map(positions, windows)]), motion.positions, atol=FINE)
    for beyond in ("3", "-1", "one"):
        with pytest.raises(Http404):
            playback(rf.get("/", {"window": beyond}), {"": motion})


def test_a_window_is_sent_in_less_than_half_of_its_bytes(rf):
    plain = playback(rf.get("/"), {"": DANCE}).content
    packed = playback(rf.get("/", headers={"Accept-Encoding": "gzip"}), {"": DANCE}).content
    assert gzip.decompress(packed) == plain
    assert len(packed) < len(plain) / 2


def test_gaps_and_a_long_way_across_the_floor_survive_the_packing(rf):
    points = DANCE.positions.copy()
    points[150:, :, 0] += 25 * np.ptp(points[..., 1])
    points[:3] = points[149:151, 9] = np.nan
    [stretch] = stretches(playback(rf.get("/"), {"": replace(DANCE, positions=points)}))
    np.testing.assert_allclose(positions(stretch), points, atol=FINE)


def test_an_outline_has_the_exact_poses_that_a_page_draws(rf):
    still, outline = stretches(playback(rf.get("/"), {"": repeated(10)}, stills=[1001 / 30]))
    assert (still["start"], still["stop"], outline["stride"]) == (1001, 1002, 7)
    np.testing.assert_allclose(positions(still)[0], DANCE.positions[101], atol=FINE)


def test_the_timeline_shows_one_lost_frame_among_thousands():
    motion = repeated(120)
    motion.positions[18_001, 3] = motion.positions[0] = np.nan
    quality = Quality.of(motion)
    missing = {row.joint: row.missing for row in quality.rows}
    assert missing["left_ear"] == "M0 0H1V1H0ZM300 0H301V1H300Z"
    assert missing["left_wrist"] == "M0 0H1V1H0Z"
    assert ("right_ear" in missing, quality.unlisted) == (False, 3)
