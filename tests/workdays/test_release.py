"""The release of a 70B model with prefill and decode: from the form, through two approvals, to EU and then US.

The sandbox has no GPUs and no vLLM: its GPU nodes claim more for this test, and mark the pods ready. vLLM's series
are written into a real Prometheus, and each soak is moved five minutes into the past. US is a second namespace of
staging's API server.
"""

import copy
from datetime import timedelta

import pytest
from django.db.models import F
from django.utils import timezone
from playwright.sync_api import expect

from apps.changes.models import Change, Verification
from apps.clusters.actions import create_environment
from apps.configs.locking import workflow_lock
from apps.configs.models import Service
from apps.metrics.sources import set_source
from controlplane.sandbox.node.registration import GPU, NODES
from tests.metrics.conftest import prometheus  # noqa: F401
from tests.metrics.series import FAST, INTERVAL, SLOW, Target
from tests.support.browser import review
from tests.support.documents import answer, approve, reread
from tests.support.editing import role
from tests.support.live import server_of
from tests.support.waiting import wait_for

TITLE = "<img src=x onerror=alert(1)> إطلاق النموذج"
COMMENT = "<script>alert(1)</script> 見ました"
LIMITS = {"firstToken": {"max": "600ms"}, "rollback": True}


@pytest.fixture
def sites(open_site, staging, production, cast, prometheus):  # noqa: F811
    def claim_gpus(count):
        for local in (staging, production):
            status = {side: {GPU: str(count)} for side in ("capacity", "allocatable")}
            node = local.admin.path("v1", "Node", None, "sandbox-gpu")
            local.admin.patch(node, {"status": status}, subresource="status")

    def open_as(name, local):
        renamed = copy.copy(local)
        renamed.name = name
        return open_site(renamed)

    found = open_site(staging), open_as("eu", production), open_as("us", staging)
    environment = create_environment(actor=cast.admin, name="production", approvals_required=2, verification=LIMITS)
    for site in found[1:]:
        site.namespace.environment = environment
        site.namespace.save()
        series = {"scrape_interval": INTERVAL, "series_labels": {"cluster": site.cluster.name}}
        set_source(actor=cast.admin, cluster=site.cluster, url=prometheus.url, **series)
    claim_gpus(64)
    yield found
    claim_gpus(NODES["sandbox-gpu"])


def soak(site, prometheus, revision, rate, first_token):  # noqa: F811
    """Waits for the soak to begin, gives it five minutes of traffic, and ends it."""
    place = {"item__namespace": site.namespace, "item__revision__number": revision}
    soaking = Verification.objects.filter(soak_from__isnull=False, **place)
    wait_for(soaking.exists, f"the soak in {site.cluster}", timeout=120)
    pods = site.admin.list(site.admin.path("v1", "Pod", site.name), labelSelector="modelward.dev/role=decode")
    pod = max(pods, key=lambda each: each["metadata"]["creationTimestamp"])["metadata"]
    labels = {key.replace(".", "_").replace("/", "_").replace("-", "_"): value for key, value in pod["labels"].items()}
    labels |= {"cluster": site.cluster.name, "namespace": site.name, "pod": pod["name"]}
    target = Target(prometheus, labels, since=-600)
    target.gauge("up", 1).gauge("vllm:num_requests_running", 1)
    target.counter("vllm:request_success_total", rate, finished_reason="stop")
    target.histogram("vllm:time_to_first_token_seconds", [share * rate / 5 for share in first_token])
    with workflow_lock():
        earlier = {name: F(name) - timedelta(minutes=5) for name in ("landed_at", "soak_from", "soak_until")}
        soaking.filter(item__verdict="").update(due_at=timezone.now(), **earlier)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


