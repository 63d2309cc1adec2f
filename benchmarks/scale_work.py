"""The part of `scale` that does each kind of long work, by command and through the API and the queue."""

import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any

import psutil

from benchmarks.side_by_side import Product

IMPORTS = {"Clips": "clips.zip", "Songs": "songs.zip", "Capture": "capture.npz", "Evening": "evening.wav"}
RUNS = {"style": "Clips", "music": "Songs", "restoration": "Capture", "reconstruction": "Capture"}
TRAINED = ("style", "music")
CLASSIFIED = ("capture.npz", "evening.wav")
PRINT_PEAK = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""
"""Starts a command from a small process, since a child's peak memory starts from its parent's size."""


def figure(took: float, peak: int) -> str:
    return f"{took:.1f} s, {peak / 2**20:,.0f} MB"


def by_command(site: Product, inputs: Path) -> dict[str, str]:
    def measure(*arguments: object) -> str:
        start = time.perf_counter()
        command = [sys.executable, "-S", "-c", PRINT_PEAK, *site.program, *map(str, arguments)]
        printed = subprocess.run(command, env=site.environment, capture_output=True, check=True).stdout
        return figure(time.perf_counter() - start, int(printed.split()[-1]) * 1024)

    figures = {}
    for dataset, file in IMPORTS.items():
        figures[f"Import {file}"] = measure("import_clips", inputs / file, "--dataset", dataset)
    for kind, dataset in RUNS.items():
        figures[f"Run {kind}"] = measure("run_experiment", kind, "--dataset", dataset)
        if kind in TRAINED:
            figures[f"Train on {kind}"] = measure("train_model", latest_run(site))
    for file in CLASSIFIED:
        figures[f"Classify {file}"] = measure("predict", inputs / file)
    return figures | {"Back up": measure("backup", site.folder / "backup.zip")}


def latest_run(site: Product) -> int:
    script = "from apps.experiments.models import Run; print(Run.objects.first().pk)"
    return int(site.command("shell", "--verbosity", 0, "--command", script).stdout)


@contextmanager
def memory_readings(processes: list[psutil.Process]) -> Iterator[list[int]]:
    readings, done = [0], threading.Event()

    def watch() -> None:
        while not done.wait(0.02):
            with suppress(psutil.NoSuchProcess):
                readings.append(max(process.memory_info().rss for process in processes))

    threading.Thread(target=watch, daemon=True).start()
    yield readings
    done.set()


def by_job(site: Product, path: str, file: Path | None = None, **data: Any) -> str:
    """On a newly started server, since a process keeps memory that it once needed."""
    files = {"file": (file.name, file.read_bytes())} if file else None
    with memory_readings(site.serve(workers=2).descendants()) as readings:
        sent = datetime.now(UTC)
        queued = site.api("POST", path, data=data, files=files)
        job = site.finished(f"{path}{queued['id']}/", seconds=3600, poll=0.5)
    site.stop()
    return figure((datetime.fromisoformat(job["finished_at"]) - sent).total_seconds(), max(readings))


def by_api(site: Product, inputs: Path) -> dict[str, str]:
    measure = partial(by_job, site)
    site.serve()
    datasets = {name: site.api("POST", "datasets/", json={"name": name})["id"] for name in IMPORTS}
    site.stop()
    figures = {}
    for dataset, file in IMPORTS.items():
        figures[f"Import {file}"] = measure("uploads/", dataset=datasets[dataset], file=inputs / file)
    for kind, dataset in RUNS.items():
        figures[f"Run {kind}"] = measure("runs/", dataset=datasets[dataset], kind=kind)
        if kind in TRAINED:
            figures[f"Train on {kind}"] = measure("trainings/", run=latest_run(site), model_name=dataset)
    for file in CLASSIFIED:
        figures[f"Classify {file}"] = measure("predictions/", file=inputs / file)
    return figures
