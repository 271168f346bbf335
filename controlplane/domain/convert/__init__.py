"""Turns other people's manifests into documents, and says what it left out and why."""

from controlplane.domain.convert.conversion import convert_file, convert_objects
from controlplane.domain.convert.results import Conversion, Converted

__all__ = ["Conversion", "Converted", "convert_file", "convert_objects"]
