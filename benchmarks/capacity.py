"""How work spreads over workers, and how listeners fare beside a search. Everything stays on loopback."""

import io
import time
import wave
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import requests

from benchmarks.reconstruction import lengthened
from benchmarks.side_by_side import SAMPLES, Product, aist_folder, compare, job_seconds, scratch, seconds
from workers.audio.decoding import read_sound
from workers.motion.exports import npz_bytes

LISTENERS = 100
POST_EVERY = 3
POSTS = 8
HEARD_SECONDS = (3, 6, 9, 12)
"""A phone sends what it has heard of the song, up to the last of these."""
WORK = {
    "Ten-fold cross-validation": (
        "style",
        {"classifier": "rf", "folds": 10, "hold_out": "take", "segments": 4},
    ),
    "Search of 3,341 frames": ("reconstruction", {"recipe": "paper", "clip": "short"}),
    "Search of 12,000 frames": ("reconstruction", {"recipe": "paper", "clip": "long"}),
}


def filled_product() -> Product:
    product = Product()
    product.json("import_clips", aist_folder(), "--dataset", "style")
    folder = scratch()
    for name, frames in (("short", 3341), ("long", 12_000)):
        (folder / f"{name}.npz").write_bytes(npz_bytes(lengthened("solo_mediapipe.csv", frames)))
    product.json("import_clips", folder, "--dataset", "reconstruction")
    return product


def queue(product: Product, kind: str, options: dict[str, Any]) -> str:
    (dataset,) = product.api("GET", f"datasets/?name={kind}")["results"]
    run = product.api("POST", "runs/", json={"dataset": dataset["id"], "kind": kind, "options": options})
    return f"runs/{run['id']}/"


def time_work(workers: int) -> dict[str, float]:
    product = filled_product().serve(workers)

    def run(kind: str, options: dict[str, Any]) -> float:
        return job_seconds(product.finished(queue(product, kind, options), 3600, poll=1))

    times = {name: run(*work) for name, work in WORK.items()}
    product.stop()
    return times


def recordings() -> list[bytes]:
    sound, files = read_sound(min((SAMPLES / "music" / "tango").iterdir())), []
    for length in HEARD_SECONDS:
        file = io.BytesIO()
        with wave.open(file, "wb") as writer:
            writer.setparams((1, 2, sound.rate, 0, "NONE", ""))
            writer.writeframes(
                (sound.samples[: length * sound.rate].clip(-1, 1) * 32767).astype("<i2").tobytes()
            )
        files.append(file.getvalue())
    return files


def ballroom(address: str) -> tuple[float, int]:
    """The 95th-percentile latency in seconds, and how many requests failed."""
    files, start = recordings(), time.monotonic() + 1

    def listen(number: int) -> list[tuple[float, bool]]:
        outcomes = []
        with requests.Session() as phone:
            for post in range(POSTS):
                due = start + POST_EVERY * (post + number / LISTENERS)
                time.sleep(max(due - time.monotonic(), 0))
                file = files[min(post, len(files) - 1)]
                response = phone.post(address, files={"file": ("heard.wav", file)}, timeout=60)
                outcomes.append((time.monotonic() - due, response.ok))
        return outcomes

    with ThreadPoolExecutor(LISTENERS) as phones:
        latencies, fine = zip(
            *(post for posts in phones.map(listen, range(LISTENERS)) for post in posts), strict=True
        )
    return float(np.percentile(latencies, 95)), fine.count(False)


def time_listeners() -> None:
    product = filled_product().serve(workers=2)
    (model,) = product.api("GET", "models/?medium=audio")["results"]
    path = product.api("POST", f"models/{model['id']}/publish/", json={"published": True})["public_path"]
    address = f"{product.url}/api/v1{path}"
    idle, idle_errors = ballroom(address)
    searches = [
        queue(product, "reconstruction", {"recipe": "paper", "clip": "long", "seed": seed})
        for seed in range(4)
    ]
    time.sleep(5)
    busy, busy_errors = ballroom(address)
    assert product.api("GET", searches[-1])["status"] != "done", "the searches ended too soon"
    compare(
        f"{LISTENERS} listeners beside a search, 95th percentile",
        busy,
        idle,
        "idle server",
        "floor: within 3 times",
    )
    print(f"Errors: {busy_errors} beside the search and {idle_errors} when idle, of {LISTENERS * POSTS} each")

    for search in searches:
        product.api("POST", f"{search}cancel/")
    time.sleep(3)
    longest, count = recordings()[-1], 400
    with ThreadPoolExecutor(4) as phones:
        took = seconds(
            lambda: list(
                phones.map(
                    lambda _: requests.post(
                        address, files={"file": ("heard.wav", longest)}, timeout=60
                    ).raise_for_status(),
                    range(count),
                )
            )
        )
    print(f"One web process answers {count / took:.0f} posts of {HEARD_SECONDS[-1]} s a second")
    product.stop()


def main() -> None:
    time_listeners()
    one, two = time_work(1), time_work(2)
    for name in WORK:
        compare(f"{name} on two workers", two[name], one[name], "one worker", "floor: 1.7 times as fast")


if __name__ == "__main__":
    main()
