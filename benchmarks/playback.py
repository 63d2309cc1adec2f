"""How soon a capture's pages show the dancer in Chromium, what they weigh and how long they hold it up."""

from dataclasses import replace
from statistics import median
from typing import Any

import numpy as np

from benchmarks.reconstruction import LONG_FRAMES, lengthened
from benchmarks.side_by_side import Product, scratch
from tests.support.browser import open_page
from workers.motion.exports import npz_bytes

BROADBAND = {"offline": False, "latency": 20, "downloadThroughput": 20e6 / 8, "uploadThroughput": -1}
SMALL_SEARCH = ["--set=repeats=1", "--set=population=4", "--set=generations=2", "--set=max_mixtures=8"]
WATCH = """
window.longTasks = [];
new PerformanceObserver((list) => longTasks.push(...list.getEntries().map((task) => task.duration)))
  .observe({ type: "longtask" });
const note = () => (window.shownAt ??= performance.now());
addEventListener("loadeddata", () => requestAnimationFrame(note), true);
"""
FIGURES = """() => [
  shownAt,
  performance.getEntries().reduce((bytes, entry) => bytes + (entry.transferSize ?? 0), 0) / 1000,
  Math.max(0, ...longTasks),
  longTasks.reduce((sum, duration) => sum + duration, 0),
]"""


def add_capture(product: Product, frames: int) -> dict[str, str]:
    """A tracked dance with an arm lost every minute. Returns its pages."""
    motion, dataset = lengthened("solo_mediapipe.csv", frames), f"--dataset={frames}"
    lost = np.zeros((*motion.positions.shape[:2], 1), bool)
    lost[np.arange(frames) % 1500 > 1480, 13:22:2] = True
    path = scratch() / f"{frames}.npz"
    path.write_bytes(npz_bytes(replace(motion, positions=np.where(lost, np.nan, motion.positions))))
    product.json("import_clips", path, dataset)
    restoration = product.json("run_experiment", "restoration", dataset, "--set=rehearsals=1")
    reconstruction = product.json("run_experiment", "reconstruction", dataset, *SMALL_SEARCH)
    (clip,) = (clip for clip in product.api("GET", "clips/")["results"] if clip["name"] == path.stem)
    return {
        "clip": f"/clips/{clip['id']}/",
        "restoration": f"/runs/{restoration['run']}/",
        "reconstruction": f"/runs/{reconstruction['run']}/",
    }


def visit(page: Any, address: str) -> list[float]:
    page.goto(address)
    page.wait_for_function("() => window.shownAt")
    for plot in page.locator("dance-plot").all():
        plot.locator(".main-svg").first.wait_for()
    page.wait_for_timeout(1500)
    return page.evaluate(FIGURES)


def measure(link: str, addresses: dict[str, str]) -> None:
    """The median of three visits at 20 Mbit/s, after one that caches the scripts."""
    with open_page() as page:
        page.add_init_script(WATCH)
        page.goto(link)
        network = page.context.new_cdp_session(page)
        network.send("Network.enable")
        network.send("Network.emulateNetworkConditions", BROADBAND)
        for name, address in addresses.items():
            _, *visits = (visit(page, address) for _ in range(4))
            shown, weight, longest, total = map(median, zip(*visits, strict=True))
            print(
                f"{name}: first picture {shown:.0f} ms, {weight:,.0f} kB, "
                f"long tasks {total:.0f} ms in all and {longest:.0f} ms at most",
                flush=True,
            )


def main() -> None:
    product = Product().serve()
    addresses = {
        f"{frames:,} frames, {name}": product.url + path
        for frames in (LONG_FRAMES // 10, LONG_FRAMES)
        for name, path in add_capture(product, frames).items()
    }
    measure(product.link, addresses)


if __name__ == "__main__":
    main()
