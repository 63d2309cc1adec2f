"""`dancesite --help` and a warm `serve`, beside an empty Django project."""

import os
import signal
import subprocess
import sys
import time
from contextlib import suppress

import requests

from benchmarks.side_by_side import Product, compare, scratch, seconds
from tests.support.services import free_port, wait_for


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


def main() -> None:
    site, empty, port = Product(), empty_project(), free_port()
    site.command("api_token")
    subprocess.run([*empty, "migrate"], check=True, capture_output=True)
    goal, against = "at most twice as long", "an empty Django project"
    baseline = seconds(lambda: subprocess.run([*empty, "--help"], check=True, capture_output=True), 5)
    compare("dancesite --help", seconds(lambda: site.command("--help"), 5), baseline, against, goal)
    ours, baseline = (
        min(time_to_first_page(command, port, site.environment) for _ in range(5))
        for command in ([*site.program, "serve", "--port", str(port)], [*empty, "runserver", str(port)])
    )
    compare("Warm serve, to the first page", ours, baseline, f"runserver in {against}", goal)


if __name__ == "__main__":
    main()
