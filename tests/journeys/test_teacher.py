"""A teacher publishes a model of her school's music, a student corrects it, and she retrains it."""

import re
from base64 import b64encode

from playwright.sync_api import expect

from tests.support.accessibility import check_page
from tests.support.files import write_files
from tests.support.songs import song_file, song_files

STUDENT = "00000000-0000-4000-8000-000000000001"
"""One whose feedback is learnt from. A quarter of listeners are held out, by their id."""
DROP = """files => {
  const dataTransfer = new DataTransfer();
  for (const [name, content] of Object.entries(files))
    dataTransfer.items.add(new File([Uint8Array.from(atob(content), (byte) => byte.charCodeAt(0))], name));
  document.dispatchEvent(new DragEvent("drop", { dataTransfer }));
}"""


def test_from_her_songs_to_a_retrained_model(page, server, tmp_path):
    page.goto(server.link)
    add_songs(page, write_files(tmp_path / "School", song_files()))
    train_a_model(page)
    sweep_its_thresholds(page)
    link = publish(page)
    correct_it_as_a_student(page, link)
    page.goto(server.url)
    review_and_retrain(page)
    overrule_it_and_roll_back(page)
    add_a_dance(page, server, write_files(tmp_path / "More", song_files({"Tango": "tango"})))
    classify_several_songs_and_delete_the_model(page)


def add_songs(page, folder):
    page.get_by_role("link", name="Add your own files").click()
    page.get_by_label("Choose a folder").set_input_files(folder)
    expect(page.get_by_text("6 clips imported.")).to_be_visible()
    page.get_by_role("link", name="Edit dances").click()
    samba = page.locator("form", has=page.get_by_role("heading", name="Samba"))
    samba.get_by_label("How to count it").fill("Bounce on the a.")
    check_page(page)
    samba.get_by_role("button", name="Save").click()
    page.get_by_role("link", name="School").click()


def train_a_model(page):
    page.get_by_role("link", name="New run").click()
    page.get_by_role("button", name="Start the run").click()
    expect(page.locator(".answer")).to_contain_text("in a noisy hall; chance is 33%")
    check_page(page)
    page.get_by_role("link", name="Train a model").click()
    check_page(page)
    page.get_by_label("Name").fill("Our ball")
    page.get_by_role("button", name="Train it").click()

    expect(page.get_by_text("Jive, Samba, Waltz")).to_be_visible()
    page.get_by_role("button", name="of the time").first.click()
    expect(page.get_by_role("button", name="of the time").first).to_have_attribute("aria-pressed", "true")


def sweep_its_thresholds(page):
    page.get_by_role("link", name="See the run").click()
    page.get_by_role("link", name="Sweep its thresholds").click()
    page.get_by_role("button", name="Start the run").click()
    expect(page.locator(".answer")).to_contain_text("of those answers are right")
    check_page(page)
    page.get_by_role("link", name="Use it in a model").click()
    page.get_by_role("button", name="Use this point").click()
    expect(page.get_by_role("status")).to_contain_text("Expect it to be")


def publish(page):
    page.get_by_role("button", name="Publish").click()
    expect(page.get_by_alt_text("The link as a QR code")).to_be_visible()
    check_page(page)
    return page.locator("code.block").inner_text()


def correct_it_as_a_student(page, link):
    teachers_cookies = page.context.cookies()
    page.context.clear_cookies()
    page.goto(link)
    page.evaluate("id => localStorage.listener = id", STUDENT)
    page.reload()  # the page reads its listener as it loads
    recording = {"name": "ball.wav", "mimeType": "audio/wav", "buffer": song_file("samba")}
    page.get_by_label("Use a recording").set_input_files(recording)
    expect(page.get_by_role("heading", level=1)).to_have_text("Samba")
    expect(page.get_by_text("Bounce on the a.")).to_be_visible()
    check_page(page)
    page.get_by_role("button", name="Wrong").click()
    with page.expect_response("**/feedback/"):
        page.get_by_role("button", name="Jive").click()
    page.context.add_cookies(teachers_cookies)


