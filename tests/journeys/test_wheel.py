"""The built wheel, away from the checkout."""

import subprocess
import sys
import sysconfig
from pathlib import Path

import requests
from hatchling.builders.wheel import WheelBuilder

from tests.support.files import dance_file, dance_files, zipped
from tests.support.server import Installation


def test_the_wheel_serves_the_main_job(tmp_path):
    (wheel,) = WheelBuilder(str(Path(__file__).parents[2])).build(
        directory=str(tmp_path), versions=["standard"]
    )
    environment = tmp_path / "environment"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", environment], check=True)
    install = [
        sys.executable,
        "-m",
        "pip",
        "--python",
        environment / "bin/python",
        "install",
        "--no-deps",
        "-q",
    ]
    subprocess.run([*install, wheel], check=True)
    # The libraries are borrowed. A path file is not searched for others, so the checkout stays out of reach.
    (packages,) = environment.glob("lib/*/site-packages")
    (packages / "libraries.pth").write_text(sysconfig.get_path("purelib"))

    server = Installation(tmp_path / "home", [environment / "bin/dancesite"], PYTHONPATH="").serve()
    try:
        dataset = server.upload("Takes", zipped(dance_files()))["dataset"]
        run = server.api("POST", "runs/", json={"dataset": dataset, "kind": "style"})["id"]
        server.finished(f"runs/{run}/")
        with requests.Session() as browser:
            browser.get(server.link)
            assert "Right for" in browser.get(f"{server.url}/runs/{run}/").text
            for asset in ("js/player.js", "css/base.css", "plotly/plotly.min.js"):
                assert browser.get(f"{server.url}/static/{asset}").ok
        assert {model["medium"] for model in server.api("GET", "models/")["results"]} == {"motion", "audio"}
        judged = server.api("POST", "predictions/", files={"file": ("a.npz", dance_file())})
        assert judged["result"]["probabilities"]
    finally:
        server.stop()
