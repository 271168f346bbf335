"""What a conversion gives, and the last steps towards it that every kind of input shares."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from controlplane.domain.documents import Document, dump_yaml, read_documents
from controlplane.domain.documents.writing import InOrder
from controlplane.domain.errors import InvalidInput, Problem
from controlplane.domain.json_types import JsonObject, pick, present
from controlplane.domain.kinds import Key
from controlplane.domain.redaction import redact_echoes
from controlplane.domain.spec.document import SERVICE_KIND

_FIELD_ORDER = (
    *("runtime", "modelId", "modelUri", "modelSecret", "target", "kserve", "monitoring", "runtimeConfig", "routing"),
    *("deployment", "prefillDeployment", "decodeDeployment", "imported", "patches"),
)


@dataclass(frozen=True)
class Converted:
    data: JsonObject
    sources: tuple[Key, ...] = ()  # the objects that it takes over
    exact: bool = False  # it renders those objects as they are, so importing them restarts nothing

    @property
    def kind(self) -> str:
        return str(self.data["kind"])

    @property
    def is_preset(self) -> bool:
        return self.kind != SERVICE_KIND

    @property
    def name(self) -> str:
        return str(self.data["metadata"]["name"])

    @property
    def namespace(self) -> str | None:
        namespace: str | None = self.data["metadata"].get("namespace")
        return namespace

    @property
    def runtime(self) -> str:
        return str(self.data["spec"]["runtime"])

    @property
    def for_reading(self) -> JsonObject:
        """With what people edit first, and the patches last."""
        spec = self.data["spec"]
        return self.data | {"spec": InOrder((key, spec[key]) for key in sorted(spec, key=_FIELD_ORDER.index))}

    @property
    def text(self) -> str:
        return dump_yaml(self.for_reading)


@dataclass(frozen=True)
class Conversion:
    documents: tuple[Converted, ...]
    notes: tuple[Problem, ...]  # placed in the input

    @property
    def text(self) -> str:
        return "---\n".join(each.text for each in self.documents)


def document_of(metadata: JsonObject, spec: JsonObject, kind: str = SERVICE_KIND) -> JsonObject:
    # An empty prefill or decode role says that the service has one.
    given = present(spec) | pick(spec, "prefillDeployment", "decodeDeployment")
    return {"apiVersion": "modelward.dev/v1", "kind": kind, "metadata": present(metadata), "spec": given}


def service_name(name: str) -> str:
    """A workload's name may hold dots, start with a digit, and be longer than a service's."""
    plain = re.sub(r"[^a-z0-9-]+", "-", name.lower()).strip("-")
    return (plain if plain[:1].isalpha() else f"model-{plain}")[:63].rstrip("-")


def read_back(data: JsonObject) -> Document:
    """As it will be read when it is proposed."""
    (document,) = read_documents(dump_yaml(data))
    return document


@contextmanager
def blaming(place: Callable[[str], Problem], source: object) -> Iterator[None]:
    """Reports the faults of a generated document at the input, since nobody has seen that document."""
    try:
        yield
    except InvalidInput as error:
        causes = (
            f"in the document, {each.field}: {each.message}" if each.field else each.message for each in error.problems
        )
        raise InvalidInput.of(place(redact_echoes(f"cannot be converted; {each}", source)) for each in causes) from None
