"""The plain JSON mappings in which Kubernetes objects and specs travel."""

from collections.abc import Mapping
from typing import Any

JsonObject = dict[str, Any]


def present(fields: Mapping[str, object]) -> JsonObject:
    """Without what is absent or empty, which Kubernetes would not store."""
    return {name: value for name, value in fields.items() if value not in (None, [], {})}


def pick(values: JsonObject, *names: str) -> JsonObject:
    return {name: values[name] for name in names if name in values}
