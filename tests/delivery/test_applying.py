"""Applying, pruning and deleting, on a real API server."""

from controlplane.domain.ownership import GENERATION_ANNOTATION, OWNER_ANNOTATION
from tests.support.documents import answer, service
from tests.support.live import server_of, server_patch
from tests.support.waiting import wait_for


def versions(site, *kinds):
    return {
        (kind, each["metadata"]["name"]): each["metadata"]["resourceVersion"]
        for kind in kinds
        for each in site.all(kind)
    }


def config_maps(site):
    return {each["metadata"]["name"] for each in site.all("ConfigMap")} - {"kube-root-ca.crt"}


def test_a_new_service_lands_with_its_monitoring_file_and_becomes_healthy(site, api, cast):
    change = site.deploy(service())

    row = site.wait_for()
    assert (row["revision"], row["ready_pods"], row["health_reason"]) == (1, 1, "1 of 1 pod is ready.")
    assert site.wait_for_change(change, outcome="healthy")["items"][0]["dry_run"] == "passed"
    (name,) = config_maps(site)
    assert "enable: true" in site.live("ConfigMap", name)["data"]["monitoring.config"]
    deployment = site.live()
    assert deployment["metadata"]["annotations"][GENERATION_ANNOTATION] == "1"
    assert ("modelward", "Apply") in {(e["manager"], e["operation"]) for e in deployment["metadata"]["managedFields"]}
    trail = [event["action"] for event in answer(api(cast.viewer).get("audit/"))["results"]]
    assert trail[:4] == ["service.applied", "service.released", "gate.opened", "change.proposed"]


def test_scaling_writes_only_what_changes_and_restarts_nothing(site):
    site.deploy(service())
    site.wait_for()
    before, (pod,) = versions(site, "Service", "ConfigMap"), site.all("Pod")

    change = site.deploy(service(deployment={"replicas": 2}))

    assert change["items"][0]["summary"] == ["Replicas: 1 → 2", "No pod restarts"]
    site.wait_for(ready_pods=2, health="healthy")
    assert versions(site, "Service", "ConfigMap") == before
    assert pod["metadata"]["uid"] in {each["metadata"]["uid"] for each in site.all("Pod")}


def test_an_old_config_file_is_pruned_only_after_its_last_pod(site):
    site.deploy(service())
    site.wait_for()
    (old,) = config_maps(site)
    stuck = {"nodeSelector": {"pool": "none"}}

    site.deploy(service(monitoring={"path": "/metrics"}, deployment=stuck))
    site.wait_for(health="degraded")
    assert old in config_maps(site)

    site.deploy(service(monitoring={"path": "/metrics"}))
    wait_for(lambda: old not in config_maps(site), "the old file to go")
    assert len(config_maps(site)) == 1
    assert site.wait_for()["revision"] == 3


def test_an_object_that_a_revision_drops_is_pruned(site):
    site.deploy(service(deployment={"replicas": 2}))
    assert site.live("PodDisruptionBudget")
    site.deploy(service())
    assert site.live("PodDisruptionBudget") is None


def test_replicas_pass_to_an_autoscaler_and_back_without_a_dip(site):
    cpu = {"resources": {"requests": {"cpu": "10m"}}}
    scaled = {**cpu, "autoscaling": {"minReplicas": 2, "maxReplicas": 10}}
    site.deploy(service(deployment={**cpu, "replicas": 4}))
    since = site.live()["metadata"]["resourceVersion"]

    site.deploy(service(deployment=scaled))
    assert site.live()["spec"]["replicas"] == 4
    scale = {"spec": {"replicas": 7}}
    site.admin.patch(site.path("Deployment", "resnet"), scale, subresource="scale", manager="kube-controller-manager")
    site.deploy(service(deployment={**scaled, "image": "tensorflow/serving:2.19.0"}))
    site.wait_for(sync="in_sync", health="healthy", wanted_pods=7)
    site.deploy(service(deployment={**cpu, "replicas": 5}))

    counts = []
    for event in site.admin.watch(site.path("Deployment"), since):
        counts.append(event["object"]["spec"]["replicas"])
        if counts[-1] == 5:
            break
    assert list(dict.fromkeys(counts)) == [4, 7, 5]
    assert site.live("HorizontalPodAutoscaler") is None


