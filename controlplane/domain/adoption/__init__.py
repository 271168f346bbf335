"""Writing values into a document, so that it renders what runs in the cluster."""

from controlplane.domain.adoption.adopt import adopted_document
from controlplane.domain.adoption.stop import stopped_document

__all__ = ["adopted_document", "stopped_document"]
