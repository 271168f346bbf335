"""Releases on a real API server, with real workers, Prometheus and MLServer."""

from datetime import timedelta

import pytest
from django.utils import timezone

from apps.changes.models import Change, Item
from apps.clusters.actions import create_environment, grant_namespace
from apps.clusters.models import Freeze
from apps.configs.models import Service
from apps.metrics.sources import set_source
from tests.importing.workloads import create, deliver, deployment, propose_import
from tests.support.documents import answer, preset, reread, service
from tests.support.waiting import wait_for
from tests.verification.releases import MARK, assert_rolled_back_once, listen, settled, told

pytestmark = pytest.mark.on_postgres

# It loads and is ready, but a logistic regression has no such method.
BROKEN = {"runtimeConfig": {"extra": f'{{"predict_fn": "{MARK}"}}'}}


def iris(latency=None, **spec):
    rules = {"soak": "10s", "minRequests": 5, "errorRate": {"max": "5%"}, "rollback": True}
    return service("iris", runtime="mlserver", verification={**rules, "latency": latency or {"max": "10s"}}, **spec)


def test_a_good_model_passes_and_is_promoted_an_idle_one_does_not_and_a_broken_one_is_rolled_back(
    open_site, staging, worker, cast
):
    site = open_site(staging, cluster_wide=True)
    quiet = f"{site.name}-quiet"
    staging.create_namespace(quiet)
    later = create_environment(
        actor=cast.admin, name="later", approvals_required=0, follows=site.environment, requires_pass=True
    )
    grant_namespace(actor=cast.admin, cluster=site.cluster, name=quiet, team=cast.ml, environment=later)
    set_source(actor=cast.admin, cluster=site.cluster, url=staging.prometheus_url, scrape_interval=2)
    listen(cast.ml)
    broken = iris({"maxIncrease": "10000%"}, **BROKEN)

    def measurements(change):
        return answer(site.client.get(f"changes/{change['id']}/verifications/"))["results"][0]["measurements"]

    staging.start_traffic(site.name)
    try:
        good = site.deploy(iris())
        idle = answer(site.client.post(site.route("promote/", "iris"), {"clusters": [site.cluster.name]}), 201)
        assert "has not passed verification yet" in idle["items"][0]["waiting_for"]
        good = settled(site.client, good)
        assert (good["outcome"], good["items"][0]["verification"]["state"]) == ("healthy", "passed")
        site.wait_for_change(idle)

        bad = site.deploy(broken)
        span = {"starts_at": timezone.now(), "ends_at": timezone.now() + timedelta(hours=1)}
        Freeze.objects.create(environment=site.environment, reason="Sale", created_by=cast.admin, **span)
        assert not Change.objects.filter(pk__gt=bad["id"]).exists()
        bad, idle = settled(site.client, bad), settled(site.client, idle)
    finally:
        staging.stop_traffic(site.name)
        staging.admin.delete(staging.admin.path("apps/v1", "Deployment", quiet))

    _, errors, latency = measurements(good)
    assert (errors["value"], latency["statistic"]) == (0, "p95")
    assert any(value for _, value in latency["points"])

    assert (idle["outcome"], idle["items"][0]["promoted_from"]["verdict"]) == ("inconclusive", "passed")
    assert idle["items"][0]["verification"]["reason"] == "Too little traffic: 0 of the 5 requests needed."

    assert bad["outcome"] == "rolled_back"
    assert_rolled_back_once(site, bad, "iris")
    requests, errors, latency = measurements(bad)
    assert requests["value"] >= 5
    assert errors["value"] > 0.5
    assert "model_infer_request_failure_total" in errors["query"]
    assert latency["previous"] > 0
    assert site.propose(broken, status=409)["code"] == "replaced"


def test_an_import_needs_no_pass_but_its_next_image_does(idle_site, cast):
    site = idle_site
    site.environment.follows, site.environment.requires_pass = create_environment(actor=cast.admin, name="dev"), True
    site.environment.save()
    create(site, deployment())
    change = propose_import(site)
    assert (change["state"], "requires a pass" in str(change["items"][0]["warnings"])) == ("applying", False)
    deliver(site)
    edit = site.propose(Service.objects.get().target.document.replace("2.20.0", "2.19.0"))
    assert "requires a pass in dev" in edit["items"][0]["waiting_for"]


def test_a_preset_edit_over_60_services_keeps_to_its_waves_and_stops_at_the_12th(site, cast):
    names = [f"model-{number:02}" for number in range(1, 61)]
    node = site.admin.path("v1", "Node", None, "sandbox-cpu")
    site.admin.patch(node, {"metadata": {"labels": {site.name: "here"}}})
    pinned = {"model-12": {"deployment": {"nodeSelector": {site.name: "here"}}}}
    documents = "".join(service(name, preset="shared", **pinned.get(name, {})) for name in names)
    created = site.propose(preset(deployment={"env": [{"name": "EDITION", "value": "old"}]}) + documents)
    assert (created["rollout"]["wave_size"], created["rollout"]["waiting"]) == (None, 0)
    assert settled(site.client, created)["outcome"] == "healthy"
    # Its running pod stays, and no new one can be placed.
    site.admin.patch(node, {"metadata": {"labels": {site.name: None}}})
    listen(cast.ml)

    change = site.propose(preset(deployment={"env": [{"name": "EDITION", "value": "new"}]}))
    assert (change["rollout"]["wave_size"], change["rollout"]["rolling"]) == (6, 6)

    def edited():
        return [each for each in site.all("Deployment") if each["metadata"]["generation"] > 1]

    def is_rolling(deployment):
        status = deployment["status"]
        counts = [status.get(key) for key in ("replicas", "updatedReplicas", "availableReplicas")]
        return status["observedGeneration"] < deployment["metadata"]["generation"] or counts != [1, 1, 1]

    at_once = []

    def has_stopped():
        at_once.append(sum(map(is_rolling, edited())))
        at_once.append(Item.objects.filter(change=change["id"], generation__isnull=False, outcome="").count())
        return told("stopped") and not at_once[-1]

    wait_for(has_stopped, "the rollout to stop", timeout=180, longest_pause=0.5)
    site.check_again()
    assert max(at_once) <= 6
    assert sorted(each["metadata"]["name"] for each in edited()) == names[:12]
    assert sorted(Service.objects.filter(generation=1).values_list("name", flat=True)) == names[12:]
    stopped = reread(site.client, change)
    assert [stopped["rollout"][key] for key in ("state", "succeeded", "failed", "waiting")] == ["stopped", 11, 1, 48]
    assert (stopped["outcome"], stopped["settled"], stopped["presets"][0]["published"]) == ("unhealthy", False, False)
    assert ["model-12" in each.text for each in told("stopped")] == [True]
