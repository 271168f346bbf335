"""The kinds of objects that a service can be rendered to, and the pods that those objects cause."""

from collections.abc import Sequence

from controlplane.domain.json_types import JsonObject
from controlplane.domain.targets import deployment, kserve, operator, templates
from controlplane.domain.targets.base import Target
from controlplane.domain.targets.templates import PodTemplate

__all__ = ["TARGETS", "PodTemplate", "children_of", "pod_templates", "restarts", "target_of", "with_children"]


TARGETS = {target.name: target for target in (deployment.TARGET, operator.TARGET, kserve.TARGET)}
_BY_KIND = {kind: target for target in TARGETS.values() for kind in target.kinds}


def target_of(objects: Sequence[JsonObject]) -> Target:
    return next((_BY_KIND[each["kind"]] for each in objects if each["kind"] in _BY_KIND), deployment.TARGET)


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
