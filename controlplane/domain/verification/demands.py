"""An environment's own `verification` section, which is read by the same rules as a document's."""

import json
import textwrap

from controlplane.domain.documents import read_documents
from controlplane.domain.errors import InvalidInput, Problem
from controlplane.domain.json_types import JsonObject
from controlplane.domain.verification.policy import policy_of

_PRESET = "apiVersion: modelward.dev/v1\nkind: ModelServicePreset\nmetadata: {name: demand}\nspec:\n  verification:\n"


def read_demand(value: object) -> JsonObject | None:
    """From a mapping, or from YAML text with or without the `verification:` line. None and blank demand nothing."""
    text = value if isinstance(value, str) else "" if value is None else json.dumps(value)
    lines = text.removeprefix("\ufeff").strip("\r\n").splitlines()
    if lines and lines[0].strip() == "verification:":
        lines = lines[1:]
    if not any(line.strip() for line in lines):
        return None
    try:
        document = read_documents(_PRESET + textwrap.indent("\n".join(lines), "    "))[0]
    except InvalidInput as error:
        raise InvalidInput.of(map(_placed, error.problems)) from None
    demand: JsonObject | None = document.spec.get("verification")
    return demand


def describe_demand(demand: JsonObject | None) -> list[str]:
    policy = policy_of(None, demand)
    return policy.sentences() if policy else []


def _placed(problem: Problem) -> Problem:
    below = (problem.field or "").partition("spec.verification")[2].lstrip(".")
    return Problem(f"{below}: {problem.message}" if below else problem.message, "verification")
