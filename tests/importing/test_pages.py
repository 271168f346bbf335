"""Moving in and out in the browser."""

from playwright.sync_api import expect

from tests.importing.workloads import create, deliver, deployment, front
from tests.support.browser import screenshot


def test_a_workload_is_found_imported_monitored_and_exported(idle_site, live_server, visit):
    mark = {"argocd.argoproj.io/tracking-id": "<b>shop</b>:apps/Deployment:models/legacy"}
    create(
        idle_site, deployment(metadata={"annotations": mark}), front(), deployment("llm", "vllm/vllm-openai:v0.11.0")
    )
    page = visit(live_server.url, "editor")
    page.on("dialog", lambda dialog: dialog.accept())

    def press(name):
        page.get_by_role("button", name=name, exact=True).click()

    page.get_by_role("link", name="Discovery").click()
    expect(page.get_by_role("row", name="legacy")).to_contain_text("Application <b>shop</b> must let go first")
    screenshot(page, "discovery")
    page.get_by_role("link", name="legacy").click()
    press("Import")
    expect(page.get_by_role("alert")).to_have_text("Make Argo CD let go first, or tick this.")
    page.get_by_label("Take it from Argo CD").check()
    press("Preview")
    expect(page.get_by_text("no change, no restart")).to_be_visible()
    screenshot(page, "import")
    press("Import")
    expect(page.get_by_role("heading", level=1)).to_contain_text("Import legacy")
    deliver(idle_site)

    page.goto(f"/{idle_site.route(name='legacy')}")
    expect(page.get_by_role("button", name="Turn monitoring on")).to_be_visible()
    screenshot(page, "metrics-off")
    press("Turn monitoring on")
    expect(page.get_by_text("Pods restart")).to_be_visible()

    page.goto(f"/{idle_site.route('export/', 'legacy')}")
    expect(page.get_by_text("--monitoring_config_file")).to_be_visible()
    screenshot(page, "export")
    page.goto("/services/?search=leg")
    page.get_by_role("link", name="Export").click()
    screenshot(page, "export-all")
    with page.expect_download() as download:
        page.get_by_role("link", name=f"Documents of {idle_site.cluster}").click()
    assert "name: legacy" in download.value.path().read_text()
