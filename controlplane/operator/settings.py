"""What one operator looks after, and what it allows."""

from dataclasses import dataclass

import yaml
from pydantic import ValidationError

from controlplane.domain.documents.text import split
from controlplane.domain.documents.tree import TreeReader, field_name, line_of
from controlplane.domain.errors import InvalidInput, Problem
from controlplane.domain.pod_policy import PodPolicy
from controlplane.domain.rendering import Place
from controlplane.domain.spec.scalars import Unquoted, nearest

# Whoever may create a resource borrows the operator's right to make pods, and a pod can read any Secret that it names.
DEFAULT_POLICY = PodPolicy(secrets=[])


@dataclass(frozen=True)
class Settings:
    namespaces: tuple[str | None, ...]  # None stands for all of them
    policy: PodPolicy
    place: Place
    lease_namespace: str
    lease_name: str


def read_policy(source: bytes) -> PodPolicy:
    """What the file leaves out stays as in the default policy."""
    pieces = [TreeReader().read(piece) for piece in split(source)]
    if faults := [fault for _, _, found in pieces for fault in found]:
        raise InvalidInput.of(faults)
    trees = [(tree, line) for tree, line, _ in pieces if tree is not None] or [({}, 1)]
    tree, line = trees[-1]
    if len(trees) > 1 or not isinstance(tree, dict):
        raise InvalidInput.of([Problem("write one mapping, such as `secrets: [hf-token]`", line=line)])
    given = {name: _typed(value) for name, value in tree.items() if value is not None}
    try:
        return PodPolicy.model_validate(DEFAULT_POLICY.model_dump() | given)
    except ValidationError as error:
        problems = [
            Problem(_explained(each["loc"], each["msg"]), field_name(each["loc"]), line_of(tree, each["loc"], line))
            for each in error.errors()
        ]
        raise InvalidInput.of(problems) from None


def _typed(value: object) -> object:
    """A list holds names, which stay text even if they look like numbers."""
    if isinstance(value, list):
        return [str(each) if isinstance(each, str) else each for each in value]
    return yaml.safe_load(str(value)) if isinstance(value, Unquoted) and value.isalnum() else value


def _explained(location: tuple[str | int, ...], message: str) -> str:
    if location[0] in PodPolicy.model_fields:
        return message[0].lower() + message[1:]
    guess = nearest(str(location[0]), PodPolicy.model_fields)
    return f"unknown setting; {f'did you mean {guess}?' if guess else 'use ' + ', '.join(PodPolicy.model_fields)}"
