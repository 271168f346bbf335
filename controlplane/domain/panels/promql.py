"""Pieces of PromQL. Every value that enters a query passes through here and is quoted."""

import json
import re
from collections.abc import Iterable

LABEL_NAME = re.compile(r"(?!__)[a-zA-Z_][a-zA-Z0-9_]*")


def label_name(kubernetes_label: str) -> str:
    """The name under which a pod's label reaches its series."""
    return re.sub(r"[^a-zA-Z0-9_]", "_", kubernetes_label)


def quote(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def any_of(values: Iterable[str]) -> str:
    """A regular expression for exactly these values."""
    return "|".join(re.sub(r"([\\.+*?()|\[\]{}^$])", r"\\\1", value) for value in sorted(set(values)))


def match(label: str, *values: str) -> str:
    return f"{label}={quote(values[0])}" if len(set(values)) == 1 else f"{label}=~{quote(any_of(values))}"


def selector(name: str, *matchers: str) -> str:
    # As a label, since a name such as `inf` or `offset` would be read as a word of the language.
    plain = "_" in name or name == "up"
    named = matchers if plain else (match("__name__", name), *matchers)
    return f"{name if plain else ''}{{{', '.join(filter(None, named))}}}"


def either(expressions: Iterable[str]) -> str:
    """For each set of labels, the first expression that has it."""
    parts = list(expressions)
    return parts[0] if len(parts) == 1 else f"({' or '.join(parts)})"


def relabel(expression: str, label: str, value: str, source: str = "", pattern: str = "") -> str:
    return f"label_replace({expression}, {', '.join(map(quote, (label, value, source, pattern)))})"


def side_by_side(label: str, expressions: Iterable[str]) -> str:
    """All of the expressions' series, each with its position in `label`, so that none hides another."""
    return either(relabel(expression, label, str(position)) for position, expression in enumerate(expressions))
