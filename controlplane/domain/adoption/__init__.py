"""Writing values into a document, so that it renders what runs in the cluster."""

from controlplane.domain.adoption.adopt import adopted_document
from controlplane.domain.adoption.resize import resized_document

__all__ = ["adopted_document", "resized_document"]
