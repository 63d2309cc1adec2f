"""An archivist puts a recording right, restores it, names a motif and deposits the result."""

import io
import re
from contextlib import contextmanager
from zipfile import ZipFile

import numpy as np
from playwright.sync_api import expect

from tests.support.accessibility import check_page
from tests.support.files import zipped
from tests.support.medleys import mirror, sequence, step
from tests.support.services import wait_for
from workers.motion.exports import npz_bytes
from workers.motion.synthetic import synthetic_dance

LIMBS = ["shoulder", "elbow", "wrist", "hip", "knee", "ankle"]
IS_DRAWN = (
    "canvas => canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height).data.some(Boolean)"
)


def test_from_a_bare_capture_to_a_deposit(page, server):
    page.emulate_media(color_scheme="dark")
    page.goto(server.link)
    the_menu_fits_one_row_of_a_small_phone(page)
    add_a_file_that_says_nothing_of_itself(page)
    name_its_joints(page)
    trim_it_and_mark_a_gap(page)
    restore_it(page)
    find_its_motifs(page)
    reconstruct_it(page)
    deposit_it(page)


def the_menu_fits_one_row_of_a_small_phone(page):
    size, links = page.viewport_size, page.get_by_role("navigation", name="Main").get_by_role("link")
    expect(links).to_have_count(7)
    page.set_viewport_size({"width": 360, "height": 740})
    assert len({link.bounding_box()["y"] for link in links.all()}) == 1
    page.set_viewport_size(size)


def add_a_file_that_says_nothing_of_itself(page):
    np.save(file := io.BytesIO(), synthetic_dance("Kick", 1, 1, seconds=12).positions[:, 5:])
    page.get_by_role("link", name="Add your own files").click()
    capture = {"name": "Solo.npy", "mimeType": "application/octet-stream", "buffer": file.getvalue()}
    page.get_by_label("Choose files").set_input_files(capture)
    page.get_by_role("spinbutton", name="Frames a second").fill("30")
    check_page(page)
    page.get_by_role("button", name="Set the rate").click()
    expect(page.get_by_text("Files like earlier ones get the same answers: 30 frames")).to_be_visible()


def name_its_joints(page):
    page.get_by_role("link", name="Name the joints").click()
    player = page.locator("dance-player")
    expect(player.locator(".clock")).to_contain_text("/ 12.0 s")
    for joint, point in {"shoulder": 0, "elbow": 2, "wrist": 4}.items():
        expect(page.get_by_text(f"Click the dancer’s left {joint}.")).to_be_visible()
        place = player.evaluate("(player, point) => player.stage.points[point]", point)
        player.locator("canvas").click(position={"x": place["x"], "y": place["y"]})
    expect(page.get_by_label("Left wrist")).to_have_value("4")
    for point in (1, 3, *range(5, 12)):
        page.get_by_label(f"{('Left', 'Right')[point % 2]} {LIMBS[point // 2]}").select_option(
            value=str(point)
        )
    check_page(page)
    page.get_by_role("button", name="Save the names").click()
    expect_correction(page, "Named by the user: 12 points")


def expect_correction(page, text):
    """The page reloads itself when the correction's job ends, undoing whatever was done meanwhile."""
    expect(page.get_by_text(text)).to_be_visible()
    expect(page.get_by_label("Progress")).to_have_count(0)
    page.wait_for_load_state()


def trim_it_and_mark_a_gap(page):
    expect(page.get_by_text("Seen 100%")).to_be_visible()
    first, last = page.get_by_label("From frame"), page.get_by_label("To frame")
    timeline = page.locator("#quality .track")
    timeline.drag_to(timeline, source_position={"x": 200, "y": 5}, target_position={"x": 400, "y": 5})
    assert 0 < int(first.input_value()) < int(last.input_value()) < 360
    first.fill("1")
    last.fill("300")
    page.get_by_role("button", name="Keep only these frames").click()
    expect_correction(page, "Kept frames 1 to 300 of 360.")

    first.fill("101")
    last.fill("130")
    page.get_by_label("Joint", exact=True).select_option("left_wrist")
    page.get_by_role("button", name="Mark as missing").click()
    expect_correction(page, "Missing 0.8%")
    check_page(page)


def restore_it(page):
    page.get_by_role("link", name="Restore it").click()
    page.get_by_role("button", name="Start the run").click()
    expect(page.locator(".answer")).to_contain_text("Filled 30 of the clip's 3,600 points.")
    expect(page.locator("#watch .clock")).to_contain_text("/ 10.0 s")
    check_page(page)
    page.get_by_role("button", name="Use the restored clip").click()
    expect_correction(page, "Filled in 0.8%")
    expect(page.get_by_role("link", name="Restoration of Solo")).to_be_visible()


