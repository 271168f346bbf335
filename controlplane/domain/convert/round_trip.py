"""Completes an imported document with patches, until it renders the objects that it came from."""

from collections.abc import Sequence
from copy import deepcopy

from controlplane.domain.convert.lifting import patch_between, typed_part
from controlplane.domain.convert.manifests import Manifest
from controlplane.domain.convert.results import Converted, blaming, document_of, read_back
from controlplane.domain.differences import differences
from controlplane.domain.documents.tree import walk
from controlplane.domain.errors import InvalidInput, Problem
from controlplane.domain.json_types import JsonObject, present
from controlplane.domain.kinds import Key, key_of
from controlplane.domain.paths import format_path, set_value, value_at
from controlplane.domain.render import render
from controlplane.domain.spec.identity import templates_in
from controlplane.domain.targets.imported.building import CONFIG_ANNOTATION
from controlplane.domain.targets.imported.pods import PATH, PORT, SCRAPE, USUAL_PATH
from controlplane.domain.targets.layouts import GROUP

_WORKERS = (*GROUP, "workerTemplate")
# Argo CD may claim whatever carries it, so it must not spread to the objects that Modelward adds.
_TRACKING_LABEL = "app.kubernetes.io/instance"


def imported_document(
    source: Manifest, name: str, spec: JsonObject, wanted: Sequence[JsonObject], pod_annotations: JsonObject
) -> tuple[Converted, list[Problem]]:
    """`spec` has the typed fields, with monitoring off."""
    namespace = source.namespace
    objects = {
        key_of(each): each | {"metadata": present(each["metadata"] | {"namespace": namespace})} for each in wanted
    }
    marks = {
        "labels": _shared(wanted, "labels", "podLabels"),
        "annotations": _shared(wanted, "annotations", "podAnnotations"),
    }
    data = document_of({"name": name, "namespace": namespace, **marks}, spec)
    with blaming(source.problem, list(wanted)):
        rendered = _patch(data, objects)
    notes = [
        source.problem(
            f"{'/'.join(key)} does not render back as it is{_where(rendered[key], body)}; importing changes it"
        )
        for key, body in objects.items()
        if not _same(rendered[key], body)
    ]
    if not _keep_scraping(data, rendered, pod_annotations):
        message = (
            "monitoring is off, so that the pods stay as they are. Set monitoring.enabled to true to have what they "
            "lack added, which may restart them"
        )
        return Converted(data, tuple(objects), not notes), [*notes, source.problem(message)]
    return Converted(data, tuple(objects), not notes), notes


def _shared(objects: Sequence[JsonObject], field: str, checked_as: str) -> JsonObject:
    """A document's labels and annotations go to all of its objects."""
    first, *others = (each["metadata"].get(field, {}) for each in objects)
    shared = {k: v for k, v in first.items() if k != _TRACKING_LABEL and all(each.get(k) == v for each in others)}
    return typed_part(checked_as, shared) or {}


def _render(data: JsonObject) -> dict[Key, JsonObject]:
    return {key_of(each): each for each in render(read_back(data)).objects}


def _patch(data: JsonObject, objects: dict[Key, JsonObject]) -> dict[Key, JsonObject]:
    # Whether a Service selects the pods may depend on a label that only a patch can give them.
    bare = _render(_without_service_selectors(data))
    patches: dict[Key, JsonObject] = {}
    for key, body in objects.items():
        if key[0] == "Service":
            bare[key]["spec"]["selector"] = body["spec"]["selector"]
        if patch := patch_between(_without_config_mark(bare[key]), body):
            has_siblings = key[0] == "ConfigMap" or sum(kind == key[0] for kind, _ in objects) > 1
            patches[key] = {"kind": key[0], **({"name": key[1]} if has_siblings else {}), "patch": patch}
    data["spec"] |= present({"patches": list(patches.values())})
    rendered = _render(data)
    for key, body in objects.items():
        workers = value_at(body, _WORKERS)
        # Workers whose lists are in another order than their leader's cannot follow it.
        if value_at(body, (*GROUP, "leaderTemplate")) and not _same(value_at(rendered[key], _WORKERS), workers):
            patch = patches.setdefault(key, {"kind": key[0], "name": key[1], "patch": {}})["patch"]
            set_value(patch, _WORKERS, {"$patch": "replace", **workers})
            data["spec"]["patches"] = list(patches.values())
            rendered = _render(data)
    return rendered


def _without_service_selectors(data: JsonObject) -> JsonObject:
    copy = deepcopy(data)
    for role in ((), ("prefill",), ("decode",)):
        set_value(copy, ("spec", "imported", *role, "service", "selector"), None)
    return copy


def _without_config_mark(body: JsonObject) -> JsonObject:
    """Pods have it while a ConfigMap lacks its patch. Patching it away would take all later annotations with it."""
    copy = deepcopy(body)
    for template in templates_in(copy):
        for path in (("metadata", "annotations"), ("metadata",)):
            kept = {key: value for key, value in (value_at(template, path) or {}).items() if key != CONFIG_ANNOTATION}
            set_value(template, path, kept or None)
    return copy


def _keep_scraping(data: JsonObject, rendered: dict[Key, JsonObject], annotations: JsonObject) -> bool:
    """Switches monitoring on if that changes nothing, as it is when the server's metrics are scraped already."""
    if annotations.get(SCRAPE) != "true":
        return False
    port, before = annotations.get(PORT, ""), data["spec"]["monitoring"]
    path = {"path": annotations.get(PATH, USUAL_PATH)}
    for settings in ({}, path, {"port": port}, path | {"port": port}):
        typed = {key: int(text) if key == "port" and text.isdecimal() else text for key, text in settings.items()}
        spec = data["spec"] | {"monitoring": before | typed | {"enabled": True}}
        try:
            if _render(data | {"spec": spec}) == rendered:
                data["spec"] = spec
                return True
        except InvalidInput:
            continue
    return False


def _same(one: JsonObject, other: JsonObject) -> bool:
    return _with_protocols(one) == _with_protocols(other)


def _with_protocols(body: JsonObject) -> JsonObject:
    """Rendering writes out this default, which server-side apply needs."""
    copy = deepcopy(body)
    for location, node in list(walk(copy)):
        if location[-2:-1] == ("ports",) and isinstance(node, dict):
            node.setdefault("protocol", "TCP")
    return copy


def _where(rendered: JsonObject, wanted: JsonObject) -> str:
    found = differences(_with_protocols(rendered), _with_protocols(wanted))
    return f", at {format_path(found[0].path)}" if found else ""
