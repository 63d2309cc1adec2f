"""A newcomer tries the demo, and looks around."""

from playwright.sync_api import expect

from apps.experiments.experiment import kinds
from tests.support.accessibility import check_page

OTHER_PAGES = ["Datasets", "Models", "Queues", "Account"]


def test_the_demo_fills_the_dashboard_with_every_method(page, server):
    page.goto(server.link)
    page.get_by_role("button", name="Try the demo").click()
    all_runs = page.get_by_role("link", name="All runs")
    before_reloading = all_runs.element_handle()
    all_runs.focus()
    before_reloading.wait_for_element_state("hidden")
    expect(all_runs).to_be_focused()
    for name in OTHER_PAGES:
        page.get_by_role("link", name=name, exact=True).click()
        check_page(page)
    page.get_by_role("link", name="API", exact=True).click()
    page.get_by_role("heading", name="runs").click()
    expect(page.get_by_text("/api/v1/runs/{id}/clone")).to_be_visible()
    check_page(page)

    page.get_by_role("link", name="← Dancesite").click()
    results = page.get_by_role("region", name="Runs").locator("strong")
    expect(results).to_have_count(len(kinds()) + 1, timeout=180_000)  # both style recipes
    expect(results.filter(has_text="right, answering")).to_have_count(1)
    expect(results.filter(has_text="points filled")).to_have_text("60 points filled")
    expect(page.locator(".cards").get_by_text("Synthetic", exact=True)).to_have_count(2)
    expect(page.locator(".latest .answer")).to_be_visible()
    check_page(page)
