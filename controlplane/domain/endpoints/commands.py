"""A service's addresses, and the shell commands that reach it."""

import json
import shlex
from collections.abc import Sequence
from dataclasses import dataclass

from controlplane.domain.endpoints.entrances import Entrance, ServingPod, entrance_of
from controlplane.domain.endpoints.routes import external_urls
from controlplane.domain.json_types import JsonObject
from controlplane.domain.paths import value_at
from controlplane.domain.rendering import Workload
from controlplane.domain.runtimes.samples import SampleRequest, v1_prediction
from controlplane.domain.targets import target_of, with_children

LOCAL_PORT = 8080


@dataclass(frozen=True)
class Command:
    purpose: str
    command: str
    to_adapt: str


@dataclass(frozen=True)
class Endpoint:
    url: str | None
    external_urls: list[str]
    port_forward: str
    requests: list[Command]  # through the forwarded port
    notes: list[str]


def endpoint_of(
    namespace: str, spec: JsonObject, objects: Sequence[JsonObject], workloads: Sequence[Workload]
) -> Endpoint:
    """`spec` is the effective one."""
    everything, pod = with_children(objects), ServingPod.of(spec["runtime"], objects, workloads)
    entrance = entrance_of(everything, pod)
    is_secured = value_at(pod.server, ("readinessProbe", "httpGet", "scheme")) == "HTTPS"
    scheme = "https" if is_secured else "http"
    port = "" if (scheme, entrance.port) == ("http", 80) else f":{entrance.port}"
    needs_key = _needs_key(pod)
    return Endpoint(
        url=f"{scheme}://{entrance.service}.{namespace}.svc{port}" if entrance.service else None,
        external_urls=external_urls(everything),
        port_forward=_port_forward(namespace, entrance, pod),
        requests=[
            Command(each.purpose, _curl(f"{scheme}://localhost:{LOCAL_PORT}", each, needs_key=needs_key), each.to_adapt)
            for each in _samples(spec, objects, pod)
        ],
        notes=_notes(spec, objects, entrance, pod),
    )


def _samples(spec: JsonObject, objects: Sequence[JsonObject], pod: ServingPod) -> tuple[SampleRequest, ...]:
    model = pod.invocation.model_id() or spec["modelId"]
    if spec["runtime"] == "torchserve" and any(map(_has_kserve_wrapper, objects)):
        return (v1_prediction(model),)
    return pod.invocation.runtime.sample_requests(model, spec.get("runtimeConfig", {}))


def _has_kserve_wrapper(resource: JsonObject) -> bool:
    """KServe's own TorchServe image puts a server with KServe's protocol in front."""
    predictor = value_at(resource, ("spec", "predictor")) or {}
    hosted = predictor.get("model", predictor.get("pytorch"))
    return isinstance(hosted, dict) and str(hosted.get("runtime", "kserve-")).startswith("kserve-")


def _needs_key(pod: ServingPod) -> bool:
    invocation = pod.invocation
    return any(
        invocation.has(each.name) if each.where == "args" else each.name in invocation.env
        for each in invocation.runtime.api_key_settings
    )


def _port_forward(namespace: str, entrance: Entrance, pod: ServingPod) -> str:
    kubectl = f"kubectl -n {shlex.quote(namespace)}"
    if entrance.forward_to:
        target, port = entrance.forward_to
        return f"{kubectl} port-forward {shlex.join([target, f'{LOCAL_PORT}:{port}'])}"
    selector = shlex.quote(",".join(f"{key}={value}" for key, value in sorted(pod.selector.items())))
    first_pod = f'"$({kubectl} get pods -l {selector} -o name | head -n 1)"'
    return f"{kubectl} port-forward {first_pod} {LOCAL_PORT}:{entrance.pod_port}"


def _curl(base: str, request: SampleRequest, *, needs_key: bool) -> str:
    parts = [f"curl {shlex.quote(base + request.path)}"]
    if needs_key:
        parts.append('-H "Authorization: Bearer $API_KEY"')
    if request.body is not None:
        parts += ["-H 'Content-Type: application/json'", f"-d {shlex.quote(json.dumps(request.body))}"]
    return " \\\n  ".join(parts)


def _notes(spec: JsonObject, objects: Sequence[JsonObject], entrance: Entrance, pod: ServingPod) -> list[str]:
    on_kserve = target_of(objects).name == "kserve"
    is_nameless = "imported" in spec and not (
        on_kserve or pod.invocation.runtime.is_custom or pod.invocation.model_id()
    )
    notes = {
        "Its container does not name the model, so modelId stands in. The server may know another name.": is_nameless,
        "None of its objects is a Service for its HTTP port.": entrance.service is None and not on_kserve,
        "KServe makes its Service, and puts any outside address in the resource's status.url.": on_kserve,
        "These go straight to a decode pod. Only requests through the gateway's scheduler use the prefill pods.": (
            pod.workload.role == "decode"
        ),
        "The server asks for a key: set API_KEY in your shell first.": _needs_key(pod),
    }
    return [note for note, applies in notes.items() if applies]
