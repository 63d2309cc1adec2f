"""A researcher goes from her own files to an exported table, a model and a classified take."""

import csv
import re

import numpy as np
from playwright.sync_api import expect

from tests.support.accessibility import check_page
from tests.support.files import dance_file, dance_files, zipped
from workers.motion.synthetic import synthetic_dance


def test_from_her_own_files_to_an_exported_table(page, server, tmp_path):
    page.goto(server.link)
    check_page(page)
    add_takes(page, tmp_path)
    play_a_take(page)
    run_the_papers_recipe(page)
    compare_with_the_default_recipe(page)
    train_a_model(page)
    export_a_study(page)
    classify_a_take(page, tmp_path)


def add_takes(page, folder):
    odd_ones = {"Bounce/broken.npz": b"not an array", "Sway/brief.npz": dance_file("Sway", seconds=0.5)}
    archive = folder / "Studio takes.zip"
    files = dance_files(styles=3) | odd_ones | {"slow_twirl/solo.npz": dance_file("Twirl")}
    files["manifest.csv"] = files["manifest.csv"].replace(b"dancer", b"Performer")
    archive.write_bytes(zipped(files))
    page.get_by_role("link", name="Add your own files").click()
    check_page(page)
    page.get_by_label("Choose files").set_input_files(archive)
    expect(page.get_by_text("14 clips imported, 1 failed.")).to_be_visible()
    expect(page.get_by_role("heading", name="Studio takes")).to_be_visible()
    check_page(page)

    page.get_by_role("link", name="See the details").click()
    expect(page.get_by_role("row", name="broken.npz")).to_contain_text("Failed")
    check_page(page)
    page.get_by_role("link", name="Studio takes").click()


def play_a_take(page):
    page.get_by_label("Performer", exact=True).select_option("d1")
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
    answer = r"Right for \d+% of clips whose performer and choreography it had not seen \(95% interval: "
    expect(page.locator(".answer")).to_have_text(re.compile(answer))
    expect(page.get_by_text("Not tested, having only one")).to_contain_text("Slow twirl")


def compare_with_the_default_recipe(page):
    page.get_by_role("link", name="Clone and change").click()
    page.get_by_label("Recipe").select_option("default")
    page.get_by_role("button", name="Start the run").click()
    page.get_by_text("1 unusable clip, and why").click()
    expect(page.locator("details li")).to_contain_text("“brief”")
    check_page(page)
    explore_the_plots(page)

    page.get_by_role("link", name="Runs", exact=True).click()
    for run in page.get_by_role("checkbox").all():
        run.check()
    check_page(page)
    page.get_by_role("button", name="Compare the ticked runs").click()
    expect(
        page.get_by_role("row", name="Recipe The paper's recipe Default recipe", exact=True)
    ).to_be_visible()
    check_page(page)


def explore_the_plots(page):
    confusion = page.locator("dance-plot[name=confusion]")
    expect(confusion.locator(".ytick text")).to_have_text(["Bounce", "Kick", "Sway", "Slow twirl"])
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


def train_a_model(page):
    page.get_by_role("link", name="Default recipe").click()
    page.get_by_role("link", name="Train a model").click()
    page.get_by_role("button", name="Train it").click()
    page.wait_for_url("**/models/**")


def export_a_study(page):
    page.get_by_role("link", name="Dancesite").click()
    page.get_by_role("link", name="New run").click()
    page.get_by_role("link", name="Style study").click()
    page.get_by_label("The paper's recipe").uncheck()
    for dimensions in ("3D", "2D"):
        page.get_by_role("checkbox", name=dimensions).check()
    check_page(page)
    page.get_by_role("button", name="Start the run").click()
    downloads = {}
    for kind in ("CSV", "LaTeX"):
        with page.expect_download() as download:
            page.get_by_role("link", name=kind, exact=True).click()
        downloads[kind] = download.value.path().read_text("utf-8-sig")
    shown = page.locator("table.figures tbody tr")
    assert len(list(csv.DictReader(downloads["CSV"].splitlines()))) == shown.count() == 2
    expect(shown.first).to_contain_text("Dimensions: 3D")
    assert shown.first.locator("td").nth(1).inner_text()[:4] in downloads["LaTeX"]
    check_page(page)


def classify_a_take(page, folder):
    take = folder / "solo.npy"
    np.save(take, synthetic_dance("Sway", dancer=7, choreography=7, seconds=8).positions)
    page.get_by_role("link", name="Classify", exact=True).click()
    check_page(page)
    page.get_by_label("Choose a file").set_input_files(take)
    expect(page.get_by_role("heading", name="How many frames a second")).to_be_visible()
    check_page(page)
    page.get_by_label("Frames a second").fill("30")
    page.get_by_role("button", name="Classify").click()
    expect(page.get_by_role("link", name="Studio takes, version 1")).to_be_visible()
    expect(page.locator("dance-plot[name=laban]")).to_contain_text("Effort")

    player, timeline = page.locator("dance-player"), page.locator("style-timeline")
    expect(player.locator(".clock")).to_contain_text("/ 8.0 s")
    player.get_by_label("Frame").fill("180")
    expect(timeline).to_have_css("--now", "75%")
    check_page(page)
    timeline.locator("[aria-current]").click()
    expect(player.get_by_role("button", name="Pause")).to_be_visible()
