"""Keeps Python modules running as child processes, and stops them together."""

import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress

SUPERVISED = "DANCESITE_SUPERVISED"
GRACE_SECONDS = 2


class Supervisor:
    def __init__(self, on_crash: Callable[[int], None]) -> None:
        """`on_crash` is told the process id of each child that ends by itself."""
        self.commands: list[Sequence[str]] = []
        self.on_crash = on_crash
        self.children: list[subprocess.Popen[bytes]] = []
        self.stopping = threading.Event()
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, lambda *_: self.stopping.set())

    def start(self, *commands: Sequence[str]) -> None:
        """Each is a module's name and its arguments."""
        self.commands += commands
        self.children += map(spawn, commands)

    def watch(self) -> None:
        """Replace children that die, until a signal arrives."""
        while not self.stopping.wait(1):
            for position, child in enumerate(self.children):
                if child.poll() is not None:
                    signal_group(child, signal.SIGKILL)
                    self.on_crash(child.pid)
                    self.children[position] = spawn(self.commands[position])

    def stop(self) -> None:
        deadline = time.monotonic() + GRACE_SECONDS
        for child in self.children:
            signal_group(child, signal.SIGTERM)
        for child in self.children:
            with suppress(subprocess.TimeoutExpired):
                child.wait(max(deadline - time.monotonic(), 0))
            signal_group(child, signal.SIGKILL)
            child.wait()


def spawn(command: Sequence[str]) -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        [sys.executable, "-P", "-m", *command],
        stdin=subprocess.PIPE,
        env={**os.environ, SUPERVISED: "1"},
        process_group=0,  # not a session: Linux shares the cores by session, whatever a worker's niceness
    )


def signal_group(child: subprocess.Popen[bytes], number: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(child.pid, number)


def die_with_supervisor() -> None:
    """Leave no orphans when the supervisor is killed outright, which closes our standard input."""

    def wait() -> None:
        os.read(sys.stdin.fileno(), 1)
        os.killpg(0, signal.SIGKILL)

    if os.environ.pop(SUPERVISED, None):
        threading.Thread(target=wait, daemon=True).start()
