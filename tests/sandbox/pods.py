"""Pods for the sandbox's tests, and ways to look at them and at this machine's processes."""

import contextlib
from pathlib import Path

import requests

from tests.support.waiting import wait_for

MODELS = {"name": "models", "persistentVolumeClaim": {"claimName": "demo-models"}}


def pod(namespace, name, container=None, **spec):
    container = {"name": "server", "image": "tensorflow/serving:2.20.0", **(container or {})}
    metadata = {"name": name, "namespace": namespace}
    return {"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": {"containers": [container], **spec}}


def iris_pod(namespace, name, *, env=(), **container):
    settings = {
        "MLSERVER_MODEL_NAME": "iris",
        "MLSERVER_MODEL_IMPLEMENTATION": "mlserver_sklearn.SKLearnModel",
        "MLSERVER_MODEL_URI": "/mnt/models",
        "MLSERVER_PARALLEL_WORKERS": "0",
    }
    server = {
        "image": "seldonio/mlserver:1.7.1",
        "env": [*({"name": key, "value": value} for key, value in settings.items()), *env],
        "volumeMounts": [{"name": "models", "mountPath": "/mnt/models", "subPath": "iris"}],
        "readinessProbe": {"httpGet": {"path": "/v2/models/iris/ready", "port": 8080}},
    }
    return pod(namespace, name, server | container, volumes=[MODELS])


def is_ready(found):
    return any((each["type"], each["status"]) == ("Ready", "True") for each in found["status"].get("conditions", []))


def ready(cluster, target):
    def check():
        found = cluster.admin.get(target)
        assert is_ready(found), found["status"]
        return found

    return wait_for(check, "the pod to be ready", timeout=120)


def waiting(cluster, target, reason):
    """Waits until the pod's container waits for that reason, and returns the container's status."""

    def check():
        statuses = cluster.admin.get(target)["status"].get("containerStatuses", [])
        assert [each["state"].get("waiting", {}).get("reason") for each in statuses] == [reason]
        return statuses[0]

    return wait_for(check, reason, timeout=120)


def event(cluster, target, reason):
    metadata = target["metadata"]
    path = cluster.admin.path("v1", "Event", metadata["namespace"])
    selector = f"involvedObject.name={metadata['name']},reason={reason}"
    return wait_for(lambda: cluster.admin.list(path, fieldSelector=selector), f"a {reason} event")[0]["message"]


def species(ip, flower, port=8080):
    tensor = {"name": "flower", "shape": [1, 4], "datatype": "FP64", "data": flower}
    answer = requests.post(f"http://{ip}:{port}/v2/models/iris/infer", json={"inputs": [tensor]}, timeout=30)
    return answer.json()["outputs"][0]["data"][0]


def metric(cluster, query):
    """The sum of the query's values in the cluster's Prometheus."""
    answer = requests.get(f"{cluster.prometheus_url}/api/v1/query", params={"query": query}, timeout=30)
    return sum(float(series["value"][1]) for series in answer.json()["data"]["result"])


def processes_in(directory):
    """The /proc folders of the live processes that work in a directory, as all of a sandbox's do."""
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if (process / "cwd").readlink().is_relative_to(directory):
                found.append(process)
    return found


def listening_hosts(directory):
    """The first byte of every TCP address that those processes listen on, or the whole of one that is not IPv4."""
    sockets = set()
    for process in processes_in(directory):
        for descriptor in (process / "fd").glob("*"):
            with contextlib.suppress(OSError):
                sockets.add(str(descriptor.readlink()))
    hosts = set()
    for table in ("tcp", "tcp6"):
        file = Path("/proc/net") / table
        for row in map(str.split, file.read_text().splitlines()[1:] if file.exists() else []):
            if row[3] == "0A" and f"socket:[{row[9]}]" in sockets:
                host = row[1].partition(":")[0].removeprefix("0000000000000000FFFF0000")
                hosts.add(int(host[-2:], 16) if len(host) == 8 else host)
    return hosts
