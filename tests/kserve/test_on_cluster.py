"""`target: kserve` on a real API server with KServe's real definitions. A stand-in does its controller's work."""

import pytest

from apps.metrics.sources import set_source
from controlplane.domain.rendering import PresetLayer
from controlplane.domain.serving_runtimes import serving_runtime_for
from controlplane.sandbox.admin import ApiError
from tests.kserve.stand_in import KSERVE_CRDS, SPLIT, deployments_for, kserve, owner_reference, reconcile
from tests.language.catalogue import EVERY_ROLE_FIELD, URIS
from tests.language.test_on_cluster import check_dry_run, rewritten
from tests.language.writing import MINIMAL, rendered
from tests.metrics.lab import latest
from tests.support.definitions import install_definitions
from tests.support.documents import answer, gpus, service
from tests.support.waiting import wait_for

pytestmark = [pytest.mark.cluster, pytest.mark.on_sqlite]

KIND = "InferenceService"
ROLE = {
    name: value
    for name, value in EVERY_ROLE_FIELD.items()
    if name not in ("minReadySeconds", "progressDeadlineSeconds")
}
LLM_ROLE = {
    name: value
    for name, value in ROLE.items()
    if name not in ("strategy", "ports", "readinessProbe", "livenessProbe", "lifecycle")
}
KNATIVE = {"mode": "Knative"}
CASES = [
    *(kserve(runtime, settings) for runtime in MINIMAL for settings in ({}, KNATIVE, {"modelFormat": "any"})),
    *(kserve("mlserver", modelUri=uri, modelSecret="keys") for uri in URIS),
    kserve("mlserver", deployment=ROLE),
    kserve("mlserver", {"servingRuntime": "shared"}, deployment=ROLE),
    kserve("torchserve", KNATIVE | {"servingRuntime": "kserve-torchserve"}, deployment={"replicas": 0}),
    kserve("triton", KNATIVE, deployment={"autoscaling": {"maxReplicas": 3, "targetCPUUtilizationPercentage": 50}}),
    SPLIT,
    SPLIT | {"modelUri": "gs://models/llm"},
    SPLIT | {"modelUri": "pvc://store/llm", "decodeDeployment": LLM_ROLE, "prefillDeployment": gpus(2)},
    SPLIT | {"routing": {"gateway": {"name": "edge", "namespace": "gates", "sectionName": "web"}}},
]


@pytest.fixture(scope="module")
def with_kserve(own_cluster):
    install_definitions(own_cluster.admin, KSERVE_CRDS)
    return own_cluster


@pytest.fixture
def site(open_site, with_kserve, worker):
    return open_site(with_kserve)


def test_all_output_passes_a_dry_run_against_the_real_definitions(with_kserve):
    admin = with_kserve.admin
    for index, spec in enumerate(CASES):
        result = rendered(spec, namespace="models", scrape=("annotations", "podmonitor")[index % 2])
        check_dry_run(admin, result)
        # A definition checks only the types of a pod, so each is also tried in a Deployment.
        for deployment in deployments_for(result.objects[0]):
            server = deployment["spec"]["template"]["spec"]["containers"][0]
            server["image"] = server["image"] or "runtimes/own:1"
            admin.apply(deployment, dryRun="All", fieldValidation="Strict")
    for runtime in MINIMAL:
        body = serving_runtime_for(PresetLayer("shared", {"deployment": {"image": "a:1"}}), runtime).body
        assert rewritten(body, admin.apply(body, dryRun="All", fieldValidation="Strict")) == []

    misspelt = kserve(patches=[{"kind": KIND, "patch": {"spec": {"predictor": {"minReplica": 0}}}}])
    with pytest.raises(ApiError, match="minReplica"):
        check_dry_run(admin, rendered(misspelt, namespace="models"))


def test_a_cluster_without_kserve_is_told_so_in_the_plan(idle_site):
    (problem,) = idle_site.propose(service(target="kserve"), 400, dry_run=True)["errors"]
    assert (problem["field"], "no InferenceService CRD. Install KServe" in problem["message"]) == ("spec.target", True)


