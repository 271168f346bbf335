"""Importing custom resources, against their real CRDs. No controller of theirs runs."""

import pytest

from controlplane.domain.ownership import LAST_APPLIED
from controlplane.sandbox import Sandbox
from tests.importing.workloads import create, deployment, discovered, managers, propose_import
from tests.support.definitions import install_definitions
from tests.support.documents import answer

pytestmark = pytest.mark.on_sqlite
CRDS = ("leaderworkerset", "serving.kserve.io_inferenceservices", "serving.kserve.io_llminferenceservices")

_POD = deployment(image="vllm/vllm-openai:v0.11.0", args=["org/model"])["spec"]["template"]
_PREDICTOR = {"model": {"modelFormat": {"name": "sklearn"}, "storageUri": "gs://bucket/iris"}, "minReplicas": 1}
SPECS = {
    ("leaderworkerset.x-k8s.io/v1", "LeaderWorkerSet"): {"leaderWorkerTemplate": {"size": 2, "workerTemplate": _POD}},
    ("serving.kserve.io/v1beta1", "InferenceService"): {"predictor": _PREDICTOR},
    ("serving.kserve.io/v1alpha2", "LLMInferenceService"): {"model": {"uri": "hf://org/model"}, "replicas": 2},
}


@pytest.fixture
def extended(tmp_path):
    """A cluster of its own, since others count on having no CRDs."""
    with Sandbox(tmp_path, []) as sandbox:
        local = sandbox.add_cluster("extended")
        install_definitions(local.admin, CRDS)
        yield local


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
