"""Applies patches to rendered objects, and refuses those that would break what the rest relies on."""

from collections.abc import Sequence
from typing import Any

from controlplane.domain.documents.tree import Location
from controlplane.domain.json_types import JsonObject
from controlplane.domain.kinds import key_of
from controlplane.domain.layers.origins import Report
from controlplane.domain.layers.stack import Layer
from controlplane.domain.paths import Member, format_path, value_at
from controlplane.domain.render.shapes import shape_fault
from controlplane.domain.rendering import Workload
from controlplane.domain.spec.identity import IDENTITY_PATHS, POD_TEMPLATE_PATHS, front_template
from controlplane.domain.targets import children_of

_DIRECTIVE = "$patch"
_MEMBER_FIELDS = ("mountPath", "name", "containerPort", "port", "ip")
_VALUE_SOURCES = {"value", "valueFrom"}


def apply_patches(
    objects: list[JsonObject], layers: Sequence[Layer], workloads: Sequence[Workload], report: Report
) -> list[JsonObject]:
    for layer in layers:
        for index, patch in enumerate(layer.values.get("patches", ())):
            _Patch(patch, layer, (*layer.source, "patches", index), report).apply(objects, workloads)
    return objects


class _Patch:
    def __init__(self, patch: JsonObject, layer: Layer, location: Location, report: Report) -> None:
        self.kind, self.name, self.body = patch["kind"], patch.get("name"), patch["patch"]
        self._layer, self._location, self._report = layer, location, report

    def apply(self, objects: list[JsonObject], workloads: Sequence[Workload]) -> None:
        names = {index: each["metadata"]["name"] for index, each in enumerate(objects) if each["kind"] == self.kind}
        matches = [index for index, name in names.items() if self.name in (None, name)]
        # A preset's patch is for those of its services that have such an object.
        if not matches and self._layer.kind != "preset":
            if names:
                self._refuse("name", f"no {self.kind} is named {self.name}; use {' or '.join(names.values())}")
            else:
                self._warn("kind", f"no {self.kind} is rendered here, so this patch does nothing")
        for index in matches:
            before = objects[index]
            workload = next((each for each in workloads if (each.kind, each.name) == (self.kind, names[index])), None)
            after = _merge(before, self.body)
            fault = shape_fault(after) or _identity_fault(before, after) or _workload_fault(after, workload)
            if fault := fault or _children_fault(before, after, workloads):
                self._refuse("patch", fault)
                continue
            if workload and _program(before, workload) != _program(after, workload):
                message = "changes how the server starts, and its probes, Service and scraping do not follow a patch"
                self._warn("patch", f"{message}; prefer the role's own command, args and ports")
            objects[index] = _tidied(after)

    def _refuse(self, field: str, message: str) -> None:
        self._report.errors.append(self._report.problem(self._layer, (*self._location, field), message))

    def _warn(self, field: str, message: str) -> None:
        self._report.warnings.append(self._report.problem(self._layer, (*self._location, field), message))


def _merge(base: Any, patch: Any, key: str = "") -> Any:
    if isinstance(patch, dict):
        kept = base if isinstance(base, dict) and patch.get(_DIRECTIVE) != "replace" else {}
        merged = kept | {name: _merge(kept.get(name), value, name) for name, value in patch.items()}
        dropped = {_DIRECTIVE, *(name for name, value in patch.items() if _deletes(value))}
        return {name: value for name, value in merged.items() if name not in dropped}
    if isinstance(patch, list):
        return _merge_list(base if isinstance(base, list) else [], patch, key)
    return patch


def _deletes(value: object) -> bool:
    return value is None or (isinstance(value, dict) and value.get(_DIRECTIVE) == "delete")


def _merge_list(base: list[Any], patch: list[Any], key: str) -> list[Any]:
    def identifies(field: str) -> bool:
        if not all(isinstance(member, dict) and isinstance(member.get(field), str | int) for member in (*base, *patch)):
            return False
        # A header's name may repeat, and so may a port's number with another protocol.
        return len({member[field] for member in patch}) == len(patch)

    field = next(filter(identifies, _MEMBER_FIELDS), None)
    if field is None or not patch:
        added = [_merge(None, member) for member in patch if not _deletes(member)]
        return (
            [*(member for member in base if member not in added), *added] if key == "tolerations" and patch else added
        )
    members = {member[field]: member for member in base}
    for member in patch:
        # A variable has one source, so a new one replaces the old.
        inherited = None if key == "env" and _VALUE_SOURCES & member.keys() else members.get(member[field])
        members[member[field]] = None if _deletes(member) else _merge(inherited, member)
    order = [member[field] for member in patch] if key == "containers" and len(patch) == len(members) else members
    return [members[name] for name in order if members[name] is not None]


def _identity_fault(before: JsonObject, after: JsonObject) -> str | None:
    labels = value_at(before, ("spec", "selector", "matchLabels")) or {}
    selected = [("spec", "template", "metadata", "labels", label) for label in labels]
    for path in (*IDENTITY_PATHS, *selected):
        if value_at(before, path) != value_at(after, path):
            return (
                f"changes {format_path(path)}, which says what the object is or which pods are its own; leave that out"
            )
    return None


def _workload_fault(after: JsonObject, workload: Workload | None) -> str | None:
    if workload is None:
        return None
    if _server(after, workload) is None:
        return f"removes the container {workload.container}; change it instead"
    if workload.autoscaled and "replicas" in after["spec"]:
        return "sets replicas, which the autoscaler owns; change autoscaling instead"
    return None


def _server(resource: JsonObject, workload: Workload) -> JsonObject | None:
    server: JsonObject | None = value_at(front_template(resource), ("spec", "containers", Member(workload.container)))
    return server


def _program(resource: JsonObject, workload: Workload) -> list[object]:
    return [value_at(_server(resource, workload), (field,)) for field in ("command", "args")]


def _children_fault(before: JsonObject, after: JsonObject, workloads: Sequence[Workload]) -> str | None:
    """The same rules, for what a controller will make of the object."""
    old, new = ({key_of(child): child for child in children_of(side)} for side in (before, after))
    if fault := next(filter(None, map(shape_fault, new.values())), None):
        return fault
    for workload in workloads:
        key = workload.kind, workload.name
        if key not in old:
            continue
        labels = value_at(new.get(key), ("spec", "template", "metadata", "labels")) or {}
        if not workload.selector.items() <= labels.items():
            return f"changes the name of {workload.name} or the labels by which its pods are found; leave that out"
        if _server(new[key], workload) is None:
            return f"removes the container {workload.container}; change it instead"
    return None


def _tidied(resource: JsonObject) -> JsonObject:
    """Keeps what server-side apply needs: a protocol on each port, and no rollingUpdate beside Recreate."""
    if value_at(resource, ("spec", "strategy", "type")) == "Recreate":
        resource["spec"]["strategy"].pop("rollingUpdate", None)
    holders = [resource["spec"]] if resource["kind"] == "Service" else []
    for path in POD_TEMPLATE_PATHS:
        for field in ("containers", "initContainers") if resource["kind"] in ("Deployment", "LeaderWorkerSet") else ():
            holders += value_at(resource, (*path, "spec", field)) or []
    for holder in holders:
        for port in holder.get("ports", ()):
            port.setdefault("protocol", "TCP")
    return resource
