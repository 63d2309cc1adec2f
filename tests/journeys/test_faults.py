"""Real workers on each broker and database, with things going wrong."""

import os
import signal

import psutil
import pytest
import requests

from tests.support.files import dance_files, zipped
from tests.support.server import Installation
from tests.support.services import is_listening, wait_for

SLOW_RUN = {"recipe": "paper", "classifier": "rf", "segments": 20}


@pytest.fixture
def server(services, tmp_path):
    installation = Installation(tmp_path, DANCESITE_HEARTBEAT_TIMEOUT="3", **services)
    yield installation.serve()
    installation.stop()


def start_run(server, dataset):
    """Returns once a worker is in the middle of it."""
    run = server.api("POST", "runs/", json={"dataset": dataset, "kind": "style", "options": SLOW_RUN})
    address = f"runs/{run['id']}/"
    wait_for(lambda: server.api("GET", address)["activity"].startswith("Training"))
    return address


def kill_workers_if_busy(server):
    """They are frozen while we look, since between two steps they have nothing to lose."""
    workers = server.workers()
    for worker in workers:
        worker.suspend()
    script = "from apps.jobs.recovery import claimed_steps; print(claimed_steps().count())"
    busy = int(server.command("shell", "--verbosity", 0, "--command", script).stdout)
    for worker in workers:
        worker.send_signal(signal.SIGKILL if busy else signal.SIGCONT)
    return busy


def numbers(server, address):
    server.finished(address)
    return server.api("GET", f"{address}files/result.json")


def test_a_run_survives_kills_and_restarts_with_the_same_numbers(server, services, request):
    dataset = server.upload("Takes", zipped(dance_files(styles=3, dancers=3, choreographies=3)))["dataset"]
    undisturbed = numbers(server, start_run(server, dataset))
    assert requests.get(f"{server.url}/healthz").json() == {"database": True, "broker": True, "workers": 2}

    run = start_run(server, dataset)
    wait_for(lambda: kill_workers_if_busy(server))
    wait_for(lambda: "lost its worker" in server.log.read_text())

    processes = server.descendants()
    server.process.kill()
    wait_for(lambda: not any(map(is_alive, processes)))
    server.serve()
    assert server.api("GET", run)["status"] == "running"

    if services:
        for service in map(request.getfixturevalue, ("redis", "postgresql")):
            service.stop()
            assert requests.get(f"{server.url}/healthz").status_code == 503
            service.start()
    assert numbers(server, run) == undisturbed


def test_ctrl_c_stops_everything_and_a_busy_port_is_named(installation):
    installation.serve()
    second = installation.command("serve", "--port", installation.port)
    assert second.returncode == 1
    assert f"Port {installation.port}" in second.stderr

    processes = installation.descendants()
    os.kill(installation.process.pid, signal.SIGINT)
    assert installation.process.wait(30) == 0
    wait_for(lambda: not any(map(is_alive, processes)), seconds=5)
    assert not is_listening(installation.port)
    assert "Traceback" not in installation.log.read_text()


def is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
