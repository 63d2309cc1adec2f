"""Reading a file with a native library, so that its crashing, hanging or running wild costs that file alone.

Each call is made in a process of its own. Those are forked from a small server, which is this module run as
a program: forking the caller is unsafe once it has threads, and starting Python for each file is slow.
"""

import atexit
import gc
import os
import pickle
import resource
import select
import signal
import subprocess
import sys
import traceback
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any, NoReturn, TypeVar

from workers.errors import NO_MEMORY, InputError, MachineError
from workers.limits import GIGABYTE
from workers.types import Progress, ignore_progress

Result = TypeVar("Result")

# What one call may use: a fixed amount, and more for each byte of the file. Real files need far less.
PROCESSOR_SECONDS = 30, 5e-6
MEMORY_BYTES = 2 * GIGABYTE, 200
PROGRESS_SECONDS = 0.5

_idle_servers: list[subprocess.Popen[bytes]] = []


def read_isolated(
    read: Callable[[Path], Result], path: Path, crashed: str, progress: Progress = ignore_progress
) -> Result:
    """What `read(path)` returns or raises. If it crashes or never ends, an `InputError` that says `crashed`.

    `read` is a function of a module, or a `partial` of one. The server imports that module once, so it should
    import little. `progress` is called while waiting, so that the work can be cancelled.
    """
    with NamedTemporaryFile() as answer:
        status = _ask((read, path.absolute(), Path(answer.name)), progress)
        if status == -signal.SIGKILL:  # how the system takes memory back
            raise MachineError(NO_MEMORY)
        if status:
            raise InputError(crashed)
        if not os.fstat(answer.fileno()).st_size:
            raise MachineError("There was no room for temporary files; free some and try again.")
        result, error = pickle.load(answer)
    if error:
        raise error
    return result


def _ask(request: tuple[Any, ...], progress: Progress) -> int:
    """The exit status of the process that served the request. Each thread has a server to itself."""
    server = _idle_server()
    assert server.stdin
    assert server.stdout
    try:
        server.stdin.write(pickle.dumps(request))
        watch = select.poll()
        watch.register(server.stdout, select.POLLIN)
        while not watch.poll(1000 * PROGRESS_SECONDS):
            progress(0)
        if not (status := server.stdout.read(64)):
            raise MachineError("The process that reads this kind of file stopped; try again.")
    except BaseException:
        _stop(server)
        raise
    _idle_servers.append(server)
    return int(status)


def _idle_server() -> subprocess.Popen[bytes]:
    with suppress(IndexError):
        while (server := _idle_servers.pop()).poll() is not None:
            _stop(server)
        return server
    return subprocess.Popen(
        [sys.executable, "-P", "-m", __name__],
        bufsize=0,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "OPENBLAS_NUM_THREADS": "1"},
        process_group=0,
    )


def _stop(server: subprocess.Popen[bytes]) -> None:
    with server:
        if server.poll() is None:
            os.killpg(server.pid, signal.SIGKILL)


@atexit.register
def _stop_idle_servers() -> None:
    while _idle_servers:
        _stop(_idle_servers.pop())


def _serve() -> None:
    """Until the caller has gone, which closes the input."""
    with suppress(EOFError, BrokenPipeError):
        while True:
            request = pickle.load(sys.stdin.buffer)
            gc.freeze()  # or the child's collector would copy every page that it shares with us
            child = os.fork() or _answer(*request)
            os.write(1, b"%d" % os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))


def _answer(read: Callable[[Path], Any], path: Path, answer: Path) -> NoReturn:
    """Leaves without freeing anything, which is slow and is where some libraries crash."""
    try:
        for stream in (1, 2):  # libraries print their complaints
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
        try:
            _limit_resources(path.stat().st_size)
            outcome: tuple[Any, Exception | None] = read(path), None
        except Exception as error:
            error.add_note(traceback.format_exc())
            outcome = None, error
        with answer.open("r+b") as file:
            pickle.dump(outcome, file, pickle.HIGHEST_PROTOCOL)
    except OSError:
        os.truncate(answer, 0)
    except BaseException:
        os._exit(1)
    finally:
        os._exit(0)


def _limit_resources(size: int) -> None:
    allowances = {resource.RLIMIT_CORE: (0, 0), resource.RLIMIT_CPU: PROCESSOR_SECONDS}
    if sys.platform == "linux":  # macOS does not enforce it
        allowances[resource.RLIMIT_DATA] = MEMORY_BYTES
    for kind, (fixed, each_byte) in allowances.items():
        soft, hard = resource.getrlimit(kind)
        allowed = int(fixed + each_byte * size)
        resource.setrlimit(kind, (allowed if soft == resource.RLIM_INFINITY else min(allowed, soft), hard))


os.register_at_fork(after_in_child=_idle_servers.clear)  # they answer to the parent

if __name__ == "__main__":
    _serve()
