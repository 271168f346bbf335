"""Rolling back and promoting in the browser, on real clusters."""

import pytest
from playwright.sync_api import expect

from apps.clusters.actions import update_environment
from tests.support.browser import review
from tests.support.documents import service
from tests.support.live import server_of

pytestmark = pytest.mark.on_sqlite


def release(tag, **role):
    return service(monitoring={"path": f"/{tag}"}, deployment={"image": f"server:{tag}", **role})


def test_a_revision_is_promoted_compared_and_rolled_back(live_server, visit, site, open_site, production, cast):
    onward = open_site(production)
    update_environment(actor=cast.admin, environment=onward.environment, follows=site.environment)
    onward.deploy(release("old", replicas=2))
    before = onward.live()["spec"]
    site.deploy(release("new"))
    page = visit(live_server.url, "editor")

    page.goto(f"/{site.route('places/')}")
    expect(page.get_by_role("row").filter(has_text="server:old")).to_contain_text("Differs")
    review(page, "places")
    page.get_by_role("link", name="Promote").click()
    page.get_by_role("button", name="Preview").click()
    expect(page.get_by_text("Keeps its own replicas")).to_be_visible()
    review(page, "promote")
    page.get_by_role("button", name="Propose").click()
    onward.wait_for(revision=2)
    assert (server_of(onward.live())["image"], onward.live()["spec"]["replicas"]) == ("server:new", 2)

    page.goto(f"/{onward.route('timeline/')}")
    page.get_by_role("link", name="Compare revision 1").click()
    expect(page.get_by_text("Image: server:old → server:new")).to_be_visible()
    review(page, "diff")
    page.get_by_role("link", name="Roll back to revision 1").click()
    page.get_by_role("button", name="Roll back").click()
    onward.wait_for(revision=3, sync="in_sync")
    assert onward.live()["spec"] == before
    assert any("/old" in str(each.get("data")) for each in onward.all("ConfigMap"))