def test_a_service_is_healthy_charted_and_its_drift_is_reverted_or_adopted(site, cast):
    set_source(actor=cast.admin, cluster=site.cluster, url=site.local.prometheus_url, scrape_interval=2)
    site.local.start_traffic(site.name)
    site.deploy(service("iris", runtime="mlserver", target="kserve"))
    wait_for(
        lambda: "KServe's controller" in site.services()["iris"]["health_reason"], "the missing controller to show"
    )
    resource = site.live(KIND, "iris")
    reconcile(site.admin, resource)
    site.wait_for("iris")

    def is_charted():
        panels = answer(site.client.get(site.route("metrics/?split=revision", "iris")))["panels"]
        return latest({panel["id"]: panel for panel in panels}).get("requests", {}).get("r1")

    wait_for(is_charted, "the traffic to be charted")
    site.local.stop_traffic(site.name)

    def edit():
        containers = resource["spec"]["predictor"]["containers"]
        changed = {
            "containers": [containers[0] | {"image": "mine:2"}],
            "minReplicas": 2,
            "maxReplicas": 2,
            "timeout": 9,
        }
        site.admin.patch(resource, {"spec": {"predictor": changed}}, manager="kubectl-edit")
        site.wait_for("iris", sync="drifted")

    edit()
    assert {each["path"].removeprefix("spec.predictor.") for each in site.drift("iris")["differences"]} == {
        *("containers[kserve-container].image", "minReplicas", "maxReplicas", "timeout")
    }
    answer(site.client.post(site.route("drift/revert/", "iris")), 202)
    site.wait_for("iris", sync="in_sync")
    assert site.live(KIND, "iris")["spec"] == resource["spec"]

    edit()
    site.wait_for_change(answer(site.client.post(site.route("drift/adopt/", "iris")), 201))
    site.wait_for("iris", sync="in_sync")
    document = answer(site.client.get(site.route("", "iris")))["document"]
    assert all(words in document for words in ("replicas: 2", "image: mine:2", "timeout: 9"))
    assert "containers" not in document


def test_a_service_moves_to_kserve_and_back_though_both_want_its_name(site):
    site.deploy(service())
    site.wait_for()

    change = site.deploy(service(target="kserve", kserve=KNATIVE))
    assert "Target: deployment → kserve" in change["items"][0]["summary"]
    assert (site.all("Deployment"), site.all("Service")) == ([], [])
    wait_for(lambda: all("resnet" not in each["metadata"]["name"] for each in site.all("ConfigMap")), "the file to go")
    resource = site.live(KIND)
    reconcile(site.admin, resource)
    # In Knative mode KServe makes this Service, with the resource's labels.
    metadata = {key: resource["metadata"][key] for key in ("name", "namespace", "labels")}
    metadata["ownerReferences"] = [owner_reference(resource)]
    spec = {"type": "ExternalName", "externalName": "gateway.example.com"}
    site.admin.create({"apiVersion": "v1", "kind": "Service", "metadata": metadata, "spec": spec}, manager="manager")
    site.wait_for()

    change = site.deploy(service())
    assert (change["items"][0]["restarts"], "Target: kserve → deployment" in change["items"][0]["summary"]) == (
        True,
        True,
    )
    site.wait_for()
    assert (site.all(KIND), site.live("Service")["spec"]["type"]) == ([], "ClusterIP")
    assert "ownerReferences" not in site.live("Service")["metadata"]


def test_a_change_of_mode_is_an_announced_re_creation(site):
    # In place of KServe's webhook, with its words.
    mode = "metadata.annotations['serving.kserve.io/deploymentMode']"
    rule = {"apiGroups": ["serving.kserve.io"], "apiVersions": ["*"], "operations": ["UPDATE"], "resources": ["*"]}
    check = {"expression": f"object.{mode} == oldObject.{mode}", "reason": "Forbidden"}
    check["message"] = "update rejected: deploymentMode cannot be changed"
    for kind, spec in (
        ("ValidatingAdmissionPolicy", {"matchConstraints": {"resourceRules": [rule]}, "validations": [check]}),
        ("ValidatingAdmissionPolicyBinding", {"policyName": "mode", "validationActions": ["Deny"]}),
    ):
        envelope = {"apiVersion": "admissionregistration.k8s.io/v1", "kind": kind, "metadata": {"name": "mode"}}
        site.admin.create(envelope | {"spec": spec})
    site.deploy(service(target="kserve"))
    before, knative = site.live(KIND), service(target="kserve", kserve=KNATIVE)

    def is_announced():
        summary = site.propose(knative, 200, dry_run=True)["items"][0]["summary"]
        return "InferenceService/resnet is deleted and created again" in summary

    wait_for(is_announced, "the admission policy to take effect")
    site.deploy(knative)
    after = site.live(KIND)["metadata"]
    assert after["uid"] != before["metadata"]["uid"]
    assert after["annotations"]["serving.kserve.io/deploymentMode"] == "Knative"
