"""From one document's YAML or JSON to a tree that remembers its lines and how each value was typed.

This builds on the parser's events, because a loader would turn `1.10` into 1.1 and expand aliases without limit.
"""

import json
import re
from collections.abc import Iterator, Sequence, Sized
from typing import Any

import yaml

from controlplane.domain.documents.text import MAX_DOCUMENTS, Piece, too_many_documents
from controlplane.domain.errors import InvalidInput, Problem
from controlplane.domain.spec.scalars import Unquoted

MAX_DEPTH = 40
MAX_VALUES = 20_000  # in one document, with its aliases expanded
MAX_FILE_VALUES = 125_000
MAX_ENTRIES = 500  # in one list or mapping
VALUE_CHARACTERS = 64  # longer text counts as several values, or an alias could multiply it freely

Location = tuple[str | int, ...]

_Parser = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_NULLS = frozenset(("", "~", "null", "Null", "NULL"))
_CORE_TAGS = {f"tag:yaml.org,2002:{name}" for name in ("str", "int", "float", "bool", "null", "map", "seq")}
CURLY_QUOTES = "\u201c\u201d\u201e\u2018\u2019"
_NO_BREAK = re.compile(r"^[ -]*+(?:[\w./-]++:)?\xa0", re.MULTILINE)
_NO_BREAK_MESSAGE = "a no-break space, as web pages have, stands where YAML needs a plain one; type the spaces again"
_TOO_DEEP = f"values may be nested at most {MAX_DEPTH} deep; flatten them"
_SURROGATE_PAIR = re.compile(r"\\\\|\\u[dD][89abAB][0-9a-fA-F]{2}\\u[dD][c-fC-F][0-9a-fA-F]{2}")
_BLANK_WITH_TABS = re.compile(r"^ *\t[ \t]*(?=#|$)", re.MULTILINE)
_REMEDIES = {
    "mapping values are not allowed": "check the indentation, and quote a value that holds ': '",
    "could not find expected ':'": "write 'key: value', with a space after the colon",
    "unexpected end of stream": "close the quote",
    "unexpected document indicator": "close the quote",
    "expected ',' or": "add the missing comma or bracket",
    "unknown escape": "use single quotes around text with backslashes",
    "cannot start any token": "quote a value that starts with @, % or `",
    "<document start>": "put a line with --- between documents",
}


class Mapping(dict[str, Any]):
    def __init__(self) -> None:
        self.lines: dict[str | int, int] = {}


class Items(list[Any]):
    def __init__(self) -> None:
        self.lines: dict[str | int, int] = {}


def line_of(tree: object, location: Location, start: int) -> int:
    """The line of the value at `location`, or of its nearest ancestor that exists."""
    node: Any = tree
    for step in location:
        if not isinstance(node, Mapping | Items) or step not in node.lines:
            break
        start, node = node.lines[step], node[step]  # type: ignore[index]
    return start


def field_name(location: Sequence[str | int]) -> str:
    return "".join(f"[{step}]" if isinstance(step, int) else f".{step[:80]}" for step in location).removeprefix(".")


def walk(node: object, location: Location = ()) -> Iterator[tuple[Location, object]]:
    yield location, node
    children = node.items() if isinstance(node, dict) else enumerate(node) if isinstance(node, list) else ()
    for step, child in children:
        yield from walk(child, (*location, step))


