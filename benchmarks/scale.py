"""Commands, pages and endpoints at the usual size and at ten times it, on synthetic data; and start-up."""

import json
import os
import signal
import subprocess
import sys
import time
import wave
from contextlib import suppress
from itertools import islice, product
from pathlib import Path

import numpy as np
import requests

from benchmarks.side_by_side import Product, compare, scratch, seconds
from tests.support.files import dance_file, write_files
from tests.support.services import free_port, wait_for
from workers.motion.synthetic import STYLES, synthetic_dance
from workers.music.synthetic import synthetic_song

CLIPS, RUNS, FEEDBACK, MINUTES, FRAMES = 1200, 100, 10_000, 12, 3500


def write_inputs(size: int) -> Path:
    folder = scratch()
    takes = list(islice(product(range(10_000), range(10), STYLES), CLIPS * size))
    for dancer, n, style in takes:  # one at a time: a child's peak memory starts from ours
        write_files(folder / "clips", {f"{style}/{dancer}-{n}.npz": dance_file(style, dancer, n)})
    rows = [f"{style}/{dancer}-{n}.npz,{dancer}" for dancer, n, style in takes]
    write_files(folder / "clips", {"manifest.csv": "\n".join(["file,dancer", *rows]).encode()})
    capture = synthetic_dance(STYLES[0], 0, 0, seconds=FRAMES * size / 30)
    np.savez(folder / "capture.npz", positions=capture.positions, fps=capture.fps)
    songs = [synthetic_song(rhythm, seconds=60) for rhythm in ("waltz", "tango", "jive")]
    with wave.open(str(folder / "evening.wav"), "wb") as writer:
        writer.setparams((1, 2, songs[0].rate, 0, "NONE", ""))
        for minute in range(MINUTES * size):
            writer.writeframes((songs[minute // 3 % 3].samples.clip(-1, 1) * 32767).astype("<i2").tobytes())
    return folder


def measure(site: Product, *arguments: object) -> str:
    """A command's time, and the peak memory of its largest process."""
    start = time.perf_counter()
    command = [*site.program, *map(str, arguments)]
    child = subprocess.Popen(
        command, env=site.environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(child.pid, 0)
    assert status == 0, command
    return f"{time.perf_counter() - start:.1f} s, {usage.ru_maxrss / 1024:.0f} MB"


def at_size(size: int) -> dict[str, str]:
    site, inputs = Product(), write_inputs(size)
    commands = {
        "Import the clips": ["import_clips", inputs / "clips", "--dataset", "Clips"],
        "Default style run": ["run_experiment", "style", "--dataset", "Clips"],
        "Import the capture": ["import_clips", inputs / "capture.npz", "--dataset", "Capture"],
        "Classify the capture": ["predict", inputs / "capture.npz"],
        "Import the recording": ["import_clips", inputs / "evening.wav", "--dataset", "Evening"],
        "Classify the recording": ["predict", inputs / "evening.wav"],
    }
    figures = {name: measure(site, *arguments) for name, arguments in commands.items()}
    script = f"from benchmarks.scale_pages import main; main({RUNS * size}, {FEEDBACK * size})"
    pages = site.command("shell", "--verbosity", 0, "--command", script)
    assert pages.returncode == 0, pages.stderr
    return figures | json.loads(pages.stdout)


def empty_project() -> list[str]:
    """The command of a Django project that has Dancesite's libraries installed and nothing of its own."""
    folder = scratch()
    subprocess.run([sys.executable, "-m", "django", "startproject", "empty", folder], check=True)
    libraries = ["axes", "django_htmx", "drf_spectacular", "rest_framework", "rest_framework.authtoken"]
    with (folder / "empty" / "settings.py").open("a") as settings:
        settings.write(
            f"INSTALLED_APPS += {libraries}\nSILENCED_SYSTEM_CHECKS = ['axes.W002', 'axes.W003']\n"
        )
    return ["env", "DJANGO_SETTINGS_MODULE=empty.settings", sys.executable, str(folder / "manage.py")]


def time_to_first_page(command: list[str], port: int, environment: dict[str, str]) -> float:
    def answers() -> bool:
        with suppress(requests.ConnectionError):
            return requests.get(f"http://127.0.0.1:{port}/admin/login/", timeout=30).ok
        return False

    start = time.perf_counter()
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, env=environment, start_new_session=True, **quiet) as server:
        wait_for(answers, poll=0.02)
        took = time.perf_counter() - start
        os.killpg(server.pid, signal.SIGTERM)
    return took


def time_start_up() -> None:
    site, empty, port = Product(), empty_project(), free_port()
    site.command("api_token")
    subprocess.run([*empty, "migrate"], check=True, capture_output=True)
    goal, against = "at most twice as long", "an empty Django project"
    baseline = seconds(lambda: subprocess.run([*empty, "--help"], check=True, capture_output=True), 5)
    compare("dancesite --help", seconds(lambda: site.command("--help"), 5), baseline, against, goal)
    ours, baseline = (
        min(time_to_first_page(command, port, site.environment) for _ in range(3))
        for command in ([*site.program, "serve", "--port", str(port)], [*empty, "runserver", str(port)])
    )
    compare("Warm serve, to the first page", ours, baseline, f"runserver in {against}", goal)


def main() -> None:
    time_start_up()
    usual, tenfold = at_size(1), at_size(10)
    print("| | Usual size | Ten times |\n|---|---|---|")
    for name in usual:
        print(f"| {name} | {usual[name]} | {tenfold[name]} |")


if __name__ == "__main__":
    main()
