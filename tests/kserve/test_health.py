"""Health from KServe's conditions and its pods. The states are those that KServe's source sets."""

from datetime import UTC, datetime

import pytest

from controlplane.domain.health import Sight, Surroundings, pods_of
from controlplane.domain.kinds import key_of
from controlplane.domain.targets import TARGETS, pod_templates
from tests.kserve.stand_in import SPLIT, kserve
from tests.language.writing import rendered

READY = {"conditions": [{"type": "Ready", "status": "True"}, {"type": "Stopped", "status": "False"}]}
CRASHED = {"state": {"terminated": {"exitCode": 1, "message": "no such bucket"}}, "name": "storage-initializer"}
PODS = {
    "ready": {"conditions": [{"type": "Ready", "status": "True"}]},
    "starting": {"phase": "Running"},
    "crashing": {"phase": "Pending", "initContainerStatuses": [CRASHED]},
}
TO_ZERO = [{"kind": "InferenceService", "patch": {"spec": {"predictor": {"minReplicas": 0}}}}]


def unmet(kind, reason, message=""):
    return {
        "conditions": [
            {"type": each, "status": "False", "reason": reason, "message": message} for each in ("Ready", kind)
        ]
    }


def sight_of(spec, status, *states):
    """Each state is that of one pod of the last role. With `old`, it has an earlier template."""
    result = rendered(spec)
    template, pods = pod_templates(result.objects)[-1].template, []
    for index, state in enumerate(states):
        age, _, state = state.rpartition(" ")
        labels = template["metadata"]["labels"] | {"pod-template-hash": age or "new"}
        metadata = {
            "name": f"pod-{index}",
            "labels": labels,
            "annotations": {} if age else template["metadata"]["annotations"],
        }
        pods.append({"metadata": metadata, "spec": template["spec"], "status": PODS[state]})
    live = {key_of(result.objects[0]): result.objects[0] | {"status": status}}
    surroundings = Surroundings(lambda pod: [], list, lambda *_: "")
    return Sight(
        result.workloads,
        live,
        lambda kind: {},
        lambda _, each: pods_of(each.selector, pods),
        surroundings,
        datetime.now(UTC),
    )


@pytest.mark.parametrize(
    ("spec", "status", "pods", "health", "words"),
    [
        (kserve(), READY, ["ready"], "healthy", "1 of 1 pod is ready"),
        (kserve(), {}, [], "progressing", "check that KServe runs"),
        (kserve(), READY, ["crashing"], "degraded", "Init container storage-initializer"),
        (kserve(), READY, ["old ready", "crashing"], "degraded", "no such bucket"),
        (kserve(), READY, ["old ready"], "progressing", "Rolling out"),
        (kserve(), READY, ["old ready", "ready"], "progressing", "Rolling out"),
        (kserve(settings={"mode": "Knative"}), READY, ["old ready", "ready"], "healthy", "ready"),
        (kserve(), unmet("PredictorReady", "MinimumReplicasUnavailable"), ["starting"], "progressing", "Starting"),
        (
            kserve(),
            unmet("IngressReady", "Pending", "No route"),
            ["ready"],
            "progressing",
            "IngressReady is false (Pending: No route)",
        ),
        (kserve(), unmet("PredictorReady", "ProgressDeadlineExceeded"), ["starting"], "degraded", "DeadlineExceeded"),
        (kserve(), unmet("PredictorReady", "ProgressDeadlineExceeded"), ["old crashing"], "progressing", "Starting"),
        (kserve(), unmet("PredictorReady", "ReconcileFailed", "denied"), [], "degraded", "denied"),
        (kserve(), unmet("PredictorReady", "ReconcileFailed", "denied"), ["old ready"], "degraded", "denied"),
        (
            kserve(),
            {"modelStatus": {"transitionStatus": "InvalidSpec", "lastFailureInfo": {"reason": "NoSupportingRuntime"}}},
            [],
            "degraded",
            "NoSupportingRuntime",
        ),
        (kserve(deployment={"replicas": 0}), {}, [], "stopped", "zero"),
        (kserve(deployment={"replicas": 0}), READY, ["old ready"], "progressing", "Stopping"),
        (kserve(settings={"mode": "Knative"}, patches=TO_ZERO), READY, [], "healthy", "until a request arrives"),
        (SPLIT, READY, ["ready"], "progressing", "1 of 2 pods"),
        (SPLIT, READY, ["crashing"], "degraded", "Decode: Init container"),
        (SPLIT, unmet("PresetsCombined", "CombineBaseError"), [], "degraded", "PresetsCombined"),
    ],
)
def test_health(spec, status, pods, health, words):
    found = TARGETS["kserve"].assess(sight_of(spec, status, *pods))
    assert (found.health, words in found.reason) == (health, True), found.reason


def test_only_the_present_templates_pods_count_as_the_revisions():
    assert TARGETS["kserve"].template_hashes(sight_of(kserve(), READY, "old ready", "starting")) == {"new"}
