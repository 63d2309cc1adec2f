"""Every feature on 20 minutes of capture: `python -m benchmarks.long_captures [commands|server|python]...`.

The files are synthetic: passages of a real capture at varied tempos, with drifting angles and more fingers.
Each figure is the processor time of all processes, and the peak memory of the largest.
"""

import os
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import orjson
import requests
from scipy.interpolate import CubicSpline

from benchmarks.scale_work import memory_readings
from benchmarks.side_by_side import SAMPLES, Product, scratch
from workers.types import FloatArray

FRAMES, JOINTS, FPS, GAPS = int(os.environ.get("FRAMES", 150_000)), 60, 120, 40
LIMBS = ("lShldr", "rShldr", "lThigh", "rThigh")
NAMES = ("first", "second", "gaps")
MEASURED = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_utime + used.ru_stime, used.ru_maxrss * 1024)
"""
"""Starts a command from a small process, since a child's peak memory starts from its parent's size."""


def wandering(random: np.random.Generator, seconds: float, *shape: int) -> CubicSpline:
    """Noise with a deviation of about 1, by frame, that changes over so many seconds."""
    knots = np.arange(0, FRAMES + 2 * seconds * FPS, seconds * FPS)
    return CubicSpline(knots, random.normal(size=(len(knots), *shape)))


def source() -> tuple[str, list[str], FloatArray]:
    """The hierarchy, the joint that each channel belongs to, and the channels' values."""
    hierarchy, _, motion = (SAMPLES / "long_captures" / "cmu_indian.bvh").read_text().partition("MOTION")
    values = np.unwrap(np.loadtxt(motion.strip().splitlines()[3:]), period=360, axis=0)
    lines, owners, columns = [], [], []
    spare, taken, joint = JOINTS - hierarchy.count("CHANNELS"), 0, ""
    for line in hierarchy.splitlines():
        lines.append(line)
        match line.split():
            case ["ROOT" | "JOINT", name]:
                joint = name
            case ["CHANNELS", count, *_]:
                columns += range(taken, taken := taken + int(count))
                owners += [joint] * int(count)
                if joint in ("lHand", "rHand"):
                    added = spare // 2 + spare % 2 * (joint[0] == "l")
                    bone = "JOINT {}\n{{\nOFFSET 1 0 0.3\nCHANNELS 3 Zrotation Xrotation Yrotation"
                    lines += [bone.format(f"{joint[0]}Digit{number}") for number in range(added)]
                    lines += ["End Site\n{\nOFFSET 1 0 0\n}", *"}" * added]
                    columns += [*range(taken - 3, taken)] * added
                    owners += ["digit"] * 3 * added
    sizes = np.where(np.array(owners) == "digit", 0.2, 1)
    return "\n".join(lines), owners, values[:, columns] * sizes


