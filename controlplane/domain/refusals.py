"""From the field of an object that the API server refuses to the field of the document that set it."""

import re
from collections.abc import Sequence

from controlplane.domain.json_types import JsonObject
from controlplane.domain.kinds import key_of
from controlplane.domain.layers.merging import ROLE_KEYS
from controlplane.domain.rendering import Workload
from controlplane.domain.targets import with_children


def document_field(
    body: JsonObject, refused_fields: Sequence[str], effective_spec: JsonObject, workloads: Sequence[Workload]
) -> str:
    """A best guess: a role's fields go under their Kubernetes names, and what is none of them came from a patch."""
    words = [word for field in refused_fields for word in re.findall(r"[A-Za-z]+", field)]
    # One resource may hold both roles, and then the path names prefill alone.
    for workload in sorted(workloads, key=lambda each: (each.role == "prefill") != ("prefill" in words)):
        if (workload.kind, workload.name) in map(key_of, with_children([body])):
            role = ROLE_KEYS[workload.role]
            if field := next((word for word in words if word in effective_spec.get(role, {})), None):
                return f"spec.{role}.{field}"
    return "spec.patches" if effective_spec.get("patches") else "spec"
