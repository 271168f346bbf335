"""A service's pages."""

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from apps.metrics.sources import set_source
from tests.support.browser import screenshot
from tests.support.documents import gpus, service


def serious_findings(page):
    found = Axe().run(page).response["violations"]
    return [(each["id"], each["nodes"][0]["html"]) for each in found if each["impact"] in ("serious", "critical")]


def test_every_tab_of_a_service_shows_its_live_state_and_drift_can_be_held_and_adopted(live_server, visit, site):
    site.deploy(service() + service("starved", deployment=gpus(1)))
    site.wait_for()
    site.edit({"spec": {"replicas": 2}})
    page = visit(live_server.url, "editor", color_scheme="dark")
    expect(page.get_by_role("row").filter(has_text="starved")).to_contain_text("No node can take the pod")
    screenshot(page, "fleet-dark")
    page.get_by_label("Sync").select_option("drifted")
    expect(page.get_by_role("link", name="starved")).to_have_count(0)
    page.get_by_role("link", name="resnet").click()

    tabs = page.get_by_role("navigation", name="Service")
    for tab, text in [("Config", "deployment.image"), ("History", "Revision 1"), ("Pods", "SuccessfulCreate")]:
        tabs.get_by_role("link", name=tab).click()
        expect(page.get_by_role("cell").filter(has_text=text).first).to_be_visible()
        assert serious_findings(page) == []
        screenshot(page, f"service-{tab.lower()}")
    page.get_by_role("link", name="server").first.click()
    expect(page.get_by_role("link", name="Previous run")).to_be_visible()
    screenshot(page, "service-logs")

    tabs.get_by_role("link", name="Drift").click()
    page.get_by_role("button", name="Hold 2 hours").click()
    expect(page.locator("#drift")).to_contain_text("held by editor")
    page.set_viewport_size({"width": 390, "height": 800})
    assert page.evaluate("() => document.documentElement.scrollWidth") == 390
    screenshot(page, "service-drift-phone")
    page.get_by_role("button", name="Adopt").click()
    expect(page.locator("#state")).to_contain_text("Healthy")
    assert serious_findings(page) == []

    page.set_viewport_size({"width": 1360, "height": 900})
    page.goto(f"/{site.route('delete/')}")
    page.get_by_label("Type the service's name").fill("resnet")
    screenshot(page, "service-delete")
    page.get_by_role("button", name="Propose the deletion").click()
    expect(page.locator("#state")).to_contain_text("Applied")
    assert site.live() is None


def test_a_dead_cluster_and_prometheus_show_as_such_and_the_rest_of_the_page_works(
    live_server, visit, open_site, production, worker, cast
):
    site = open_site(production)
    set_source(actor=cast.admin, cluster=site.cluster, url=production.prometheus_url, scrape_interval=2)
    site.deploy(service())
    site.wait_for()
    page = visit(live_server.url, "viewer")
    production.stop_prometheus()
    production.stop_api_server()
    try:
        page.goto(f"/{site.route()}")
        expect(page.locator("[data-panel=requests]")).to_have_attribute("data-state", "error")
        expect(page.locator("#health")).to_contain_text("Last seen")
        expect(page.locator("#sync")).to_contain_text("Unknown")
        screenshot(page, "service-dead")
        page.get_by_role("link", name="Pods").click()
        expect(page.get_by_text("Pods and events cannot be read")).to_be_visible()
        page.get_by_role("link", name="Config").click()
        expect(page.get_by_role("heading", name="Document of revision 1")).to_be_visible()
        expect(page.get_by_role("link", name="Edit")).to_have_count(0)
    finally:
        production.start_api_server()
        production.start_prometheus()
