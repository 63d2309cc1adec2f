"""Drop a dance on the Classify page of a new installation, and follow its timeline."""

from playwright.sync_api import expect

from tests.support.files import dance_file


def test_the_timeline_keeps_in_step_with_the_player(page, server, tmp_path):
    dance = tmp_path / "solo.npz"
    dance.write_bytes(dance_file(seconds=8))

    page.goto(server.link)
    page.get_by_role("link", name="Classify", exact=True).click()
    page.get_by_label("Choose a file").set_input_files(dance)
    expect(page.get_by_role("link", name="Street dance starter, version 1")).to_be_visible()
    expect(page.locator("dance-plot[name=laban]")).to_contain_text("Effort")

    player, timeline = page.locator("dance-player"), page.locator("style-timeline")
    expect(player.locator(".clock")).to_contain_text("/ 8.0 s")
    player.get_by_label("Frame").fill("180")
    expect(timeline).to_have_css("--now", "75%")
    timeline.locator("[aria-current]").click()
    expect(player.get_by_role("button", name="Pause")).to_be_visible()
