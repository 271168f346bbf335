"""Which objects are a resource's own, and how one passes between Modelward and the operator while it runs."""

from collections.abc import Iterable

from controlplane.domain.json_types import JsonObject
from controlplane.domain.kinds import Key, key_of
from controlplane.domain.ownership import (
    GENERATION_ANNOTATION,
    INSTALLATION_LABEL,
    OWNER_ANNOTATION,
    Owner,
    controller_of,
)
from controlplane.domain.paths import value_at
from controlplane.domain.spec.document import SERVICE_KIND
from controlplane.domain.targets import children_of

CHILD_KINDS = (
    *("ConfigMap", "Service", "Deployment", "LeaderWorkerSet", "HorizontalPodAutoscaler", "ScaledObject"),
    *("PodDisruptionBudget", "PodMonitor", "Ingress", "InferencePool", "HTTPRoute"),
)
# In the marks, this stands where an installation's id does.
OPERATOR = "operator"


def passed_on(objects: Iterable[JsonObject]) -> dict[Key, JsonObject]:
    """What the operator will make of the resource among a service's rendered objects, if there is one."""
    return {key_of(child): child for each in objects if each["kind"] == SERVICE_KIND for child in children_of(each)}


def as_child(body: JsonObject, resource: JsonObject) -> JsonObject:
    """The object as the operator sends it."""
    stamped = _owner(resource).stamp(body, resource["metadata"]["generation"])
    return stamped | {"metadata": stamped["metadata"] | {"ownerReferences": [reference_to(resource)]}}


def reference_to(resource: JsonObject) -> JsonObject:
    identity = {key: resource["metadata"][key] for key in ("name", "uid")}
    return {"apiVersion": resource["apiVersion"], "kind": resource["kind"], **identity, "controller": True}


def is_controlled_by(resource: JsonObject, live: JsonObject) -> bool:
    return bool(controller_of(live).get("uid") == resource["metadata"]["uid"])


def rival_for(resource: JsonObject, live: JsonObject) -> str | None:
    """Who else owns `live`, in words. The mark alone is enough, so that an orphaned or restored child is taken back."""
    if is_controlled_by(resource, live):
        return _owner(resource).rival_for(live, live["metadata"]["uid"])
    if controller := controller_of(live):
        is_namesake = (controller["kind"], controller["name"]) == (resource["kind"], resource["metadata"]["name"])
        return "an earlier resource of this name" if is_namesake else f"{controller['kind']} {controller['name']}"
    return _owner(resource).rival_for(live)


def is_on_its_way(resource: JsonObject, live: JsonObject) -> bool:
    """Whether the rival is about to let go: a deleted namesake, or the Modelward that has pushed the resource."""
    if (controller := controller_of(live)) and not is_controlled_by(resource, live):
        return (controller["kind"], controller["name"]) == (resource["kind"], resource["metadata"]["name"])
    pusher = Owner(_mark(resource).partition("/")[0], resource["metadata"]["name"])
    return _mark(live) == pusher.mark_for(live)


def is_operators(service: str, live: JsonObject) -> bool:
    return _mark(live) == Owner(OPERATOR, service).mark_for(live)


def giving_patch(live: JsonObject, resource: JsonObject) -> JsonObject:
    """A merge patch that makes one of Modelward's objects the resource's child."""
    return _transfer(live, _owner(resource), [reference_to(resource)])


def taking_patch(live: JsonObject, owner: Owner) -> JsonObject:
    """A merge patch that makes a child Modelward's own, so that it outlives the resource."""
    return _transfer(live, owner, [])


def _transfer(live: JsonObject, owner: Owner, references: list[JsonObject]) -> JsonObject:
    others = [each for each in live["metadata"].get("ownerReferences", ()) if each["kind"] != SERVICE_KIND]
    return {
        "metadata": {
            "resourceVersion": live["metadata"]["resourceVersion"],
            "labels": {INSTALLATION_LABEL: owner.installation},
            # The two count their generations apart.
            "annotations": {OWNER_ANNOTATION: owner.mark_for(live), GENERATION_ANNOTATION: None},
            "ownerReferences": [*others, *references] or None,
        }
    }


def _owner(resource: JsonObject) -> Owner:
    return Owner(OPERATOR, resource["metadata"]["name"])


def _mark(live: JsonObject) -> str:
    return str(value_at(live, ("metadata", "annotations", OWNER_ANNOTATION)) or "")
