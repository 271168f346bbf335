"""The pods that KServe will run for a resource, as Deployments, so far as the resource itself shows them.

What KServe and a serving runtime add is missing: an image that they choose is empty here. Patches and imports can hold
anything, so a value of the wrong type is passed over; the API server refuses it.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from controlplane.domain.json_types import JsonObject, pick, present
from controlplane.domain.model_sources import check_uri, locate_model
from controlplane.domain.paths import Path, value_at
from controlplane.domain.rendering import Workload
from controlplane.domain.targets.kserve import terms

# Each stands for a container that a serving runtime completes.
RUNTIME_FIELDS = ("model", "art", *terms.FRAMEWORKS)
_SCALING_FIELDS = ("minReplicas", "maxReplicas", "scaleMetric", "scaleMetricType", "scaleTarget", "autoScaling")
_NOT_OF_PODS = (
    *RUNTIME_FIELDS,
    *_SCALING_FIELDS,
    *("labels", "annotations", "deploymentStrategy", "canaryTrafficPercent", "workerSpec", "name"),
)
_COLLOCATED = ("transformer-container", "worker-container")
# KServe makes flags, variables and init containers of these, so a change of them replaces the pods.
LLM_POD_INPUTS = ("model", "storageInitializer", "baseRefs", "tracing")
_LLM_ROLE_INPUTS = ("parallelism", "kvCacheOffloading")
# The labels and annotations of an LLMInferenceService that reach its pods, or give them a Secret or a claim.
_LLM_PASSED_ON = (
    *("prometheus.io", "k8s.v1.cni.cncf.io", "kueue.x-k8s.io", terms.INTERNAL_PREFIX),
    *terms.SECRET_ANNOTATIONS,
)
_KNATIVE_ROLLOUT = {"rollingUpdate": {"maxSurge": "100%"}}


@dataclass(frozen=True)
class PodGroup:
    """One part of a resource that causes pods."""

    name: str  # of its Deployment
    path: Path  # to the mapping that holds its labels and annotations
    selector: dict[str, str]  # KServe's own labels
    template: JsonObject
    fewest: int
    most: int
    strategy: JsonObject = field(default_factory=dict)
    role: str | None = None  # None for one that is not the model server, such as a transformer
    container: str = terms.CONTAINER


def children(resource: JsonObject) -> list[JsonObject]:
    return [child for group in pod_groups(resource) for child in _objects_of(group)]


def workloads_of(resource: JsonObject) -> tuple[Workload, ...]:
    """Selected by KServe's own labels."""
    return tuple(
        Workload(group.role, "Deployment", group.name, group.selector, group.container, group.most > group.fewest)
        for group in pod_groups(resource)
        if group.role
    )


def pod_groups(resource: JsonObject) -> list[PodGroup]:
    return list(_llm_groups(resource) if resource["kind"] == terms.LLM_SERVICE else _component_groups(resource))


