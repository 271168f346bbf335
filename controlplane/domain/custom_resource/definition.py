"""The CustomResourceDefinition, generated from the schema that validates documents."""

from controlplane.domain.custom_resource.schema import Resource
from controlplane.domain.json_types import JsonObject
from controlplane.domain.kinds import KINDS
from controlplane.domain.spec.document import SERVICE_KIND
from controlplane.domain.spec.kubernetes import Resources
from controlplane.domain.spec.publishing import schema_of

_ANYTHING = {"x-kubernetes-preserve-unknown-fields": True}
_KEPT = ("description", "enum", "minimum", "maximum", "minItems", "maxItems", "minLength", "maxLength", "required")
_NAME = {"type": "string", "maxLength": 63, "pattern": "^[a-z]([-a-z0-9]*[a-z0-9])?$"}
_READY = '.status.conditions[?(@.type=="Ready")]'
_COLUMNS = (
    {"name": "Runtime", "type": "string", "jsonPath": ".spec.runtime"},
    {"name": "Ready", "type": "string", "jsonPath": f"{_READY}.status"},
    {"name": "Reason", "type": "string", "jsonPath": f"{_READY}.reason"},
    {"name": "Pods", "type": "integer", "jsonPath": ".status.readyPods"},
    {"name": "Wanted", "type": "integer", "jsonPath": ".status.wantedPods"},
    {"name": "Age", "type": "date", "jsonPath": ".metadata.creationTimestamp"},
    {"name": "Message", "type": "string", "jsonPath": f"{_READY}.message", "priority": 1},
)


def definition() -> JsonObject:
    kind = KINDS[SERVICE_KIND]
    names = {"kind": kind.name, "plural": kind.plural, "singular": kind.name.lower(), "shortNames": ["msc"]}
    version = {
        "name": kind.api_version.rpartition("/")[2],
        "served": True,
        "storage": True,
        "subresources": {"status": {}},
        "additionalPrinterColumns": [dict(column) for column in _COLUMNS],
        "schema": {"openAPIV3Schema": _root_schema()},
    }
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"{kind.plural}.{kind.group}"},
        "spec": {"group": kind.group, "scope": "Namespaced", "names": names, "versions": [version]},
    }


def _root_schema() -> JsonObject:
    schema = schema_of(Resource)
    sections = schema["$defs"]
    # No declared type takes both `cpu: 0.5` and `cpu: 500m`, as a pod does.
    for amounts in sections[Resources.__name__]["properties"].values():
        amounts["additionalProperties"] = {}
    root = _structural(schema, sections)
    fields = root["properties"]
    fields["status"]["properties"]["conditions"] |= {
        "x-kubernetes-list-type": "map",
        "x-kubernetes-list-map-keys": ["type"],
    }
    fields |= {"apiVersion": {"type": "string"}, "kind": {"type": "string"}}
    fields["metadata"] = {"type": "object", "properties": {"name": dict(_NAME)}}
    return root


def _structural(schema: JsonObject, sections: JsonObject) -> JsonObject:
    """As Kubernetes wants it: no references, and one type for each value."""
    if "$ref" in schema:
        schema = sections[schema["$ref"].rpartition("/")[2]] | schema
    node = {key: schema[key] for key in _KEPT if key in schema}
    kind = schema.get("type")
    if kind is None:
        return node | _ANYTHING
    if isinstance(kind, list):
        # kubectl turns an unquoted 1.10 into 1.1 and yes into true, so those are refused and get their quotes.
        return node | {"x-kubernetes-int-or-string": True}
    node["type"] = kind
    if kind == "array":
        node["items"] = _structural(schema["items"], sections)
    elif "properties" in schema:
        node["properties"] = {name: _structural(field, sections) for name, field in schema["properties"].items()}
    elif isinstance(values := schema.get("additionalProperties"), dict):
        node["additionalProperties"] = _structural(values, sections)
    elif kind == "object":
        node |= _ANYTHING
    return node
