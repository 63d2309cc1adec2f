"""A teacher publishes a model, and a beginner with no account holds her phone to the music."""

import pytest
from playwright.sync_api import expect

from tests.support.browser import open_page
from tests.support.songs import song_file

RESAMPLED_TONE = """async ([rate, hertz]) => {
  const { Resampler } = await import("/static/js/listen/resampler.js");
  const resampler = new Resampler(rate, 16000);
  const tone = (seconds) => Math.sin(2 * Math.PI * hertz * seconds);
  const block = (start) => Array.from({ length: 1000 }, (_, at) => tone((start + at) / rate));
  const output = [0, 1000, 2000].flatMap((start) => resampler.push(block(start)));
  const wanted = (at) => (hertz < 8000 ? tone(at / 16000) : 0);
  return Math.max(...output.map((sample, at) => Math.abs(sample - wanted(at))).slice(50));
}"""


def test_music_in_the_microphone_is_named(server, tmp_path):
    (model,) = server.api("GET", "models/?medium=audio")["results"]
    link = (
        server.url
        + server.api("POST", f"models/{model['id']}/publish/", json={"published": True})["public_path"]
    )
    music = tmp_path / "samba.wav"
    music.write_bytes(song_file("samba", 3, 30))
    microphone = ["--use-fake-device-for-media-stream", f"--use-file-for-fake-audio-capture={music}"]

    with open_page(
        [*microphone, "--deny-permission-prompts"], viewport={"width": 390, "height": 800}
    ) as page:
        page.goto(link)
        heading, button = page.get_by_role("heading"), page.locator("#listen")
        button.click()
        expect(heading).to_have_text("The microphone failed")

        page.context.grant_permissions(["microphone"])
        button.click()
        button.click()
        expect(heading).to_have_text("Too short")
        expect(button).to_have_attribute("aria-pressed", "false")

        button.click()
        expect(heading).to_have_text("Samba")
        assert int(page.locator("[data-slot=bars_per_minute]").inner_text()) == pytest.approx(50.5, abs=1.5)
        expect(page.get_by_text("ONE-a-two")).to_be_visible()

        page.get_by_label("Use a recording").set_input_files(
            {"name": "w.wav", "mimeType": "audio/wav", "buffer": song_file("waltz")}
        )
        expect(heading).to_have_text("Waltz")
        expect(button).to_have_attribute("aria-pressed", "false")

        for rate_and_hertz in ([44_100, 6_000], [48_000, 6_000], [48_000, 10_000]):
            assert page.evaluate(RESAMPLED_TONE, rate_and_hertz) < 0.01
