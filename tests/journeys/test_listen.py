"""A teacher publishes a model, and a beginner with no account holds her phone to the music."""

import io
from base64 import b64encode

import av
import numpy as np
import pytest
import requests
import soundfile
import soxr
from playwright.sync_api import expect

from tests.support.browser import open_page
from tests.support.server import Installation
from tests.support.services import wait_for
from tests.support.songs import song_file
from workers.audio.noises import applause
from workers.music.synthetic import synthetic_song

PHONE = {"width": 390, "height": 800}
LISTEN_IN_THE_BROWSER = """async ([endpoint, rate, encoded]) => {
  const { Resampler } = await import("/static/js/listen/resampler.js");
  const { Listener, unpacked } = await import("/static/js/listen/listener.js");
  const model = unpacked(await (await fetch(endpoint)).json());
  const input = new Float32Array(Uint8Array.from(atob(encoded), (letter) => letter.charCodeAt(0)).buffer);
  const [resampler, listener] = [new Resampler(rate, model.SAMPLE_RATE), new Listener(model)];
  const [samples, answers] = [[], []];
  for (let at = 0; at < input.length; at += 4096) {
    samples.push(...resampler.push(input.subarray(at, at + 4096)));
    if (samples.length < model.WINDOW) continue;
    const { recent, ...answer } = listener.hear(Float32Array.from(samples.splice(0, model.WINDOW)));
    answers.push(answer);
  }
  return answers;
}"""
WAITING_EVENTS = """() => new Promise((resolve) => {
  indexedDB.open("listen").onsuccess = ({ target: { result } }) => {
    const counting = result.transaction("outbox").objectStore("outbox").count();
    counting.onsuccess = () => resolve(counting.result);
  };
})"""


@pytest.fixture(scope="module")
def school(tmp_path_factory):
    school = Installation(tmp_path_factory.mktemp("school")).serve()
    (model,) = school.api("GET", "models/?medium=audio")["results"]
    school.path = school.api("POST", f"models/{model['id']}/publish/", json={"published": True})[
        "public_path"
    ]
    yield school
    school.stop()


@pytest.fixture
def microphone(tmp_path):
    """Chromium's arguments for a microphone that hears a samba."""
    music = tmp_path / "samba.wav"
    music.write_bytes(song_file("samba", 3, 30))
    return ["--use-fake-device-for-media-stream", f"--use-file-for-fake-audio-capture={music}"]


def records(school, **wanted):
    rows = school.api("GET", "feedback/")["results"]
    return [row for row in rows if wanted.items() <= row.items()]


def test_music_in_the_microphone_is_named_in_the_browsers_language(school, microphone):
    with open_page([*microphone, "--deny-permission-prompts"], viewport=PHONE, locale="de-AT") as page:
        page.goto(school.url + school.path)
        heading, button = page.get_by_role("heading", level=1), page.locator("#listen")
        button.click()
        expect(heading).to_have_text("Das Mikrofon funktioniert nicht")

        page.context.grant_permissions(["microphone"])
        button.click()
        button.click()
        expect(heading).to_have_text("Zu kurz")
        expect(button).to_have_attribute("aria-pressed", "false")

        button.click()
        expect(heading).to_have_text("Samba")
        assert int(page.locator("[data-slot=bars_per_minute]").inner_text()) == pytest.approx(50.5, abs=1.5)
        expect(page.get_by_text("EINS-a-zwei")).to_be_visible()
        page.get_by_label("Auch den Ton senden").check()
        page.get_by_role("button", name="Richtig").click()
        expect(page.get_by_text("Danke!")).to_be_visible()

        recording = {"name": "waltz.wav", "mimeType": "audio/wav", "buffer": song_file("waltz")}
        page.get_by_label("Aufnahme verwenden").set_input_files(recording)
        expect(heading).to_have_text("Langsamer Walzer")
        page.get_by_role("button", name="Falsch").click()
        page.get_by_role("button", name="Keiner davon").click()

        page.get_by_text("Tänze des Abends").click()
        page.get_by_role("checkbox", name="Tango").check()
        page.reload()
        expect(page.locator("#tonight summary")).to_contain_text("1/23")
        page.get_by_label("Aufnahme verwenden").set_input_files(recording)
        expect(heading).to_have_text("Andere Musik")
        wait_for(lambda: records(school, guess="waltz", verdict="none"))
    assert len(records(school, guess="samba", verdict="right")) == 1
    assert len(records(school, outcome="recording_error")) == 1
    (shared,) = school.folder.glob("data/files/feedback/*")
    assert soundfile.info(shared).duration in (3, 6, 9)


