"""Turns other people's manifests into documents, and says what it left out and why."""

from controlplane.domain.convert.conversion import convert_file, convert_objects
from controlplane.domain.convert.results import Conversion, Converted
from controlplane.domain.invocation import recognise_runtime, server_of

__all__ = ["Conversion", "Converted", "convert_file", "convert_objects", "recognise_runtime", "server_of"]
