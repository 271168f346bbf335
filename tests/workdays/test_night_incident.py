"""A night incident during a freeze: a hotfix by hand, a hold, an emergency rollback, and the story afterwards.

The good revision is a real MLServer. The bad one names an image that the sandbox lacks, so its pods are only marked
ready. The autoscaler is played by a write under its manager's name, and the approvers' mail is read in the outbox.
tests/production stops Modelward's own processes.
"""

import csv
import io
from datetime import timedelta

from django.utils import timezone
from playwright.sync_api import expect

from apps.clusters.actions import add_freeze, update_environment
from apps.metrics.sources import set_source
from apps.notifications.models import Delivery
from controlplane.domain.freezes import Schedule
from tests.support.browser import review
from tests.support.documents import answer, approve, service
from tests.support.editing import write
from tests.support.live import server_of

FREEZE = "<i>Year's end</i> 年末"
TITLE = "<img src=x onerror=alert(1)> إصدار جديد"
REASON = "<script>alert(1)</script> הזיכרון נגמר"
SERVER = "spec.template.spec.containers[server]"


def release(**role):
    resources = {"requests": {"cpu": "100m"}, "limits": {"memory": "1Gi"}}
    return service(
        "iris", runtime="mlserver", deployment={"autoscaling": {"maxReplicas": 3}, "resources": resources, **role}
    )


def test_the_night_incident(live_server, visit, site, shell, cast, api, settings):
    bad = release(image="example.com/server:2")
    set_source(actor=cast.admin, cluster=site.cluster, url=site.local.prometheus_url, scrape_interval=2)
    site.deploy(release())
    update_environment(actor=cast.admin, environment=site.environment, approvals_required=2, emergency_role="owner")
    yesterdays = site.propose(bad, title=TITLE)
    for approver in (cast.approver, cast.second_approver):
        approve(api(approver), yesterdays)
        approver.email = f"{approver}@example.com"
        approver.save()
    site.wait_for("iris", revision=2, sync="in_sync", health="healthy")
    now = timezone.now()
    schedule = Schedule(starts_at=now - timedelta(hours=1), ends_at=now + timedelta(days=1))
    add_freeze(actor=cast.admin, environment=site.environment, reason=FREEZE, schedule=schedule)
    page = visit(live_server.url, "owner")
    tabs = page.get_by_role("navigation", name="Service")

    # 1. On-call raises memory and adds a variable with kubectl. The autoscaler is at work too.
    shell("kubectl set resources deploy/iris --limits=memory=2Gi && kubectl set env deploy/iris DEBUG=1")
    scale = """-p '{"spec": {"replicas": 2}}' --subresource=scale --field-manager=kube-controller-manager"""
    shell(f"kubectl patch deploy/iris --type=merge {scale}")
    hotfix = server_of(site.live(name="iris"))

    # 2. Both paths, both values and the manager show. The autoscaler's change does not.
    site.check_again()
    page.goto("/services/")
    page.get_by_role("link", name="iris", exact=True).click()
    expect(page.locator("#freeze")).to_contain_text(FREEZE)
    page.locator("#sync").get_by_role("link", name="2 differences").click()
    rows = page.locator("#drift tbody tr")
    expect(rows.filter(has_text="limits.memory").locator("td")).to_contain_text([SERVER, "1Gi", "2Gi", "kubectl-set"])
    expect(rows.filter(has_text="env[DEBUG]").locator("td")).to_contain_text([SERVER, "absent", "'1'", "kubectl-set"])
    paths = {each["path"] for each in site.drift("iris")["differences"]}
    assert paths == {f"{SERVER}.resources.limits.memory", f"{SERVER}.env[DEBUG]"}
    review(page, "night-drift")

    # 3. Of revert, adopt and hold, I hold. The hotfix stays.
    expect(page.locator("#drift").get_by_role("button")).to_contain_text(["Revert", "Adopt", "Hold 2 hours"])
    page.get_by_role("button", name="Hold 2 hours").click()
    expect(page.locator("#drift")).to_contain_text("held by owner")
    expect(page.locator("#sync")).to_contain_text("Held")
    site.check_again()
    assert server_of(site.live(name="iris")) == hotfix

    # 4. The cause is yesterday's release. The rollback says that it will undo the hotfix, and waits for nobody.
    tabs.get_by_role("link", name="Timeline").click()
    expect(page.locator("[data-kind=applied]").first).to_contain_text(TITLE)
    page.get_by_role("link", name="Roll back to revision 1").click()
    expect(page.get_by_text("This also undoes")).to_contain_text("2 edits made in the cluster, in spite of the hold")
    page.get_by_label("This is an emergency").check()
    page.get_by_role("button", name="Roll back").click()
    expect(page.get_by_role("alert")).to_contain_text("Say why this cannot wait")
    review(page, "night-rollback")
    assert server_of(site.live(name="iris")) == hotfix
    shell(f"kubectl patch deploy/iris --type=merge {scale.replace('2', '1')}")
    settings.EMAIL_HOST = "127.0.0.1"
    settings.EMAIL_BACKEND = "django.core.mail.backends.locmem.EmailBackend"
    page.get_by_label("Reason").fill(REASON)
    page.get_by_role("button", name="Roll back").click()
    expect(page.locator("#state")).to_contain_text("Applied")
    running = site.live(name="iris")
    assert server_of(running)["image"].startswith("seldonio/mlserver")
    told = Delivery.objects.filter(event="emergency", text=REASON).values_list("recipient", flat=True)
    assert sorted(told) == ["approver@example.com", "second_approver@example.com"]
    # Nothing that serves hangs on Modelward being there.
    assert not running["metadata"].keys() & {"ownerReferences", "finalizers"}

    # 5. The bad revision does not return, from a pipeline or from the editor.
    assert "was rolled back by change" in str(site.propose(bad, 409))
    page.goto(f"/{site.route('edit/', 'iris')}")
    write(page, bad)
    page.get_by_role("button", name="Propose").click()
    expect(page.get_by_role("alert").filter(has_text="was rolled back by change").first).to_be_visible()

    # The rollback is marked on the chart.
    page.goto(f"/{site.route('', 'iris')}?range=5m")
    expect(page.locator("[data-panel=requests] .annotation").filter(has_text="r3 rollback")).to_be_visible()
    review(page, "night-charts")

    # The timeline and one audit export tell the story.
    tabs.get_by_role("link", name="Timeline").click()
    expect(page.locator("[data-kind=emergency]")).to_contain_text(REASON)
    expect(page.locator("[data-kind=applied]").first).to_contain_text("It comes back only if forced")
    expect(page.locator("[data-kind=drift_ended]")).to_contain_text("A new revision was applied")
    review(page, "night-timeline")
    entries = answer(site.client.get(site.route("timeline/", "iris")))["results"]
    assert [each["kind"] for each in reversed(entries) if each["kind"] != "drift_changed"] == [
        *("proposed", "applied", "proposed", "approved", "approved", "applied"),
        *("drift_began", "drift_held", "proposed", "emergency", "rolled_back", "drift_ended"),
    ]
    page.get_by_role("main").get_by_role("link", name="Audit trail").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="CSV").click()
    events = list(csv.DictReader(io.StringIO(download.value.path().read_text())))
    story = {(each["action"], each["actor"]): each["detail"] for each in events}
    assert {("change.approved", "approver"), ("drift.held", "owner"), ("drift.ended", "system:worker")} <= story.keys()
    assert "kubectl-set" in story["drift.found", "system:worker"]
    assert REASON in story["change.emergency", "owner"]
