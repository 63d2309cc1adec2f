"""Dancesite as users run it: the real command, web server and Celery workers, in a data folder of its own."""

import json
import os
import re
import signal
import subprocess
import sys
from contextlib import suppress
from functools import cached_property
from pathlib import Path

import psutil
import pytest
import requests

from tests.support.services import free_port, wait_for


class Installation:
    def __init__(self, folder, program=(sys.executable, "-m", "dancesite"), **environment):
        self.folder = Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        self.program = list(program)
        self.environment = os.environ | {
            "DJANGO_SETTINGS_MODULE": "dancesite.settings",
            "DANCESITE_DATA": str(self.folder / "data"),
            "DANCESITE_WORKERS": "2",
            **environment,
        }
        self.port = free_port()
        self.url = f"http://localhost:{self.port}"
        self.log = self.folder / "serve.log"
        self.process = None
        self.authority = True  # or the certificate that signs an HTTPS proxy's

    def command(self, *arguments):
        command = [*self.program, *map(str, arguments)]
        return subprocess.run(command, env=self.environment, cwd=self.folder, capture_output=True, text=True)

    def json(self, *arguments):
        finished = self.command(*arguments, "--json")
        assert finished.returncode == 0, finished.stderr
        return json.loads(finished.stdout)

    def start(self, *arguments):
        with self.log.open("w") as log:
            command = [*self.program, *map(str, arguments)]
            self.process = subprocess.Popen(
                command, env=self.environment, cwd=self.folder, stdout=log, stderr=log
            )

    def serve(self, workers=1):
        self.start("serve", "--port", self.port, "--workers", workers)
        self.link = wait_for(self.printed_link)
        return self

    def descendants(self):
        return psutil.Process(self.process.pid).children(recursive=True)

    def workers(self):
        processes = psutil.process_iter(["ppid", "cmdline"])
        return [
            p
            for p in processes
            if p.info["ppid"] == self.process.pid and "worker" in (p.info["cmdline"] or ())
        ]

    def printed_link(self):
        assert self.process.poll() is None, self.log.read_text()
        found = re.search(r"Open (\S+)\n", self.log.read_text())
        return found and found[1]

    def stop(self):
        if self.process:
            with suppress(ProcessLookupError):
                self.process.send_signal(signal.SIGINT)
            self.process.wait(30)

    @cached_property
    def token(self):
        return self.command("api_token").stdout.strip()

    def request(self, method, path, headers=(), **options):
        headers = {"Authorization": f"Token {self.token}", **dict(headers)}
        address = f"{self.url}/api/v1/{path}"
        return requests.request(
            method, address, headers=headers, verify=self.authority, timeout=60, **options
        )

    def api(self, method, path, **options):
        response = self.request(method, path, **options)
        assert response.ok, response.text
        return response.json() if response.content else None

    def finished(self, path, seconds=180, poll=0.05):
        """The job at an API path, once it is done."""
        wait_for(lambda: self.api("GET", path)["status"] not in ("queued", "running"), seconds, poll)
        job = self.api("GET", path)
        assert job["status"] == "done", f"{job['error']}\n{self.log.read_text()}"
        return job

    def upload(self, name, archive, **options):
        """Import a ZIP into a new dataset, and return the finished upload."""
        dataset = self.api("POST", "datasets/", json={"name": name})["id"]
        data, files = {"dataset": dataset, **options}, {"file": (f"{name}.zip", archive)}
        return self.finished(f"uploads/{self.api('POST', 'uploads/', data=data, files=files)['id']}/")


@pytest.fixture
def installation(tmp_path):
    installation = Installation(tmp_path / "installation")
    yield installation
    installation.stop()


@pytest.fixture
def server(installation):
    yield installation.serve()
    assert "Traceback" not in installation.log.read_text(), installation.log.read_text()
