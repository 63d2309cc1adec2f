"""Redis and PostgreSQL servers of the tests' own, on loopback."""

import os
import shutil
import socket
import subprocess
import tempfile
import time
import uuid
from pathlib import Path

import pytest


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def wait_for(condition, seconds=90, poll=0.05):
    """The condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still waiting for {condition} after {seconds} s"
        time.sleep(poll)
    return value


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Service:
    def restart(self):
        self.stop()
        self.start()


class Redis(Service):
    program = shutil.which("redis-server")

    def __init__(self):
        self.port = free_port()
        self.url = f"redis://127.0.0.1:{self.port}/0"

    def start(self):
        """Always empty, since it saves nothing."""
        command = [self.program, "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]
        self.process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        wait_for(lambda: is_listening(self.port))

    def stop(self):
        self.process.kill()
        self.process.wait()


class PostgreSQL(Service):
    # Debian keeps the server's programs off the PATH.
    program = max(map(str, Path("/usr/lib/postgresql").glob("*/bin/pg_ctl")), default=shutil.which("pg_ctl"))

    def __init__(self):
        self.port = free_port()
        self.user = "postgres" if os.geteuid() == 0 else None  # it refuses to run as root
        self.folder = tempfile.mkdtemp(prefix="dancesite-postgres-")
        if self.user:
            shutil.chown(self.folder, self.user)
        self.control("init", "-o", "--username=postgres --auth=trust --encoding=UTF8 --no-locale --no-sync")

    def control(self, *arguments):
        command = [self.program, "--silent", "--pgdata", self.folder, *arguments]
        subprocess.run(command, check=True, user=self.user, cwd=self.folder, stdout=subprocess.DEVNULL)

    def start(self):
        options = f"-h 127.0.0.1 -p {self.port} -k {self.folder} -c fsync=off"
        self.control("start", "--log", f"{self.folder}/log", "-o", options)

    def stop(self):
        self.control("stop", "--mode", "immediate")

    def remove(self):
        self.stop()
        shutil.rmtree(self.folder)

    def new_database(self):
        import psycopg

        server, name = f"postgresql://postgres@127.0.0.1:{self.port}", f"d{uuid.uuid4().hex}"
        with psycopg.connect(server, autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return f"{server}/{name}"


@pytest.fixture
def redis():
    if not Redis.program:
        pytest.skip("needs Redis: install redis-server")
    server = Redis()
    server.start()
    yield server
    server.stop()


@pytest.fixture(scope="session")
def postgresql():
    if not PostgreSQL.program:
        pytest.skip("needs PostgreSQL: install postgresql")
    server = PostgreSQL()
    server.start()
    yield server
    server.remove()


@pytest.fixture(params=["embedded", "redis-and-postgresql"])
def services(request):
    """The environment of each supported set-up."""
    if request.param == "embedded":
        return {}
    database = request.getfixturevalue("postgresql").new_database()
    return {"DATABASE_URL": database, "REDIS_URL": request.getfixturevalue("redis").url}
