"""A service's pages."""

from playwright.sync_api import expect

from apps.metrics.sources import set_source
from tests.support.browser import review, screenshot
from tests.support.documents import approve, gpus, propose, service


def test_every_tab_of_a_service_shows_its_live_state_and_drift_can_be_adopted(live_server, visit, site):
    site.deploy(service(routing={"ingress": {"host": "resnet.example.com"}}) + service("starved", deployment=gpus(99)))
    site.wait_for()
    site.edit({"spec": {"replicas": 2}})
    page = visit(live_server.url, "editor", color_scheme="dark", permissions=["clipboard-read", "clipboard-write"])
    page.goto(f"/{site.route('pods/', 'starved')}")
    expect(page.locator("#health")).to_contain_text("No node can take the pod")
    expect(page.get_by_role("region", name="Pods")).to_contain_text("nodes are available")
    review(page, "service-pending")

    page.goto(f"/{site.route()}")
    expect(page.locator("#endpoint")).to_contain_text("http://resnet.example.com")
    page.get_by_role("button", name="Send a request").click()
    page.get_by_role("dialog").get_by_role("button", name="Copy").first.click()
    assert page.evaluate("() => navigator.clipboard.readText()").endswith("port-forward service/resnet 8080:8501")
    review(page, "service-requests")
    page.keyboard.press("Escape")

    tabs = page.get_by_role("navigation", name="Service")
    tabs.get_by_role("link", name="Config").click()
    expect(page.get_by_role("row").filter(has_text="routing.ingress.host")).to_contain_text("document")
    review(page, "service-config")
    page.get_by_role("main").get_by_role("link", name="Export").last.click()
    expect(page.locator("#manifests")).to_contain_text("kind: Ingress")
    screenshot(page, "service-export")
    tabs.get_by_role("link", name="Pods").click()
    expect(page.get_by_role("cell", name="SuccessfulCreate").first).to_be_visible()
    page.get_by_role("link", name="server").first.click()
    expect(page.get_by_role("link", name="Previous run")).to_be_visible()
    screenshot(page, "service-logs")

    tabs.get_by_role("link", name="Drift").click()
    page.get_by_role("button", name="Adopt").click()
    expect(page.locator("#state")).to_contain_text("Healthy")

    page.goto(f"/{site.route('delete/')}")
    expect(page.get_by_text("Ingress/resnet")).to_be_visible()
    page.get_by_label("Type the service's name").fill("resnet")
    review(page, "service-delete")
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
        page.get_by_role("link", name="Pods", exact=True).click()
        expect(page.get_by_text("Pods and events cannot be read")).to_be_visible()
        page.get_by_role("link", name="Config").click()
        expect(page.get_by_role("heading", name="Document of revision 1")).to_be_visible()
        expect(page.get_by_role("link", name="Edit")).to_have_count(0)
    finally:
        production.start_api_server()
        production.start_prometheus()


def test_the_status_names_a_change_that_waits_and_is_cheap_to_poll(
    client, api, cast, places, django_assert_max_num_queries
):
    editor, approver = api(cast.editor), api(cast.approver)
    first = approve(approver, propose(editor, service(), title="First"))
    address = f"/services/{first['items'][0]['service']}/status/"
    propose(editor, service(deployment={"replicas": 2}), title="<b>Second</b>")
    withdrawn = propose(editor, service(deployment={"replicas": 3}), title="Third")
    editor.post(f"changes/{withdrawn['id']}/withdraw/", {})
    client.force_login(cast.viewer)

    with django_assert_max_num_queries(5):
        last, waiting = client.get(address).text.split('id="waiting-change"')

    assert "First" in last
    assert "Awaits approval" in waiting
    assert "&lt;b&gt;Second" in waiting
    assert "Third" not in last + waiting
