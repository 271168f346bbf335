"""A capacity review: what the GPUs cost, which models nobody calls, and stopping those.

The sandbox's node stands in for the GPUs and the servers. A week of their series is written into a real Prometheus,
and the GPU meter is set back by 100 hours.
"""

import csv
import re
from datetime import timedelta
from pathlib import Path
from types import SimpleNamespace

import pytest
from django.utils import timezone
from playwright.sync_api import expect

from apps.accounts.tokens import create_token
from apps.clusters.actions import grant_namespace
from apps.metrics import metering, tasks
from apps.metrics.models import Meter
from controlplane.domain.rbac import manifest
from tests.metrics.lab import Lab
from tests.metrics.series import running_prometheus
from tests.support.browser import review
from tests.support.documents import answer, gpus, propose, service
from tests.support.waiting import wait_for

WEEK = {"since": -8 * 86400, "every": 300}
IDLE = [f"old-{number}" for number in range(1, 7)]
COMMENT = "<img src=x onerror=alert(1)> لم يعد مستخدمًا 不再使用"


def llm(name, count=0):
    role = gpus(count, tolerations=[{"key": "nvidia.com/gpu", "operator": "Exists"}]) if count else {}
    return service(name, runtime="tgi", deployment=role)


@pytest.fixture
def fleet(site, cast, api, tmp_path):
    """In team ml a busy model, six idle ones and one whose scrape is broken. The other team has a busy `old-1`."""
    site.local.create_namespace(f"{site.name}-other")
    for body in manifest([site.name, f"{site.name}-other"], name=site.name, list_nodes=True):
        site.admin.apply(body)
    other = grant_namespace(
        actor=cast.admin, cluster=site.cluster, name=f"{site.name}-other", team=cast.other, environment=site.environment
    )
    with running_prometheus(tmp_path, {}) as prometheus:
        lab = Lab(prometheus, cast, SimpleNamespace(staging=site, production=site), api)
        rates = [(site.namespace, "chat", 3), (other, "old-1", 1), *((site.namespace, name, 0) for name in IDLE)]
        for namespace, name, rate in rates:
            pod = lab.pod(SimpleNamespace(namespace=namespace, name=name), **WEEK)
            pod.counter("tgi_request_count", rate).counter("tgi_request_generated_tokens_sum", 80 * rate)
        lab.pod(SimpleNamespace(namespace=site.namespace, name="broken"), up=0, **WEEK)
        lab.connect(prometheus.url, scrape_interval=WEEK["every"])

        propose(api(cast.outsider), llm("old-1"), [site.cluster.name])
        site.deploy(llm("chat", 2) + llm("broken") + llm(IDLE[0], 1) + "".join(map(llm, IDLE[1:])))
        for name in ("chat", "broken", *IDLE):
            site.wait_for(name)
        wait_for(lambda: other.services.get().status.health == "healthy", "the other team's service to be healthy")
        for hours in (0.01, 100):
            Meter.objects.update_or_create(pk=1, defaults={"counted_until": timezone.now() - timedelta(hours=hours)})
            metering.count_gpu_time(timezone.now())
        tasks.survey_cluster(site.cluster.pk)
        site.environment.approvals_required = 1
        site.environment.save()
        yield SimpleNamespace(prometheus=prometheus, theirs=other.services.get())
    site.admin.delete(f"/api/v1/namespaces/{other.name}")


def test_a_capacity_review(fleet, site, cast, api, visit, live_server):
    admin = visit(live_server.url, "admin")
    admin.get_by_role("link", name="Capacity", exact=True).click()
    rows = admin.get_by_role("region", name="By service").locator("tbody tr")

    # 1. The largest users of GPUs come first.
    expect(rows.locator(".name")).to_contain_text(["chat", "old-1", "broken"])
    assert answer(api(cast.admin).get("capacity/?ordering=-gpu_hours&page_size=1"))["results"][0]["name"] == "chat"

    # 2. Rows show the owner, GPUs, traffic and cost at my prices. No data is not zero, and namesakes stay apart.
    admin.get_by_role("link", name="Set prices").click()
    admin.get_by_label("Price of a GPU-hour").fill("2.5")
    review(admin, "capacity-prices")
    admin.get_by_role("button", name="Save").click()
    expect(rows.first).to_contain_text(
        re.compile(r"ml\s+Healthy\s+2\s+200\.\d\s+500\.\d\d\s+1,81\d,\d{3}\s+145,\d{3},\d{3}")
    )
    expect(rows.filter(has_text="broken").locator("[data-label=Requests]")).to_have_text("no data")
    namesakes = rows.filter(has_text="old-1").locator("[data-label=Requests]")
    expect(namesakes).to_have_text(["0", re.compile(r"60\d,\d{3}")])
    review(admin, "capacity")

    # 3. The idle filter finds six, and not the one with a broken scrape.
    page, seen = visit(live_server.url, "editor"), []
    page.on("request", lambda request: seen.append(request.url))
    page.get_by_role("link", name="Capacity", exact=True).click()
    page.get_by_role("link", name="Idle only").click()
    expect(page.locator("tbody .name")).to_have_text(IDLE)

    # 4. One change proposes to stop them all, and an owner approves. Zero stays zero, and is no drift.
    page.get_by_label("Tick all on this page").check()
    review(page, "capacity-idle")
    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Propose to stop").click()
    expect(page.get_by_role("heading", name="Stop 6 services")).to_be_visible()
    assert site.live(name="old-1")["spec"]["replicas"] == 1
    owner = visit(live_server.url, "owner")
    owner.goto(page.url)
    owner.get_by_label("Comment").fill(COMMENT)
    owner.get_by_role("button", name="Approve").click()
    expect(page.get_by_text(COMMENT)).to_be_visible()
    for name in IDLE:
        site.wait_for(name, health="stopped")
    site.check_again()
    assert {row["sync"] for row in site.services().values()} == {"in_sync"}
    counts = {each["metadata"]["name"]: each["spec"]["replicas"] for each in site.all("Deployment")}
    assert counts == {"chat": 1, "broken": 1} | dict.fromkeys(IDLE, 0)
    page.goto("/capacity/?idle=true")
    expect(page.get_by_text("No service is known to be idle")).to_be_visible()

    # 5. A team sees only its own in the CSV, and so does its token in lists, totals and charts.
    page.get_by_role("link", name="Show all services").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="CSV").click()
    assert [row["team"] for row in csv.DictReader(Path(download.value.path()).read_text().splitlines())] == ["ml"] * 8
    token = api()
    token.credentials(HTTP_AUTHORIZATION=f"Bearer {create_token(actor=cast.admin, name='ml', team=cast.ml)[1]}")
    for route in ("services/", "capacity/", "capacity/teams/"):
        assert {row["team"] for row in answer(token.get(route))["results"]} == {"ml"}
    assert "-other" not in token.get("capacity/csv/").text
    assert token.get(f"services/{fleet.theirs.pk}/metrics/").status_code == 404
    assert answer(token.get(site.route("metrics/", "chat")))["panels"]

    # The browser never learns where Prometheus is.
    page.get_by_role("link", name="chat", exact=True).click()
    expect(page.locator("[data-panel=requests]")).to_have_attribute("data-state", "ok")
    assert all(url.startswith((live_server.url, "blob:", "data:")) for url in seen)
    assert fleet.prometheus.url not in page.content()
