"""A platform change: a new taint and a new vLLM image for every model of a preset, on two clusters.

A dozen models stand for the sixty that tests/verification sends through waves. The sandbox runs no vLLM and has no
GPU: its pods are marked ready, only the scheduler sees the GPUs, and the test writes the engine's series into a real
Prometheus. Only one model asks for GPUs. The taints, the scheduler's refusal and the silent API server are real.
"""

import re
from contextlib import ExitStack, contextmanager

import pytest
from playwright.sync_api import expect

from apps.clusters.actions import update_environment
from apps.configs.models import Service
from apps.metrics.sources import set_source
from tests.metrics.conftest import prometheus  # noqa: F401
from tests.metrics.series import INTERVAL, Target
from tests.support.browser import PHONE, review
from tests.support.documents import gpus, preset, service
from tests.support.editing import write
from tests.support.live import frozen, server_of
from tests.support.waiting import wait_for

OLD, NEW, OWN = (f"vllm/vllm-openai:v0.{minor}.0" for minor in (30, 31, 29))
GPU, POOL = {"key": "nvidia.com/gpu", "operator": "Exists"}, {"key": "pool", "value": "llm", "effect": "NoSchedule"}
TITLE = "<img src=x onerror=alert(1)> 新しいイメージ"
COMMENT = "<script>alert(1)</script> موافق"


def model(name, count=0, **role):
    return service(name, runtime="vllm", preset="llm", deployment=gpus(count, **role))


@contextmanager
def new_pool(local):
    """Both nodes get the taint, and the one with GPUs is left with 2. Running pods stay."""
    with ExitStack() as undo:
        for node in local.admin.list(local.admin.path("v1", "Node")):
            path, taints = (
                local.admin.path("v1", "Node", None, node["metadata"]["name"]),
                node["spec"].get("taints", []),
            )
            undo.callback(local.admin.patch, path, {"spec": {"taints": taints}})
            local.admin.patch(path, {"spec": {"taints": [*taints, POOL]}})
            if GPU["key"] in (had := node["status"]["allocatable"]):
                undo.callback(local.admin.patch, path, {"status": {"allocatable": had}}, subresource="status")
                local.admin.patch(path, {"status": {"allocatable": {GPU["key"]: "2"}}}, subresource="status")
        yield


@pytest.fixture
def sites(open_site, production, staging, worker, cast):
    """Two clusters of one environment that needs one approval. Waves take them in this order."""
    first, second = open_site(production), open_site(staging)
    second.namespace.environment = first.environment
    second.namespace.save()
    shared = preset("llm", deployment={"image": OLD, "tolerations": [GPU]})
    chats = "".join(model(f"chat-{number}") for number in range(1, 7))
    first.propose(shared + model("big", 4) + chats)
    second.propose(model("coder") + model("embed") + "".join(model(f"pinned-{n}", image=OWN) for n in range(1, 4)))
    wait_for(lambda: Service.objects.filter(status__health="healthy").count() == 12, "the models to serve")
    update_environment(actor=cast.admin, environment=first.environment, approvals_required=1)
    with new_pool(production):
        yield first, second


def restarted(site):
    return sorted(each["metadata"]["name"] for each in site.all("Deployment") if each["metadata"]["generation"] > 1)


def stat(page, label):
    return page.locator(".stats > div").filter(has=page.get_by_text(label, exact=True)).locator("dd")


