"""The parts of a KServe resource that lead to more than its foreseen pods show. The pod policy decides on them."""

import re
from collections.abc import Iterator

from controlplane.domain.json_types import JsonObject
from controlplane.domain.paths import Path, value_at
from controlplane.domain.targets.kserve import terms
from controlplane.domain.targets.kserve.children import RUNTIME_FIELDS, pod_groups
from controlplane.domain.targets.templates import pod_gpus

Finding = tuple[Path, object]

_STORAGE_SECRET = "storage-config"
_MORE_PODS = ("workerSpec", "canaryTrafficPercent", "worker")
_MORE_GPUS = re.compile(r"autoscaling\.knative\.dev/.*scale$|serving\.kserve\.io/(autoscalerClass|exp-dra)", re.I)


def borrowed_templates(resource: JsonObject) -> Iterator[Finding]:
    """Each serving runtime or config that adds to the pods, by name. None is one that KServe will choose."""
    for path, holder in _holders(resource) if resource["kind"] == terms.INFERENCE_SERVICE else ():
        for key in (key for key in RUNTIME_FIELDS if key in holder):
            yield (*path, key), value_at(holder, (key, "runtime"))
    references = value_at(resource, ("spec", "baseRefs"))
    for reference in references if isinstance(references, list) else ():
        yield ("spec", "baseRefs"), value_at(reference, ("name",))


def storage_secrets(resource: JsonObject) -> Iterator[Finding]:
    """`storage` in place of a URI reads a Secret that goes unnamed."""
    for path, holder in _holders(resource):
        for key in (*RUNTIME_FIELDS, "logger"):
            if value_at(holder, (key, "storage")) is not None:
                yield (*path, key, "storage"), _STORAGE_SECRET


def uncounted(resource: JsonObject) -> Iterator[Path]:
    """What could take GPUs beyond the foreseen pods'."""
    if value_at(resource, ("spec", "canary")):
        yield "spec", "canary"
    for path, holder in [(("metadata",), resource["metadata"]), *_holders(resource)]:
        yield from ((*path, key) for key in _MORE_PODS if key in holder)
        annotations = holder.get("annotations")
        for key in annotations if isinstance(annotations, dict) else ():
            if _MORE_GPUS.match(key):
                yield *path, "annotations", key


def unbounded(resource: JsonObject) -> Iterator[Path]:
    """The missing maxima, without which Knative may scale pods with GPUs without end."""
    for group in pod_groups(resource) if terms.is_knative(resource) else ():
        if not value_at(resource, (*group.path, "maxReplicas")) and pod_gpus(group.template["spec"]):
            yield *group.path, "maxReplicas"


def _holders(resource: JsonObject) -> Iterator[tuple[Path, JsonObject]]:
    for path in dict.fromkeys(group.path for group in pod_groups(resource)):
        found = value_at(resource, path)
        members = [value_at(each, ("predictor",)) for each in found] if isinstance(found, list) else [found]
        yield from ((path, member) for member in members if isinstance(member, dict))
