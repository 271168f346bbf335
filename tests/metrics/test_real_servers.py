"""Known numbers of good and bad requests to real servers, on the cluster that KUBECONFIG and PROMETHEUS_URL name."""

import os

import pytest

from apps.metrics.sources import set_source
from controlplane.sandbox.admin import direct_session
from tests.metrics.lab import applied_service, events
from tests.metrics.series import Prometheus
from tests.runtimes.real_cluster import SERVERS, START_SECONDS, cluster, needs_cluster, ready_pod, tensor  # noqa: F401
from tests.support.waiting import wait_for

pytestmark = needs_cluster

GOOD, EACH_BAD = 150, 20
# The ways of failing that each runtime counts.
BAD = {
    "mlserver": [
        ("/v2/models/iris/infer", tensor("x", [1, 3], [1, 2, 3])),
        ("/v2/models/iris/infer", {"inputs": "none"}),
        ("/v2/models/unknown/infer", tensor("x", [1, 1], [1])),
    ],
    "torchserve": [("/predictions/iris", {"flower": "rose"}), ("/predictions/unknown", {})],
    "triton": [("/v2/models/double/infer", tensor("x", [1], [-1]))],
}
# Triton counts a Python model's failure only when it raises: a returned error counts as a success.
STRICT_MODEL = {
    "config.pbtxt": 'backend: "python" input [{name: "x", data_type: TYPE_FP32, dims: [-1]}]',
    "model.py": """
import triton_python_backend_utils as triton


class TritonPythonModel:
    def execute(self, requests):
        if triton.get_input_tensor_by_name(requests[0], "x").as_numpy()[0] < 0:
            raise ValueError("negative")
        return [triton.InferenceResponse([])]
""",
}


def strict_triton(cluster):  # noqa: F811
    cluster.create_core("ConfigMap", "strict", data=STRICT_MODEL)
    mounts = [
        {"name": "strict", "mountPath": f"/strict/double/{folder}{file}", "subPath": file}
        for folder, file in (("", "config.pbtxt"), ("1/", "model.py"))
    ]
    volumes = [{"name": "strict", "configMap": {"name": "strict"}}]
    return {"modelUri": "file:///strict", "deployment": {"volumes": volumes, "volumeMounts": mounts}}


class Server:
    """One real server, charted by the product."""

    def __init__(self, cluster, service, client):  # noqa: F811
        self.cluster, self.service, self.client = cluster, service, client
        objects = service.applied_revision.rendering.objects_to_apply
        for body in objects:
            cluster.create(body)
        pod = wait_for(lambda: ready_pod(cluster, service.name), f"{service.name} to be ready", START_SECONDS)
        port = next(body for body in objects if body["kind"] == "Service")["spec"]["ports"][0]["targetPort"]
        self.proxy = f"/api/v1/namespaces/{cluster.namespace}/pods/{pod}:{port}/proxy"

    def scrape_interval(self):
        with direct_session() as session:
            targets = Prometheus(os.environ["PROMETHEUS_URL"], session).get("targets")["activeTargets"]
        own = {"namespace": self.cluster.namespace, "modelward_dev_service": self.service.name}
        text = next((each["scrapeInterval"] for each in targets if own.items() <= each["labels"].items()), None)
        return text and int(text[:-1]) * {"s": 1, "m": 60}[text[-1]]

    def post(self, path, body):
        return self.cluster.call("post", self.proxy + path, body)

    def panels_at_rest(self, chosen_range="5m", *, used):
        """Waits until all that was sent has left the newest points. Before any use, probes alone must chart as zero."""

        def at_rest():
            panels = self.client.get(f"services/{self.service.pk}/metrics/?range={chosen_range}").json()["panels"]
            assert panels[0]["state"] == "ok", panels[0]
            assert [value for _, value in panels[0]["series"][0]["points"][-3:]] == [0, 0, 0]
            assert bool(events(panels[0])) == used
            return {panel["id"]: panel for panel in panels}

        return wait_for(at_rest, "the rates to come to rest", 400)


@pytest.fixture
def start(cluster, cast, places, api):  # noqa: F811
    namespace = places.staging.models
    namespace.name = cluster.namespace
    namespace.save()

    def started(runtime):
        spec = strict_triton(cluster) if runtime == "triton" else {"modelUri": f"pvc://models/{SERVERS[runtime][0]}"}
        service = applied_service(namespace, cast.editor, runtime.replace(".", "-"), runtime, modelId="iris", **spec)
        server = Server(cluster, service, api(cast.viewer))
        interval = wait_for(server.scrape_interval, "Prometheus to find the pod", 180)
        url = os.environ["PROMETHEUS_URL"]
        set_source(actor=cast.admin, cluster=namespace.cluster, url=url, scrape_interval=interval)
        server.panels_at_rest(used=False)
        return server

    yield started
    cluster.call("delete", f"/apis/apps/v1/namespaces/{cluster.namespace}/deployments")


@pytest.mark.parametrize("runtime", BAD)
def test_the_charts_count_what_was_sent_within_five_percent(start, runtime):
    from kubernetes.client.exceptions import ApiException

    server, bad = start(runtime), BAD[runtime] * EACH_BAD

    for _ in range(GOOD):
        server.post(*SERVERS[runtime][1])
    for request in bad:
        with pytest.raises(ApiException):
            server.post(*request)

    for chosen_range in ("5m", "15m"):
        panels = server.panels_at_rest(chosen_range, used=True)
        counted = events(panels["requests"]), events(panels["errors"])
        assert counted == pytest.approx((GOOD + len(bad), len(bad)), rel=0.05)
        assert 0 < max(value or 0 for _, value in panels["latency"]["series"][0]["points"]) < 5


def test_the_charts_count_the_tokens_of_llama_cpp(start):
    server = start("llama.cpp")

    generated = sum(server.post(*SERVERS["llama.cpp"][1])["usage"]["completion_tokens"] for _ in range(50))

    assert events(server.panels_at_rest(used=True)["tokens"]) == pytest.approx(generated, rel=0.05)
