"""Runs unedited rendered objects in real containers, on the cluster that KUBECONFIG and PROMETHEUS_URL name.

It needs the rights to make a namespace and a hostPath volume, and a Prometheus that scrapes by annotations.
"""

import os

import pytest
import requests

from tests.language.writing import rendered
from tests.runtimes.real_cluster import SERVERS, START_SECONDS, cluster, needs_cluster, ready_pod  # noqa: F401
from tests.support.waiting import wait_for

pytestmark = needs_cluster

# The same servers with what users most often move, each said in another way.
MOVED = {
    "torchserve": {
        "modelUri": "pvc://models/torchserve/iris.mar",
        "runtimeConfig": {"inference_address": "http://0.0.0.0:8081", "default_workers_per_model": 1},
        "monitoring": {"port": 9100},
    },
    "mlserver": {
        "modelUri": "pvc://models/iris/model.joblib",
        "monitoring": {"path": "/internal/metrics"},
        "deployment": {"ports": [{"name": "http", "containerPort": 9000}]},
    },
    "triton": {"runtimeConfig": {"metrics_port": 9100}, "deployment": {"args": ["--http-port", "9000"]}},
    "llama.cpp": {"runtimeConfig": {"ctx_size": 256}, "deployment": {"args": ["--port=9000"]}},
}


def counted(query):
    answer = requests.get(f"{os.environ['PROMETHEUS_URL']}/api/v1/query", params={"query": query}, timeout=10)
    return answer.json()["data"]["result"]


@pytest.mark.parametrize("moved", [False, True], ids=["defaults", "moved"])
@pytest.mark.parametrize("runtime", SERVERS)
def test_the_server_becomes_ready_answers_and_is_scraped(cluster, runtime, moved):  # noqa: F811
    model, (path, request), is_right, counter = SERVERS[runtime]
    name = runtime.replace(".", "-") + "-moved" * moved
    spec = {"runtime": runtime, "modelId": "iris", "modelUri": f"pvc://models/{model}"} | (
        MOVED[runtime] if moved else {}
    )
    objects = rendered(spec, name=name, namespace=cluster.namespace).objects
    for body in objects:
        cluster.create(body)

    pod = wait_for(lambda: ready_pod(cluster, name), f"{runtime} to be ready", START_SECONDS)
    port = next(body for body in objects if body["kind"] == "Service")["spec"]["ports"][0]["targetPort"]
    answer = cluster.call("post", f"/api/v1/namespaces/{cluster.namespace}/pods/{pod}:{port}/proxy{path}", request)
    assert is_right(answer), answer
    labels = f'namespace="{cluster.namespace}",modelward_dev_service="{name}",modelward_dev_role="server"'
    wait_for(lambda: counted(f"{counter}{{{labels}}} > 0"), f"Prometheus to have {counter}", 180)

    cluster.call("delete", f"/apis/apps/v1/namespaces/{cluster.namespace}/deployments/{name}")