class TreeReader:
    """Reads the pieces of one file in turn. Faults gather in `problems`; passing a limit raises at once."""

    def __init__(self, *, allows_repeats: bool = False) -> None:
        """`allows_repeats` passes over a key that comes twice with one value, as kubectl does."""
        self._total, self._allows_repeats = 0, allows_repeats

    def read(self, piece: Piece) -> tuple[Any, int, list[Problem]]:
        """The tree (None if it is empty or broken), its first line and its faults."""
        text = piece.text
        if text.lstrip().startswith(("{", "[")):
            # YAML lacks JSON's escape for characters beyond the basic plane.
            text = _SURROGATE_PAIR.sub(lambda m: m[0] if len(m[0]) == 2 else json.loads(f'"{m[0]}"'), text)
        try:
            return self._parse(text, piece.first_line)
        except yaml.MarkedYAMLError as error:
            # The parser trips over a tab even on an empty line or before a comment, where it means nothing.
            if (cleaned := _BLANK_WITH_TABS.sub("", text)) != text:
                return self.read(Piece(cleaned, piece.first_line))
            return None, piece.first_line, [_syntax_problem(error, text, piece.first_line)]
        except yaml.YAMLError as error:
            return None, piece.first_line, [Problem(f"not valid YAML: {error}", line=piece.first_line)]

    def _parse(self, text: str, first_line: int) -> tuple[Any, int, list[Problem]]:
        self._next = _Parser(text).get_event
        self._first_line = first_line
        self._anchors: dict[str, tuple[Any, int, int]] = {}
        self._problems: list[Problem] = []
        self._count = self._deepest = self._document_start = 0
        tree, line = None, first_line
        while not isinstance(event := self._next(), yaml.StreamEndEvent):
            if isinstance(event, yaml.NodeEvent):
                tree, line = self._node(event, ()), self._line(event)
        self._total += self._count
        return tree, line, self._problems

    def _line(self, event: Any) -> int:
        return int(event.start_mark.line) + self._first_line

    def _fault(self, event: Any, location: Location, message: str) -> None:
        self._problems.append(Problem(message, field_name(location) or None, self._line(event)))

    def _grow(self, event: Any, values: int, depth: int) -> None:
        self._count += values
        if depth > self._deepest:
            self._deepest = depth
        if depth > MAX_DEPTH:
            message = _TOO_DEEP
        elif self._total + self._count > MAX_FILE_VALUES:
            message = f"a file may hold at most {MAX_FILE_VALUES} values, with its aliases expanded; split it"
        elif self._count - self._document_start > MAX_VALUES:
            message = (
                f"a document may hold at most {MAX_VALUES} values, counting what aliases repeat, "
                f"and {VALUE_CHARACTERS} characters of text as one; shorten it"
            )
        else:
            return
        raise _too_large(message, self._line(event))

    def _check_entries(self, event: Any, entries: Sized) -> None:
        if len(entries) >= MAX_ENTRIES:
            raise _too_large(f"a list or mapping may hold at most {MAX_ENTRIES} entries; shorten it", self._line(event))

    def _node(self, event: Any, location: Location) -> Any:
        depth = len(location)
        if type(event) is yaml.ScalarEvent and not event.anchor and not event.tag:  # most values, so kept short
            self._grow(event, 1, depth)
            return self._scalar(event, location)
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                self._fault(
                    event, location, f"*{event.anchor} needs a complete &{event.anchor} above it, in this document"
                )
                return None
            node, size, height = self._anchors[event.anchor]
            self._grow(event, size, depth + height)
            return node
        before, deepest, self._deepest = self._count, self._deepest, 0
        self._grow(event, 1, depth)
        if event.tag and event.tag != "!" and event.tag not in _CORE_TAGS:
            self._fault(event, location, f"the tag {event.tag} is not supported; remove it, or quote the value")
        if isinstance(event, yaml.ScalarEvent):
            node = self._scalar(event, location)
        else:
            node = self._mapping(location) if isinstance(event, yaml.MappingStartEvent) else self._items(location)
        if event.anchor:
            self._anchors[event.anchor] = (node, self._count - before, self._deepest - depth)
        self._deepest = max(self._deepest, deepest)
        return node

    def _scalar(self, event: Any, location: Location) -> str | None:
        text: str = event.value
        if len(text) >= VALUE_CHARACTERS:
            self._grow(event, len(text) // VALUE_CHARACTERS, len(location))
        if "\0" in text:
            self._fault(event, location, "holds a NUL character; remove it")
        if event.style or (event.tag or "").endswith(":str"):
            return text
        if text in _NULLS:
            return None
        if text[0] in CURLY_QUOTES and text[-1] in CURLY_QUOTES:
            self._fault(event, location, 'has curly quotes, which YAML takes as part of the text; type plain ones (")')
        elif "\xa0" in text and _NO_BREAK.match(text):
            self._fault(event, location, _NO_BREAK_MESSAGE)
        return Unquoted(text)

    def _items(self, location: Location) -> Items:
        items = Items()
        holds_documents = location in ((), ("items",))
        while not isinstance(event := self._next(), yaml.SequenceEndEvent):
            if holds_documents:
                self._document_start = self._count
                if len(items) == MAX_DOCUMENTS:
                    raise too_many_documents(self._line(event))
            else:
                self._check_entries(event, items)
            items.lines[len(items)] = self._line(event)
            items.append(self._node(event, (*location, len(items))))
        return items

    def _mapping(self, location: Location) -> Mapping:
        mapping, inherited = Mapping(), []
        while not isinstance(event := self._next(), yaml.MappingEndEvent):
            self._check_entries(event, mapping)
            is_text = isinstance(event, yaml.ScalarEvent)
            key = self._scalar(event, location) if is_text and not event.anchor else self._node(event, (*location, "?"))
            name = str(key) if isinstance(key, str) else event.value if is_text else "?"
            value = self._node(self._next(), (*location, name))
            if not is_text and not isinstance(key, str):
                self._fault(event, location, "a key must be text; fill in a {{ placeholder }}, or quote it")
            elif name == "<<" and isinstance(key, Unquoted):
                sources = value if isinstance(value, list) else [value]
                inherited += [source for source in sources if isinstance(source, Mapping)]
                if not all(isinstance(source, Mapping) for source in sources):
                    self._fault(event, location, "<< merges mappings only; point it at one")
            elif name not in mapping:
                mapping[name], mapping.lines[name] = value, self._line(event)
            elif not self._allows_repeats or mapping[name] != value:
                self._fault(event, (*location, name), f"duplicate key, first on line {mapping.lines[name]}; keep one")
        for source in inherited:
            for name in [name for name in source if name not in mapping]:
                mapping[name], mapping.lines[name] = source[name], source.lines[name]
        return mapping


def _too_large(message: str, line: int) -> InvalidInput:
    return InvalidInput.of([Problem(message, line=line)], code="too_large")


def _syntax_problem(error: yaml.MarkedYAMLError, text: str, first_line: int) -> Problem:
    cause = error.problem or "cannot be read"
    if "nesting depth" in cause:  # the parser looks ahead, so its own limit can come first
        raise _too_large(_TOO_DEEP, first_line)
    if found := _NO_BREAK.search(text):
        return Problem(_NO_BREAK_MESSAGE, line=first_line + text.count("\n", 0, found.start()))
    starts_earlier = error.context_mark and ("expected ':'" in cause or "found unexpected" in cause)
    mark = error.context_mark if starts_earlier else error.problem_mark
    lines = text.split("\n")
    row = min(mark.line if mark else 0, len(lines) - 1)
    if re.match(r"[ -]*\t", lines[row]) and "flow" not in (error.context or ""):
        return Problem("a tab is used for indentation, which YAML forbids; indent with spaces", line=first_line + row)
    remedy = next((remedy for sign, remedy in _REMEDIES.items() if sign in cause), "check the indentation and brackets")
    return Problem(f"not valid YAML: {cause}; {remedy}", line=first_line + row)
