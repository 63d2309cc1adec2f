"""A teacher publishes a model, and a beginner with no account holds her phone to the music."""

import io
from base64 import b64encode
from dataclasses import asdict

import av
import numpy as np
import pytest
import requests
import soundfile
import soxr
from playwright.sync_api import expect

from tests.support.browser import open_page
from tests.support.firefox import open_firefox
from tests.support.server import Installation
from tests.support.services import wait_for
from tests.support.songs import song_file
from workers.audio.noises import applause
from workers.music.counting import find_count
from workers.music.dances import DANCES
from workers.music.spectrum import spectrogram
from workers.music.synthetic import synthetic_song

PHONE = {"width": 390, "height": 800}
ON_THE_BEAT = "#count:not([data-shown=nothing])"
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
COUNT_IN_THE_BROWSER = """async ([endpoint, encoded, tempo, metre]) => {
  const { Counter } = await import("/static/js/listen/counting.js");
  const { unpacked } = await import("/static/js/listen/listener.js");
  const counter = new Counter(unpacked(await (await fetch(endpoint)).json()));
  const input = new Float32Array(Uint8Array.from(atob(encoded), (letter) => letter.charCodeAt(0)).buffer);
  for (let at = 0; at < input.length; at += 16_411) counter.hear(input.subarray(at, at + 16_411));
  const count = counter.count(tempo, metre);
  return [count, counter.shown(count, "nothing")];
}"""
SHOW_A_COUNT = """async ([endpoint, encoded, answer, beatSeconds]) => {
  const { CountIn } = await import("/static/js/listen/count_in.js");
  const { unpacked } = await import("/static/js/listen/listener.js");
  const { soundClock } = await import("/static/js/listen/microphone.js");
  const { show } = await import("/static/js/listen/screen.js");
  const model = unpacked(await (await fetch(endpoint)).json());
  const input = new Float32Array(Uint8Array.from(atob(encoded), (letter) => letter.charCodeAt(0)).buffer);
  const [countIn, clock] = [new CountIn(new AbortController().signal), soundClock(16_000, 0.1)];
  show(answer);
  countIn.follow(answer, model);
  // The song began at time 0. The microphone takes 100 ms, and a busy page 200 ms more for most blocks.
  for (let end = 1500; end <= input.length; end += 1500) {
    countIn.hear(input.subarray(end - 1500, end), clock(1500, end / 16 + 100 + (end % 10_500 ? 200 : 0)));
  }
  const litAt = (time) => [...document.querySelectorAll("#count b")].filter((light) => {
    const [animation] = light.getAnimations();
    const { startTime, playbackRate } = animation;
    animation.currentTime = (time - startTime) * playbackRate;
    const { opacity } = getComputedStyle(light);
    animation.startTime = startTime;
    return opacity > 0;
  }).map((light) => light.textContent).join();
  return beatSeconds.map((beat) => [litAt(1000 * beat - 70), litAt(1000 * beat)]);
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
        expect(page.locator(f"{ON_THE_BEAT} b")).to_have_text(["1a", "2"])
        page.get_by_role("button", name="Wrong").click()
        expect(page.locator("#count")).to_be_hidden()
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


def encoded(samples):
    return b64encode(samples.astype("<f4").tobytes()).decode()


def largest_difference(school, page, samples, rate, dances=""):
    """Between the browser's probabilities and the server's, after each window. All else must be equal."""
    endpoint, differences = f"{school.url}/api/v1{school.path}?dances={dances}", []
    answers = page.evaluate(LISTEN_IN_THE_BROWSER, [endpoint, rate, encoded(samples)])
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


def check_count(school, page, rhythm, tempo, metre, seconds):
    samples = synthetic_song(rhythm, seconds=seconds, tempo=tempo).samples
    ours = find_count(spectrogram(samples), 1.02 * tempo, metre)
    theirs = page.evaluate(
        COUNT_IN_THE_BROWSER, [f"/api/v1{school.path}", encoded(samples), 1.02 * tempo, metre]
    )
    assert theirs == [pytest.approx(asdict(ours), abs=0.002), ours.shown().name.lower()]


def test_the_browser_counts_as_python_does_and_lights_each_beat_on_time(school, page):
    page.goto(school.url + school.path)
    for song in (("waltz", 87, 3, 7.3), ("samba", 101, 2, 3.1), ("jive", 170, 4, 14.2)):
        check_count(school, page, *song)

    samples = synthetic_song("chacha", seconds=9.2, tempo=120).samples
    answer = {"outcome": "dance", "start": 0, "end": 3, "beats_per_minute": 122} | asdict(DANCES["chacha"])
    lit = page.evaluate(SHOW_A_COUNT, [f"/api/v1{school.path}", encoded(samples), answer, [9, 9.5, 10]])
    assert lit == [["2", "3"], ["3", "4&"], ["4&", "1"]]
    expect(page.get_by_text("Finding beat one…")).to_be_visible()  # no more sound has come


def test_firefox_agrees_with_the_server_and_listens_offline(school, tmp_path):
    (music := tmp_path / "samba.wav").write_bytes(song_file("samba", 3, 60))
    with open_firefox() as firefox:
        firefox.get(school.url + school.path)
        rumba = soxr.resample(synthetic_song("rumba", seconds=9.5).samples, 16_000, 48_000)
        assert largest_difference(school, firefox, rumba, 48_000) < 0.01
        check_count(school, firefox, "waltz", 87, 3, 7.3)
        wait_for(lambda: firefox.evaluate("async () => Boolean(await caches.match(location.href))"))
        school.stop()
        try:
            firefox.get(firefox.current_url)  # its refresh() would go round the service worker
            firefox.find_element("id", "listen").click()
            firefox.play(music)
            shown = f"() => document.querySelector('section:has({ON_THE_BEAT}) h1')?.textContent"
            wait_for(lambda: firefox.evaluate(shown) == "Samba", poll=0.3)
        finally:
            school.serve()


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
