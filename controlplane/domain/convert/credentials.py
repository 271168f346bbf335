"""Keeps credentials and forgotten placeholders from passing into a document unnoticed."""

import re
from collections.abc import Iterator

from controlplane.domain.convert.manifests import Manifest
from controlplane.domain.documents.tree import Location, walk
from controlplane.domain.errors import InvalidInput, Problem
from controlplane.domain.json_types import JsonObject
from controlplane.domain.redaction import redact

_REMEDY = (
    "looks like a credential, and a document holds none. Put it in a Secret, refer to that with "
    "env[].valueFrom.secretKeyRef (an argument can then use $(NAME)), and convert again"
)


def credential_locations(body: JsonObject) -> list[Location]:
    pairs = zip(walk(body), walk(redact(body)), strict=True)
    return [location for (location, value), (_, shown) in pairs if isinstance(value, str) and value != shown]


def move_credentials(manifest: Manifest, body: JsonObject, secret: str) -> list[Problem]:
    """Points each variable that holds a credential at a Secret, which the user is told to make."""
    notes = []
    for location, node in list(walk(body)):
        if location[-2:-1] == ("env",) and isinstance(node, dict) and "value" in node and redact(node) != node:
            name = node.get("name")
            del node["value"]
            node["valueFrom"] = {"secretKeyRef": {"name": secret, "key": name}}
            message = (
                f"looks like a credential, so it is left out, and {name} now comes from the Secret {secret}. Make that "
                f"first (kubectl create secret generic {secret} --from-literal={name}=VALUE). To import running pods, "
                "make the same edit in the cluster"
            )
            notes.append(manifest.problem(message, (*location, "value")))
    return notes


def refuse_credentials(manifest: Manifest, body: JsonObject) -> None:
    if locations := credential_locations(body):
        raise InvalidInput.of(manifest.problem(_REMEDY, location) for location in locations)


def placeholder_notes(manifest: Manifest) -> Iterator[Problem]:
    """Those that a cluster would accept, though the pods then fail."""
    for location, node in walk(manifest.body):
        if not isinstance(node, str):
            continue
        if location[-1] == "value" and re.fullmatch(r"\$\{?[A-Z_][A-Z0-9_]*\}?", node):
            yield manifest.problem(f"{node} is kept, but Kubernetes does not expand it; is it a placeholder?", location)
        elif location[-1] == "image" and (found := re.search(r"/([A-Z][A-Z0-9_-]+)/", node)):
            yield manifest.problem(
                f"{found[1]} is kept, but no image's path has capitals; is it a placeholder?", location
            )
