"""The kinds of objects that a service can be rendered to, and the pods that those objects cause."""

from collections.abc import Sequence

from controlplane.domain.json_types import JsonObject
from controlplane.domain.targets import deployment, templates
from controlplane.domain.targets.base import Built, Order, Target
from controlplane.domain.targets.templates import PodTemplate

__all__ = ["TARGETS", "PodTemplate", "children_of", "pod_templates", "restarts", "with_children"]


def _build_plain(order: Order) -> Built:
    workloads = deployment.workloads(order.service)
    objects = order.patched(deployment.build(order.service), workloads)
    deployment.name_config_maps_by_content(objects)
    return Built(objects, workloads)


TARGETS = {target.name: target for target in (Target("deployment", _build_plain),)}
_BY_KIND = {kind: target for target in TARGETS.values() for kind in target.kinds}


def children_of(resource: JsonObject) -> Sequence[JsonObject]:
    """The plain objects that a controller will make of a rendered object. Most have none."""
    target = _BY_KIND.get(str(resource.get("kind")))
    return target.children(resource) if target else ()


def with_children(objects: Sequence[JsonObject]) -> list[JsonObject]:
    return [each for resource in objects for each in (resource, *children_of(resource))]


def pod_templates(objects: Sequence[JsonObject]) -> tuple[PodTemplate, ...]:
    return templates.pod_templates(with_children(objects))


def restarts(before: Sequence[JsonObject], after: Sequence[JsonObject]) -> bool:
    """Whether going from one set of objects to the other replaces pods that ran before."""
    return templates.restarts(with_children(before), with_children(after))