def _objects_of(group: PodGroup) -> Iterator[JsonObject]:
    metadata = {"name": group.name}
    spec = present({"template": group.template, "strategy": group.strategy})
    scales = group.most > group.fewest
    spec |= {} if scales else {"replicas": group.most}
    yield {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": metadata, "spec": spec}
    if scales:
        scaling = {"scaleTargetRef": metadata, "minReplicas": group.fewest, "maxReplicas": group.most}
        yield {"apiVersion": "autoscaling/v2", "kind": "HorizontalPodAutoscaler", "metadata": metadata, "spec": scaling}


def _component_groups(resource: JsonObject) -> Iterator[PodGroup]:
    spec = _mapping(resource, "spec")
    for component in ("predictor", "transformer", "explainer"):
        if component in spec:
            yield _component(resource, component, _mapping(spec, component), ("spec", component))
    if "workerSpec" in _mapping(spec, "predictor"):
        path = ("spec", "predictor", "workerSpec")
        yield _component(resource, "predictor-worker", _mapping(resource, *path), path)
    for index, canary in enumerate(members_at(spec, "canary")):
        for holder in filter(None, (_mapping(canary, "predictor"), _mapping(canary, "predictor", "workerSpec"))):
            yield _component(resource, f"canary-{index}", holder, ("spec", "canary"))


def _component(resource: JsonObject, component: str, holder: JsonObject, path: Path) -> PodGroup:
    name, knative = resource["metadata"]["name"], terms.is_knative(resource)
    selector = {terms.SERVICE_LABEL: name, "component": component}
    hosted = [_mapping(holder, key) | {"name": terms.CONTAINER} for key in RUNTIME_FIELDS if key in holder]
    containers = [*hosted, *members_at(holder, "containers")]
    if len(containers) == 1 and path[-1] != "workerSpec":
        containers = [containers[0] | {"name": terms.CONTAINER}]
    uris = [
        *(each.get("storageUri") for each in hosted),
        *(each.get("uri") for each in members_at(holder, "storageUris")),
        *(each.get("value") for one in containers for each in members_at(one, "env") if _is_storage_variable(each)),
    ]
    pod = {key: value for key, value in holder.items() if key not in _NOT_OF_PODS} | {"containers": containers}
    # KServe copies the resource's own labels and annotations to its pods.
    metadata = {key: _mapping(resource, "metadata", key) | _mapping(holder, key) for key in ("labels", "annotations")}
    metadata["labels"] |= selector
    if knative:
        # These are part of a Knative revision, so a change of them replaces the pods.
        pod |= {key: holder[key] for key in _SCALING_FIELDS if key in holder}
    fewest = _count(holder.get("minReplicas"), 1)
    most = max(fewest, _count(holder.get("maxReplicas"), 0), 1)
    return PodGroup(
        "-".join(filter(None, [name, str(holder.get("name") or ""), component])),
        path,
        selector,
        {"metadata": metadata, "spec": _completed(pod, uris, terms.CONTAINER)},
        *((0, 0) if terms.is_stopped(resource) else (fewest, most)),
        strategy=_KNATIVE_ROLLOUT if knative else _mapping(holder, "deploymentStrategy"),
        role="server" if component == "predictor" else None,
    )


def _llm_groups(resource: JsonObject) -> Iterator[PodGroup]:
    name, spec = resource["metadata"]["name"], _mapping(resource, "spec")
    shared = {"app.kubernetes.io/name": name, "app.kubernetes.io/part-of": "llminferenceservice"}
    models = [_mapping(spec, "model"), *members_at(spec, "model", "lora", "adapters")]
    uris = [] if value_at(spec, ("storageInitializer", "enabled")) is False else [models[0].get("uri")]
    uris += [adapter.get("uri") for adapter in models[1:]]
    parts: list[tuple[str | None, str, Path]] = [("server", "", ("spec",))]
    if "prefill" in spec:
        parts = [("prefill", "-prefill", ("spec", "prefill")), ("decode", "", ("spec",))]
    if "template" in _mapping(spec, "router", "scheduler"):
        parts.append((None, "-router-scheduler", ("spec", "router", "scheduler")))
    for role, suffix, path in parts:
        holder = _mapping(resource, *map(str, path))
        selector = shared | ({"llm-d.ai/role": "both" if role == "server" else role} if role else {})
        metadata = {key: _passed_on(resource, key) | _mapping(holder, key) for key in ("labels", "annotations")}
        metadata["labels"] = selector | metadata["labels"]
        fewest = _count(holder.get("replicas", value_at(holder, ("scaling", "minReplicas"))), 1)
        most = max(fewest, _count(value_at(holder, ("scaling", "maxReplicas")), 0))
        for key in ("template", "worker") if "worker" in holder else ("template",):
            pod = _mapping(holder, key) | pick(spec, *LLM_POD_INPUTS) | pick(holder, *_LLM_ROLE_INPUTS)
            pod = pod | present({"volumes": [*members_at(pod, "volumes"), *_cache_volumes(holder)]})
            pod = pod | {"containers": members_at(pod, "containers") or [{"name": terms.LLM_CONTAINER}]}
            yield PodGroup(
                f"{name}-kserve{suffix}{'-worker' * (key == 'worker')}",
                path,
                selector,
                {"metadata": metadata, "spec": _completed(pod, uris if role else [], terms.LLM_CONTAINER)},
                *((0, 0) if terms.is_stopped(resource) else (fewest, most)),
                role=role if key == "template" else None,
                container=terms.LLM_CONTAINER,
            )


def _passed_on(resource: JsonObject, part: str) -> JsonObject:
    return {key: value for key, value in _mapping(resource, "metadata", part).items() if key.startswith(_LLM_PASSED_ON)}


def _cache_volumes(holder: JsonObject) -> Iterator[JsonObject]:
    for index, tier in enumerate(members_at(holder, "kvCacheOffloading", "secondary")):
        name, claim = f"kv-cache-{index}", _mapping(tier, "fileSystem", "pvc")
        if "ref" in claim:
            yield {"name": name, "persistentVolumeClaim": {"claimName": value_at(claim, ("ref", "name"))}}
        if "spec" in claim:
            yield {"name": f"{name}-new", "ephemeral": {"volumeClaimTemplate": {"spec": claim["spec"]}}}


def _completed(pod: JsonObject, uris: list[Any], server: str) -> JsonObject:
    """With the claims and images that KServe mounts for these URIs. What it downloads needs nothing of the team's."""

    def completed(container: JsonObject) -> JsonObject:
        is_known = server == terms.LLM_CONTAINER or container.get("name", server) in (server, *_COLLOCATED)
        return {"name": server} | ({"image": ""} if is_known else {}) | container

    containers = list(map(completed, pod["containers"]))
    pod = pod | present({"initContainers": list(map(completed, members_at(pod, "initContainers")))})
    volumes = []
    for index, uri in enumerate(uri for uri in uris if isinstance(uri, str)):
        scheme, _, rest = uri.partition("://")
        name = f"kserve-model-{index}"
        if scheme.lower() == "pvc":
            volumes.append({"name": name, "persistentVolumeClaim": {"claimName": rest.partition("/")[0]}})
            with suppress(ValueError):
                (mount,) = locate_model(check_uri(uri), None, reads_hub=False).pod["volumeMounts"]
                first = containers[0] if containers else {}
                first["volumeMounts"] = [*members_at(first, "volumeMounts"), mount | {"name": name}]
        elif scheme.lower().startswith("oci"):
            volumes.append({"name": name, "image": {"reference": rest}})
    return pod | {"containers": containers} | present({"volumes": [*members_at(pod, "volumes"), *volumes]})


def _is_storage_variable(variable: JsonObject) -> bool:
    return variable.get("name") == terms.STORAGE_VARIABLE


def _mapping(holder: JsonObject, *path: str) -> JsonObject:
    found = value_at(holder, path)
    return found if isinstance(found, dict) else {}


def members_at(holder: JsonObject, *path: str) -> list[JsonObject]:
    found = value_at(holder, path)
    return [each for each in found if isinstance(each, dict)] if isinstance(found, list) else []


def _count(value: object, default: int) -> int:
    return value if isinstance(value, int) and not isinstance(value, bool) and value >= 0 else default
