"""A document that is edited in place, so that its comments and layout stay as they were typed."""

import io
import re
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError
from ruamel.yaml.scalarstring import DoubleQuotedScalarString

from controlplane.domain.documents import dump_yaml
from controlplane.domain.errors import InvalidInput
from controlplane.domain.json_types import JsonObject
from controlplane.domain.rendering import Place

_FLUSH_LIST = re.compile(r"^( *)[\w-]+: *\n\1- ", re.MULTILINE)


class Draft:
    def __init__(self, text: str) -> None:
        self._yaml = YAML()
        self._yaml.preserve_quotes, self._yaml.width = True, 4096
        if not _FLUSH_LIST.search(text):
            self._yaml.indent(mapping=2, sequence=4, offset=2)
        try:
            self._tree = self._yaml.load(text)
        except YAMLError:
            raise InvalidInput("This document cannot be edited automatically. Edit it by hand.") from None

    @property
    def metadata(self) -> JsonObject:
        metadata: JsonObject = child(self._tree, "metadata", {})
        return metadata

    @property
    def spec(self) -> JsonObject:
        spec: JsonObject = child(self._tree, "spec", {})
        return spec

    def role(self, key: str, fields: tuple[str, ...], place: Place) -> JsonObject:
        """Where an edit takes effect here: in the last override that sets one of the fields, or else in the role."""
        for override in reversed(self.spec.get("overrides") or []):
            role: JsonObject = (override.get("spec") or {}).get(key) or {}
            if place.matches(override) and any(field in role for field in fields):
                return role
        own: JsonObject = child(self.spec, key, {})
        return own

    def text(self) -> str:
        output = io.StringIO()
        self._yaml.dump(self._tree, output)
        return output.getvalue()


def child(holder: JsonObject, key: str, empty: Any) -> Any:
    if holder.get(key) is None:
        holder[key] = empty
    return holder[key]


def typed(value: Any) -> Any:
    """The value as people write it: names first, and quotes on text that could be read as something else."""
    if isinstance(value, dict):
        return {key: typed(value[key]) for key in sorted(value, key=lambda key: key not in ("kind", "name"))}
    if isinstance(value, list):
        return [typed(each) for each in value]
    if isinstance(value, str) and dump_yaml([value]) != f"- {value}\n":
        return DoubleQuotedScalarString(value)
    return value
