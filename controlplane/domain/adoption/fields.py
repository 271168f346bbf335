"""The mapping from a Deployment's fields to a role's typed fields."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from controlplane.domain.adoption.draft import child, typed
from controlplane.domain.json_types import JsonObject
from controlplane.domain.layers.merging import MEMBER_NAMES
from controlplane.domain.paths import Path, covers, value_at
from controlplane.domain.targets.layouts import of_deployment

_INHERITING_LISTS = ("args", "envFrom", *MEMBER_NAMES)


@dataclass(frozen=True)
class TypedField:
    name: str
    path: Path


def typed_field(path: Path, container: str) -> TypedField | None:
    fields = of_deployment(container).fields
    return next((TypedField(name, prefix) for name, prefix in fields.items() if covers(prefix, path)), None)


def write_field(
    role: JsonObject, field: TypedField, paths: Sequence[Path], rendered: JsonObject, wanted: JsonObject
) -> None:
    """Writes no more than differs, so that the rest still follows the preset and the runtime's defaults."""
    if field.name in _INHERITING_LISTS:
        _write_list(role, field.name, value_at(rendered, field.path) or [], value_at(wanted, field.path) or [])
        return
    for path in paths:
        *parents, last = (field.name, *map(str, path[len(field.path) :]))
        holder = role
        for key in parents:
            holder = child(holder, key, {})
        if (value := value_at(wanted, path)) is None:
            holder.pop(last, None)
        else:
            holder[last] = typed(value)


def _write_list(role: JsonObject, name: str, rendered: list[Any], wanted: list[Any]) -> None:
    own = list(role.get(name) or [])
    own_names = {_name_of(name, each) for each in own}
    inherited = [each for each in rendered if _name_of(name, each) not in own_names]
    entries = [each for each in wanted if each not in inherited]
    if entries:
        role[name] = [own[own.index(each)] if each in own else typed(each) for each in entries]
    else:
        role.pop(name, None)
    wanted_names = {_name_of(name, each) for each in wanted}
    dropped = [_name_of(name, each) for each in inherited if _name_of(name, each) not in wanted_names]
    if dropped and name in ("args", "env", "tolerations"):
        child(child(role, "remove", {}), name, []).extend(typed(dropped))


def _name_of(list_name: str, entry: Any) -> str:
    if not isinstance(entry, dict):
        return str(entry).partition("=")[0]
    return str(entry.get({"volumeMounts": "mountPath", "tolerations": "key"}.get(list_name, "name"), entry))
