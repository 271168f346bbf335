"""Tells what an object's author declared from what a cluster and its tools have added since."""

import re
from typing import Any

from controlplane.domain.json_types import JsonObject
from controlplane.domain.paths import set_value, value_at

_BOOK_KEEPING = re.compile(
    r"modelward\.dev/.*|kubectl\.kubernetes\.io/last-applied-configuration|deployment\.kubernetes\.io/revision"
    r"|autoscaling\.alpha\.kubernetes\.io/(conditions|current-metrics)|cloud\.google\.com/neg-status"
    r"|field\.cattle\.io/publicEndpoints"
)
_TOOL_MARKS = re.compile(
    r"argocd\.argoproj\.io/(instance|tracking-id)|(kustomize|helm)\.toolkit\.fluxcd\.io/(name|namespace)"
    r"|meta\.helm\.sh/.*|helm\.sh/chart|app\.kubernetes\.io/managed-by"
)
_RESTARTED = ("spec", "template", "metadata", "annotations", "kubectl.kubernetes.io/restartedAt")


def declared(tree: JsonObject) -> JsonObject:
    """A copy. It may have any shape, as it has not been checked yet."""
    body: JsonObject = _copy({key: value for key, value in tree.items() if key != "status"})
    metadata = body.get("metadata")
    if not isinstance(metadata, dict):
        return body
    body["metadata"] = {key: metadata[key] for key in ("name", "namespace") if metadata.get(key)}
    for field in ("labels", "annotations"):
        marks = metadata.get(field)
        kept = {k: v for k, v in marks.items() if not _BOOK_KEEPING.fullmatch(k)} if isinstance(marks, dict) else marks
        body["metadata"] |= {field: kept} if kept else {}
    # Delivery keeps a running object's own value.
    if value_at(body, _RESTARTED):
        set_value(body, _RESTARTED, None)
        set_value(body, _RESTARTED[:-1], value_at(body, _RESTARTED[:-1]) or None)
    # An old name for serviceAccountName, which the API server fills in.
    pod = value_at(body, ("spec", "template", "spec"))
    if isinstance(pod, dict) and (account := pod.pop("serviceAccount", None)):
        pod.setdefault("serviceAccountName", account)
    was_stored = any(metadata.get(key) for key in ("uid", "resourceVersion", "creationTimestamp")) or tree.get("status")
    if was_stored and body["kind"] == "Service" and isinstance(body.get("spec"), dict):
        _drop_addresses(body["spec"])
    return body


def drop_tool_marks(body: JsonObject) -> list[str]:
    """Removes the labels and annotations by which Helm, Argo CD or Flux claim an object, and names them."""
    metadata, dropped = body["metadata"], []
    for field in metadata.keys() & {"labels", "annotations"}:
        dropped += [key for key in metadata[field] if _TOOL_MARKS.fullmatch(key)]
        set_value(
            metadata, (field,), {key: text for key, text in metadata[field].items() if key not in dropped} or None
        )
    return sorted(dropped)


def _drop_addresses(spec: JsonObject) -> None:
    """They are the cluster's own choice. It keeps them for a Service that exists, and another would refuse them."""
    chosen = ["clusterIPs", "healthCheckNodePort", *(() if spec.get("clusterIP") == "None" else ("clusterIP",))]
    for field in chosen + (["ipFamilies", "ipFamilyPolicy"] if spec.get("ipFamilyPolicy") == "SingleStack" else []):
        spec.pop(field, None)


def _copy(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _copy(child) for key, child in value.items()}
    return [_copy(child) for child in value] if isinstance(value, list) else value
