"""Splits an object into what a role's typed fields can say, and a patch for the rest."""

from collections.abc import Iterator
from copy import deepcopy
from typing import Any

from pydantic import ValidationError

from controlplane.domain.adoption.patches import patch_for
from controlplane.domain.convert.manifests import as_typed
from controlplane.domain.json_types import JsonObject, present
from controlplane.domain.layers.merging import MEMBER_NAMES, merge_members
from controlplane.domain.paths import Member, Path, identifying_field, set_value, value_at
from controlplane.domain.spec.role import Role
from controlplane.domain.targets.imported.pods import fill
from controlplane.domain.targets.layouts import Layout, of_deployment
from controlplane.domain.targets.resolved import SERVER_CONTAINER

_MARKS = ("podLabels", "podAnnotations")


def lift(body: JsonObject, layout: Layout) -> JsonObject:
    """The role with every value that renders back as it is."""
    found = {name: value_at(body, path) for name, path in layout.fields.items()}
    lifted = {name: typed_part(name, value) for name, value in found.items() if value is not None}
    return {name: value for name, value in lifted.items() if value is not None}


def typed_part(name: str, value: Any) -> Any:
    """As much of the value as the role's field can hold, or None."""
    if name in _MARKS:
        return {key: text for key, text in value.items() if _accepted(name, {key: text})} or None
    part = _accepted(name, value)
    # Layers merge such lists by name, which would lose a member that shares its name.
    return None if part and name in MEMBER_NAMES and merge_members(name, (), part) != part else part


def patch_between(rendered: JsonObject, wanted: JsonObject) -> JsonObject:
    paths = list(_gaps(rendered, wanted, ()))
    patch: JsonObject = patch_for(paths, rendered, wanted) if paths else {}
    # A patch keeps the server first, unless it names every container.
    for path in {path[: path.index("containers") + 1] for path in paths if "containers" in path[:-1]}:
        names = [each["name"] for each in value_at(wanted, path)]
        if names[0] != value_at(rendered, path)[0]["name"]:
            set_value(patch, path, [value_at(patch, (*path, Member(name))) or {"name": name} for name in names])
    return patch


def role_and_patch(template: JsonObject, server: JsonObject) -> tuple[JsonObject, JsonObject]:
    """For a pod template that Modelward is to complete. The patch is for the Deployment that it then renders."""
    others = [each for each in template["spec"]["containers"] if each is not server]
    pod = template["spec"] | {"containers": [server | {"name": SERVER_CONTAINER}, *others]}
    wanted = {"spec": {"template": present({"metadata": present(template.get("metadata", {})), "spec": present(pod)})}}
    layout = of_deployment(SERVER_CONTAINER)
    role = lift(wanted, layout)
    covered: JsonObject = {}
    set_value(covered, layout.server, {"name": SERVER_CONTAINER})
    fill(covered, layout, role)
    return present(role), patch_between(covered, wanted)


def _accepted(name: str, value: Any) -> Any:
    """Without the keys that the field does not know."""
    part = deepcopy(value)
    for _ in range(2):
        try:
            role = Role.model_validate({name: as_typed(part)})
        except ValidationError as error:
            if any(each["type"] != "extra_forbidden" for each in error.errors()):
                return None
            for each in error.errors():
                _remove(part, each["loc"][1:])
        else:
            return part if role.model_dump(by_alias=True, exclude_none=True).get(name) == part else None
    return None


def _remove(value: Any, location: tuple[str | int, ...]) -> None:
    for step in location[:-1]:
        value = value[step]
    del value[location[-1]]


def _gaps(rendered: Any, wanted: Any, path: Path) -> Iterator[Path]:
    """Unlike drift, this tells empty from absent: `gateway: {}` asks KServe for a gateway."""
    if rendered == wanted:
        return
    if isinstance(rendered, dict) and isinstance(wanted, dict):
        for key in sorted({*rendered, *wanted}):
            yield from _gaps(rendered.get(key), wanted.get(key), (*path, key))
    elif isinstance(rendered, list) and isinstance(wanted, list) and (field := identifying_field(rendered, wanted)):
        before, after = ({str(each[field]): each for each in side} for side in (rendered, wanted))
        for name in after | before:
            yield from _gaps(before.get(name), after.get(name), (*path, Member(name)))
    else:
        yield path
