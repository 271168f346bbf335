"""Reads Kubernetes objects from a file, each with its place in it."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from controlplane.domain.convert.cleaning import declared
from controlplane.domain.convert.shapes import shape_faults
from controlplane.domain.documents.text import MAX_DOCUMENTS, split, too_many_documents
from controlplane.domain.documents.tree import Items, Location, TreeReader, field_name, line_of
from controlplane.domain.errors import InvalidInput, Problem
from controlplane.domain.json_types import JsonObject
from controlplane.domain.kinds import Key
from controlplane.domain.paths import value_at
from controlplane.domain.spec.free_form import kubernetes_value
from controlplane.domain.spec.scalars import FieldError, Unquoted

_NO_OBJECT = (
    "this is not a Kubernetes object with apiVersion, kind and metadata, nor a TorchServe config.properties; "
    "give the manifest of a model server, as `kubectl get deployment NAME -o yaml` prints it"
)


@dataclass(frozen=True, eq=False)
class Manifest:
    """One object. It is checked only when its `body` is asked for, so that what is left out cannot be at fault."""

    tree: JsonObject
    line: int | None = None
    index: int | None = None

    @property
    def kind(self) -> str:
        return str(self.tree["kind"])

    @property
    def name(self) -> str:
        return self.text("metadata", "name") or ""

    @property
    def namespace(self) -> str | None:
        return self.text("metadata", "namespace")

    @property
    def key(self) -> Key:
        return self.kind, self.name

    @property
    def title(self) -> str:
        return f"{self.kind[:80]} {self.name[:253]}".strip()

    @property
    def owner(self) -> str | None:
        owners = value_at(self.tree, ("metadata", "ownerReferences"))
        first = owners[0] if isinstance(owners, list) and owners else None
        return f"{first.get('kind')} {first.get('name')}" if isinstance(first, dict) else None

    @cached_property
    def body(self) -> JsonObject:
        """What its author declared, typed as Kubernetes would read it."""
        try:
            body: JsonObject = kubernetes_value(as_typed(declared(self.tree)))
        except FieldError as error:
            raise InvalidInput.of(self.problem(message, location) for location, message in error.faults) from None
        if faults := shape_faults(body):
            raise InvalidInput.of(self.problem(message, location) for location, message in faults)
        return body

    def text(self, *path: str) -> str | None:
        value = value_at(self.tree, path)
        return str(value) if isinstance(value, str) and value else None

    def is_in(self, namespace: str | None) -> bool:
        """With no namespace, an object goes wherever the file is applied."""
        return self.namespace == namespace or None in (self.namespace, namespace)

    def problem(self, message: str, location: Location = ()) -> Problem:
        line = self.line and line_of(self.tree, location, self.line)
        return Problem(message, field_name(location) or None, line, self.index)

    def refusal(self, message: str, location: Location = ()) -> InvalidInput:
        return InvalidInput.of([self.problem(message, location)])


def as_typed(value: Any) -> Any:
    """A JSON value as the reader of files gives it, with numbers and booleans still as text."""
    if isinstance(value, dict):
        return {key: as_typed(child) for key, child in value.items()}
    if isinstance(value, list):
        return [as_typed(child) for child in value]
    return Unquoted(json.dumps(value)) if isinstance(value, int | float) else value


def read_manifests(source: str) -> list[Manifest]:
    reader, problems = TreeReader(allows_repeats=True), []
    manifests: list[Manifest] = []
    index = 0
    for piece in split(source):
        tree, line, faults = reader.read(piece)
        problems += [replace(fault, document=index + 1) for fault in faults]
        index += bool(faults)
        for item, item_line in () if faults else _objects(tree, line):
            if (index := index + 1) > MAX_DOCUMENTS:
                raise too_many_documents(item_line)
            if isinstance(item, dict) and isinstance(item.get("kind"), str):
                manifests.append(Manifest(item, item_line, index))
            else:
                problems.append(Problem(_NO_OBJECT, line=item_line, document=index))
    if problems:
        raise InvalidInput.of(problems)
    if not manifests:
        raise InvalidInput.of([Problem("there is nothing to convert; give the manifest of a model server", line=1)])
    return manifests


def _objects(tree: Any, line: int) -> Iterator[tuple[Any, int]]:
    is_list = isinstance(tree, dict) and str(tree.get("kind")).endswith("List") and "items" in tree
    items = tree["items"] if is_list else tree
    if not isinstance(items, Items):
        yield from [(tree, line)] if items is not None else []
        return
    for position, item in enumerate(items):
        # The API server leaves the kind out of the members of a DeploymentList.
        if is_list and tree["kind"] != "List" and isinstance(item, dict):
            item.setdefault("kind", tree["kind"].removesuffix("List"))
            item.setdefault("apiVersion", tree.get("apiVersion"))
        yield from _objects(item, items.lines[position])
