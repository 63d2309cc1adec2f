"""What every page owes its readers."""

from axe_playwright_python.sync_playwright import Axe

PHONE = {"width": 390, "height": 800}
AXE = Axe()
FITS = "() => document.documentElement.scrollWidth <= innerWidth"
SETTLED = "() => !document.getAnimations().some((each) => each instanceof CSSTransition)"


def run_axe(page, **options):
    page.wait_for_function(SETTLED)  # the admin's links fade from one theme's colour to the other's
    found = AXE.run(page, options={"resultTypes": ["violations"], **options}).response["violations"]
    serious = [
        (violation["id"], [node["html"] for node in violation["nodes"]])
        for violation in found
        if violation["impact"] in ("serious", "critical")
    ]
    assert not serious, f"{page.url}: {serious}"


def check_page(page):
    """Axe finds nothing serious in it as it stands, nor on a phone in the dark, and it fits that phone."""
    for plot in page.locator("dance-plot:visible").all():
        plot.locator(".main-svg").first.wait_for()
    run_axe(page)

    size = page.viewport_size
    page.set_viewport_size(PHONE)
    page.emulate_media(color_scheme="dark")
    page.wait_for_function(FITS, timeout=10_000)  # plots take a moment to shrink
    run_axe(page, runOnly=["color-contrast", "scrollable-region-focusable"])
    page.emulate_media(color_scheme="null")
    page.set_viewport_size(size)
