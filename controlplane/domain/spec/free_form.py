"""Gives types to the parts of a document that the schema passes through: patches, volumes, runtime settings."""

import math
import re
from typing import Annotated, Any

from pydantic import AfterValidator

from controlplane.domain.json_types import JsonObject
from controlplane.domain.quantities import canonical_bytes, canonical_resource
from controlplane.domain.spec.scalars import FieldError, Unquoted

_Location = tuple[str | int, ...]

# Kubernetes takes only text in these places, so an unquoted number there stays as it was typed.
_TEXT_FIELDS = frozenset(
    ("name", "key", "values", "args", "command", "image", "path", "subPath", "claimName", "secretName", "host")
)
_TEXT_MAPS = frozenset(("labels", "annotations", "matchLabels", "nodeSelector", "data", "volumeAttributes", "metadata"))
_TEXT_VALUE_LISTS = frozenset(("env", "tolerations", "httpHeaders", "options", "sysctls", "headers", "set", "add"))
_BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


def kubernetes_value(value: Any, location: _Location = (), *, keep_nulls: bool = False) -> Any:
    """Reads a value as kubectl would, except that text stays text and quantities become canonical."""
    if isinstance(value, dict):
        return {
            key: kubernetes_value(child, (*location, key), keep_nulls=keep_nulls)
            for key, child in value.items()
            if keep_nulls or child is not None
        }
    if isinstance(value, list):
        if None in value:
            raise FieldError("is an empty entry; fill it in or remove it", *location, value.index(None))
        return [kubernetes_value(child, (*location, index), keep_nulls=keep_nulls) for index, child in enumerate(value)]
    return _kubernetes_scalar(value, location) if isinstance(value, str) else value


def _kubernetes_scalar(value: str, location: _Location) -> object:
    text = str(value)
    *_, parent, field = ["", "", *(step for step in location if isinstance(step, str))]
    try:
        if parent in ("limits", "requests"):
            return canonical_resource(field, text)
        if field == "sizeLimit":
            return canonical_bytes(text)
    except ValueError as error:
        raise FieldError(str(error), *location) from None
    is_text = field in _TEXT_FIELDS or parent in _TEXT_MAPS or (field == "value" and parent in _TEXT_VALUE_LISTS)
    if is_text or not isinstance(value, Unquoted):
        return text
    if re.fullmatch(r"0o?[0-7]{1,11}", text):  # a file mode
        return int(text, 8)
    return _BOOLEANS.get(text.lower(), _number(text))


def _number(text: str) -> object:
    """The number, if it would be written back as the same text."""
    if re.fullmatch(r"0|-?[1-9][0-9]{0,17}", text):
        return int(text)
    is_decimal = re.fullmatch(r"-?[0-9]+\.[0-9]+", text) and math.isfinite(float(text))
    return float(text) if is_decimal and str(float(text)) == text else text


def _setting(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _setting(child) for key, child in value.items() if child is not None}
    if isinstance(value, list):
        return [_setting(child) for child in value if child is not None]
    if value.lower() in ("true", "false"):
        return value.lower() == "true"
    return _number(str(value)) if isinstance(value, Unquoted) else value


def _settings(settings: JsonObject) -> Any:
    for key in settings:
        if not re.fullmatch(r"(--)?[A-Za-z][A-Za-z0-9_.-]{0,127}", key):
            raise FieldError("is not the name of a setting; use letters, digits, dots, hyphens and underscores", key)
    return _setting(settings)


FreeForm = Annotated[JsonObject, AfterValidator(lambda value: kubernetes_value(value))]
PatchBody = Annotated[JsonObject, AfterValidator(lambda value: kubernetes_value(value, keep_nulls=True))]
Settings = Annotated[JsonObject, AfterValidator(_settings)]
