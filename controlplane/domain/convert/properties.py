"""Converts a TorchServe config.properties, which is in Java's properties format."""

import json
import posixpath
import re
from collections.abc import Iterator

from controlplane.domain.convert.results import Conversion, Converted, blaming, document_of, read_back, service_name
from controlplane.domain.documents import MAX_ENTRIES
from controlplane.domain.errors import InvalidInput, Problem
from controlplane.domain.json_types import JsonObject
from controlplane.domain.paths import value_at
from controlplane.domain.redaction import redact
from controlplane.domain.render import render
from controlplane.domain.render.imported import TORCHSERVE_HOME

_FIRST_ENTRY = re.compile(r"(?:[ \t]*+(?:[#!].*+|```\w*+)?+\n)*+[ \t]*+[A-Za-z_][\w.-]*+[ \t]*+=")
_ENTRY = re.compile(r"((?:\\.|[^\\=:\s])*+)\s*+[=:]?\s*+(.*)")
_ESCAPE = re.compile(r"\\u([0-9a-fA-F]{4})|\\(.?)")
_SIGNS = re.compile(
    r"(inference|management|metrics)_address|model_(store|snapshot)|load_models|.*_workers.*|.*metrics.*|number_of_.*|job_queue_size|default_response_timeout|max_(request|response)_size|install_py_dep_per_model|models"
)
_VARIABLE = re.compile(r"\$\$([^$]+)\$\$")


def is_properties(text: str) -> bool:
    return _FIRST_ENTRY.match(text) is not None


def parse_properties(text: str) -> Iterator[tuple[int, str, str]]:
    """Each entry's line, key and value."""
    start = 0
    parts: list[str] = []
    for number, raw in enumerate([*re.split(r"\r\n?|\n", text), ""], 1):
        line = raw.lstrip()
        if not parts and (not line or line.startswith(("#", "!", "```"))):
            continue
        start = start if parts else number
        continues = (len(line) - len(line.rstrip("\\"))) % 2 == 1
        parts.append(line[:-1] if continues else line)
        if not continues and (entry := _ENTRY.fullmatch("".join(parts))):
            # TorchServe trims what it reads.
            yield start, _unescaped(entry[1]), _unescaped(entry[2]).strip()
        parts = parts if continues else []


def convert_properties(text: str) -> Conversion:
    settings, lines = _read(text)

    def note(message: str, key: str | None = None) -> Problem:
        return Problem(message, key, lines.get(key or "", 1), 1)

    notes = []
    for key, value in list(settings.items()):
        if _VARIABLE.search(value) or key.endswith("_pass") or redact({key: value}) != {key: value}:
            del settings[key]
            message = (
                "is left out: it is a credential, or comes from a variable. Set a variable in deployment.env, from a "
                "Secret if need be, and give this entry in runtimeConfig as $$NAME$$"
            )
            notes.append(note(message, key))
    store = posixpath.normpath(posixpath.join(TORCHSERVE_HOME, settings.pop("model_store", "") or "model-store"))
    message = "becomes modelUri, as a path in the image. If the models are elsewhere, write pvc://CLAIM/PATH or s3://"
    notes.append(note(message, "model_store"))
    is_monitored = settings.pop("enable_metrics_api", "true").lower() != "false"
    if is_monitored and settings.pop("metrics_mode", "log").lower() != "prometheus":
        notes.append(note("becomes prometheus, since monitoring is on by default", "metrics_mode"))
    if "disable_token_authorization" not in settings:
        message = "is not set. Modelward switches tokens off; to keep them, set it to false in runtimeConfig"
        notes.append(note(message, "disable_token_authorization"))
    spec = {
        "runtime": "torchserve",
        "modelUri": f"file://{store}",
        "monitoring": {"enabled": is_monitored},
        "runtimeConfig": {key: _typed(value) for key, value in settings.items()},
    }
    data = document_of({"name": _name(settings)}, spec)
    with blaming(note, settings):
        warnings = render(read_back(data)).warnings
    notes += [note(each.message, (each.field or "").removeprefix("spec.runtimeConfig.")) for each in warnings]
    return Conversion((Converted(data),), tuple(sorted(notes, key=lambda each: each.line or 0)))


def _read(text: str) -> tuple[dict[str, str], dict[str, int]]:
    settings, lines = {}, {}
    for count, (line, key, value) in enumerate(parse_properties(text), 1):
        settings[key], lines[key] = value, line
        if (
            not re.fullmatch(r"[A-Za-z][\w.-]{0,127}", key, re.ASCII)
            or not value.replace("\n", "").replace("\t", "").isprintable()
        ):
            raise InvalidInput.of([Problem("this is not a setting; write key=value, in plain text", line=line)])
        if count > MAX_ENTRIES:
            raise InvalidInput.of(
                [Problem(f"a file may hold at most {MAX_ENTRIES} settings", line=line)], code="too_large"
            )
    if not any(map(_SIGNS.fullmatch, settings)):
        message = "none of these settings is TorchServe's; give its config.properties, or a Kubernetes manifest"
        raise InvalidInput.of([Problem(message, line=1)])
    return settings, lines


def _unescaped(text: str) -> str:
    controls = {"n": "\n", "t": "\t", "r": "\r", "f": "\f"}
    units = _ESCAPE.sub(lambda m: chr(int(m[1], 16)) if m[1] else controls.get(m[2], m[2]), text)
    return units.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _typed(value: str) -> object:
    return json.loads(value) if re.fullmatch(r"true|false|0|-?[1-9][0-9]{0,17}", value) else value


def _name(settings: JsonObject) -> str:
    """The model's, if there is just one."""
    try:
        models = value_at(json.loads(settings.get("model_snapshot", "{}")), ("models",))
    except (ValueError, RecursionError):
        models = None
    listed = [each.partition("=")[0].removesuffix(".mar") for each in settings.get("load_models", "all").split(",")]
    names = list(models) if isinstance(models, dict) else listed
    return service_name(names[0]) if len(names) == 1 and names[0] not in ("", "all", "standalone") else "torchserve"
