"""What every page owes its readers."""

from axe_playwright_python.sync_playwright import Axe

PHONE = {"width": 390, "height": 800}
AXE = Axe()
FITS = "() => document.documentElement.scrollWidth <= innerWidth"


def check_page(page):
    """Axe finds nothing serious in it as it stands, and it fits a phone."""
    for plot in page.locator("dance-plot").all():
        plot.locator(".main-svg").first.wait_for()
    serious = [
        (violation["id"], [node["html"] for node in violation["nodes"]])
        for violation in AXE.run(page).response["violations"]
        if violation["impact"] in ("serious", "critical")
    ]
    assert serious == [], page.url

    size = page.viewport_size
    page.set_viewport_size(PHONE)
    page.wait_for_function(FITS, timeout=10_000)  # plots take a moment to shrink
    page.set_viewport_size(size)