def find_its_motifs(page):
    page.get_by_role("link", name="Find its motifs").click()
    page.get_by_role("button", name="Start the run").click()
    expect(page.locator(".answer")).to_contain_text("danced in")
    page.get_by_label("Name of motif 1", exact=True).fill("Kengser")
    page.keyboard.press("Enter")
    expect(page.locator("#motifs-saved")).to_have_text("Saved.")


def reconstruct_it(page):
    page.get_by_role("link", name="Find its key poses").click()
    page.get_by_text("More options").click()
    for option, value in {"Repeats": "1", "Population": "4", "Generations": "2"}.items():
        page.get_by_label(option, exact=True).fill(value)
    check_page(page)
    page.get_by_role("button", name="Start the run").click()
    expect(page.locator(".answer")).to_contain_text("off per joint")

    player = page.locator("#watch dance-player")
    page.get_by_label("Overlaid").check()
    expect(player.locator(".key")).to_have_text(["Original", "Reconstruction", "Filled in"])
    key_seconds = float(page.locator(".motifs li").nth(1).get_attribute("data-key-seconds"))
    page.get_by_label("Show key pose 2", exact=True).click()
    expect(player.locator(".clock")).to_have_text(f"{key_seconds:.1f} / 10.0 s")
    page.locator("dance-plot[name=error-by-time] .nsewdrag").click(position={"x": 1, "y": 20}, force=True)
    expect(player.locator(".clock")).to_have_text("0.0 / 10.0 s")

    page.get_by_label("Name of key pose 1", exact=True).fill("Sembah")
    page.keyboard.press("Enter")
    expect(page.locator("#motifs-saved")).to_have_text("Saved.")
    expect(page.locator(".more .main-svg")).to_have_count(0)  # nothing is drawn until it is wanted
    page.get_by_text("More plots and tables").click()
    expect(page.locator(".more dance-plot").first).to_be_visible()
    check_page(page)


def deposit_it(page):
    page.get_by_role("link", name="Deposit").click()
    check_page(page)
    page.get_by_label("Performer").fill("The court troupe")
    expect(page.get_by_label("File name")).to_have_value("Solo.npy")
    page.get_by_label("File name").fill("Take 1")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download the deposit").click()
    deposit = ZipFile(download.value.path())
    assert b"Performer: The court troupe" in deposit.read("Solo deposit/bag-info.txt")
    assert "Solo deposit/data/original/Take 1.npy" in deposit.namelist()
    assert b"Kengser" in deposit.read("Solo deposit/data/steps/motifs.vtt")
    assert b"Sembah" in deposit.read("Solo deposit/data/motifs/motifs.vtt")
    assert b"left_wrist_filled" in deposit.read("Solo deposit/data/restoration/restored.csv")


def test_a_long_capture_is_fetched_only_where_it_is_watched(page, server):
    dance = synthetic_dance("Kick", 1, 1, seconds=600)
    server.upload("Long", zipped({"long.npz": npz_bytes(dance)}))
    page.emulate_media(reduced_motion="reduce")
    page.goto(server.link)
    fetched = []
    page.on("request", lambda request: "motion.json" in request.url and fetched.append(request.url))
    page.goto(f"{server.url}/clips/{server.api('GET', 'clips/')['results'][0]['id']}/")
    expect(page.locator(".clock")).to_have_text("0.0 / 600.0 s")
    page.get_by_label("Frame", exact=True).fill("12345")
    is_exact = """(wrist) => document.querySelector("dance-player").bodies[0].pose(12345)[9]
        .every((value, axis) => Math.abs(value - wrist[axis]) < 0.01)"""
    page.wait_for_function(is_exact, arg=dance.positions[12345, 9].tolist())
    assert [address.partition("?")[2] for address in fetched] == ["", "window=0", "window=10"]


def test_a_video_plays_under_its_skeleton(samples, page, server):
    server.upload("Videos", zipped({"squat.mp4": (samples / "video" / "squat.mp4").read_bytes()}))
    page.goto(server.link)
    page.goto(f"{server.url}/clips/{server.api('GET', 'clips/')['results'][0]['id']}/")
    expect(page.locator(".clock")).to_have_text("0.0 / 7.0 s")
    page.get_by_label("Frame", exact=True).fill("90")
    assert 3 <= page.locator("video").evaluate("video => video.currentTime") < 3 + 1 / 30
    page.get_by_role("button", name="Play").click()
    expect(page.locator(".clock")).to_contain_text("4.")
    assert page.locator(".film canvas").evaluate(IS_DRAWN)


