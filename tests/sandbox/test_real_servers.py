"""Rendered services, unedited, on the real servers: they come up, get requests, and are scraped."""

import json
import os
import subprocess

import pytest

from controlplane.domain.documents import read_documents
from controlplane.domain.endpoints import endpoint_of
from controlplane.domain.render import render
from controlplane.domain.rendering import Place
from controlplane.sandbox import Sandbox
from tests.sandbox.pods import listening_hosts, metric
from tests.support.waiting import wait_for

pytestmark = pytest.mark.cluster

WITH_TORCHSERVE = bool(os.environ.get("MODELWARD_TEST_TORCHSERVE"))
needs_torchserve = pytest.mark.skipif(not WITH_TORCHSERVE, reason="a 400 MB download: set MODELWARD_TEST_TORCHSERVE=1")

ENDPOINTS = {}


def deploy(cluster, namespace, name, runtime, model, replicas=1):
    spec = {"runtime": runtime, "modelUri": f"pvc://demo-models/{model}", "deployment": {"replicas": replicas}}
    manifest = {
        "apiVersion": "modelward.dev/v1",
        "kind": "ModelServiceConfig",
        "metadata": {"name": name},
        "spec": spec,
    }
    (document,) = read_documents(json.dumps(manifest).encode())
    result = render(document, Place(namespace=namespace), None)
    for each in result.objects:
        cluster.admin.apply(each)
    ENDPOINTS[name] = endpoint_of(namespace, result.effective_spec, result.objects, result.workloads)


def send_copied_requests(cluster, service):
    """As the service's page offers them. The node forwards no ports, so curl is led to a pod instead."""
    endpoint, pods = ENDPOINTS[service], cluster.admin.path("v1", "Pod", "models")
    ip = cluster.admin.list(pods, labelSelector=f"modelward.dev/service={service}")[0]["status"]["podIP"]
    forward = f"localhost:8080:{ip}:{endpoint.url.rpartition(':')[2]}"
    curl = f'curl() {{ command curl -sS --fail-with-body --noproxy "*" --connect-to {forward} "$@"; }}'
    # TorchServe's body is its handler's own.
    for request in endpoint.requests[:1] if service == "torch" else endpoint.requests:
        # Without a grammar, random weights give bytes that are not text.
        command = request.command.replace('"max_tokens"', '"grammar": "root ::= [a-z]+", "max_tokens"')
        done = subprocess.run(["bash", "-c", f"{curl}\n{command}"], capture_output=True, text=True, timeout=60)
        assert done.returncode == 0, done.stdout + done.stderr
        assert json.loads(done.stdout).keys() & {"outputs", "choices", "status"}


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    extras = ["llama.cpp", "torchserve"] if WITH_TORCHSERVE else ["llama.cpp"]
    with Sandbox(tmp_path_factory.mktemp("real-servers"), ["local"], extras=extras) as sandbox:
        local = sandbox.clusters["local"]
        sandbox.start_traffic("models")
        deploy(local, "other", "quiet", "mlserver", "iris")
        deploy(local, "models", "flowers", "mlserver", "iris", replicas=2)
        deploy(local, "models", "chat", "llama.cpp", "tiny-llama/model.gguf")
        if WITH_TORCHSERVE:
            deploy(local, "models", "torch", "torchserve", "torchserve", replicas=2)
        yield local


@pytest.mark.parametrize(
    ("service", "pods", "counter"),
    [
        ("flowers", 2, "model_infer_request_success_total"),
        ("chat", 1, "llamacpp:tokens_predicted_total"),
        pytest.param("torch", 2, "ts_inference_latency_microseconds", marks=needs_torchserve),
    ],
)
def test_every_pod_of_a_real_server_answers_requests_that_prometheus_counts(cluster, service, pods, counter):
    working = f'count(increase({counter}{{namespace="models", modelward_dev_service="{service}", pod!=""}}[1m]) > 0)'

    wait_for(lambda: metric(cluster, working) == pods, f"{counter} to rise in {pods} pods", timeout=180)
    send_copied_requests(cluster, service)

    assert metric(cluster, '{__name__=~"model_infer_request_failure_total|Requests4XX|Requests5XX"}') == 0
    assert listening_hosts(cluster.directory) == {127}


def test_another_namespace_is_scraped_and_gets_no_requests(cluster):
    probed = 'count_over_time(rest_server_requests_total{namespace="other", status_code="200"}[1h]) > 1'
    wait_for(lambda: metric(cluster, probed), "two scrapes of the ready server", timeout=180)

    assert metric(cluster, 'rest_server_requests_total{namespace="other", method="POST"}') == 0