def test_it_listens_offline_and_the_feedback_arrives_once(school, microphone):
    before = len(records(school))
    with open_page(microphone, viewport=PHONE, permissions=["microphone"]) as page:
        page.goto(school.url + school.path)
        wait_for(lambda: page.evaluate("async () => Boolean(await caches.match(location.href))"))
        school.stop()  # emulation alone would let the service worker through
        page.context.set_offline(True)
        page.reload()
        page.locator("#listen").click()
        expect(page.get_by_role("heading", level=1)).to_have_text("Samba")
        page.get_by_role("button", name="Wrong").click()
        page.get_by_role("button", name="Rumba").click()
        expect(page.get_by_text("Thank you!")).to_be_visible()
        page.reload()
        assert page.evaluate(WAITING_EVENTS) == 1

        # The first delivery reaches the server, but its receipt is lost.
        lost = []
        page.route("**/feedback/", lambda route: (lost.append(route.fetch().status), route.abort()), times=1)
        school.serve()
        page.context.set_offline(False)
        wait_for(
            lambda: page.evaluate("dispatchEvent(new Event('online'))") and not page.evaluate(WAITING_EVENTS)
        )
        assert lost == [200]
        page.errors[:] = [error for error in page.errors if "net::ERR" not in error]
    assert len(records(school)) == before + 1
    assert len(records(school, guess="samba", verdict="wrong", label="rumba")) == 1


def test_a_changed_model_reaches_a_phone_that_has_the_old_one(school, page):
    def set_operating_point(point):
        assert (
            school.command("shell", "-c", f"ModelVersion.objects.update(operating_point={point})").returncode
            == 0
        )

    def stored_threshold():
        script = """async (address) => {
          const stored = await caches.match(address, { ignoreVary: true });
          return stored && (await stored.json()).thresholds[0];
        }"""
        return page.evaluate(script, f"/api/v1{school.path}")

    page.goto(school.url + school.path)
    assert wait_for(stored_threshold) == 0.5
    set_operating_point({"threshold": 0.75})
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    wait_for(lambda: stored_threshold() == 0.75, 20)
    set_operating_point({})


def largest_difference(school, page, samples, rate, dances=""):
    """Between the browser's probabilities and the server's, after each window. All else must be equal."""
    endpoint, differences = f"{school.url}/api/v1{school.path}?dances={dances}", []
    encoded = b64encode(samples.astype("<f4").tobytes()).decode()
    answers = page.evaluate(LISTEN_IN_THE_BROWSER, [endpoint, rate, encoded])
    assert len(answers) == len(samples) // (3 * rate)
    for ours in answers:
        file = io.BytesIO()
        soundfile.write(file, samples[: ours["end"] * rate + rate // 10], rate, "FLOAT", format="WAV")
        reply = requests.post(endpoint, files={"file": ("song.wav", file.getvalue())}, timeout=60).json()
        theirs = reply["details"]["timeline"][-1]
        for part in ("outcome", "heard", "dance", "or", "unknown"):
            assert ours.get(part) == theirs.get(part)
        if "dance" in theirs:
            assert ours["start"] == theirs["start"]
            assert ours["bars_per_minute"] == pytest.approx(theirs["bars_per_minute"], abs=0.1)
            likeliest = sorted(ours["probabilities"], reverse=True)
            differences += [
                abs(own - chance) for own, (_, chance) in zip(likeliest, theirs["chances"], strict=False)
            ]
    return max(differences)


def test_the_browser_follows_an_evening_as_the_server_does(school, page):
    page.goto(school.url + school.path)
    songs = [
        synthetic_song(rhythm, seconds=seconds).samples for rhythm, seconds in (("rumba", 12), ("jive", 6))
    ]
    evening = np.concatenate([*songs, 0.1 * applause(3, np.random.default_rng(0)), np.zeros(50_000)])
    for dances in ("", "waltz,jive,jitterbug"):
        played = soxr.resample(evening, 16_000, 44_100)
        assert largest_difference(school, page, played, 44_100, dances) < 0.01


@pytest.mark.parametrize("rate", [44_100, 48_000])
def test_the_browser_and_the_server_agree_on_real_songs(school, page, samples, rate):
    page.goto(school.url + school.path)
    differences = []
    for name in ("music/chacha/chacha_04", "music/waltz/waltz_07", "music_social/salsa/salsa_01"):
        with av.open(samples / f"{name}.opus") as song:
            whole = np.concatenate([frame.to_ndarray().mean(axis=0) for frame in song.decode(audio=0)])
        differences.append(
            largest_difference(school, page, soxr.resample(whole, 48_000, rate)[6 * rate : 16 * rate], rate)
        )
    print(f"The largest difference at {rate} Hz is {max(differences):.4f}.")
    assert max(differences) < 0.01
