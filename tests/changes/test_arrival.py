"""The step that a rollout's pods are at, from the pods through the stored health."""

import pytest

from controlplane.domain.health import Observed, Surroundings, assess
from controlplane.domain.health.startup import step_in
from controlplane.domain.rendering import Workload

NOTHING = Surroundings(lambda pod: [], list, lambda *_: "")
REFUSED = {"type": "PodScheduled", "reason": "Unschedulable", "message": "0/1 nodes are available"}
CRASHED = {"name": "server", "state": {"terminated": {"exitCode": 1, "message": "it cannot be pulled"}}}


@pytest.mark.parametrize(
    ("node", "status", "health", "step"),
    [
        (None, {"phase": "Pending"}, "progressing", "scheduling"),
        (None, {"phase": "Pending", "conditions": [REFUSED]}, "degraded", "scheduling"),
        ("a", {"phase": "Pending"}, "progressing", "download"),
        ("a", {"phase": "Pending", "initContainerStatuses": [CRASHED]}, "degraded", "download"),
        (
            "a",
            {"containerStatuses": [{"name": "server", "state": {"waiting": {"reason": "ErrImagePull"}}}]},
            "degraded",
            "download",
        ),
        ("a", {"phase": "Running"}, "progressing", "load"),
        ("a", {"phase": "Running", "containerStatuses": [CRASHED]}, "degraded", "load"),
    ],
)
def test_the_reason_of_a_health_tells_the_step(node, status, health, step):
    pod = {"metadata": {"name": "x"}, "spec": {"nodeName": node, "containers": []}, "status": status}
    live = {"metadata": {}, "spec": {"replicas": 1}, "status": {"replicas": 1, "updatedReplicas": 1}}
    workload = Workload(role="server", kind="Deployment", name="x", selector={}, container="server", autoscaled=False)
    found = assess([Observed(workload, live, [pod])], NOTHING)
    assert (found.health, step_in(found.health, found.reason)) == (health, step)