def review_and_retrain(page):
    page.get_by_role("link", name="Feedback", exact=True).click()
    check_page(page)
    page.get_by_role("link", name="Review feedback").click()
    expect(page.get_by_role("button", name="Accept “Jive”")).to_be_visible()
    check_page(page)
    page.keyboard.press("a")
    expect(page.get_by_text("0 waiting")).to_be_visible()

    page.get_by_role("button", name="Retrain “Our ball”").click()
    expect(page.locator(".answer")).to_contain_text("Version 2 is not in use; version 1 is.")
    check_page(page)


def overrule_it_and_roll_back(page):
    page.get_by_role("button", name="Use version 2 anyway").click()
    expect(page.get_by_role("status")).to_contain_text("Version 2 is now in use.")
    expect(page.locator(".scores dt").first).to_have_text("On new songs")
    expect(page.locator("#learning .badge")).to_have_text("In use")
    check_page(page)
    page.get_by_role("button", name="of the time").first.click()
    expect(page.get_by_role("status")).to_contain_text(re.compile("^\\s*It answers from"))
    rule = re.search(r"from \d+% confidence", page.get_by_role("status").inner_text())[0]

    page.locator("#learning").get_by_role("link", name="Version 2").click()
    expect(page.locator(".answer")).to_contain_text("Version 2 is in use, by choice.")
    page.get_by_role("button", name="Roll back to version 1").click()
    expect(page.get_by_role("status")).to_contain_text(f"Version 1 is now in use. It answers {rule}.")
    expect(page.locator("#learning .badge")).to_have_text("Not in use")


def add_a_dance(page, server, folder):
    server.json("import_clips", folder, "--dataset", "School")
    sweep = next(run for run in server.api("GET", "runs/")["results"] if run["kind"] == "thresholds")
    page.goto(f"{server.url}/datasets/{sweep['dataset']}/")
    page.get_by_role("link", name="New run").click()
    page.get_by_role("button", name="Start the run").click()
    page.get_by_role("link", name="Train a model").click()
    expect(page.get_by_label("Name")).to_have_value("Our ball")
    check_page(page)
    page.get_by_role("button", name="Train it").click()
    page.get_by_role("button", name="Use version 3").click()
    expect(page.get_by_role("status")).to_contain_text("Version 3 is now in use.")
    expect(page.get_by_text("Published", exact=True)).to_be_visible()
    page.get_by_role("button", name="Retrain", exact=True).click()
    expect(page.get_by_text("It learnt from 1 reviewed verdict")).to_be_visible()

    page.goto(f"{server.url}/runs/{sweep['id']}/operating-point/")
    expect(page.get_by_text("Our ball, version 1, which is not in use")).to_be_visible()
    expect(page.get_by_role("button", name="Use this point")).to_have_count(0)
    check_page(page)
    page.get_by_role("link", name="the version in use").click()


def classify_several_songs_and_delete_the_model(page):
    model = page.url
    page.get_by_role("link", name="Classify a file").click()
    page.wait_for_url("**/classify/*")
    songs = {f"{rhythm}.wav": b64encode(song_file(rhythm)).decode() for rhythm in ("tango", "samba", "waltz")}
    page.evaluate(DROP, songs)
    answers = page.locator("#library option:checked")
    expect(answers).to_have_text(["Samba", "Tango", "Waltz"])
    page.get_by_role("button", name="Play samba.wav").click()
    page.wait_for_function("() => document.querySelector('audio').currentTime > 0")
    page.get_by_label("Dance of samba.wav").select_option("Tango")
    expect(page.locator("#summary")).to_contain_text("Tango 2")
    check_page(page)
    page.get_by_role("link", name="Dance", exact=True).click()
    expect(answers).to_have_text(["Tango", "Tango", "Waltz"])
    page.get_by_role("button", name="Details of tango.wav").click()
    expect(page.locator(".answer")).to_contain_text("Tango, at")

    page.goto(model)
    page.get_by_role("button", name="Delete").click()
    expect(page.get_by_role("status")).to_contain_text("Deleted “Our ball”.")
    page.get_by_role("link", name="Classify", exact=True).click()
    page.get_by_role("link", name="tango.wav").click()
    expect(page.get_by_text("Our ball, version 3, which has been deleted")).to_be_visible()
    expect(page.locator(".answer")).to_contain_text("Tango")
