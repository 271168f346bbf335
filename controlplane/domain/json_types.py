"""Names for the plain JSON values in which Kubernetes objects and specs travel."""

from typing import Any

JsonObject = dict[str, Any]
