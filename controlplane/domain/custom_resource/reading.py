"""From a resource to the objects that it stands for, with the renderer that documents use."""

import json
from collections.abc import Mapping
from dataclasses import replace

from controlplane.domain.documents import read_documents
from controlplane.domain.errors import InvalidInput, Problem
from controlplane.domain.json_types import JsonObject
from controlplane.domain.ownership import LAST_APPLIED
from controlplane.domain.paths import value_at
from controlplane.domain.render import render
from controlplane.domain.rendering import Place, Rendered

# These say who looks after the resource itself. On its children they would make that tool claim or prune them.
_BOOKKEEPING = (
    *("modelward.dev/", "kubectl.kubernetes.io/", "kubernetes.io/change-cause", "applyset.kubernetes.io/"),
    *("meta.helm.sh/", "helm.sh/", "argocd.argoproj.io/", "kapp.k14s.io/", "config.k8s.io/"),
    *("kustomize.toolkit.fluxcd.io/", "helm.toolkit.fluxcd.io/"),
)
_NOT_IN_A_RESOURCE = {
    "preset": "presets live in Modelward, where the operator cannot read them; copy the settings in",
    "imported": "the operator names its objects itself; use target deployment in Modelward, or remove this",
}
_OFFLINE = Place()


def render_resource(resource: JsonObject, place: Place = _OFFLINE) -> Rendered:
    """`place` is the operator's own. Raises InvalidInput."""
    metadata, spec = resource["metadata"], resource["spec"] | _patches_with_their_nulls(resource)
    pinned = spec.pop("pinned", {})
    place = replace(place, namespace=metadata.get("namespace"))
    if "scrape" in pinned:
        labels = {key: str(value) for key, value in pinned.get("monitorLabels", {}).items()}
        place = replace(place, scrape=pinned["scrape"], monitor_labels=labels)
    version = pinned.get("defaultsVersion") or value_at(resource, ("status", "defaultsVersion"))
    document = {
        "apiVersion": resource["apiVersion"],
        "kind": resource["kind"],
        "metadata": {"name": metadata["name"]}
        | {key: _handed_down(metadata, key) for key in ("labels", "annotations")},
        "spec": _as_plain_objects(spec, "spec"),
    }
    try:
        return render(read_documents(json.dumps(document))[0], place, None, version)
    except InvalidInput as error:
        raise InvalidInput.of(map(without_line, error.problems)) from None


def _handed_down(metadata: Mapping[str, Mapping[str, str]], part: str) -> dict[str, str]:
    """The resource's `labels` or `annotations` that its children get too."""
    return {key: value for key, value in metadata.get(part, {}).items() if not key.startswith(_BOOKKEEPING)}


def without_line(problem: Problem) -> Problem:
    """The API server keeps no text, so only the field says where."""
    return Problem(problem.message, problem.field)


def _patches_with_their_nulls(resource: JsonObject) -> JsonObject:
    """A client-side `kubectl apply` drops the nulls by which a patch removes, but its annotation still has them."""
    spec = resource["spec"]
    try:
        applied = json.loads(resource["metadata"]["annotations"][LAST_APPLIED])["spec"]
        fields = spec.keys() & {"patches", "overrides"}
        return {field: applied[field] for field in fields if _without_nulls(applied.get(field)) == spec[field]}
    except (LookupError, ValueError, TypeError, AttributeError, RecursionError):
        return {}


def _without_nulls(value: object) -> object:
    if isinstance(value, dict):
        return {key: _without_nulls(child) for key, child in value.items() if child is not None}
    return [_without_nulls(child) for child in value] if isinstance(value, list) else value


def _as_plain_objects(spec: JsonObject, where: str) -> JsonObject:
    for field, why in _NOT_IN_A_RESOURCE.items():
        if field in spec:
            raise InvalidInput.at(f"{where}.{field}", why)
    if spec.get("target", "operator") not in ("operator", "deployment"):
        raise InvalidInput.at(f"{where}.target", "the operator makes plain objects only; remove this")
    plain = {field: value for field, value in spec.items() if field != "target"}
    if "overrides" in spec:
        plain["overrides"] = [
            override | {"spec": _as_plain_objects(override["spec"], f"spec.overrides[{index}].spec")}
            for index, override in enumerate(spec["overrides"])
        ]
    return plain
