"""Importing what runs on a real cluster, living with it, and leaving again."""

import pytest
import yaml

from apps.audit.models import AuditEvent
from apps.metrics.sources import set_source
from controlplane.domain.convert import convert_file
from tests.importing.workloads import (
    autoscaler,
    config_map,
    create,
    deployment,
    discovered,
    front,
    managers,
    mounting,
    propose_import,
    text_of,
)
from tests.metrics.lab import latest
from tests.support.documents import answer, service
from tests.support.waiting import wait_for

pytestmark = pytest.mark.on_sqlite


def running(site, name="legacy"):
    """The ReplicaSets and the pods, once the rollout has settled."""

    def is_settled():
        live = site.live(name=name)
        status = live.get("status", {})
        counts = {status.get(key) for key in ("replicas", "updatedReplicas", "readyReplicas")}
        return status.get("observedGeneration") == live["metadata"]["generation"] and counts == {
            live["spec"]["replicas"]
        }

    wait_for(is_settled, f"the rollout of {name}")
    made = (each["metadata"] for kind in ("ReplicaSet", "Pod") for each in site.all(kind))
    return {each["uid"] for each in made if each["name"].startswith(name) and not each.get("deletionTimestamp")}


def test_an_import_restarts_nothing_and_the_service_is_then_like_any_other(site, shell, tmp_path):
    (tmp_path / "a.yaml").write_text(text_of(config_map(), deployment(pod=mounting()), front("legacy-http")))
    shell(f"kubectl apply -f {tmp_path}/a.yaml; kubectl rollout restart deployment/legacy")
    before, address = running(site), site.live("Service", "legacy-http")["spec"]
    assert discovered(site)["legacy"]["objects"] == ["Deployment/legacy", "ConfigMap/settings", "Service/legacy-http"]

    change = propose_import(site)

    (item,) = change["items"]
    assert "no restart" in item["summary"][0]
    assert (item["restarts"], item["diff"]) == (False, "")
    site.wait_for_change(change)
    assert site.wait_for("legacy")["ready_pods"] == 2
    assert (running(site), site.live("Service", "legacy-http")["spec"]) == (before, address)
    assert managers(site.live(name="legacy")) == managers(site.live("Service", "legacy-http")) == {"modelward"}
    assert len(AuditEvent.objects.get(action="service.applied").detail["imported"]) == 3
    assert discovered(site) == {}
    assert len(answer(site.client.get(site.route("pods/", "legacy")))["results"]) == 2

    shell("kubectl set env deployment/legacy DEBUG=1")
    site.wait_for("legacy", sync="drifted")
    found = [(each["path"], each["manager"]) for each in site.drift("legacy")["differences"]]
    assert found == [("spec.template.spec.containers[main].env[DEBUG]", "kubectl-set")]

    document = yaml.safe_load(answer(site.client.get(site.route(name="legacy")))["document"])
    del document["spec"]["deployment"]["env"]
    site.deploy(yaml.safe_dump(document))
    site.wait_for("legacy")
    assert "env" not in site.live(name="legacy")["spec"]["template"]["spec"]["containers"][0]

    # Only a pod changes here, so only a watch of the pods can tell.
    before = running(site)
    site.check_again()
    checked = site.services()["legacy"]["checked_at"]
    shell("kubectl annotate pods -l app=legacy seen=1")
    wait_for(lambda: site.services()["legacy"]["checked_at"] != checked, "the pods' watch to wake a check")

    site.wait_for_change(answer(site.client.delete(site.route("?keep_objects=true", "legacy")), 202))
    site.wait_for_change(propose_import(site))
    site.wait_for("legacy")
    assert running(site) == before


def test_the_output_of_convert_imports_what_was_applied_server_side_and_keeps_an_autoscalers_count(
    site, shell, tmp_path
):
    manifests = text_of(deployment(), front(), autoscaler())
    (tmp_path / "a.yaml").write_text(manifests)
    shell(f"kubectl apply --server-side -f {tmp_path}/a.yaml; kubectl scale deployment/legacy --replicas=3")
    before = running(site)

    site.deploy(convert_file(manifests).text)

    assert site.wait_for("legacy")["ready_pods"] == 3
    assert running(site) == before
    assert managers(site.live(name="legacy")) == {"modelward"}
    site.wait_for_change(answer(site.client.post(site.route("metrics/enable/", "legacy")), 201), outcome="healthy")
    live = site.live(name="legacy")["spec"]
    assert live["replicas"] == 3
    assert live["template"]["spec"]["containers"][0]["args"][-1].startswith("--monitoring_config_file=")
    assert answer(site.client.post(site.route("metrics/enable/", "legacy")))["id"] is None


def test_a_service_moves_out_to_plain_manifests_and_back_in_with_the_same_pods(site, shell, tmp_path):
    site.deploy(service())
    before = running(site, "resnet")
    (tmp_path / "out.yaml").write_bytes(site.client.get(site.route("export/?form=manifests")).content)

    for come_back in (lambda: site.propose(service()), lambda: propose_import(site, "resnet")):
        site.wait_for_change(answer(site.client.delete(site.route("?keep_objects=true")), 202))
        shell(f"kubectl apply -f {tmp_path}/out.yaml")
        site.wait_for_change(come_back())
        site.wait_for()
        assert running(site, "resnet") == before


def test_an_imported_mlserver_that_is_scraped_is_charted_at_once(site, cast):
    set_source(actor=cast.admin, cluster=site.cluster, url=site.local.prometheus_url, scrape_interval=2)
    settings = {
        "MODEL_NAME": "iris",
        "MODEL_URI": "/mnt/models",
        "MODEL_IMPLEMENTATION": "mlserver_sklearn.SKLearnModel",
        "PARALLEL_WORKERS": "0",
    }
    body = deployment(
        image="seldonio/mlserver:1.7.1",
        env=[{"name": f"MLSERVER_{name}", "value": value} for name, value in settings.items()],
        readinessProbe={"httpGet": {"path": "/v2/models/iris/ready", "port": 8080}, "periodSeconds": 1},
        volumeMounts=[{"name": "model", "mountPath": "/mnt/models", "subPath": "iris"}],
        pod={"volumes": [{"name": "model", "persistentVolumeClaim": {"claimName": "demo-models"}}]},
    )
    body["spec"]["replicas"] = 1
    body["spec"]["template"]["metadata"]["annotations"] = {"prometheus.io/scrape": "true", "prometheus.io/port": "8082"}
    create(site, body)
    site.local.start_traffic(site.name)
    before = running(site)

    site.wait_for_change(propose_import(site, service="iris"))

    def request_rate():
        panels = answer(site.client.get(site.route("metrics/", "iris")))["panels"]
        return latest({panel["id"]: panel for panel in panels}).get("requests", {}).get("requests")

    wait_for(request_rate, "the traffic to be charted")
    site.local.stop_traffic(site.name)
    assert running(site) == before