@pytest.mark.on_postgres
def test_the_release(live_server, visit, sites, worker, prometheus, cast, api):  # noqa: F811
    _, eu, us = sites
    page, colleague = visit(live_server.url, "editor"), visit(live_server.url, "approver")
    plan, approvals = page.locator("#plan"), page.locator("#progress")
    prefill, decode = role(page, "Prefill"), role(page, "Decode")

    def latest():
        return reread(eu.client, {"id": Change.objects.filter(author=cast.editor).latest("pk").pk})

    def arrival(site):
        return page.locator(".arrivals > li").filter(has_text=site.name)

    def verification(site):
        return page.locator(".verification").filter(has_text=site.name)

    # 1. Two prefill pods of 4 GPUs and one decode pod of 8, each role with its own tolerations.
    page.goto("/services/")
    page.get_by_role("link", name="New service").first.click()
    page.wait_for_selector("#editor[data-ready]")
    page.get_by_label("Name", exact=True).fill("llama")
    page.get_by_label("Runtime").select_option(label="vLLM")
    page.get_by_label("Model location").fill("hf://meta-llama/Llama-3.3-70B-Instruct")
    page.get_by_label("Separate prefill and decode").check()
    for pods, replicas, gpus, pool in ((prefill, "2", "4", "prefill"), (decode, "1", "8", "decode")):
        pods.get_by_label("Replicas", exact=True).fill(replicas)
        pods.get_by_label("GPUs per pod").fill(gpus)
        pods.get_by_label("Tensor parallelism").fill("8")
        for key in (GPU, "pool"):
            pods.get_by_role("button", name="Add a toleration").click()
            page.keyboard.type(key)
        pods.get_by_label("Toleration value").last.fill(pool)
    for name, needs in (("staging", "no approval"), ("eu", "2 approvals"), ("us", "2 approvals")):
        box = page.get_by_role("checkbox", name=name, exact=True)
        box.check()
        expect(box).to_have_accessible_description(needs)
    page.get_by_label("Title").fill(TITLE)

    # 2. Tensor size 8 on 4 GPUs is refused at its field. Then each cluster has its dry run and its GPUs.
    press(page, "Propose")
    tensor = prefill.get_by_label("Tensor parallelism")
    expect(tensor).to_be_focused()
    expect(tensor).to_have_attribute("aria-invalid", "true")
    expect(prefill).to_contain_text("needs 8 GPUs, but each pod has 4")
    assert not Change.objects.exists()
    tensor.fill("4")
    expect(plan).to_contain_text("In production, team ml needs 2 approvals")
    for site in sites:
        effect = plan.locator(".effect").filter(has_text=site.name)
        expect(effect).to_contain_text("Dry run passed")
        expect(effect).to_contain_text("GPUs: 0 → 16")
    review(page, "release-form")
    press(page, "Propose")

    # 3. Staging applies at once. Production waits for two people, of whom I am not one.
    expect(page.get_by_role("heading", level=1)).to_contain_text(TITLE)
    expect(approvals).to_contain_text("0 of 2 approvals")
    expect(page.get_by_role("button", name="Approve", exact=True)).to_have_count(0)
    first = latest()
    approve(eu.client, first, 403)
    sites[0].wait_for("llama")
    assert eu.all("Deployment") == us.all("Deployment") == []

    # 4. One colleague approves, I edit a flag, and the count returns to zero. The old digest is refused.
    colleague.goto(page.url)
    colleague.get_by_label("Comment").fill(COMMENT)
    press(colleague, "Approve")
    expect(approvals).to_contain_text("1 of 2 approvals")
    expect(page.locator(".comment")).to_contain_text(COMMENT)
    page.get_by_role("link", name="Amend").click()
    page.wait_for_selector("#editor[data-ready]")
    decode.get_by_text("Image, arguments and environment").click()
    decode.get_by_label("Arguments").fill("--max-model-len 8192")
    press(page, "Amend")
    expect(approvals).to_contain_text("0 of 2 approvals")
    approve(api(cast.second_approver), first, 409)
    press(colleague, "Read it again")
    press(colleague, "Approve")
    expect(approvals).to_contain_text("1 of 2 approvals")
    colleague.close()
    approved = approve(api(cast.second_approver), latest())

    # 5. It goes to EU, soaks, and only then goes to US. There it gets too little traffic for a verdict.
    expect(arrival(eu).locator(".startup .done")).to_have_text(["Scheduling", "Download", "Load", "Ready"])
    expect(arrival(us)).to_contain_text("Waits for its wave")
    assert us.all("Deployment") == []
    soak(eu, prometheus, 1, 5, FAST)
    expect(verification(eu)).to_contain_text("Passed")
    soak(us, prometheus, 1, 0.01, FAST)
    expect(verification(us)).to_contain_text("Inconclusive")
    expect(verification(us)).to_contain_text("Too little traffic: 3 of the 20 requests needed.")

    # What landed is what was approved, and a retry deploys nothing.
    for site in (eu, us):
        item = next(each for each in approved["items"] if each["cluster"] == site.cluster.name)
        for wanted in (each for each in item["objects"] if each["kind"] == "Deployment"):
            live = site.live(name=wanted["metadata"]["name"])
            assert server_of(live)["args"] == server_of(wanted)["args"]
            pool = {"key": "pool", "value": wanted["metadata"]["name"].removeprefix("llama-")}
            assert live["spec"]["template"]["spec"]["tolerations"] == [{"key": GPU, "operator": "Exists"}, pool]
    good = Service.objects.get(namespace=eu.namespace)
    retry = {"manifest": good.target.document, "clusters": ["eu", "us"]}
    assert answer(eu.client.post("changes/", retry))["id"] is None

    # 6. The next edit breaks the limit in EU, which reverts. US is untouched.
    page.goto(f"/services/{good.pk}/edit/")
    page.get_by_role("link", name="Edit in several clusters").click()
    page.wait_for_selector("#editor[data-ready]")
    decode.get_by_label("Arguments").fill("--max-model-len 131072")
    page.get_by_label("Namespace", exact=True).select_option("")
    for name in ("eu", "us"):
        page.get_by_role("checkbox", name=name, exact=True).check()
    for site in (eu, us):
        effect = plan.locator(".effect").filter(has_text=site.name)
        expect(effect).to_contain_text("GPUs: 16, as before")
        expect(effect).to_contain_text("Extra GPUs during the rollout: up to")
    expect(plan.locator(".diff").last).to_contain_text("131072")
    press(page, "Propose")
    expect(approvals).to_contain_text("0 of 2 approvals")
    for approver in (cast.approver, cast.second_approver):
        approve(api(approver), latest())
    soak(eu, prometheus, 2, 5, SLOW)
    expect(verification(eu)).to_contain_text("Rolled back to revision 1")
    verification(eu).get_by_text("Queries").click()
    expect(verification(eu)).to_contain_text("vllm:time_to_first_token_seconds_bucket")
    expect(verification(eu)).to_contain_text("gave 0.875")
    review(page, "release-reverted")
    assert "8192" in server_of(eu.live(name="llama-decode"))["args"]
    assert us.live(name="llama-decode")["metadata"]["generation"] == 1
