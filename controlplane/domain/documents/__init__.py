"""Reads the files that people write, and writes YAML back."""

from controlplane.domain.documents.reading import Document, read_documents
from controlplane.domain.documents.text import MAX_BYTES, MAX_DOCUMENTS, decode
from controlplane.domain.documents.tree import MAX_DEPTH, MAX_ENTRIES, MAX_FILE_VALUES, MAX_VALUES
from controlplane.domain.documents.writing import dump_yaml

__all__ = [
    "MAX_BYTES",
    "MAX_DEPTH",
    "MAX_DOCUMENTS",
    "MAX_ENTRIES",
    "MAX_FILE_VALUES",
    "MAX_VALUES",
    "Document",
    "decode",
    "dump_yaml",
    "read_documents",
]
