"""Refusing documents that hold a credential, since a document is stored, shown and sent in full."""

from controlplane.domain.documents import Document
from controlplane.domain.documents.tree import Location
from controlplane.domain.errors import Problem
from controlplane.domain.redaction import redact, redact_text

_REMEDY = (
    "This looks like a credential, and Modelward stores none. Put it in a Secret, and refer to that with "
    "env[].valueFrom.secretKeyRef; an argument can then use $(NAME)."
)


def secrets_in(document: Document) -> list[Problem]:
    content = {"spec": document.spec, "metadata": {"labels": document.labels, "annotations": document.annotations}}
    fields = _differing((), content, redact(content))
    if fields:
        return [document.problem(_REMEDY, field) for field in fields]
    # Comments are stored too. There, a word before a colon is more likely prose than a setting.
    comments = (line.partition("#")[2].replace(": ", " ") for line in document.text.splitlines())
    lines = [number for number, comment in enumerate(comments, 1) if comment and redact_text(comment) != comment]
    return [document.problem(f"The comment on line {number} of this document: {_REMEDY}", "spec") for number in lines]


def _differing(location: Location, value: object, redacted: object) -> list[Location]:
    if value == redacted:
        return []
    if isinstance(value, dict) and isinstance(redacted, dict):
        return [found for key in value for found in _differing((*location, key), value[key], redacted[key])]
    if isinstance(value, list) and isinstance(redacted, list):
        return [found for at, own in enumerate(value) for found in _differing((*location, at), own, redacted[at])]
    return [location]
