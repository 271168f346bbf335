"""An edit of a service stays an edit of that service."""

from controlplane.domain.documents import read_documents
from controlplane.domain.errors import InvalidInput
from controlplane.domain.spec.document import SERVICE_KIND

_RENAMED = "A service keeps its name and namespace. To have it under another, create a new service."


def require_same_service(text: str, name: str, namespace: str) -> None:
    """A pasted document of another service would otherwise change that one, if both are at the same revision."""
    for document in read_documents(text):
        if document.kind == SERVICE_KIND and (document.name, document.namespace or namespace) != (name, namespace):
            field = "metadata.name" if document.name != name else "metadata.namespace"
            raise InvalidInput.of([document.problem(_RENAMED, field)])