def write_capture(path: Path, dancer: int, gaps: int = 0) -> None:
    """All dancers go through the same passages, each in her own time and manner."""
    hierarchy, owners, values = source()
    choreography, own = np.random.default_rng(0), np.random.default_rng([1, dancer])
    ends = choreography.integers(len(values) - 1, size=FRAMES // FPS)
    durations = np.abs(np.diff(ends, prepend=0)) * choreography.uniform(0.8, 1.25, len(ends)) + 1
    lateness, manner = wandering(own, 20), wandering(own, 3, values.shape[1])
    spread = np.minimum(0.15 * values.std(axis=0), 4)
    hidden = np.zeros((FRAMES, len(owners)), bool)
    for number, start in enumerate(np.linspace(0, FRAMES, gaps + 2)[1:-1].astype(int)):
        hidden[start : start + FPS, np.equal(owners, LIMBS[number % len(LIMBS)])] = True
    with path.open("wb") as file:
        file.write(f"{hierarchy}\nMOTION\nFrames: {FRAMES}\nFrame Time: {1 / FPS:.7f}\n".encode())
        for frames in np.array_split(np.arange(FRAMES), FRAMES // 5000 + 1):
            at = np.interp(frames + 0.3 * FPS * lateness(frames), durations.cumsum() - durations[0], ends)
            whole, share = at.astype(int), (at % 1)[:, None]
            rows = (1 - share) * values[whole] + share * values[whole + 1] + spread * manner(frames)
            rows = np.where(hidden[frames], np.nan, rows.round(4))
            text = orjson.dumps(np.ascontiguousarray(rows), option=orjson.OPT_SERIALIZE_NUMPY)[2:-2]
            file.write(text.replace(b"],[", b"\n").replace(b",", b" ").replace(b"null", b"nan") + b"\n")


def show(title: str, seconds: float, peak: float) -> None:
    print(f"{title}: {seconds:.1f} s, {peak / 2**20:,.0f} MB", flush=True)


def measure(title: str, site: Product, *command: object) -> None:
    measured = [sys.executable, "-S", "-c", MEASURED, *map(str, command)]
    finished = subprocess.run(measured, env=site.environment, capture_output=True, text=True)
    assert not finished.returncode, finished.stderr
    show(title, *map(float, finished.stdout.split()))


def by_command(site: Product, folder: Path) -> None:
    run, first = ("run_experiment", "--dataset=Long"), "--set=clip=first"
    commands: dict[str, tuple[object, ...]] = {
        "Import one": ("import_clips", folder / "first.bvh", "--dataset=Another"),
        "Compare": (*run, "comparison", first, "--set=other=second"),
        "Restore": (*run, "restoration", "--set=clip=gaps"),
        "Motifs": (*run, "motifs", first),
        "Search": ("search_movement", folder / "second.bvh", "--dataset=Another", "--start=60", "--stop=64"),
        "Classify": ("predict", folder / "first.bvh"),
    }
    for title, arguments in commands.items():
        measure(f"{title}, by command", site, *site.program, *arguments)


def by_python(site: Product, folder: Path) -> None:
    first, second, gaps = (f"dancesite.read_motion({str(folder / f'{name}.bvh')!r})" for name in NAMES)
    for title, call in {"Compare": f"compare({first}, {second})", "Restore": f"restore({gaps})"}.items():
        measure(
            f"Read and {title.lower()}, in Python",
            site,
            sys.executable,
            "-c",
            f"import dancesite; dancesite.{call}",
        )


def by_server(site: Product, folder: Path) -> None:
    def served(title: str, work: Callable[[requests.Session], object]) -> None:
        """On a newly started server, since a process keeps memory that it once needed."""
        processes, browser = site.serve(workers=2).descendants(), requests.Session()
        browser.headers["Authorization"] = f"Token {site.token}"
        browser.get(site.link, timeout=60)
        before = sum(sum(process.cpu_times()[:2]) for process in processes)
        with memory_readings(processes) as readings:
            work(browser)
        show(title, sum(sum(process.cpu_times()[:2]) for process in processes) - before, max(readings))
        site.stop()

    def fetch(browser: requests.Session, *paths: str) -> None:
        for path in paths:
            with browser.get(site.url + path, stream=True, timeout=600, allow_redirects=False) as response:
                assert response.status_code == 200, path
                sum(map(len, response.iter_content(2**20)))

    def eight(*paths: str) -> Callable[[requests.Session], object]:
        return lambda browser: list(ThreadPoolExecutor(8).map(lambda _: fetch(browser, *paths), range(8)))

    def run(kind: str, **options: str) -> None:
        queued = site.api(
            "POST", "runs/", json={"dataset": clip["dataset"], "kind": kind, "options": options}
        )
        runs.append(site.finished(f"runs/{queued['id']}/", seconds=3600, poll=2)["id"])

    runs: list[int] = []
    clip = next(each for each in site.serve().api("GET", "clips/")["results"] if each["name"] == "gaps")
    site.stop()
    page = f"/clips/{clip['id']}"
    served(
        "The clip's page, eight at once",
        eight(f"{page}/", f"{page}/motion.json", f"{page}/motion.json?window=9"),
    )
    served("Compare, by API", lambda _: run("comparison", clip="first", other="second"))
    served("Restore, by API", lambda _: run("restoration", clip="gaps"))
    result = f"/runs/{runs[-1]}"
    served("The result's page, eight at once", eight(f"{result}/", f"{result}/motion.json"))
    served("Export as CSV", lambda browser: fetch(browser, f"{page}/motion.csv"))
    served("Export as BVH", lambda browser: fetch(browser, f"{result}/files/restored.bvh"))
    served("Deposit", lambda browser: fetch(browser, f"/api/v1{page}/deposit/"))


def main() -> None:
    site, folder = Product(), scratch()
    for dancer, name in enumerate(NAMES):
        write_capture(folder / f"{name}.bvh", dancer, GAPS * (name == "gaps"))
    site.json("import_clips", folder, "--dataset=Long")
    interfaces = {"commands": by_command, "server": by_server, "python": by_python}
    for name in sys.argv[1:] or interfaces:
        interfaces[name](site, folder)


if __name__ == "__main__":
    main()
