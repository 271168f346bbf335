"""The cluster that KUBECONFIG names, with a claim of tiny models, and a request for each real server."""

import base64
import json
import os
import secrets

import pytest

from controlplane.domain.runtimes import RUNTIMES
from tests.runtimes.models import model_archive
from tests.support.waiting import wait_for

needs_cluster = pytest.mark.skipif(
    not (os.environ.get("KUBECONFIG") and os.environ.get("PROMETHEUS_URL")),
    reason="set KUBECONFIG and PROMETHEUS_URL to run real model servers on a cluster",
)

START_SECONDS = 900  # the first pull of Triton's image is slow
SETOSA = [5.1, 3.5, 1.4, 0.2]


def tensor(name, shape, data):
    return {"inputs": [{"name": name, "shape": shape, "datatype": "FP32", "data": data}]}


# For each runtime: its model, a request, a check of the answer, and a counter that the request raises.
SERVERS = {
    "torchserve": (
        "torchserve",
        ("/predictions/iris", {"flower": SETOSA}),
        lambda answer: answer == {"species": "setosa"},
        "ts_inference_requests_total",
    ),
    "mlserver": (
        "iris",
        ("/v2/models/iris/infer", tensor("x", [1, 4], SETOSA)),
        lambda answer: answer["outputs"][0]["data"] == [0],
        "model_infer_request_success_total",
    ),
    "triton": (
        "triton",
        ("/v2/models/double/infer", tensor("x", [2], [1.5, 4])),
        lambda answer: answer["outputs"][0]["data"] == [3, 8],
        "nv_inference_request_success",
    ),
    "llama.cpp": (
        "tiny-llama/model.gguf",
        ("/v1/completions", {"prompt": "a", "max_tokens": 4, "grammar": "root ::= [a-z]{20}"}),
        lambda answer: answer["model"] == "iris" and answer["usage"]["completion_tokens"] == 4,
        "llamacpp:tokens_predicted_total",
    ),
}


class Cluster:
    def __init__(self, cache):
        from kubernetes import config, dynamic

        self.client = dynamic.DynamicClient(config.new_client_from_config(os.environ["KUBECONFIG"]), cache_file=cache)
        self.namespace = f"modelward-test-{secrets.token_hex(3)}"

    def create(self, body):
        resource = self.client.resources.get(api_version=body["apiVersion"], kind=body["kind"])
        return resource.create(body=body, namespace=self.namespace, _request_timeout=30)

    def create_core(self, kind, name, **fields):
        return self.create({"apiVersion": "v1", "kind": kind, "metadata": {"name": name}, **fields})

    def call(self, method, path, body=None, **query):
        options = {"query_params": list(query.items()), "serialize": False, "_request_timeout": 60}
        return json.loads(self.client.request(method, path, body=body, **options).data)

    def pods(self, **query):
        return self.call("get", f"/api/v1/namespaces/{self.namespace}/pods", **query)["items"]


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    cluster = Cluster(str(tmp_path_factory.mktemp("discovery") / "cache.json"))
    cluster.create_core("Namespace", cluster.namespace)
    try:
        accounts = f"/api/v1/namespaces/{cluster.namespace}/serviceaccounts"
        wait_for(lambda: cluster.call("get", accounts)["items"], "the default service account")
        provide_models(cluster)
        yield cluster
    finally:
        cluster.call("delete", f"/api/v1/namespaces/{cluster.namespace}")
        cluster.call("delete", "/api/v1/persistentvolumes", fieldSelector=f"metadata.name={cluster.namespace}")


def provide_models(cluster):
    """Fills a claim named `models` from inside the cluster, on one node."""
    nodes = [node for node in cluster.call("get", "/api/v1/nodes")["items"] if not node["spec"].get("taints")]
    host = nodes[0]["metadata"]["labels"]["kubernetes.io/hostname"]
    on_host = {"matchExpressions": [{"key": "kubernetes.io/hostname", "operator": "In", "values": [host]}]}
    storage, size = {"accessModes": ["ReadWriteMany"], "storageClassName": ""}, {"storage": "10Mi"}
    source = {
        "hostPath": {"path": "/tmp/modelward-test-models", "type": "DirectoryOrCreate"},
        "nodeAffinity": {"required": {"nodeSelectorTerms": [on_host]}},
    }
    cluster.create_core("PersistentVolume", cluster.namespace, spec=storage | source | {"capacity": size})
    claim = {"volumeName": cluster.namespace, "resources": {"requests": size}}
    cluster.create_core("PersistentVolumeClaim", "models", spec=storage | claim)
    cluster.create_core("ConfigMap", "archive", binaryData={"models.tgz": base64.b64encode(model_archive()).decode()})
    unpack = {
        "name": "unpack",
        "image": RUNTIMES["mlserver"].image,
        "command": ["python", "-m", "tarfile", "--extract", "/archive/models.tgz", "/models"],
        "securityContext": {"runAsUser": 0},
        "volumeMounts": [{"name": "archive", "mountPath": "/archive"}, {"name": "models", "mountPath": "/models"}],
    }
    volumes = [
        {"name": "archive", "configMap": {"name": "archive"}},
        {"name": "models", "persistentVolumeClaim": {"claimName": "models"}},
    ]
    cluster.create_core("Pod", "unpack", spec={"restartPolicy": "Never", "containers": [unpack], "volumes": volumes})
    wait_for(lambda: cluster.pods(fieldSelector="status.phase=Succeeded"), "the models to be unpacked", START_SECONDS)


def ready_pod(cluster, service):
    pods = cluster.pods(labelSelector=f"modelward.dev/service={service}")
    statuses = [status for pod in pods for status in pod["status"].get("containerStatuses", ())]
    if any(status["restartCount"] for status in statuses):
        pytest.fail(f"the server crashed: {statuses}")
    return statuses and statuses[0]["ready"] and pods[0]["metadata"]["name"]
