"""From video files to a model's answer, with a block in place of the dancer."""

from dataclasses import replace

import numpy as np
import pytest

import dancesite
from tests.support.video import BODY, BlockNetworks, floor, write_video
from workers.motion.video import tracking
from workers.motion.video.tracks import JOINTS

TIMES = np.arange(60) / 25
REACH = np.array([{"elbow": 0.5, "wrist": 1}.get(joint.partition("_")[2], 0) for joint in JOINTS])


class PuppetNetworks(BlockNetworks):
    """The body leans as far as its block is off centre, and spreads its arms as the block grows."""

    def poses(self, pixels):
        for pose in super().poses(pixels):
            size = pixels.shape[1]
            x, height = pose.image[:, 0].mean() / size - 0.5, np.ptp(pose.image[:, 1]) / size
            world = pose.world.copy()
            world[:, 0] += 6 * x * np.maximum(-BODY[:, 1], 0) + 4 * (height - 0.2) * REACH * np.sign(
                BODY[:, 0]
            )
            yield replace(pose, world=world)


def filmed(path, style, hertz, codec="libx264", change=lambda pixels: pixels):
    wave = np.sin(2 * np.pi * hertz * TIMES)
    places, heights = {"Sway": (100 + 12 * wave, 60 + 2 * wave), "Flap": (100 + 2 * wave, 60 + 9 * wave)}[
        style
    ]
    frames = [floor({"red": [x]}, heights={"red": round(h)})[0] for x, h in zip(places, heights, strict=True)]
    return dancesite.read_motion(write_video(path, list(map(change, frames)), 1000 * TIMES, codec))


def test_a_model_learns_from_videos_and_names_another_however_it_was_saved(tmp_path, monkeypatch):
    monkeypatch.setattr(tracking, "Networks", PuppetNetworks)
    takes = [(style, hertz) for style in ("Sway", "Flap") for hertz in (0.8, 1, 1.2)]
    clips = [filmed(tmp_path / f"{style}{hertz}.mp4", style, hertz) for style, hertz in takes]
    model = dancesite.StyleClassifier().fit(clips, [style for style, _ in takes])
    copies = {
        "mirrored.mp4": {"change": lambda pixels: pixels[:, ::-1]},
        "enlarged.mp4": {"change": lambda pixels: pixels.repeat(2, axis=0).repeat(2, axis=1)},
        "recoded.avi": {"codec": "mpeg4"},
    }
    for style in ("Sway", "Flap"):
        first = model.judge(filmed(tmp_path / f"{style}.mp4", style, 0.9))
        assert (first.label, first.answered) == (style, True)
        for name, saving in copies.items():
            again = model.judge(filmed(tmp_path / f"{style}-{name}", style, 0.9, **saving))
            assert (again.label, again.confidence) == (style, pytest.approx(first.confidence, abs=0.1)), name
