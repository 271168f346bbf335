"""The way from inside the cluster to the pods that take a service's requests."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from controlplane.domain.invocation import Invocation
from controlplane.domain.json_types import JsonObject
from controlplane.domain.paths import value_at
from controlplane.domain.rendering import Workload
from controlplane.domain.targets import pod_templates
from controlplane.domain.targets.kserve import terms
from controlplane.domain.targets.kserve.children import members_at

_USUAL_PORT = 8080
_KSERVE_SERVICE_PORT = 80
_KSERVE_LLM_PORT = 8000
_LONGEST_NAME = 63
_LEADERS = {"leaderworkerset.sigs.k8s.io/worker-index": "0"}


@dataclass(frozen=True)
class ServingPod:
    """The template of the pods that take requests."""

    workload: Workload
    labels: Mapping[str, str]
    ports: Sequence[JsonObject]  # of all its containers, since a sidecar may stand in front
    server: JsonObject
    invocation: Invocation

    @classmethod
    def of(cls, runtime: str, objects: Sequence[JsonObject], workloads: Sequence[Workload]) -> "ServingPod":
        workload = next(each for each in workloads if each.role != "prefill")
        own = (each for each in pod_templates(objects) if (each.kind, each.name) == (workload.kind, workload.name))
        template = next(own).template
        containers = [*members_at(template, "spec", "containers"), *members_at(template, "spec", "initContainers")]
        server = next((each for each in containers if each.get("name") == workload.container), containers[0])
        labels = {**(value_at(template, ("metadata", "labels")) or {}), **workload.selector}
        if workload.kind == "LeaderWorkerSet":
            labels |= _LEADERS
        ports = [port for each in containers for port in members_at(each, "ports")]
        return cls(workload, labels, ports, server, Invocation.of(runtime, server))

    @property
    def selector(self) -> dict[str, str]:
        return {**self.workload.selector, **(_LEADERS if self.workload.kind == "LeaderWorkerSet" else {})}

    def port(self, name: str) -> int | None:
        """One of the runtime's ports, wherever the container has moved it."""
        declared = members_at(self.server, "ports")
        named = next((each["containerPort"] for each in declared if each.get("name") == name), None)
        if name in self.invocation.runtime.ports:
            return self.invocation.port(name) or named or self.invocation.usual_port(name)
        return named or (self.first_port if name == "http" else None)

    @property
    def first_port(self) -> int:
        return next((int(each["containerPort"]) for each in members_at(self.server, "ports")), _USUAL_PORT)

    def target_of(self, service_port: JsonObject) -> int | None:
        target = service_port.get("targetPort", service_port["port"])
        numbers = {each.get("name"): each["containerPort"] for each in self.ports}
        return target if isinstance(target, int) else numbers.get(str(target))


@dataclass(frozen=True)
class Entrance:
    pod_port: int
    service: str | None = None  # None where no Service leads to the HTTP port
    port: int | None = None  # at the Service's name
    # What `kubectl port-forward` is given. Without it, a pod has to be looked up.
    forward_to: tuple[str, int] | None = None


def entrance_of(objects: Sequence[JsonObject], pod: ServingPod) -> Entrance:
    """`objects` include the children of custom resources."""
    for each in objects:
        if each["kind"] == terms.INFERENCE_SERVICE:
            return _of_inference_service(each, pod)
        if each["kind"] == terms.LLM_SERVICE:
            return _of_llm_service(each, pod)
    for each in objects:
        selector = value_at(each, ("spec", "selector")) if each["kind"] == "Service" else None
        if selector and selector.items() <= pod.labels.items() and (port := _http_port(each, pod)):
            name, target = each["metadata"]["name"], pod.target_of(port) or port["port"]
            # A headless Service's name leads straight to the pods.
            reached_at = target if each["spec"].get("clusterIP") == "None" else port["port"]
            return Entrance(target, name, reached_at, (f"service/{name}", port["port"]))
    number = pod.port("http") or _USUAL_PORT
    return Entrance(number, forward_to=_deployment(pod, number))


def _http_port(service: JsonObject, pod: ServingPod) -> JsonObject | None:
    """The one that leads to the server's own, or else one that may lead to a proxy in front of it."""
    others = {pod.port("grpc"), pod.port("metrics")} - {None, pod.port("http")}
    numbered = (each for each in members_at(service, "spec", "ports") if isinstance(each.get("port"), int))
    ports = [each for each in numbered if pod.target_of(each) not in others]
    return min(
        ports,
        key=lambda port: (pod.target_of(port) != pod.port("http"), not str(port.get("name")).startswith("http")),
        default=None,
    )


def _of_inference_service(resource: JsonObject, pod: ServingPod) -> Entrance:
    """KServe sends requests to the first port that the server declares, and to a transformer before the predictor."""
    has_transformer = "transformer" in resource["spec"]
    name = f"{resource['metadata']['name']}-transformer" if has_transformer else pod.workload.name
    # Knative's Services select no pods, so kubectl cannot forward to them.
    forward_to = None if terms.is_knative(resource) else (f"service/{name}", _KSERVE_SERVICE_PORT)
    return Entrance(pod.first_port, name, _KSERVE_SERVICE_PORT, forward_to)


def _of_llm_service(resource: JsonObject, pod: ServingPod) -> Entrance:
    name = f"{resource['metadata']['name']}-kserve-workload-svc"
    if len(name) > _LONGEST_NAME:  # KServe then shortens it with a hash
        return Entrance(_KSERVE_LLM_PORT)
    return Entrance(_KSERVE_LLM_PORT, name, _KSERVE_LLM_PORT, (f"service/{name}", _KSERVE_LLM_PORT))


def _deployment(pod: ServingPod, port: int) -> tuple[str, int] | None:
    return (f"deployment/{pod.workload.name}", port) if pod.workload.kind == "Deployment" else None
