"""The parts of a service's document that the form has a field for."""

from collections.abc import Iterator

from controlplane.domain.documents.tree import Location, field_name
from controlplane.domain.editing.splicing import found_at
from controlplane.domain.layers.merging import ROLE_KEYS
from controlplane.domain.quantities import is_gpu

SINGLE = (ROLE_KEYS["server"],)
SPLIT = (ROLE_KEYS["prefill"], ROLE_KEYS["decode"])

SERVICE_FIELDS: dict[str, Location] = {
    "name": ("metadata", "name"),
    "namespace": ("metadata", "namespace"),
    "runtime": ("spec", "runtime"),
    "preset": ("spec", "preset"),
    "model_uri": ("spec", "modelUri"),
    "model_id": ("spec", "modelId"),
    "model_secret": ("spec", "modelSecret"),
    "monitoring": ("spec", "monitoring", "enabled"),
    "metrics_path": ("spec", "monitoring", "path"),
}
_ROLE_FIELDS: dict[str, Location] = {
    "replicas": ("replicas",),
    "min_replicas": ("autoscaling", "minReplicas"),
    "max_replicas": ("autoscaling", "maxReplicas"),
    "target_cpu": ("autoscaling", "targetCPUUtilizationPercentage"),
    "cpu": ("resources", "requests", "cpu"),
    "memory": ("resources", "requests", "memory"),
    "memory_limit": ("resources", "limits", "memory"),
    "gpus": ("resources", "limits", "nvidia.com/gpu"),
    "tensor": ("parallelism", "tensor"),
    "image": ("image",),
}
# A role's lists that have a row for each member, and the fields of a row.
ROWS = {"tolerations": ("key", "operator", "value", "effect"), "env": ("name", "value")}
_ENVELOPE = (("apiVersion",), ("kind",))


def role_fields(tree: object, role: str) -> dict[str, Location]:
    fields = {key: ("spec", role, *below) for key, below in _ROLE_FIELDS.items()}
    return fields | {"gpus": gpu_locations(tree, role)[0]}


def gpu_locations(tree: object, role: str) -> list[Location]:
    """Kubernetes wants a GPU's request and limit equal, so one field stands for both."""
    sides: list[Location] = [("spec", role, "resources", side) for side in ("limits", "requests")]
    found = [(*side, name) for side in sides if isinstance(amounts := found_at(tree, side), dict) for name in amounts]
    gpus = [each for each in found if is_gpu(str(each[-1]))]
    return [each for each in gpus if each[-1] == gpus[0][-1]] or [("spec", role, *_ROLE_FIELDS["gpus"])]


def other_settings(tree: object, roles: tuple[str, ...]) -> list[str]:
    """What the document holds that has no field."""
    shown = {*_ENVELOPE, *SERVICE_FIELDS.values()}
    for role in roles:
        shown |= {*role_fields(tree, role).values(), *gpu_locations(tree, role), ("spec", role, "args")}
        for name, cells in ROWS.items():
            members = found_at(tree, ("spec", role, name)) or [None]
            shown |= {("spec", role, name, index, cell) for index in range(len(members)) for cell in cells}
    above = {location[:length] for location in shown for length in range(len(location))}

    def unknown(location: Location) -> Iterator[Location]:
        if location in above:
            value = found_at(tree, location) or {}
            for step in value if isinstance(value, dict) else range(len(value)):
                yield from unknown((*location, step))
        elif location not in shown:
            yield location

    return [field_name(location).removeprefix("spec.") for location in unknown(())]
