"""From a file to validated documents, or to all of its problems at once."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from pydantic import ValidationError

from controlplane.domain.documents.explaining import explain
from controlplane.domain.documents.text import MAX_DOCUMENTS, split, too_many_documents
from controlplane.domain.documents.tree import Items, Location, Mapping, TreeReader, field_name, line_of, walk
from controlplane.domain.documents.writing import dump_yaml
from controlplane.domain.errors import InvalidInput, Problem
from controlplane.domain.json_types import JsonObject
from controlplane.domain.spec.document import KINDS, DocumentModel

MAX_PROBLEMS = 1000


@dataclass(frozen=True)
class _Source:
    """One document before validation."""

    index: int
    text: str
    tree: Any
    line: int

    def problem(self, message: str, location: Location) -> Problem:
        return Problem(message, field_name(location) or None, line_of(self.tree, location, self.line), self.index)


@dataclass(frozen=True)
class Document:
    kind: str
    name: str
    namespace: str | None
    team: str | None
    labels: dict[str, str]
    annotations: dict[str, str]
    spec: JsonObject  # only what the user set
    warnings: tuple[Problem, ...]
    _source: _Source = field(compare=False, repr=False)

    @property
    def preset(self) -> str | None:
        return self.spec.get("preset")

    @property
    def index(self) -> int:
        return self._source.index

    @property
    def text(self) -> str:
        """As typed. It reads back alone to the same document."""
        return self._source.text

    def problem(self, message: str, field: str | Location) -> Problem:
        """Places a message at a field such as `spec.deployment.env[0]`, or at its nearest ancestor."""
        if isinstance(field, str):
            field = tuple(int(index) if index else key for index, key in re.findall(r"\[(\d+)\]|([^.\[\]]+)", field))
        return self._source.problem(message, field)


def read_documents(source: str | bytes) -> tuple[Document, ...]:
    problems: list[Problem] = []
    documents: dict[tuple[str, str | None, str], Document] = {}
    # Every piece is parsed before any is validated, so that a file past a limit is refused quickly.
    for each in list(_sources(source, problems)):
        if len(problems) >= MAX_PROBLEMS:
            break
        if document := _validate(each, problems):
            first = documents.setdefault((document.kind, document.namespace, document.name), document)
            if first is not document:
                line = first.problem("", "metadata.name").line
                message = f"{document.name} is already defined on line {line}; rename or remove one"
                problems.append(document.problem(message, "metadata.name"))
    if problems:
        raise InvalidInput.of(sorted(problems[:MAX_PROBLEMS], key=lambda problem: problem.line or 0))
    if not documents:
        raise InvalidInput.of(
            [Problem("there is no document; write one with apiVersion, kind, metadata and spec", line=1)]
        )
    return tuple(documents.values())


def _sources(source: str | bytes, problems: list[Problem]) -> Iterator[_Source]:
    reader, index = TreeReader(), 0
    for piece in split(source):
        tree, line, faults = reader.read(piece)
        problems += [replace(fault, document=index + 1) for fault in faults]
        items = tree.get("items") if isinstance(tree, Mapping) and tree.get("kind") == "List" else tree
        if isinstance(items, Items):
            if index + len(items) > MAX_DOCUMENTS:
                raise too_many_documents(line)
            for position, item in enumerate(items):
                index += 1
                yield _Source(index, "", item, items.lines[position])
        elif tree is not None:
            index += 1
            yield _Source(index, piece.text, tree, line)
        elif faults:
            index += 1


def _validate(source: _Source, problems: list[Problem]) -> Document | None:
    tree = source.tree
    if not isinstance(tree, Mapping):
        problems.append(source.problem("a document must be a mapping with apiVersion, kind, metadata and spec", ()))
        return None
    if isinstance(kind := tree.get("kind"), str) and kind.lower() not in map(str.lower, KINDS):
        problems.append(source.problem(f"{kind[:80]} is not a kind of document; write {' or '.join(KINDS)}", ("kind",)))
        return None
    remarks: dict[int, str] = {}
    try:
        # Keys such as x-shared are a place to define anchors.
        fields = {key: value for key, value in tree.items() if not key.startswith(("x-", "."))}
        model = DocumentModel.model_validate(fields, context=remarks)
    except ValidationError as error:
        findings = [finding for each in error.errors()[:MAX_PROBLEMS] for finding in explain(each)]
        problems += [source.problem(message, location) for location, message in findings]
        return None
    remarked = [(location, id(node)) for location, node in walk(tree) if id(node) in remarks] if remarks else []
    return Document(
        kind=model.kind,
        name=model.metadata.name,
        namespace=model.metadata.namespace,
        team=model.metadata.team,
        labels=model.metadata.labels or {},
        annotations=model.metadata.annotations or {},
        spec=model.spec.model_dump(by_alias=True, exclude_none=True) if model.spec else {},
        warnings=tuple(source.problem(remarks[key], location) for location, key in remarked),
        # A member of a list has no text of its own.
        _source=source if source.text else replace(source, text=dump_yaml(tree)),
    )
