"""Following and steering a release in the browser."""

import pytest
from playwright.sync_api import expect

from apps.configs.models import Service
from tests.metrics.series import SLOW
from tests.support.browser import review
from tests.support.documents import service

pytestmark = [pytest.mark.on_sqlite, pytest.mark.usefixtures("transactional_db")]


def test_a_release_is_reviewed_paused_stopped_by_its_verdict_and_aborted(live_server, visit, bench, lab):
    def documents(**spec):
        return "".join(service(name, runtime="mlserver", **spec) for name in ("iris", "ranker", "tagger"))

    def press(name):
        page.get_by_role("button", name=name, exact=True).click()

    bench.deploy(documents())
    rules = {"errorRate": {"max": "1%"}, "latency": {"maxIncrease": "20%"}, "rollback": True}
    change = bench.propose(documents(verification=rules, runtimeConfig={"version": "v2"}), wave_size=1)
    page = visit(live_server.url, "editor")
    page.on("dialog", lambda dialog: dialog.accept())
    page.goto(f"/changes/{change['id']}/")
    expect(page.locator(".terms").first).to_contain_text("Latency at most 20% above the previous revision's")
    press("Pause")
    expect(page.locator("#rollout")).to_contain_text("editor paused it in staging")
    press("Resume")
    expect(page.get_by_role("button", name="Pause")).to_be_visible()

    bench.land()
    iris, histogram = Service.objects.get(name="iris"), "rest_server_request_duration_seconds"
    old, new = lab.pod(iris, "old", until=-280), lab.pod(iris, "new", template="t2", since=-320)
    for pod, times in ((old, (4, 5, 5)), (new, SLOW)):
        pod.counter("model_infer_request_success_total", 5).histogram(histogram, times, path="/v2/models/iris/infer")
    new.curve("model_infer_request_failure_total", lambda moment: max(0, moment + 150))
    bench.soak()
    bench.land()
    card = page.locator(".verification")
    expect(card).to_contain_text("Rolled back to revision 1")
    expect(card.get_by_role("img", name="during the soak")).to_have_count(3)
    expect(page.locator("#rollout")).to_contain_text("staging/models/iris: Error rate is")
    card.get_by_text("Queries").click()
    expect(card.get_by_role("heading", level=3).first).to_contain_text("Error rate gave")
    review(page, "verification-failed")
    expect(card.locator("pre").first).to_contain_text('pod_template_hash=~"|t2"')

    press("Abort")
    expect(page.locator("#state")).to_contain_text("Aborted")
    page.get_by_role("link", name="All 3 verifications").click()
    expect(card).to_have_count(3)
    page.set_viewport_size({"width": 390, "height": 800})
    review(page, "verifications")
    card.get_by_role("link", name="change").click()
    expect(page.get_by_text("Modelward made this change by itself")).to_be_visible()
