"""Reads from final objects which pods they will cause. Policy, quota and the review's summary rely on this."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from controlplane.domain.json_types import JsonObject
from controlplane.domain.kinds import AUTOSCALER_KINDS, key_of
from controlplane.domain.paths import value_at
from controlplane.domain.quantities import count_gpus

_MAXIMUM_FIELDS = {"HorizontalPodAutoscaler": "maxReplicas", "ScaledObject": "maxReplicaCount"}


@dataclass(frozen=True)
class PodTemplate:
    """A LeaderWorkerSet has two, under one name: its leaders', then its workers'."""

    kind: str
    name: str
    template: JsonObject
    pods: int  # the most that it causes, outside a rollout
    surge: int  # the extra ones during a rollout
    gpus: int  # for each pod


def pod_templates(objects: Sequence[JsonObject]) -> tuple[PodTemplate, ...]:
    maxima = {
        each["spec"]["scaleTargetRef"]["name"]: each["spec"][_MAXIMUM_FIELDS[each["kind"]]]
        for each in objects
        if each["kind"] in _MAXIMUM_FIELDS
    }
    return tuple(template for each in objects for template in _templates_of(each, maxima))


def of_unknown_size(objects: Sequence[JsonObject]) -> list[PodTemplate]:
    """Those whose size no document says, as under an autoscaler that was not imported with them."""
    scaled = {each["spec"]["scaleTargetRef"]["name"] for each in objects if each["kind"] in AUTOSCALER_KINDS}
    sized = {key_of(each) for each in objects if "replicas" in each.get("spec", {})}
    return [each for each in pod_templates(objects) if each.name not in scaled and (each.kind, each.name) not in sized]


def restarts(before: Sequence[JsonObject], after: Sequence[JsonObject]) -> bool:
    """Whether going from one set of objects to the other replaces pods that ran before."""
    kept = [(each.kind, each.name, each.template) for each in pod_templates(after)]
    replaced = any(each.pods and (each.kind, each.name, each.template) not in kept for each in pod_templates(before))
    return replaced or any(size != _group_sizes(after).get(name) for name, size in _group_sizes(before).items())


def _group_sizes(objects: Sequence[JsonObject]) -> dict[str, int]:
    groups = (each for each in objects if each["kind"] == "LeaderWorkerSet")
    return {group["metadata"]["name"]: group["spec"]["leaderWorkerTemplate"].get("size", 1) for group in groups}


def _templates_of(resource: JsonObject, maxima: dict[str, int]) -> Iterator[PodTemplate]:
    kind, name, spec = resource["kind"], resource["metadata"]["name"], resource.get("spec", {})
    if kind == "Deployment":
        members = [(spec["template"], 1)]
        is_rolling = value_at(spec, ("strategy", "type")) != "Recreate"
        surge = (value_at(spec, ("strategy", "rollingUpdate")) or {}).get("maxSurge", "25%") if is_rolling else 0
    elif kind == "LeaderWorkerSet":
        group = spec["leaderWorkerTemplate"]
        worker = group["workerTemplate"]
        members = [(group.get("leaderTemplate", worker), 1), (worker, group.get("size", 1) - 1)]
        surge = value_at(spec, ("rolloutStrategy", "rollingUpdateConfiguration", "maxSurge")) or 0
    else:
        return
    replicas = maxima.get(name, spec.get("replicas", 1))
    extra = min(replicas, surge if isinstance(surge, int) else math.ceil(replicas * int(surge[:-1]) / 100))
    for template, count in members:
        yield PodTemplate(kind, name, template, replicas * count, extra * count, pod_gpus(template["spec"]))


def pod_gpus(pod: JsonObject) -> int:
    """As the scheduler counts them: an init container ends before the others start, unless it is a sidecar."""

    def of(container: JsonObject) -> int:
        return count_gpus(container.get("resources", {}))

    early = pod.get("initContainers", ())
    sidecars = sum(of(each) for each in early if each.get("restartPolicy") == "Always")
    passing = max((of(each) for each in early if each.get("restartPolicy") != "Always"), default=0)
    return sidecars + max(passing, sum(map(of, pod["containers"])))
