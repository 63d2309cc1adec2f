"""Bring a file that says little about itself and a video, and put them right on their pages."""

import io

import numpy as np
from playwright.sync_api import expect

from tests.support.files import zipped
from workers.motion.synthetic import synthetic_dance


def test_answering_questions_and_trimming(page, server):
    np.save(file := io.BytesIO(), synthetic_dance("Sway", 1, 1, seconds=4).positions[:, 5:16])
    dataset = server.upload("Takes", zipped({"solo.npy": file.getvalue()}))["dataset"]

    page.goto(server.link)
    page.goto(f"{server.url}/datasets/{dataset}/")
    page.get_by_role("spinbutton", name="Frames a second").fill("60")
    page.get_by_role("button", name="Set the rate").click()
    expect(page.get_by_text("Files like earlier ones get the same answers: 60 frames")).to_be_visible()

    page.get_by_role("link", name="Name the joints").click()
    player = page.locator("dance-player")
    expect(player.locator(".clock")).to_contain_text("/ 2.0 s")
    for joint, point in {"shoulder": 0, "elbow": 2, "wrist": 4}.items():
        expect(page.get_by_text(f"Click the dancer’s left {joint}.")).to_be_visible()
        place = player.evaluate("(player, point) => player.stage.points[point]", point)
        player.locator("canvas").click(position={"x": place["x"], "y": place["y"]})
    expect(page.get_by_label("Left wrist")).to_have_value("4")
    page.get_by_role("button", name="Save the names").click()
    expect(page.get_by_text("Named by the user: 11 points")).to_be_visible()

    expect(page.get_by_text("Seen 100%")).to_be_visible()
    timeline = page.locator("#quality canvas")
    timeline.drag_to(timeline, source_position={"x": 200, "y": 5}, target_position={"x": 400, "y": 5})
    first, last = (int(page.get_by_label(f"{end} frame").input_value()) for end in ("From", "To"))
    page.get_by_role("button", name="Keep only these frames").click()
    expect(page.get_by_text(f"Kept frames {first} to {last} of 120.")).to_be_visible()


def test_a_video_plays_under_its_skeleton(samples, page, server):
    server.upload("Videos", zipped({"squat.mp4": (samples / "video" / "squat.mp4").read_bytes()}))
    page.goto(server.link)
    page.goto(f"{server.url}/clips/{server.api('GET', 'clips/')['results'][0]['id']}/")
    expect(page.locator(".clock")).to_have_text("0.0 / 7.0 s")
    page.get_by_label("Frame", exact=True).fill("90")
    assert 3 <= page.locator("video").evaluate("video => video.currentTime") < 3 + 1 / 30
    page.get_by_role("button", name="Play").click()
    expect(page.locator(".clock")).to_contain_text("4.")
    is_drawn = (
        "canvas => canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height).data.some(Boolean)"
    )
    assert page.locator(".film canvas").evaluate(is_drawn)
