"""Converting and importing before a real API server, with the real CRDs and none of their controllers."""

import json

import pytest
import yaml

from controlplane.domain.convert import convert_file
from controlplane.domain.differences import differences
from controlplane.domain.kinds import KINDS
from controlplane.domain.ownership import LAST_APPLIED
from controlplane.domain.paths import format_path
from tests.conversion import samples
from tests.conversion.samples import edited
from tests.conversion.test_properties import published_manifests
from tests.importing.workloads import create, deployment, discovered, managers, propose_import
from tests.support.definitions import install_definitions
from tests.support.documents import answer

pytestmark = [pytest.mark.cluster, pytest.mark.on_sqlite]
CRDS = (
    "leaderworkerset",
    "monitoring.coreos.com_pod",
    "serving.kserve.io_inferenceservices",
    "serving.kserve.io_llminferenceservices",
)
DRY_RUN = {"dryRun": "All", "fieldValidation": "Strict"}
_POD = deployment(image="vllm/vllm-openai:v0.11.0", args=["org/model"])["spec"]["template"]
_PREDICTOR = {"model": {"modelFormat": {"name": "sklearn"}, "storageUri": "gs://bucket/iris"}, "minReplicas": 1}
SPECS = {
    ("leaderworkerset.x-k8s.io/v1", "LeaderWorkerSet"): {"leaderWorkerTemplate": {"size": 2, "workerTemplate": _POD}},
    ("serving.kserve.io/v1beta1", "InferenceService"): {"predictor": _PREDICTOR},
    ("serving.kserve.io/v1alpha2", "LLMInferenceService"): {"model": {"uri": "hf://org/model"}, "replicas": 2},
}


@pytest.fixture(scope="module")
def extended(own_cluster):
    install_definitions(own_cluster.admin, CRDS)
    return own_cluster


def stored(admin, objects):
    """By kind and name, as the API server would keep them."""
    placed = (each | {"metadata": each["metadata"] | {"namespace": "models"}} for each in objects)
    return {(each["kind"], each["metadata"]["name"]): admin.apply(each, **DRY_RUN) for each in placed}


def changed(before, after):
    """A Service is given addresses anew in each dry run, and an autoscaler owns the replica count."""
    paths = [format_path(each.path) for each in differences(before, after)]
    return [path for path in paths if not path.startswith(("metadata", "spec.clusterIP", "spec.replicas"))]


def check(admin, objects):
    """Converts the objects as `kubectl get` prints them."""
    live = stored(admin, objects)
    (document,) = convert_file(json.dumps(list(live.values()))).documents
    again = stored(admin, edited(document).objects)
    assert {key: changed(live[key], body) for key, body in again.items()} == {key: [] for key in live}
    assert document.exact
    return document


def test_a_deployment_and_its_companions_are_stored_as_before(own_cluster):
    admin = own_cluster.admin
    front = samples.service()
    front["spec"]["ports"][0]["nodePort"] = 30080
    own = samples.TORCHSERVE | {"resources": {"requests": {"cpu": 0.5}}}
    torchserve = [*samples.with_file(own, "/home/model-server/config.properties", "a=b"), front, samples.autoscaler()]
    for objects in (torchserve, [samples.deployment(serviceAccountName="default")]):
        monitored = edited(check(admin, objects), {"monitoring.enabled": True})
        assert any(name.startswith("flowers-config-") for _, name in stored(admin, monitored.objects))


def test_published_manifests_are_stored_as_before(extended):
    admin = extended.admin
    for text in published_manifests():
        (document,) = convert_file(text).documents
        if document.is_preset:
            continue
        if document.sources and "target" not in document.data["spec"]:
            # A load balancer would be given node ports at random.
            objects = [each for each in yaml.safe_load_all(text) if each and each["kind"] in KINDS]
            check(admin, [each for each in objects if each["spec"].get("type") != "LoadBalancer"])
        else:
            assert stored(admin, edited(document).objects)
    for resource in (samples.inference_service(), samples.llm_service(prefill={"replicas": 1}), samples.group(False)):
        monitored = edited(check(admin, [resource]), {"monitoring.enabled": True}, scrape="podmonitor")
        assert "PodMonitor" in {kind for kind, _ in stored(admin, monitored.objects)}


def what_kserve_copies(live):
    annotations = {key: value for key, value in live["metadata"].get("annotations", {}).items() if key != LAST_APPLIED}
    return live["metadata"].get("labels"), annotations


def test_each_kind_is_imported_unchanged_and_an_inference_service_gets_no_mark_that_reaches_its_pods(
    extended, open_site, worker
):
    site = open_site(extended)
    marks = {"labels": {"team": "ml"}, "annotations": {"serving.kserve.io/deploymentMode": "Standard"}}
    bodies = (
        {"apiVersion": version, "kind": kind, "metadata": {"name": kind.lower(), **marks}, "spec": spec}
        for (version, kind), spec in SPECS.items()
    )
    before = {each["kind"]: each for each in create(site, *bodies)}
    assert {each["kind"] for each in discovered(site).values()} == before.keys()

    for kind, original in before.items():
        site.wait_for_change(propose_import(site, kind.lower(), kind=kind))
        live = site.live(kind, kind.lower())
        assert (live["spec"], live["metadata"]["generation"], managers(live)) == (original["spec"], 1, {"modelward"})
    site.check_again()
    assert {row["sync"] for row in site.services().values()} == {"in_sync"}
    assert discovered(site) == {}

    kind, name = "InferenceService", "inferenceservice"
    assert what_kserve_copies(site.live(kind, name)) == what_kserve_copies(before[kind])
    site.admin.patch(
        site.path(kind, name), {"spec": {"predictor": {"minReplicas": 3}}}, type="merge", manager="someone"
    )
    site.wait_for(name, sync="drifted")
    assert [each["path"] for each in site.drift(name)["differences"]] == ["spec.predictor.minReplicas"]
    site.wait_for_change(answer(site.client.delete(site.route("?keep_objects=true", name)), 202))
    assert site.live(kind, name)["metadata"]["annotations"] == marks["annotations"]
    assert list(discovered(site)) == [name]
