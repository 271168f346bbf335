"""The pods that KServe's resources describe, in real containers, on the cluster that KUBECONFIG names.

KServe itself is not needed: the tests make the Deployments that its controller would.
"""

import pytest

from controlplane.domain.rendering import PresetLayer
from controlplane.domain.runtimes import RUNTIMES
from controlplane.domain.serving_runtimes import serving_runtime_for
from tests.kserve.stand_in import deployments_for, kserve
from tests.language.writing import rendered
from tests.runtimes.real_cluster import SERVERS, START_SECONDS, cluster, needs_cluster, ready_pod  # noqa: F401
from tests.runtimes.test_real_node import counted
from tests.support.waiting import wait_for

pytestmark = needs_cluster

# Its own metrics are off, as in KServe's stock runtimes.
UNMONITORED = {"monitoring": {"enabled": False}}


def test_a_container_sees_tf_servings_monitoring_file_with_no_config_map(cluster):  # noqa: F811
    preset = PresetLayer("tf", {"runtime": "tensorflow-serving", "monitoring": {"path": "/metrics"}})
    runtime = serving_runtime_for(preset).body["spec"]
    (server,) = runtime["containers"]
    (file,) = [each.partition("=")[2] for each in server["args"] if each.startswith("--monitoring_config_file=")]
    reader = {key: server[key] for key in ("name", "volumeMounts", "securityContext")}
    reader |= {"image": RUNTIMES["mlserver"].image, "command": ["cp", file, "/dev/termination-log"]}
    spec = {"restartPolicy": "Never", "containers": [reader], "volumes": runtime["volumes"]}
    metadata = {"name": "reader", "annotations": runtime["annotations"]}
    cluster.create({"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec})

    def ended():
        (pod,) = cluster.pods(fieldSelector="metadata.name=reader")
        return pod["status"].get("containerStatuses", [{}])[0].get("state", {}).get("terminated")

    result = wait_for(ended, "the container to read the file", START_SECONDS)
    assert (result["exitCode"], result["message"]) == (
        0,
        'prometheus_config {\n  enable: true\n  path: "/metrics"\n}\n',
    )


@pytest.mark.parametrize(
    ("runtime", "mode", "is_hosted"),
    [
        ("torchserve", "Standard", False),
        ("torchserve", "Knative", False),
        ("torchserve", "Knative", True),
        ("mlserver", "Knative", False),
        ("mlserver", "Standard", True),
    ],
)
def test_the_server_answers_and_is_scraped(cluster, runtime, mode, is_hosted):  # noqa: F811
    model, (path, request), is_right, counter = SERVERS[runtime]
    name = f"{runtime}-{mode.lower()}{'-hosted' * is_hosted}"
    settings = {"mode": mode} | ({"servingRuntime": "shared"} if is_hosted else {})
    spec = kserve(runtime, settings, modelId="iris", modelUri=f"pvc://models/{model}")
    (resource,) = rendered(spec, name=name, namespace=cluster.namespace).objects
    shared = serving_runtime_for(PresetLayer("shared", UNMONITORED), runtime).body if is_hosted else None
    (deployment,) = deployments_for(resource, shared)
    cluster.create(deployment)

    pod = wait_for(lambda: ready_pod(cluster, name), f"{runtime} to be ready", START_SECONDS)
    port = deployment["spec"]["template"]["spec"]["containers"][0]["ports"][0]["containerPort"]
    answer = cluster.call("post", f"/api/v1/namespaces/{cluster.namespace}/pods/{pod}:{port}/proxy{path}", request)
    assert is_right(answer), answer
    labels = f'namespace="{cluster.namespace}",modelward_dev_service="{name}",modelward_dev_role="server"'
    wait_for(lambda: counted(f"{counter}{{{labels}}} > 0"), f"Prometheus to have {counter}", 180)

    cluster.call("delete", f"/apis/apps/v1/namespaces/{cluster.namespace}/deployments/{name}-predictor")
