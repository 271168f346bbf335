"""How large each role of a service is, and what a request to scale it comes to."""

from collections.abc import Iterator, Mapping

from controlplane.domain.content import SCALE
from controlplane.domain.errors import InvalidInput, Problem
from controlplane.domain.json_types import JsonObject
from controlplane.domain.layers.merging import ROLE_KEYS

# By role, its `replicas` or its `autoscaling`. An imported workload may have neither.
Sizes = dict[str, JsonObject]
_BOUNDS = {"min_replicas": "minReplicas", "max_replicas": "maxReplicas"}


def sizes_of(effective_spec: JsonObject) -> Sizes:
    roles = {role: effective_spec[key] for role, key in ROLE_KEYS.items() if key in effective_spec}
    return {role: {field: values[field] for field in SCALE if field in values} for role, values in roles.items()}


def is_stopped(sizes: Sizes) -> bool:
    return all(size.get("replicas") == 0 for size in sizes.values())


def stopped(sizes: Sizes) -> Sizes:
    return {role: {"replicas": 0} for role in sizes}


def numbers_of(size: JsonObject) -> JsonObject:
    """What scaling can set in a role, with the present values."""
    if "autoscaling" in size:
        return {name: size["autoscaling"].get(field) for name, field in _BOUNDS.items()}
    return {"replicas": size.get("replicas")}


def scaled(sizes: Sizes, asked: Mapping[str, JsonObject]) -> Sizes:
    """`asked` has some of the numbers of each role that it names."""
    if not asked or not asked.keys() <= sizes.keys():
        raise InvalidInput(
            "This service has one role. Give replicas, or min_replicas and max_replicas if it is autoscaled."
            if len(sizes) == 1
            else "This service has two roles. Give the size of prefill, of decode, or of both."
        )
    if problems := [problem for role, numbers in asked.items() for problem in _faults(role, sizes[role], numbers)]:
        raise InvalidInput.of(problems)
    return sizes | {role: _resized(sizes[role], numbers) for role, numbers in asked.items()}


def field_for(role: str, name: str) -> str:
    """What a role's number is called in a request."""
    return name if role == "server" else f"{role}.{name}"


def _resized(size: JsonObject, numbers: JsonObject) -> JsonObject:
    if "autoscaling" not in size:
        return {"replicas": numbers["replicas"]}
    return {"autoscaling": size["autoscaling"] | {_BOUNDS[name]: number for name, number in numbers.items()}}


def _faults(role: str, size: JsonObject, numbers: JsonObject) -> Iterator[Problem]:
    if "autoscaling" not in size:
        if numbers.keys() != {"replicas"}:
            message = "It has a fixed size, so give replicas alone. To autoscale it, edit the service."
            yield Problem(message, field_for(role, "replicas"))
    elif "replicas" in numbers or not numbers:
        message = "It is autoscaled, so give min_replicas or max_replicas. For a fixed size, edit the service."
        yield Problem(message, field_for(role, "replicas"))
    else:
        bounds = _resized(size, numbers)["autoscaling"]
        if bounds.get("minReplicas", 1) > bounds["maxReplicas"]:
            message = f"The minimum of {bounds['minReplicas']} is above the maximum of {bounds['maxReplicas']}."
            yield Problem(message, field_for(role, "min_replicas"))