def test_the_platform_change(live_server, visit, sites, cast, prometheus):  # noqa: F811
    first, second = sites
    uids = {each["metadata"]["uid"] for site in sites for each in site.all("Deployment")}
    page = visit(live_server.url, "editor")

    # 1. One edit of the preset. Its impact shows before anything is stored.
    page.get_by_role("link", name="Presets").click()
    review(page, "presets")
    page.get_by_role("link", name="llm").click()
    expect(stat(page, "With overrides")).to_have_text("3")
    page.get_by_role("link", name="With overrides").click()
    expect(page.locator("#services tbody tr")).to_contain_text(["deployment.image"] * 3)
    review(page, "preset")
    page.get_by_role("link", name="Edit").click()
    write(page, preset("llm", deployment={"image": NEW, "tolerations": [GPU, POOL]}))
    page.get_by_label("Title").fill(TITLE)
    page.get_by_role("button", name="Preview").click()
    for label, count in [("Services", "12"), ("Restarts", "12"), ("With overrides", "3")]:
        expect(stat(page, label)).to_have_text(count)
    expect(page.locator(".preset-edit ins")).to_have_text("v0.31.0")
    expect(page.get_by_text("At most 5 may")).to_be_visible()
    review(page, "preset-impact")
    page.get_by_role("button", name="Propose").click()
    expect(page.get_by_role("heading", level=1)).to_contain_text(TITLE)
    expect(page.locator("#your-review")).to_contain_text("someone else must approve it")
    change = page.url

    # 2. Each effective value shows the layer that set it.
    page.locator(".overrides").get_by_role("link", name="pinned-1").click()
    for path, layer in [("deployment.image", "document"), ("tolerations", "preset"), ("monitoring.path", "defaults")]:
        expect(page.get_by_role("row").filter(has_text=path).get_by_role("cell").last).to_have_text(layer)

    # 3. One approval, from a phone, covers the batch. The first wave has a failure, and no second one starts.
    phone = visit(live_server.url, "approver")
    phone.set_viewport_size(PHONE)
    phone.goto("/changes/?view=inbox")
    review(phone, "inbox")
    phone.get_by_role("link", name=TITLE).click()
    expect(phone.locator("#progress")).to_contain_text("0 of 1 approval")
    review(phone, "review-preset-edit")
    phone.get_by_role("link", name="Go to your review").click()
    phone.get_by_label("Comment").fill(COMMENT)
    phone.get_by_role("button", name="Approve").click()
    expect(phone.locator(".comment .text")).to_have_text(COMMENT)
    rollout = phone.locator("#rollout")
    expect(rollout).to_contain_text("It stopped")
    expect(rollout).to_contain_text("5 of 12 finished")
    expect(rollout.locator(".startup .stuck")).to_have_text("Scheduling")
    review(phone, "rollout-stopped")
    first.check_again()
    assert (restarted(first), restarted(second)) == (["big", "chat-1", "chat-2", "chat-3", "chat-4"], [])

    # 4. The pending model's page says what it needs, what there is, and what the scheduler said.
    page.goto(change)
    page.locator("#arrivals").get_by_role("link", name="big").click()
    reason = page.get_by_text("It needs 4 GPUs on one node and the largest has 2").first
    expect(reason).to_contain_text(re.compile(r"0/2 nodes are available: .*Insufficient nvidia.com/gpu"))

    # 5. One cluster drops out. Its rows go grey, the other cluster goes on, and it catches up on its return.
    page.goto("/services/")
    with frozen(first.local):
        grey = page.locator("tr.unreachable")
        expect(grey).to_contain_text(["Last seen"] * 7)
        expect(grey.filter(has_text=re.compile("Healthy|In sync"))).to_have_count(0)
        review(page, "fleet-with-a-cluster-out")
        phone.get_by_role("button", name="Resume").click()
        expect(rollout).to_contain_text("10 of 12 finished")
        expect(rollout.get_by_text("It starts when the cluster answers again.")).to_have_count(2)
        assert len(restarted(second)) == 5
    expect(rollout).to_contain_text("12 of 12 finished")
    expect(grey).to_have_count(0)
    deployments = [each for site in sites for each in site.all("Deployment")]
    assert {each["metadata"]["uid"] for each in deployments} == uids
    assert sorted(server_of(each)["image"] for each in deployments) == [OWN] * 3 + [NEW] * 9
    assert all(POOL in each["spec"]["template"]["spec"]["tolerations"] for each in deployments)

    # 6. The new image calls a metric by another name, and its chart stays one unbroken line.
    set_source(actor=cast.admin, cluster=second.cluster, url=prometheus.url, scrape_interval=INTERVAL)
    labels = {"namespace": second.name, "modelward_dev_service": "coder", "modelward_dev_role": "server"}
    for pod, metric, used, times in [
        ("old", "vllm:gpu_cache_usage_perc", 0.25, {"since": -4200, "until": -400}),
        ("new", "vllm:kv_cache_usage_perc", 0.5, {"since": -430}),
    ]:
        target = Target(prometheus, {**labels, "pod": f"coder-{pod}"}, **times)
        target.gauge("up", 1).gauge("vllm:num_requests_running", 1).gauge(metric, used)
    page.get_by_role("link", name="coder").click()
    chart = page.locator("[data-panel=kv_cache]")
    expect(chart.locator(".js-line")).to_have_count(1)
    (line,) = chart.locator("[data-part=plot]").evaluate("(plot) => plot.data.map((each) => each.y)")
    assert None not in line
    assert line[-1] == 2 * line[0] > 0
