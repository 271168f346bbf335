"""Who owns an object, by Modelward's marks, and who owns a field of it, by `managedFields`."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from controlplane.domain.json_types import JsonObject
from controlplane.domain.kinds import Key, title_of
from controlplane.domain.paths import Member, Path, value_at
from controlplane.domain.rendering import SERVICE_LABEL

FIELD_MANAGER = "modelward"
INSTALLATION_LABEL = "modelward.dev/installation"
# It names the object too, because controllers and people copy labels and annotations to other objects.
OWNER_ANNOTATION = "modelward.dev/owner"
GENERATION_ANNOTATION = "modelward.dev/generation"
LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration"
MARKS = (SERVICE_LABEL, INSTALLATION_LABEL, OWNER_ANNOTATION, GENERATION_ANNOTATION, LAST_APPLIED)

_CONTROLLER = re.compile(r"controller|operator|webhook|admission|manager$|^(keda|k3s|rancher|glbc|reloader)", re.I)
# Controllers by name, but what they write is somebody's configuration.
_DEPLOYER = re.compile(r"argocd|kustomize-controller|helm-controller")
_OWN_FILES = re.compile(r".*-config-[0-9a-f]{10}")


def passes_metadata_on(kind: str) -> bool:
    """KServe copies an InferenceService's labels and annotations to its pods, so that any new mark restarts them.

    The one exception is kubectl's last-applied annotation. Such an object keeps its marks in there, and gets no label.
    """
    return kind == "InferenceService"


def is_never_deleted(key: Key) -> bool:
    """An imported ConfigMap. Its other users cannot all be seen: a CronJob has no pod between its runs."""
    return key[0] == "ConfigMap" and not _OWN_FILES.fullmatch(key[1])


@dataclass(frozen=True)
class Owner:
    """One service of one installation."""

    installation: str
    service: str

    def mark_for(self, body: JsonObject) -> str:
        return f"{self.installation}/{self.service}/{title_of(body)}"

    def stamp(self, body: JsonObject, generation: int) -> JsonObject:
        """The object as it is sent. The marks stay outside the pod template, so they restart nothing."""
        metadata = body["metadata"]
        labels = {SERVICE_LABEL: self.service, INSTALLATION_LABEL: self.installation}
        annotations = {OWNER_ANNOTATION: self.mark_for(body), GENERATION_ANNOTATION: str(generation)}
        if passes_metadata_on(body["kind"]):
            labels, annotations = {}, {LAST_APPLIED: json.dumps({"metadata": {"annotations": annotations}})}
        marks = {
            "labels": {**metadata.get("labels", {}), **labels},
            "annotations": {**metadata.get("annotations", {}), **annotations},
        }
        return {**body, "metadata": {**metadata, **marks}}

    def rival_for(self, live: JsonObject, known_uid: str = "") -> str | None:
        """Who else owns `live`, in words, or None if this service does. Losing the mark is drift, not a new owner."""
        mark = _annotation(live, OWNER_ANNOTATION)
        if mark == self.mark_for(live) or (not mark and live["metadata"]["uid"] == known_uid):
            return None
        if holder := self.other_holder_of(live):
            return holder
        managers = [entry["manager"] for entry in _entries(live)]
        return f"someone else (field manager {managers[0]})" if managers else "someone else"

    def other_holder_of(self, live: JsonObject) -> str | None:
        """The other installation or service whose mark `live` bears, in words."""
        mark = _annotation(live, OWNER_ANNOTATION)
        if mark and not mark.startswith(f"{self.installation}/"):
            return "another Modelward installation"
        service = marked_service(live)
        return f"the service {service}" if service and service != self.service else None


def controller_of(live: JsonObject) -> JsonObject:
    """The reference to the object that makes this one. It is empty if none does."""
    return next((each for each in live["metadata"].get("ownerReferences") or () if each.get("controller")), {})


def marked_service(live: JsonObject) -> str | None:
    """The service that the mark names, unless the mark was copied from another object."""
    mark = _annotation(live, OWNER_ANNOTATION)
    return mark.split("/")[1] if mark.endswith(f"/{title_of(live)}") else None


def generation_of(live: JsonObject) -> int:
    stamp = _annotation(live, GENERATION_ANNOTATION)
    return int(stamp) if re.fullmatch(r"[0-9]{1,9}", stamp) else 0


def unmarking_patch(live: JsonObject) -> JsonObject:
    """A merge patch that lets go of an object and leaves it running."""
    annotations = [LAST_APPLIED] if passes_metadata_on(live["kind"]) else [OWNER_ANNOTATION, GENERATION_ANNOTATION]
    return _patch_of(live, labels={INSTALLATION_LABEL: None}, annotations=dict.fromkeys(annotations))


def sole_manager_patch(live: JsonObject) -> JsonObject:
    """A merge patch that ends the claims to fields of all who wrote the object before Modelward. It alters no value."""
    entries = live["metadata"].get("managedFields") or []
    kept = [each for each in entries if each.get("subresource") == "status" or not _is_co_owner(each)]
    return _patch_of(live, managedFields=kept)


@dataclass(frozen=True)
class Edit:
    """A writer's claim to a field. Writers choose their own names, so it is a hint and no proof."""

    manager: str
    at: str | None

    @property
    def by_controller(self) -> bool:
        return _is_controller(self.manager)


