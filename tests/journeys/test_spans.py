"""A teacher labels the steps of a clip, with the mouse and then with the keyboard alone."""

import pytest
from playwright.sync_api import expect

from tests.support.accessibility import check_page
from tests.support.browser import open_page
from tests.support.files import dance_file, zipped


class Editor:
    def __init__(self, page, server):
        self.page, self.server, self.is_cut_off = page, server, False
        # Before the page loads, since a request can slip past a route that has only just been added.
        page.route("**/api/v1/spans/*", lambda route: route.abort() if self.is_cut_off else route.continue_())

    def stored(self):
        """In frames, of which there are 30 a second."""
        expect(self.page.locator("span-editor")).not_to_have_attribute("aria-busy", "true")
        spans = self.server.api("GET", "spans/")["results"]
        return [(span["start_frame"], span["stop_frame"], span["label"]) for span in spans]

    def drag(self, start, stop):
        box = self.page.locator(".lane").first.bounding_box()
        self.page.mouse.move(box["x"] + box["width"] * start / 10, box["y"] + 10)
        self.page.mouse.down()
        self.page.mouse.move(box["x"] + box["width"] * stop / 10, box["y"] + 10, steps=3)
        self.page.mouse.up()

    def press(self, keys):
        for key in keys.split():
            self.page.keyboard.press(key)

    def name(self, label):
        self.page.keyboard.type(label)
        self.press("Enter")


@pytest.fixture
def editor(server):
    server.upload("Class", zipped({"take.npz": dance_file(seconds=10)}))
    with open_page(reduced_motion="reduce", viewport={"width": 1280, "height": 1100}) as page:
        editor = Editor(page, server)
        page.goto(server.link)
        page.goto(f"{server.url}/clips/1/")
        expect(page.locator("dance-player .clock")).to_have_text("0.0 / 10.0 s")
        yield editor
        page.errors[:] = [error for error in page.errors if "ERR_FAILED" not in error]


def test_spans_are_drawn_moved_split_and_named(editor, tmp_path):
    page = editor.page
    editor.drag(1, 3)
    editor.name("<b>bow")
    editor.drag(5, 2)  # stops at the first
    editor.name("turn")
    assert editor.stored() == [(30, 90, "<b>bow"), (90, 150, "turn")]
    editor.drag(3.02, 4)  # the edge that they share
    editor.drag(4.5, 6.5)
    assert editor.stored() == [(30, 120, "<b>bow"), (180, 210, "turn")]

    editor.press("l l i l . o")
    editor.name("hop")
    editor.press("Shift+ArrowLeft ArrowLeft ArrowLeft l s Enter")
    editor.name("rise")
    editor.press("l e")
    first = [(30, 60, "<b>bow"), (60, 90, "rise"), (180, 210, "turn"), (239, 270, "hop")]
    assert editor.stored() == first
    editor.press("Delete")
    assert len(editor.stored()) == 3
    editor.press("Control+z Control+z")
    assert editor.stored()[1] == (60, 120, "rise")
    page.get_by_label("Stop (s)").fill("3")
    editor.press("Enter")
    assert editor.stored() == first
    expect(page.get_by_role("link", name="Find this movement")).to_have_attribute(
        "href", f"{editor.server.url}/searches/?clip=1&start=2&stop=3&label=rise&tier=steps"
    )

    editor.is_cut_off = True
    editor.press("Delete")
    expect(page.get_by_role("alert")).to_contain_text("was not saved")
    editor.is_cut_off = False
    expect(page.get_by_role("button", name="rise, 0:02.0 to 0:03.0")).to_be_visible()

    proposal = {"clip": 1, "label": "walk", "proposed": True, "origin": "model"}
    for start in (3, 4, 9):
        editor.server.api(
            "POST", "spans/", json=proposal | {"start_seconds": start, "stop_seconds": start + 1}
        )
    (tmp_path / "arms.vtt").write_text("WEBVTT\n\n00:01.000 --> 00:02.000\n<v tops>wave")
    page.get_by_text("Tiers and files").click()
    page.get_by_label("File of spans").set_input_files(tmp_path / "arms.vtt")
    page.get_by_role("button", name="Import the spans").click()
    expect(page.get_by_text("Added 1 span to “tops”.")).to_be_visible()
    page.get_by_role("button", name="walk, 0:03.0").click()
    for summary in page.locator("#spans summary").all():
        summary.click()
    expect(page.get_by_role("button", name="Propose spans")).to_be_visible()
    check_page(page)
    page.get_by_role("button", name="walk, 0:03.0").click()
    editor.press("a Delete")
    editor.stored()
    page.get_by_role("button", name="Dismiss all").click()
    expect(page.get_by_text("Dismissed 1 span.")).to_be_visible()
    assert editor.stored() == [*first[:2], (90, 120, "walk"), *first[2:], (30, 60, "wave")]


def test_a_new_name_is_offered_to_the_namesakes_of_the_renamed_span_alone(editor):
    for start in (1, 3, 5):
        editor.drag(start, start + 1)
        editor.name("bow")
    editor.press("Enter")
    editor.name("curtsy")
    offer = editor.page.get_by_role("button", name="Rename the other")
    expect(offer).to_have_text("Rename the other 2 “bow” too")
    editor.page.get_by_role("button", name="Add a span").click()
    expect(offer).to_be_hidden()

    editor.page.get_by_role("button", name="bow, 0:01.0").click()
    editor.press("Enter")
    editor.name("nod")
    offer.click()
    assert [label for *_, label in editor.stored()] == ["nod", "nod", "curtsy", ""]

    editor.page.get_by_text("Tiers and files").click()
    editor.page.get_by_label("New name").fill(" arms ")
    editor.page.get_by_role("button", name="Add a tier").click()
    editor.press("i l o")
    editor.name("wave")
    expect(editor.page.get_by_role("group", name="arms")).to_contain_text("wave")
