"""Firefox, driven by Selenium, since Playwright drives only its own build. Its microphone is PulseAudio's."""

import os
import shutil
import subprocess
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from tests.support.services import wait_for

FIREFOX = os.environ.get("FIREFOX") or shutil.which("firefox-esr") or shutil.which("firefox")
PREFERENCES = {
    "media.navigator.permission.disabled": True,
    "network.manage-offline-status": False,  # a machine with loopback alone is not offline
}


@contextmanager
def open_firefox(**preferences):
    """`browser.play(path)` plays a WAV file to its microphone, and `browser.evaluate` is as Playwright's."""
    if not (FIREFOX and all(map(shutil.which, ("geckodriver", "pulseaudio", "paplay")))):
        pytest.skip("needs Firefox: install firefox-esr, geckodriver, pulseaudio and pulseaudio-utils")
    from selenium import webdriver

    options = webdriver.FirefoxOptions()
    options.binary_location = FIREFOX
    options.add_argument("--headless")
    for name, value in (PREFERENCES | preferences).items():
        options.set_preference(name, value)

    with ExitStack() as stack:
        home = Path(stack.enter_context(TemporaryDirectory()))
        environment = os.environ | {
            "HOME": str(home),
            "PULSE_RUNTIME_PATH": str(home),
            "PULSE_SERVER": f"unix:{home}/sound",
        }

        def start(*command):
            process = stack.enter_context(subprocess.Popen(command, env=environment))
            stack.callback(process.terminate)
            return process

        # The microphone hears the loudspeaker, without which Firefox starts no AudioContext at all.
        modules = (
            "null-sink sink_name=room norewinds=1",  # or it buffers for two seconds
            "remap-source master=room.monitor source_name=microphone",
            f"native-protocol-unix socket={home}/sound auth-anonymous=1",
        )
        loading = [f"--load=module-{module}" for module in modules]
        start("pulseaudio", "-n", "--exit-idle-time=-1", "--log-level=error", *loading)
        wait_for((home / "sound").exists)
        service = webdriver.FirefoxService(shutil.which("geckodriver"), env=environment)
        browser = stack.enter_context(webdriver.Firefox(options, service))
        browser.set_script_timeout(120)
        browser.play = lambda path: start("paplay", path)
        browser.evaluate = lambda function, argument=None: browser.execute_script(
            f"return ({function})(arguments[0])", argument
        )
        yield browser