def is_tracked(live: JsonObject) -> bool:
    """Whether Modelward's own entry is there. Any writer can wipe them all."""
    return any(map(_is_our_apply, _entries(live)))


def has_co_owners(live: JsonObject) -> bool:
    """Whether an apply could leave behind a field that it stops declaring, because someone else holds it too."""
    return any(map(_is_co_owner, _entries(live)))


def last_edit(live: JsonObject, path: Path) -> Edit | None:
    """Who holds the field at `path`: other writers before Modelward, and the latest of them."""
    holders = [entry for entry in _entries(live) if _holds(entry.get("fieldsV1") or {}, live, path)]
    holders.sort(key=lambda entry: (entry["manager"] != FIELD_MANAGER, entry.get("time") or ""))
    return Edit(holders[-1]["manager"], holders[-1].get("time")) if holders else None


def _patch_of(live: JsonObject, **metadata: object) -> JsonObject:
    return {"metadata": {"resourceVersion": live["metadata"]["resourceVersion"], **metadata}}


def _is_controller(manager: str) -> bool:
    return bool(_CONTROLLER.search(manager)) and not _DEPLOYER.match(manager)


def _is_co_owner(entry: JsonObject) -> bool:
    return not _is_our_apply(entry) and not _is_controller(entry.get("manager", ""))


def _annotation(live: JsonObject, key: str) -> str:
    if passes_metadata_on(live["kind"]):
        try:
            live = json.loads(value_at(live, ("metadata", "annotations", LAST_APPLIED)) or "{}")
        except (ValueError, RecursionError):
            return ""
    return str(value_at(live, ("metadata", "annotations", key)) or "")


def _entries(live: JsonObject) -> Iterator[JsonObject]:
    for entry in live["metadata"].get("managedFields") or []:
        if entry.get("subresource") != "status":
            yield {"manager": "unknown", **entry}


def _is_our_apply(entry: JsonObject) -> bool:
    return entry.get("manager") == FIELD_MANAGER and entry.get("operation") == "Apply"


def _holds(fields: JsonObject, value: Any, path: Path) -> bool:
    if not path:
        return True
    step, inner = path[0], value_at(value, path[:1])
    if isinstance(step, Member):
        below = next((node for key, node in fields.items() if _selects(key, inner)), None)
    else:
        below = fields.get(f"f:{step}")
    # An empty node above the path is a list or map that is owned whole.
    return below is not None and (not below or _holds(below, inner, path[1:]))


def _selects(key: str, member: Any) -> bool:
    return key.startswith("k:") and isinstance(member, dict) and json.loads(key[2:]).items() <= member.items()
