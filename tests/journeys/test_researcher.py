"""A researcher goes from her own files to an exported table, and classifies a new take."""

import csv
import re

from playwright.sync_api import expect

from tests.support.accessibility import check_page
from tests.support.files import dance_file, dance_files, zipped


def test_from_her_own_files_to_an_exported_table(page, server, tmp_path):
    page.goto(server.link)
    check_page(page)
    add_takes(page, tmp_path)
    play_a_take(page)
    run_the_papers_recipe(page)
    compare_with_the_default_recipe(page)
    export_a_study(page)
    classify_a_take(page, tmp_path)


def add_takes(page, folder):
    odd_ones = {"Bounce/broken.npz": b"not an array", "Sway/brief.npz": dance_file("Sway", seconds=1)}
    archive = folder / "Studio takes.zip"
    archive.write_bytes(zipped(dance_files(styles=3) | odd_ones))
    page.get_by_role("link", name="Add your own files").click()
    check_page(page)
    page.get_by_label("Choose files").set_input_files(archive)
    expect(page.get_by_text("13 clips imported, 1 failed.")).to_be_visible()
    expect(page.get_by_role("heading", name="Studio takes")).to_be_visible()
    check_page(page)

    page.get_by_role("link", name="See the details").click()
    expect(page.get_by_role("row", name="broken.npz")).to_contain_text("Failed")
    check_page(page)
    page.get_by_role("link", name="Studio takes").click()


def play_a_take(page):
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


def run_the_papers_recipe(page):
    page.get_by_role("link", name="New run").click()
    page.get_by_label("Recipe").select_option("paper")
    page.get_by_label("Classifier").select_option("lr")
    check_page(page)
    page.get_by_role("button", name="Start the run").click()
    answer = r"Right for \d+% of clips whose dancer and choreography it had not seen; chance is 3\d%"
    expect(page.locator(".answer")).to_have_text(re.compile(answer))


def compare_with_the_default_recipe(page):
    page.get_by_role("link", name="Clone and change").click()
    page.get_by_label("Recipe").select_option("default")
    page.get_by_role("button", name="Start the run").click()
    page.get_by_text("1 clip left out, and why").click()
    expect(page.locator("details li")).to_contain_text("“brief”")
    check_page(page)
    explore_the_plots(page)

    page.get_by_role("link", name="Runs", exact=True).click()
    for run in page.get_by_role("checkbox").all():
        run.check()
    check_page(page)
    page.get_by_role("button", name="Compare the ticked runs").click()
    expect(page.get_by_role("row", name="Recipe paper default", exact=True)).to_be_visible()
    check_page(page)


def explore_the_plots(page):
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


def export_a_study(page):
    page.get_by_role("link", name="Dancesite").click()
    page.get_by_role("link", name="New run").click()
    page.get_by_role("link", name="Style study").click()
    page.get_by_label("Grid").fill("dimensions=3,2")
    page.get_by_role("button", name="Start the run").click()
    downloads = {}
    for kind in ("CSV", "LaTeX"):
        with page.expect_download() as download:
            page.get_by_role("link", name=kind, exact=True).click()
        downloads[kind] = download.value.path().read_text("utf-8-sig")
    shown = page.locator("table.figures tbody tr")
    assert len(list(csv.DictReader(downloads["CSV"].splitlines()))) == shown.count() == 2
    assert shown.first.locator("td").nth(1).inner_text()[:4] in downloads["LaTeX"]
    check_page(page)


def classify_a_take(page, folder):
    take = folder / "solo.npz"
    take.write_bytes(dance_file(seconds=8))
    page.get_by_role("link", name="Classify", exact=True).click()
    check_page(page)
    page.get_by_label("Choose a file").set_input_files(take)
    expect(page.get_by_role("link", name="Street dance starter, version 1")).to_be_visible()
    expect(page.locator("dance-plot[name=laban]")).to_contain_text("Effort")

    player, timeline = page.locator("dance-player"), page.locator("style-timeline")
    expect(player.locator(".clock")).to_contain_text("/ 8.0 s")
    player.get_by_label("Frame").fill("180")
    expect(timeline).to_have_css("--now", "75%")
    check_page(page)
    timeline.locator("[aria-current]").click()
    expect(player.get_by_role("button", name="Pause")).to_be_visible()
