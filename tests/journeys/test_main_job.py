"""Upload dances, queue an experiment and read the result, as a user does."""

import re

from playwright.sync_api import expect

from tests.support.files import dance_files, zipped


def test_from_a_zip_to_the_plots(page, server, tmp_path):
    archive = tmp_path / "Studio takes.zip"
    archive.write_bytes(zipped(dance_files(styles=3) | {"Bounce/broken.npz": b"not an array"}))

    page.goto(server.link)
    page.get_by_role("link", name="Add your own files").click()
    page.get_by_label("Choose files").set_input_files(archive)
    expect(page.get_by_text("12 clips imported, 1 failed.")).to_be_visible()
    expect(page.get_by_role("heading", name="Studio takes")).to_be_visible()

    page.get_by_label("Dancer", exact=True).select_option("d1")
    expect(page.locator("#clip-rows tbody tr")).to_have_count(6)
    page.get_by_label("Play Kick-d1-c0").click()
    player = page.locator("dialog dance-player")
    expect(player.locator(".clock")).to_contain_text("/ 4.0 s")
    player.get_by_label("Frame").fill("60")
    expect(player.locator(".clock")).to_have_text("2.0 / 4.0 s")
    picture = player.locator("canvas").evaluate("canvas => canvas.toDataURL()")
    player.locator("canvas").press("ArrowRight")
    assert player.locator("canvas").evaluate("canvas => canvas.toDataURL()") != picture
    page.get_by_label("Close").click()

    page.get_by_role("link", name="New run").click()
    page.get_by_label("Recipe").select_option("paper")
    page.get_by_role("button", name="Start the run").click()
    answer = re.compile(
        r"Right for \d+% of clips whose dancer and choreography it had not seen; chance is 33%"
    )
    expect(page.locator(".answer")).to_have_text(answer)

    confusion = page.locator("dance-plot[name=confusion]")
    expect(confusion.locator(".ytick text")).to_have_text(["Bounce", "Kick", "Sway"])
    counts = confusion.locator(".heatmap-label").all_text_contents()
    assert sum(int(count or 0) for count in counts) == 12
    expect(page.locator("dance-plot[name=importance] .point")).to_have_count(12)

    cell = confusion.locator(".heatmap-label").first
    cell.click(force=True)
    expect(page.locator("[data-chosen] h3")).to_contain_text(f"{cell.text_content()} clip")
    expect(page.locator("[data-chosen] .clock").first).to_contain_text("/ 4.0 s")

    with page.expect_download() as download:
        confusion.get_by_label("Download this plot as SVG").click()
    assert "Bounce" in download.value.path().read_text()


def test_the_demo_fills_the_dashboard(page, server):
    page.goto(server.link)
    page.get_by_role("button", name="Try the demo").click()
    expect(page.locator(".latest .answer")).to_be_visible()
    expect(page.locator(".cards").get_by_text("Synthetic", exact=True).first).to_be_visible()
    expect(page.locator(".latest dance-plot .main-svg").first).to_be_visible()
