"""Words pydantic's findings for the person who wrote the document."""

from pydantic_core import ErrorDetails

from controlplane.domain.documents.tree import Location
from controlplane.domain.json_types import JsonObject
from controlplane.domain.spec.publishing import json_schema
from controlplane.domain.spec.scalars import FieldError, nearest

_MESSAGES = {
    "missing": "is required; add it",
    "model_type": "must be a mapping of 'key: value' lines, indented under it, with a space after each colon",
    "dict_type": "must be a mapping of 'key: value' lines, indented under it, with a space after each colon",
    "list_type": "must be a list: write [a, b], or start each entry with '- '",
    "string_type": "must be text; give it a value, in quotes if it holds a colon or brackets",
    "string_too_short": "must not be empty; give it a value, or remove it",
    "bool_type": "must be true or false",
    "bool_parsing": "must be true or false",
}
# Where people put a field that belongs elsewhere.
_OTHER_PLACES: tuple[Location, ...] = (("spec",), ("spec", "deployment"), ("metadata",))
# Other tools' words, which no likeness of spelling would find.
_SYNONYMS = {
    "storageUri": "modelUri",
    "model": "modelId",
    "modelName": "modelId",
    "prefill": "prefillDeployment",
    "decode": "decodeDeployment",
    "labels": "podLabels",
    "annotations": "podAnnotations",
    "metrics": "monitoring",
    "gpu": "resources",
    "gpus": "resources",
}
_POD_FIELDS = ("containers", "initContainers", "hostAliases", "dnsPolicy", "dnsConfig", "hostNetwork", "hostIPC")


def explain(error: ErrorDetails) -> list[tuple[Location, str]]:
    location = tuple(step for step in error["loc"] if step != "[key]")
    if error["type"] == "extra_forbidden":
        return [(location, _unknown_field(location))]
    if error["type"] == "too_long":
        return [(location, f"may hold at most {error['ctx']['max_length']} entries; combine some")]
    if error["type"] == "value_error":
        cause = error["ctx"]["error"]
        faults = cause.faults if isinstance(cause, FieldError) else [((), str(cause))]
        return [((*location, *below), message) for below, message in faults]
    return [(location, _MESSAGES.get(error["type"]) or error["msg"].replace("Input should", "must"))]


def _unknown_field(location: Location) -> str:
    name, known = str(location[-1]), _fields_at(location[:-1])
    if _SYNONYMS.get(name) in known:
        return f"unknown field; did you mean {_SYNONYMS[name]}?"
    for place in _OTHER_PLACES:
        if name in _fields_at(place) and not nearest(name, known, cutoff=0.85):
            return f"unknown field here; move it under {'.'.join(map(str, place))}"
    if name in _POD_FIELDS and "replicas" in known:
        return f"is no field of a role; set it in spec.patches, at spec.template.spec.{name} of the Deployment"
    if suggestion := nearest(name, known):
        return f"unknown field; did you mean {suggestion}?"
    return f"unknown field; remove it, or use one of {', '.join(known)}"


def _fields_at(location: Location) -> list[str]:
    schema = json_schema()
    node: JsonObject = schema
    for step in location:
        node = node.get("items", {}) if isinstance(step, int) else node.get("properties", {}).get(step, {})
        if "$ref" in node:
            node = schema["$defs"][node["$ref"].rpartition("/")[2]]
    return list(node.get("properties", {}))
