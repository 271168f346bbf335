"""Releases on a real API server, with real workers, Prometheus and MLServer."""

import pytest

from apps.clusters.actions import grant_namespace
from apps.configs.models import Service
from tests.metrics.lab import latest
from tests.support.documents import answer, preset, propose, reread, service
from tests.support.waiting import wait_for
from tests.verification.releases import BROKEN, assert_rolled_back_once, iris, listen, prepare, settled, told

pytestmark = pytest.mark.on_postgres


def test_a_broken_model_is_rolled_back_a_good_one_passes_and_an_idle_one_does_not(open_site, staging, worker, cast):
    site = open_site(staging, cluster_wide=True)
    quiet = f"{site.name}-quiet"
    staging.create_namespace(quiet)
    grant_namespace(actor=cast.admin, cluster=site.cluster, name=quiet, team=cast.ml, environment=site.environment)
    prepare(site, cast)
    rules = {"soak": "12s", "minRequests": 5, "errorRate": {"max": "5%"}, "rollback": True}

    def has_traffic():
        panels = answer(site.client.get(site.route("metrics/", "good")))["panels"]
        return (latest({each["id"]: each for each in panels}).get("requests", {}).get("requests") or 0) > 1

    try:
        first = site.propose(iris("bad") + iris("good"))
        idle = propose(site.client, iris("idle", quiet, verification=rules), [site.cluster.name])
        assert settled(site.client, first)["outcome"] == "healthy"
        bad = site.propose(iris("bad", verification=rules, **BROKEN))
        wait_for(has_traffic, "a past to compare with")
        compared = {**rules, "latency": {"max": "10s", "maxIncrease": "10000%"}}
        good = site.propose(iris("good", verification=compared, runtimeConfig={"version": "v2"}))
        bad, good, idle = (settled(site.client, change) for change in (bad, good, idle))
    finally:
        staging.stop_traffic(site.name)
        staging.admin.delete(staging.admin.path("apps/v1", "Deployment", quiet))

    assert bad["outcome"] == "rolled_back"
    assert_rolled_back_once(site, bad, "bad")
    requests, errors = answer(site.client.get(f"changes/{bad['id']}/verifications/"))["results"][0]["measurements"]
    assert requests["value"] >= 5
    assert errors["value"] > 0.5
    assert "model_infer_request_failure_total" in errors["query"]
    assert site.propose(iris("bad", verification=rules, **BROKEN), status=409)

    assert (good["outcome"], good["items"][0]["verification"]["state"]) == ("healthy", "passed")
    _, errors, latency = answer(site.client.get(f"changes/{good['id']}/verifications/"))["results"][0]["measurements"]
    assert (errors["value"], latency["statistic"]) == (0, "p95")
    assert min(latency["value"], latency["previous"]) > 0
    assert any(value for _, value in latency["points"])

    assert idle["outcome"] == "inconclusive"
    assert idle["items"][0]["verification"]["reason"] == "Too little traffic: 0 of the 5 requests needed."
    assert [Service.objects.get(name=name).generation for name in ("good", "idle")] == [2, 1]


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
        rollout = reread(site.client, change)["rollout"]
        at_once.append(rollout["rolling"])
        return rollout["state"] == "stopped" and not rollout["rolling"]

    wait_for(has_stopped, "the rollout to stop", timeout=180)
    site.check_again()
    assert max(at_once) == 6
    assert sorted(each["metadata"]["name"] for each in edited()) == names[:12]
    assert sorted(Service.objects.filter(generation=1).values_list("name", flat=True)) == names[12:]
    stopped = reread(site.client, change)
    assert [stopped["rollout"][key] for key in ("succeeded", "failed", "waiting")] == [11, 1, 48]
    assert (stopped["outcome"], stopped["settled"], stopped["presets"][0]["published"]) == ("unhealthy", False, False)
    assert ["model-12" in each.text for each in told("stopped")] == [True]
