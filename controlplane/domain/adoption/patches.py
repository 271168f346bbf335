"""A patch for the differences that no typed field can express."""

from collections.abc import Sequence
from typing import Any

from controlplane.domain.json_types import JsonObject
from controlplane.domain.paths import Member, Path, identifying_field, value_at


def patch_for(paths: Sequence[Path], rendered: Any, wanted: Any) -> Any:
    """The paths are relative to the two values, and none of them lies inside another."""
    if () in paths:
        return wanted
    steps = {path[0]: [other[1:] for other in paths if other[0] == path[0]] for path in paths}
    if not isinstance(next(iter(steps)), Member):
        return {
            key: patch_for(rest, value_at(rendered, (key,)), value_at(wanted, (key,))) for key, rest in steps.items()
        }
    field = identifying_field(rendered or [], wanted or []) or "name"
    return [
        _member_patch(field, rest, value_at(rendered, (step,)), value_at(wanted, (step,)))
        for step, rest in steps.items()
    ]


def _member_patch(field: str, paths: Sequence[Path], rendered: Any, wanted: Any) -> JsonObject:
    # Patches find a mount by its path, even where its name is unique.
    identity = {key: value for key, value in (wanted or rendered).items() if key in (field, "mountPath")}
    return {**identity, "$patch": "delete"} if wanted is None else {**identity, **patch_for(paths, rendered, wanted)}
