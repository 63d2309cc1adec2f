"""Model a performance, name a motif and deposit the result, as an archivist does."""

from zipfile import ZipFile

from playwright.sync_api import expect

from tests.support.files import dance_file, zipped


def test_from_a_capture_to_a_deposit(page, server):
    dataset = server.upload("Archive", zipped({"Solo.npz": dance_file("Kick", seconds=10)}))["dataset"]
    page.goto(server.link)
    page.goto(f"{server.url}/datasets/{dataset}/new-run/?kind=reconstruction")
    page.get_by_text("More options").click()
    for option, value in {"Repeats": "1", "Population": "4", "Generations": "2"}.items():
        page.get_by_label(option, exact=True).fill(value)
    page.get_by_role("button", name="Start the run").click()
    expect(page.locator(".answer")).to_contain_text("the mean pose is")

    player = page.locator("#watch dance-player")
    page.get_by_label("Overlaid").check()
    expect(player.locator(".key")).to_have_text(["Original", "Reconstruction"])
    key_seconds = float(page.locator(".motifs li").nth(1).get_attribute("data-key-seconds"))
    page.get_by_label("Show the key pose of motif 2", exact=True).click()
    expect(player.locator(".clock")).to_have_text(f"{key_seconds:.1f} / 10.0 s")
    page.locator("dance-plot[name=error-by-time] .nsewdrag").click(position={"x": 1, "y": 20}, force=True)
    expect(player.locator(".clock")).to_have_text("0.0 / 10.0 s")

    page.get_by_label("Name of motif 1", exact=True).fill("Sembah")
    page.keyboard.press("Enter")
    expect(page.locator("#motifs-saved")).to_have_text("Saved.")
    page.get_by_text("Export or deposit").click()
    page.get_by_label("Performer").fill("The court troupe")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download the deposit").click()
    deposit = ZipFile(download.value.path())
    assert b"Performer: The court troupe" in deposit.read("Solo deposit/bag-info.txt")
    assert b"Sembah" in deposit.read("Solo deposit/data/results/motifs.vtt")
