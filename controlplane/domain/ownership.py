"""Who owns an object, by Modelward's marks, and who owns a field of it, by `managedFields`."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from controlplane.domain.json_types import JsonObject
from controlplane.domain.kinds import title_of
from controlplane.domain.paths import Member, Path, value_at
from controlplane.domain.rendering import SERVICE_LABEL

FIELD_MANAGER = "modelward"
INSTALLATION_LABEL = "modelward.dev/installation"
# It names the object too, because controllers and people copy labels and annotations to other objects.
OWNER_ANNOTATION = "modelward.dev/owner"
GENERATION_ANNOTATION = "modelward.dev/generation"
MARKS = (SERVICE_LABEL, INSTALLATION_LABEL, OWNER_ANNOTATION, GENERATION_ANNOTATION)

_CONTROLLER = re.compile(r"controller|operator|webhook|admission|manager$|^(keda|k3s|rancher|glbc|reloader)", re.I)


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
        if mark and not mark.startswith(f"{self.installation}/"):
            return "another Modelward installation"
        if mark.endswith(f"/{title_of(live)}"):
            return f"the service {mark.split('/')[1]}"
        managers = [entry["manager"] for entry in _entries(live)]
        return f"someone else (field manager {managers[0]})" if managers else "someone else"


def generation_of(live: JsonObject) -> int:
    stamp = _annotation(live, GENERATION_ANNOTATION)
    return int(stamp) if re.fullmatch(r"[0-9]{1,9}", stamp) else 0


def unmarking_patch(live: JsonObject) -> JsonObject:
    """A merge patch that lets go of an object and leaves it running."""
    return {
        "metadata": {
            "resourceVersion": live["metadata"]["resourceVersion"],
            "labels": {INSTALLATION_LABEL: None},
            "annotations": {OWNER_ANNOTATION: None, GENERATION_ANNOTATION: None},
        }
    }


@dataclass(frozen=True)
class Edit:
    """A writer's claim to a field. Writers choose their own names, so it is a hint and no proof."""

    manager: str
    at: str | None

    @property
    def by_controller(self) -> bool:
        return bool(_CONTROLLER.search(self.manager))


def is_tracked(live: JsonObject) -> bool:
    """Whether Modelward's own entry is there. Any writer can wipe them all."""
    return any(map(_is_our_apply, _entries(live)))


def has_co_owners(live: JsonObject) -> bool:
    """Whether an apply could leave behind a field that it stops declaring, because someone else holds it too."""
    return any(not _is_our_apply(entry) and not _CONTROLLER.search(entry["manager"]) for entry in _entries(live))


def last_edit(live: JsonObject, path: Path) -> Edit | None:
    """Who holds the field at `path`: other writers before Modelward, and the latest of them."""
    holders = [entry for entry in _entries(live) if _holds(entry.get("fieldsV1") or {}, live, path)]
    holders.sort(key=lambda entry: (entry["manager"] != FIELD_MANAGER, entry.get("time") or ""))
    return Edit(holders[-1]["manager"], holders[-1].get("time")) if holders else None


def _annotation(live: JsonObject, key: str) -> str:
    return str(value_at(live, ("metadata", "annotations", key)) or "")


def _entries(live: JsonObject) -> Iterator[JsonObject]:
    for entry in live["metadata"].get("managedFields") or []:
        if entry.get("subresource") != "status":
            yield {"manager": "unknown", **entry}


def _is_our_apply(entry: JsonObject) -> bool:
    return entry["manager"] == FIELD_MANAGER and entry.get("operation") == "Apply"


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