def test_motifs_are_explored_by_level_and_by_clip(page, server):
    first = sequence([step("Kick"), step("Sway"), mirror(step("Kick", 1.1)), step("Sway", 1.1)])
    second = sequence([step("Sway", dancer=1), step("Kick", dancer=1)])
    dataset = server.upload("Archive", zipped({"a.npz": npz_bytes(first), "b.npz": npz_bytes(second)}))[
        "dataset"
    ]
    run = server.api("POST", "runs/", json={"dataset": dataset, "kind": "motifs"})
    server.finished(f"runs/{run['id']}/")
    page.emulate_media(reduced_motion="reduce")
    page.goto(server.link)
    page.goto(f"{server.url}/runs/{run['id']}/")
    blocks, clock = page.get_by_role("group", name="Motifs").get_by_role("button"), page.locator(".clock")
    expect(blocks).to_have_text(["1", "2", "1 ⇄", "2"])
    expect(clock).to_have_text("0.0 / 24.0 s")
    blocks.nth(2).click()
    expect(clock).to_have_text(re.compile(r"^1[12]\.\d / 24"))
    expect(page.locator("span-timeline [aria-current]")).to_have_text(["1", "1 ⇄"])
    page.get_by_label("Name of motif 2", exact=True).fill("Sembah")
    page.keyboard.press("Enter")
    expect(blocks).to_have_text(["1", "Sembah", "1 ⇄", "Sembah"])
    page.get_by_text("How the motifs were found").click()
    check_page(page)

    level = page.get_by_label("Level, from coarse")
    level.press("End")
    expect(page.locator("#motif-timeline .help")).to_contain_text("danced in")
    assert blocks.count() > 8
    expect(clock).to_have_text(re.compile(r"^1[12]\.\d / 24"))
    level.press("Home")
    expect(blocks).to_have_text(["1", "Sembah", "1 ⇄", "Sembah"])

    loop = page.locator("motif-loops button", has_text="b, ").first
    loop.scroll_into_view_if_needed()
    wait_for(lambda: loop.locator("canvas").evaluate(IS_DRAWN))
    loop.click()
    expect(blocks).to_have_text(["Sembah", "1"])
    expect(clock).to_have_text(re.compile(r"^([6-9]|1\d)\.\d / 12"))


def test_a_motifs_name_is_saved_only_when_it_says_so(page, server):
    dataset = server.upload(
        "Archive", zipped({"solo.npz": npz_bytes(sequence([step("Kick"), step("Sway")]))})
    )["dataset"]
    run = server.api("POST", "runs/", json={"dataset": dataset, "kind": "motifs", "options": {"motifs": 2}})
    server.finished(f"runs/{run['id']}/")
    page.emulate_media(reduced_motion="reduce")
    page.goto(server.link)
    first, second = page.context.new_page(), page.context.new_page()
    for tab in (first, second):
        tab.emulate_media(reduced_motion="reduce")
        tab.on("pageerror", lambda error: page.errors.append(str(error)))
        tab.goto(f"{server.url}/runs/{run['id']}/")

    def name(tab, number, text, refusal=""):
        box = tab.get_by_label(f"Name of motif {number}", exact=True)
        box.fill(text)
        box.press("Tab")
        expect(tab.locator("#motifs-saved")).to_have_text("Not saved." if refusal else "Saved.")
        expect(tab.locator("#messages")).to_contain_text(refusal)
        expect(box).to_have_value(text)

    def stored():
        return [motif["name"] for motif in server.api("GET", f"runs/{run['id']}/motifs/")[:2]]

    page.context.set_offline(True)
    name(first, 1, "Offline", "cannot be reached")
    page.context.set_offline(False)
    cookies = page.context.cookies()
    page.context.clear_cookies()
    name(first, 1, "Signed out", "You are signed out")
    expect(first.locator("#motifs").get_by_text("Sign in")).to_have_count(0)
    page.context.add_cookies(cookies)
    with only_viewing(server):
        name(first, 1, "Without the right", "view")
    assert stored() == ["Motif 1", "Motif 2"]

    name(first, 1, "Sembah  one")
    name(first, 1, "")
    name(first, 1, "Sembah")
    name(second, 2, "Srisig")
    assert stored() == ["Sembah", "Srisig"]
    name(second, 1, "Kengser", "Motif 1 is now “Sembah”")
    assert stored() == ["Sembah", "Srisig"]
    second.get_by_role("button", name="Save again").click()
    expect(second.locator("#motifs-saved")).to_have_text("Saved.")
    expect(second.get_by_role("button", name="Save again")).to_be_hidden()
    assert stored() == ["Kengser", "Srisig"]


@contextmanager
def only_viewing(server):
    """The one user's dataset becomes somebody else's, shared with them to view."""

    def change(code):
        finished = server.command(
            "shell", "-c", f"me, dataset = User.objects.earliest('pk'), Dataset.objects.get(); {code}"
        )
        assert finished.returncode == 0, finished.stderr

    change("dataset.owner = User.objects.create_user('other'); dataset.save(); dataset.viewers.add(me)")
    yield
    change("dataset.owner = me; dataset.save()")
