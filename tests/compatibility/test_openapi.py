"""The API keeps every promise of every release's schema."""

import json
from copy import deepcopy

import pytest

from tests.compatibility.breaking import breaking_changes
from tests.compatibility.releases import RELEASES, present_schema

TEXT, GONE = {"type": "string"}, object()


def body(name):
    return {"content": {"application/json": {"schema": {"$ref": f"#/components/schemas/{name}"}}}}


OLD = {
    "paths": {
        "/things/": {
            "post": {
                "parameters": [{"in": "query", "name": "page", "schema": {"type": "integer"}}],
                "requestBody": body("In"),
                "responses": {"201": body("Out"), "204": {}},
            }
        }
    },
    "components": {
        "schemas": {
            "In": {
                "type": "object",
                "required": ["name"],
                "properties": {
                    "name": {"type": "string", "maxLength": 63},
                    "role": {"type": "string", "enum": ["viewer", "editor"], "nullable": True},
                    "size": {"oneOf": [TEXT, {"type": "integer"}]},
                },
            },
            "Out": {
                "type": "object",
                "required": ["id"],
                "properties": {
                    "id": {"type": "integer"},
                    "parts": {"type": "array", "items": {"allOf": [{"$ref": "#/components/schemas/Out"}]}},
                    "state": {"type": "string", "enum": ["open"]},
                },
            },
        }
    },
}
POST, IN, OUT = "paths|/things/|post", "components|schemas|In", "components|schemas|Out"


def changes_after(place, value):
    new = parent = deepcopy(OLD)
    *steps, last = (int(step) if len(step) == 1 else step for step in place.split("|"))
    for step in steps:
        parent = parent[step]
    if value is GONE:
        del parent[last]
    else:
        parent[last] = value
    return breaking_changes(OLD, new)


def test_no_released_client_breaks():
    schema = present_schema()
    assert RELEASES
    for release in RELEASES:
        assert breaking_changes(json.loads((release / "openapi.json").read_text()), schema) == [], release.name


@pytest.mark.parametrize(
    ("place", "value", "complaint"),
    [
        (POST, GONE, "POST /things/: removed"),
        (f"{POST}|parameters|0", GONE, "parameter page: removed"),
        (f"{POST}|parameters|0|required", True, "parameter page: newly required"),
        (f"{POST}|parameters|0|schema", TEXT, "type changed from integer to string"),
        (f"{POST}|requestBody|required", True, "request: newly required"),
        (f"{POST}|requestBody|content", {}, "application/json removed"),
        (f"{POST}|responses|204", GONE, "answer 204: removed"),
        (f"{IN}|required", ["name", "role"], "role newly required"),
        (f"{IN}|properties|role", GONE, "request.role: removed"),
        (f"{IN}|properties|role|enum", ["viewer"], "value editor removed"),
        (f"{IN}|properties|role|nullable", GONE, "no longer takes null"),
        (f"{IN}|properties|name|maxLength", 40, "maxLength narrowed"),
        (f"{IN}|properties|name|enum", ["a"], "enum narrowed"),
        (f"{IN}|properties|size", TEXT, "request.size: type changed"),
        (f"{OUT}|properties|state", GONE, "answer 201.parts[].state: removed"),
        (f"{OUT}|properties|state|enum", ["closed"], "value open removed"),
        (f"{OUT}|properties|id", TEXT, "answer 201.id: type changed"),
        (f"{OUT}|properties|id|nullable", True, "may now be null"),
        (f"{OUT}|required", [], "id may now be missing"),
    ],
)
def test_the_checker_names_a_break(place, value, complaint):
    assert complaint in "\n".join(changes_after(place, value))


@pytest.mark.parametrize(
    ("place", "value"),
    [
        ("paths|/others/", {"get": {"responses": {}}}),
        (f"{POST}|parameters", [*OLD["paths"]["/things/"]["post"]["parameters"], {"in": "query", "name": "new"}]),
        (f"{POST}|responses|202", body("Out")),
        (f"{IN}|properties|new", TEXT),
        (f"{IN}|required", []),
        (f"{IN}|properties|name|maxLength", 200),
        (f"{IN}|properties|name", {"oneOf": [TEXT, {"type": "integer"}]}),
        (f"{OUT}|properties|new", TEXT),
        (f"{OUT}|properties|state|enum", ["open", "closed"]),
        (f"{OUT}|required", ["id", "state"]),
    ],
)
def test_the_checker_lets_an_addition_pass(place, value):
    assert changes_after(place, value) == []
