"""Each feature through each interface, at the usual size and at ten times it, on synthetic data."""

import json

from benchmarks.scale_browser import in_browser
from benchmarks.scale_inputs import write_inputs
from benchmarks.scale_work import by_api, by_command, by_job
from benchmarks.side_by_side import Product

RUNS, FEEDBACK = 100, 10_000


def at_size(size: int) -> dict[str, dict[str, str]]:
    site, inputs = Product(), write_inputs(size)
    commands, jobs = by_command(Product(), inputs), by_api(site, inputs)
    script = f"from benchmarks.scale_pages import main; main({RUNS * size}, {FEEDBACK * size})"
    finished = site.command("shell", "--verbosity", 0, "--command", script)
    assert finished.returncode == 0, finished.stderr
    pages = json.loads(finished.stdout)
    jobs["Retrain on the feedback"] = by_job(site, "retrainings/", model=pages["model"])
    drawn = in_browser(site.serve(), pages["drawn"])
    site.stop()
    return {"Command": commands, "API": jobs, "Server": pages["figures"], "Chromium": drawn}


def main() -> None:
    usual, tenfold = at_size(1), at_size(10)
    for interface, figures in usual.items():
        print(f"\n| {interface} | Usual size | Ten times |\n|---|---|---|")
        for name, figure in figures.items():
            print(f"| {name} | {figure} | {tenfold[interface][name]} |")


if __name__ == "__main__":
    main()