def test_switching_to_the_recreate_strategy_lands(site):
    site.deploy(service())
    site.deploy(service(deployment={"strategy": {"type": "Recreate"}}))
    assert site.live()["spec"]["strategy"] == {"type": "Recreate"}
    site.wait_for()


def test_an_immutable_field_is_a_recreate_that_the_plan_announces(site):
    site.deploy(service())
    old, deployment = site.live("Service"), site.live()

    change = site.deploy(service(patches=[{"kind": "Service", "patch": {"spec": {"clusterIP": "None"}}}]))

    assert "Service/resnet is deleted and created again" in change["items"][0]["summary"]
    assert any("immutable" in warning for warning in change["items"][0]["warnings"])
    assert site.live("Service")["spec"]["clusterIP"] == "None"
    assert site.live("Service")["metadata"]["uid"] != old["metadata"]["uid"]
    assert site.live()["metadata"]["uid"] == deployment["metadata"]["uid"]


def test_a_new_revision_overwrites_drift_and_removes_additions_in_one_rollout(site):
    site.deploy(service())
    site.edit(server_patch(env=[{"name": "DEBUG", "value": "1"}]))
    site.wait_for(sync="drifted")

    assert "drifted" in site.propose(service(), 200)["items"][0]["warnings"][0]
    assert site.propose(service(deployment={"replicas": 2}), 200, dry_run=True)["items"][0]["restarts"]

    site.deploy(service(deployment={"image": "tensorflow/serving:2.19.0"}))

    site.wait_for()
    assert "env" not in server_of(site.live())
    assert len(site.all("ReplicaSet")) == 3


def test_a_field_that_someone_else_holds_too_is_still_removed_with_its_revision(site):
    site.deploy(service(deployment={"env": [{"name": "A", "value": "1"}]}))
    same = {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "resnet", "namespace": site.name}}
    site.admin.apply(same | server_patch(env=[{"name": "A", "value": "1"}]), manager="kubectl")

    site.deploy(service())

    assert "env" not in server_of(site.live())


def test_text_reaches_the_cluster_as_it_was_typed(site):
    text = 'ü 🙂 \u0085 \u2028 "quoted" \\ <b>'
    site.deploy(service(deployment={"env": [{"name": "GREETING", "value": text}]}))
    assert server_of(site.live())["env"] == [{"name": "GREETING", "value": text}]


def test_deleting_a_service_removes_its_objects_and_a_namesake_continues_its_history(site):
    site.deploy(service())
    route = site.route()

    site.wait_for_change(answer(site.client.delete(route), 202))

    assert (site.live(), site.live("Service"), config_maps(site)) == (None, None, set())
    assert site.client.get(route).status_code == 404
    assert site.deploy(service())["items"][0]["action"] == "create"
    assert site.wait_for()["revision"] == 2


def test_deleting_a_service_leaves_its_objects_if_asked(site):
    site.deploy(service())
    before = site.live()

    site.wait_for_change(answer(site.client.delete(site.route("?keep_objects=true")), 202))

    assert site.services() == {}
    assert site.live()["spec"] == before["spec"]
    assert OWNER_ANNOTATION not in site.live()["metadata"]["annotations"]


def test_stopping_a_service_keeps_it_at_zero_without_drift(site):
    site.deploy(service(deployment={"replicas": 2}))
    site.wait_for_change(answer(site.client.post(site.route("stop/")), 201), outcome="healthy")
    assert site.wait_for(health="stopped")["sync"] == "in_sync"
    assert site.live()["spec"]["replicas"] == 0
