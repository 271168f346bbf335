"""Drift on a ModelServiceConfig, whose fields are the document's own."""

from controlplane.domain.adoption.draft import Draft
from controlplane.domain.adoption.fields import TypedField
from controlplane.domain.json_types import JsonObject
from controlplane.domain.layers.merging import ROLE_KEYS
from controlplane.domain.paths import Path
from controlplane.domain.rendering import Place


def resource_field(path: Path) -> TypedField | None:
    """The field of the spec, or of one of its roles, that the path lies in."""
    if len(path) < 2 or path[0] != "spec":
        return None
    prefix = path[: 3 if path[1] in ROLE_KEYS.values() else 2]
    return TypedField(str(prefix[-1]), prefix)


def holder_of(field: TypedField, draft: Draft, place: Place) -> JsonObject:
    return draft.role(str(field.path[1]), (field.name,), place) if len(field.path) == 3 else draft.spec
