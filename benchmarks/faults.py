"""Fifty random faults on each set-up while uploads and runs go on, then a full disk.

Nothing may be lost or doubled, and every run must give the numbers of an undisturbed one.
"""

import os
import random
import subprocess
import time
from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack, suppress
from typing import Any

import psutil
import requests

from benchmarks.side_by_side import Product
from tests.support.files import dance_file, dance_files, zipped
from tests.support.services import PostgreSQL, Redis, wait_for

FAULTS = 50
WORKERS = 2
CLIPS_PER_UPLOAD = 40
OPTIONS = {"recipe": "paper", "classifier": "rf", "segments": 20}


class Trial:
    def __init__(self, product: Product) -> None:
        self.product = product.serve(WORKERS)
        self.takes = product.upload("Takes", zipped(dance_files(3, 3, 3)))["dataset"]
        self.inbox = product.api("POST", "datasets/", json={"name": "Inbox"})["id"]
        self.runs: list[str] = []
        self.uploads: list[str] = []
        self.offered = 0
        self.start_run()
        self.undisturbed = self.numbers(self.runs.pop())

    def start_run(self) -> None:
        run = self.product.api(
            "POST", "runs/", json={"dataset": self.takes, "kind": "style", "options": OPTIONS}
        )
        self.runs.append(f"runs/{run['id']}/")

    def offer_upload(self) -> requests.Response:
        self.offered += 1
        clips = {
            f"{self.offered}-{n}.npz": dance_file(dancer=self.offered, choreography=n)
            for n in range(CLIPS_PER_UPLOAD)
        }
        files = {"file": ("clips.zip", zipped(clips))}
        response = self.product.request("POST", "uploads/", data={"dataset": self.inbox}, files=files)
        if response.ok:
            self.uploads.append(f"uploads/{response.json()['id']}/")
        return response

    def keep_busy(self) -> None:
        if self.product.api("GET", "runs/?status=queued")["count"] == 0:
            self.start_run()
        self.offer_upload()

    def is_healthy(self) -> bool:
        with suppress(requests.ConnectionError):
            return requests.get(f"{self.product.url}/healthz", timeout=30).ok
        return False

    def kill_worker(self) -> None:
        random.choice(wait_for(self.product.workers)).kill()

    def kill_everything(self) -> None:
        for process in [psutil.Process(self.product.process.pid), *self.product.descendants()]:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        self.product.process.wait()
        time.sleep(0.3)
        self.product.serve(WORKERS)

    def numbers(self, run: str) -> Any:
        self.product.finished(run, 600)
        return self.product.api("GET", f"{run}files/result.json")

    def verify(self) -> str:
        for upload in self.uploads:
            result = self.product.finished(upload, 600)["result"]
            assert (result["imported"], result["duplicates"], result["failed"]) == (CLIPS_PER_UPLOAD, 0, 0), (
                result
            )
        clips = self.product.api("GET", f"clips/?dataset={self.inbox}")["count"]
        assert clips == len(self.uploads) * CLIPS_PER_UPLOAD, clips
        assert all(self.numbers(run) == self.undisturbed for run in self.runs)
        self.product.stop()
        kept = f"{len(self.uploads)} accepted uploads gave {clips} clips, each once"
        return f"{kept}; {len(self.runs)} runs gave the undisturbed numbers"


def random_faults(name: str, product: Product, more: dict[str, Callable[[], object]]) -> None:
    trial = Trial(product)
    faults = {"worker killed": trial.kill_worker, "whole server killed": trial.kill_everything} | more
    chosen = random.choices(list(faults), [4, *[1] * (len(faults) - 1)], k=FAULTS)
    for fault in chosen:
        wait_for(trial.is_healthy)
        trial.keep_busy()
        time.sleep(random.uniform(0, 2))
        faults[fault]()
    wait_for(trial.is_healthy)
    print(f"{name}: {dict(Counter(chosen))}; {trial.verify()}", flush=True)


def full_disk(name: str, product: Product) -> None:
    """The data folder is a small file system in memory, which takes root to mount."""
    disk = product.folder / "data"
    disk.mkdir()
    if os.geteuid() or subprocess.run(["mount", "-t", "tmpfs", "-o", "size=64m", "none", disk]).returncode:
        print(f"{name}, full disk: not measured, since no file system could be mounted")
        return
    try:
        trial = Trial(product)
        trial.keep_busy()
        with suppress(OSError), (disk / "filler").open("wb", buffering=0) as filler:
            while True:
                filler.write(bytes(2**12))
        refused = trial.offer_upload().status_code
        time.sleep(8)
        (disk / "filler").unlink()
        wait_for(trial.is_healthy)
        failed = [job for job in trial.uploads + trial.runs if product.api("GET", job)["status"] == "failed"]
        reasons = {product.api("GET", job)["error"] for job in failed}
        for job in failed:
            product.api("POST", f"{job}retry/")
        print(
            f"{name}, full disk: a new upload got {refused}; {len(failed)} jobs were retried {reasons or ''}"
        )
        print(f"  {trial.verify()}", flush=True)
    finally:
        product.stop()
        subprocess.run(["umount", "--lazy", disk], check=True)


def main() -> None:
    random.seed(0)
    quick = {"DANCESITE_HEARTBEAT_TIMEOUT": "5"}
    random_faults("One machine", Product(**quick), {})
    full_disk("One machine", Product(**quick))
    with ExitStack() as stack:
        redis, postgresql = Redis(), PostgreSQL()
        redis.start()
        stack.callback(redis.stop)
        postgresql.start()
        stack.callback(postgresql.remove)

        def lab() -> Product:
            return Product(REDIS_URL=redis.url, DATABASE_URL=postgresql.new_database(), **quick)

        restarts = {"Redis restarted empty": redis.restart, "PostgreSQL crashed": postgresql.restart}
        random_faults("Redis and PostgreSQL", lab(), restarts)
        full_disk("Redis and PostgreSQL", lab())


if __name__ == "__main__":
    main()
