"""Comparing two Kubernetes objects field by field."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from controlplane.domain.json_types import JsonObject
from controlplane.domain.paths import Member, Path, identifying_field
from controlplane.domain.quantities import parse_quantity

# Later members of these lists may refer to, or wait for, earlier ones.
_ORDERED_LISTS = ("env", "initContainers")


@dataclass(frozen=True)
class Difference:
    """None on either side means that the field is absent there."""

    path: Path
    desired: Any
    live: Any
    in_order_only: bool = False


def content_of(body: JsonObject) -> JsonObject:
    """What people declare, without the status and the server's book-keeping."""
    metadata = {key: body["metadata"].get(key) or {} for key in ("labels", "annotations")}
    return {**{key: value for key, value in body.items() if key != "status"}, "metadata": metadata}


def differences(desired: JsonObject, live: JsonObject) -> list[Difference]:
    return list(_compare((), content_of(desired), content_of(live)))


def _compare(path: Path, desired: Any, live: Any) -> Iterator[Difference]:
    if desired == live:
        return
    if _both(dict, desired, live):
        desired, live = desired or {}, live or {}
        for key in sorted({*desired, *live}):
            yield from _compare((*path, key), desired.get(key), live.get(key))
    elif _both(list, desired, live) and (field := identifying_field(desired or [], live or [])):
        yield from _compare_members(path, *({str(m[field]): m for m in side or []} for side in (desired, live)))
    elif not (_holds_quantity(path) and _same_quantity(desired, live)):
        yield Difference(path, desired, live)


def _compare_members(path: Path, desired: JsonObject, live: JsonObject) -> Iterator[Difference]:
    for name in {**desired, **live}:
        if name in desired and name in live:
            yield from _compare((*path, Member(name)), desired[name], live[name])
        else:
            yield Difference((*path, Member(name)), desired.get(name), live.get(name))
    desired_order, live_order = [name for name in desired if name in live], [name for name in live if name in desired]
    if path[-1] in _ORDERED_LISTS and desired_order != live_order:
        yield Difference(path, desired_order, live_order, in_order_only=True)


def _both(kind: type, *values: Any) -> bool:
    return all(value is None or isinstance(value, kind) for value in values)


def _holds_quantity(path: Path) -> bool:
    """The server spells built-in objects' quantities one way, but leaves those of custom resources as they came."""
    return path[-1] == "sizeLimit" or path[-3:-1] in (("resources", "requests"), ("resources", "limits"))


def _same_quantity(one: object, other: object) -> bool:
    try:
        return parse_quantity(str(one)) == parse_quantity(str(other))
    except ValueError:
        return False
