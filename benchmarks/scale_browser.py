"""The part of `scale` that opens pages in Chromium, each with an empty cache."""

import time

from benchmarks.side_by_side import Product
from tests.support.browser import open_page

NOTE_PAUSES = """
    window.pauses = [0];
    new PerformanceObserver((tasks) => pauses.push(...tasks.getEntries().map((task) => task.duration)))
        .observe({ type: "longtask" });
"""
ALL_DRAWN = """() =>
    [...document.querySelectorAll("dance-plot")]
        .every((plot) => !plot.checkVisibility() || plot.querySelector(".main-svg")) &&
    [...document.querySelectorAll("dance-player")].every((player) => player.stage)
"""
WEIGHT = "performance.getEntries().reduce((sum, entry) => sum + (entry.transferSize ?? 0), 0)"
SLOWEST_FRAME = """async () => {
    document.querySelector("dance-player")?.play();
    let slowest = 0;
    for (let frame = 0, before = await new Promise(requestAnimationFrame); frame < 60; frame++) {
        const now = await new Promise(requestAnimationFrame);
        [slowest, before] = [Math.max(slowest, now - before), now];
    }
    return slowest;
}"""


def in_browser(site: Product, addresses: dict[str, str]) -> dict[str, str]:
    figures = {}
    with open_page() as page:
        page.goto(site.link)
        page.add_init_script(NOTE_PAUSES)
        page.route("**/never", lambda route: route.abort())  # any route turns the cache off
        for name, address in addresses.items():
            start = time.perf_counter()
            page.goto(site.url + address)
            page.wait_for_function(ALL_DRAWN)
            took = time.perf_counter() - start
            page.wait_for_timeout(1000)
            pause, frame = page.evaluate("Math.max(...pauses)"), page.evaluate(SLOWEST_FRAME)
            weight = page.evaluate(WEIGHT) / 10**6
            figures[name] = f"{took:.1f} s, {weight:.1f} MB, {pause:,.0f} ms, {frame:.0f} ms"
    return figures
