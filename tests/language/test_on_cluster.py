"""Rendered objects before a real API server and scheduler."""

import pytest

from controlplane.domain.paths import Member, format_path, identifying_field
from controlplane.domain.targets import pod_templates
from controlplane.sandbox.admin import ApiError
from tests.language.catalogue import BUILT_IN, EXTENDED
from tests.language.writing import MINIMAL, one, outside_data, render_file, rendered, spec_for
from tests.support.definitions import install_definitions
from tests.support.waiting import wait_for

pytestmark = pytest.mark.cluster

TOLERATION = {"key": "nvidia.com/gpu", "operator": "Exists", "effect": "NoSchedule"}


@pytest.fixture(scope="module")
def admin(own_cluster):
    own_cluster.admin.patch("/api/v1/nodes/sandbox-cpu", {"spec": {"unschedulable": True}})
    return own_cluster.admin


@pytest.fixture(scope="module")
def definitions(admin):
    install_definitions(admin)


def rewritten(sent, stored, path=()):
    """The paths at which the API server stored something else than was sent."""
    if isinstance(sent, dict) and isinstance(stored, dict):
        return [found for key in sent for found in rewritten(sent[key], stored.get(key), (*path, key))]
    if isinstance(sent, list) and isinstance(stored, list) and len(sent) == len(stored):
        field = identifying_field(sent)
        steps = [Member(str(each[field]) if field else str(index)) for index, each in enumerate(sent)]
        return [
            found for *pair, step in zip(sent, stored, steps, strict=True) for found in rewritten(*pair, (*path, step))
        ]
    return [] if sent == stored else [format_path(path)]


def check_dry_run(admin, result):
    for body in result.objects:
        assert rewritten(body, admin.apply(body, dryRun="All", fieldValidation="Strict")) == []


def pods_of(admin, service):
    found = admin.list("/api/v1/namespaces/models/pods", labelSelector=f"modelward.dev/service={service}")
    return [pod for pod in found if "deletionTimestamp" not in pod["metadata"]]


def running_on(admin, service):
    return [pod["spec"].get("nodeName") for pod in pods_of(admin, service) if pod["status"]["phase"] == "Running"]


@pytest.mark.parametrize("case", BUILT_IN)
def test_the_api_server_takes_every_runtime_and_option_as_rendered(admin, case):
    check_dry_run(admin, rendered(BUILT_IN[case], namespace="models"))


@pytest.mark.parametrize("case", EXTENDED)
def test_custom_resources_pass_their_real_definitions(admin, definitions, case):
    result = rendered(EXTENDED[case], namespace="models", scrape="podmonitor", monitor_labels={"release": "metrics"})
    check_dry_run(admin, result)
    # A definition checks only the types of a pod template, so each is also tried as a pod.
    for each in pod_templates(result.objects):
        metadata = each.template["metadata"] | {"name": "trial", "namespace": "models"}
        admin.create({"apiVersion": "v1", "kind": "Pod", **each.template, "metadata": metadata}, dryRun="All")


def test_the_dry_run_does_refuse_a_bad_custom_resource(admin, definitions):
    patch = {"kind": "ScaledObject", "patch": {"spec": {"pollingIntervall": 5}}}
    with pytest.raises(ApiError, match="pollingIntervall"):
        check_dry_run(admin, rendered(EXTENDED["scaled on its queue"] | {"patches": [patch]}, namespace="models"))


@pytest.mark.parametrize("runtime", sorted(MINIMAL.keys() - {"sglang", "tgi", "custom"}))
def test_pods_meet_the_restricted_security_standard(admin, runtime):
    labels = {"pod-security.kubernetes.io/enforce": "restricted"}
    admin.apply({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "strict", "labels": labels}})
    wait_for(lambda: admin.find("/api/v1/namespaces/strict/serviceaccounts/default"), "the service account")
    (each,) = pod_templates(
        rendered(spec_for(runtime, modelUri="s3://bucket/a" + ".gguf" * (runtime == "llama.cpp"))).objects
    )
    pod = {"apiVersion": "v1", "kind": "Pod", **each.template, "metadata": {"name": "trial", "namespace": "strict"}}
    assert admin.create(pod, dryRun="All")["spec"]["securityContext"]["runAsNonRoot"]


def test_every_pod_of_the_llm_d_proposal_is_scheduled_onto_the_tainted_node(admin):
    for body in render_file(outside_data("proposal.yaml").read_bytes(), namespace="models").objects:
        admin.apply(body)
    wait_for(lambda: running_on(admin, "cfg") == ["sandbox-gpu"] * 3, "two prefill pods and a decode pod")


def test_a_toleration_added_to_a_preset_gets_pending_pods_running_with_nothing_deleted(admin):
    def apply(preset):
        result = rendered(spec_for("vllm"), preset, name="waiting", namespace="models")
        return admin.apply(one(result, "Deployment"))["metadata"]["uid"]

    def scheduler_messages():
        return [
            each.get("message", "") for pod in pods_of(admin, "waiting") for each in pod["status"].get("conditions", ())
        ]

    first = apply({})
    wait_for(lambda: any("untolerated taint" in message for message in scheduler_messages()), "the scheduler's refusal")
    assert running_on(admin, "waiting") == []

    assert apply({"deployment": {"tolerations": [TOLERATION]}}) == first
    wait_for(lambda: running_on(admin, "waiting") == ["sandbox-gpu"], "the pod to run")
