"""The document that describes a discovered workload as it runs."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from controlplane.domain.convert import convert_objects
from controlplane.domain.errors import InvalidInput, Problem
from controlplane.domain.importing.defaults import without_defaults
from controlplane.domain.importing.discovery import Discovered
from controlplane.domain.importing.tools import without_claim
from controlplane.domain.redaction import redact_echoes


@dataclass(frozen=True)
class Preview:
    """Either a document and what it leaves out, or why there can be none. It holds no secret."""

    document: str | None = None
    notes: tuple[str, ...] = ()
    obstacle: str | None = None


def preview_of(found: Discovered, service: str = "") -> Preview:
    def in_words(problems: Iterable[Problem]) -> tuple[str, ...]:
        texts = (str(replace(each, line=None)) for each in problems)
        return tuple(redact_echoes(text, list(found.objects)) for text in texts)

    if found.obstacle:
        return Preview(obstacle=found.obstacle)
    objects = [without_defaults(without_claim(body)) for body in found.surroundings]
    try:
        conversion = convert_objects(objects, found.workloads, service or found.service)
    except InvalidInput as error:
        return Preview(obstacle=" ".join(in_words(error.problems)))
    (document,) = conversion.documents
    if service and document.name != service:
        return Preview(obstacle=f"Its pods are labelled for a service {document.name}, so it must have that name.")
    if not document.exact:
        return Preview(notes=in_words(conversion.notes), obstacle="No document describes it just as it runs.")
    return Preview(document.text, in_words(conversion.notes))
