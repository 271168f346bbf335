"""`target: operator`: one ModelServiceConfig, of which the operator makes what `target: deployment` would render."""

import json
from datetime import datetime, timedelta
from functools import lru_cache

from controlplane.domain.custom_resource.status import SYNCED, WAITING
from controlplane.domain.custom_resource.writing import resource_for
from controlplane.domain.differences import differences
from controlplane.domain.errors import InvalidInput
from controlplane.domain.health import Assessment, Sight, assess_workloads, workload_hashes
from controlplane.domain.health.pods import condition
from controlplane.domain.json_types import JsonObject, pick
from controlplane.domain.kinds import key_of, title_of
from controlplane.domain.ownership import generation_of
from controlplane.domain.paths import format_path
from controlplane.domain.spec.document import SERVICE_KIND
from controlplane.domain.targets import deployment
from controlplane.domain.targets.base import Built, Order, Target

# Longer than a standby needs to take over from a leader that has died.
_PATIENCE = timedelta(minutes=1)
_START_ONE = "Check that `modelward operator` is running and watches this namespace."


def build(order: Order) -> Built:
    """The resource is rendered once more, as the operator will, so that what is reviewed is what runs."""
    plain = deployment.TARGET.build(order)
    for spelt_out in (False, True):
        resource = json.loads(json.dumps(resource_for(order, plain.objects, spelt_out=spelt_out), sort_keys=True))
        try:
            if not (gap := _first_gap(plain.objects, children(resource))):
                return Built([resource], plain.workloads)
            cause = f"would change {gap}"
        except InvalidInput as error:
            cause = f"would be refused ({error.detail})"
    message = f"merged into one resource, the layers {cause}; set that in one layer only, or use target deployment"
    order.report.refuse(("target",), message)
    return plain


def children(resource: JsonObject) -> list[JsonObject]:
    found: list[JsonObject] = json.loads(_children_as_text(json.dumps(resource, sort_keys=True)))
    return found


@lru_cache(maxsize=2048)
def _children_as_text(resource: str) -> str:
    # The renderer imports every target.
    from controlplane.domain.custom_resource.reading import render_resource

    return json.dumps(render_resource(json.loads(resource)).objects)


def _first_gap(wanted: list[JsonObject], made: list[JsonObject]) -> str | None:
    """Labels and annotations may differ, since other tools' bookkeeping stays on the resource."""
    if list(map(key_of, wanted)) != list(map(key_of, made)):
        return "which objects there are"
    for one, other in zip(wanted, made, strict=True):
        if one != (other := other | pick(one, "metadata")):
            paths = [format_path(each.path) for each in differences(one, other)]
            return f"{paths[0] if paths else 'the order of a list'} of {title_of(one)}"
    return None


def assess(sight: Sight) -> Assessment:
    """The status says whether the spec has been applied. The pods are read here, as they outlive an operator."""
    ((_, name), resource) = next(iter(sight.live.items()))
    if resource is None:
        return Assessment("degraded", f"{SERVICE_KIND} {name} is not in the cluster. Revert to create it.")
    pods, synced = assess_workloads(sight), condition(resource, SYNCED)
    is_overdue = sight.now - _last_written(resource) > _PATIENCE
    if synced.get("observedGeneration") != resource["metadata"]["generation"]:
        reason = f"No operator has picked up {SERVICE_KIND} {name}{'' if is_overdue else ' yet'}. {_START_ONE}"
    elif synced["status"] != "True":
        is_overdue = is_overdue or synced["reason"] != WAITING
        reason = f"The operator {'cannot apply' if is_overdue else 'is about to apply'} it: {synced['message']}"
    elif not _is_current(sight):
        reason = f"The operator has not yet restored the objects of {SERVICE_KIND} {name}. {_START_ONE}"
    else:
        return pods
    return Assessment("degraded" if is_overdue else "progressing", reason, pods.ready, pods.wanted)


def template_hashes(sight: Sight) -> set[str]:
    """Until the operator has acted, the workloads are an earlier revision's."""
    return workload_hashes(sight) if _is_current(sight) else set()


def _is_current(sight: Sight) -> bool:
    """Whether the workloads that were read are made from the resource that was read."""
    resource = next(iter(sight.live.values()))
    return resource is not None and all(
        each.live and generation_of(each.live) == resource["metadata"]["generation"] for each in sight.observations
    )


def _last_written(resource: JsonObject) -> datetime:
    metadata = resource["metadata"]
    times = [entry["time"] for entry in metadata.get("managedFields", ()) if "time" in entry]
    return datetime.fromisoformat(max([metadata["creationTimestamp"], *times]))


TARGET = Target("operator", build, assess, template_hashes, kinds=(SERVICE_KIND,), children=children)
