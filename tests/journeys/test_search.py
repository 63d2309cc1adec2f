"""A teacher looks for a step, labels where it occurs, and shows a pupil what differs."""

from dataclasses import replace

import numpy as np
from playwright.sync_api import expect

from tests.support.accessibility import check_page
from tests.support.files import zipped
from workers.motion.exports import npz_bytes
from workers.motion.synthetic import synthetic_dance

TIMES = "players => players.map((player) => player.currentTime)"


def test_from_a_dropped_file_to_labels_and_a_comparison(page, server):
    teacher, pupil = (synthetic_dance("Kick", dancer, 0) for dancer in (0, 1))
    late = pupil.positions[(np.arange(pupil.frames) - 12).clip(0)]
    late[120:180, 9, 1] += 0.2  # her left hand is held too high for two seconds
    clips = {
        "Teacher": teacher,
        "Pupil": replace(pupil, positions=late),
        "Sway": synthetic_dance("Sway", 0, 0),
    }
    upload = server.upload("Class", zipped({f"{name}.npz": npz_bytes(clip) for name, clip in clips.items()}))
    page.goto(server.link)

    page.get_by_role("link", name="Search", exact=True).click()
    file = {"name": "step.npz", "mimeType": "application/octet-stream", "buffer": npz_bytes(teacher)}
    page.get_by_label("File", exact=True).set_input_files(file)
    page.get_by_text("More options").click()
    for label, value in {"From (s)": "2", "To (s)": "6", "Matches": "2"}.items():
        page.get_by_label(label).fill(value)
    check_page(page)
    page.get_by_role("button", name="Search").click()
    expect(page.get_by_text("2 places look like this movement")).to_be_visible()
    page.wait_for_function(
        "() => [...document.querySelectorAll('dance-player')].filter((each) => each.bodies).length == 3"
    )
    page.get_by_role("button", name="Pause").click()
    example, own, others = page.locator("dance-player").evaluate_all(TIMES)
    np.testing.assert_allclose([own, others], [example, example + 0.4], atol=0.15)
    check_page(page)
    page.get_by_role("textbox", name="Label").fill("Front kick")
    page.get_by_role("button", name="Label the ticked matches").click()
    expect(page.get_by_text("Labelled 2 matches.")).to_be_visible()

    asked = {
        "dataset": upload["dataset"],
        "kind": "comparison",
        "options": {"clip": "Teacher", "other": "Pupil"},
    }
    run = server.finished(f"runs/{server.api('POST', 'runs/', json=asked)['id']}/")
    page.goto(f"{server.url}/runs/{run['id']}/")
    expect(page.locator(".answer")).to_contain_text("s late")
    moment = page.locator(".moments button").first
    expect(page.locator(".moments li").first).to_contain_text("Left elbow about")
    moment.click()
    page.wait_for_function(
        "() => [...document.querySelectorAll('.pair dance-player')].every((each) => each.bodies)"
    )
    page.locator(".pair-controls button").click()
    first, second = page.locator(".pair dance-player").evaluate_all(TIMES)
    assert float(moment.get_attribute("data-start")) <= first <= float(moment.get_attribute("data-stop"))
    np.testing.assert_allclose(second - first, 0.4, atol=0.15)
    check_page(page)
