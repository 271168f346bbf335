"""Passing running objects between Modelward and the operator.

A move between the targets `deployment` and `operator` only changes whose the objects are, so no pod restarts.
"""

from collections.abc import Callable

from controlplane.clients.kubernetes.client import KubeClient
from controlplane.clients.kubernetes.errors import ClusterError
from controlplane.domain.custom_resource.children import giving_patch, is_operators, taking_patch
from controlplane.domain.json_types import JsonObject
from controlplane.domain.kinds import Key
from controlplane.domain.ownership import Owner

_ATTEMPTS = 8


def give(client: KubeClient, key: Key, resource: JsonObject, owner: Owner, known_uid: str) -> None:
    """Makes the object a child of the live `resource`, if it is the owner's."""
    _transfer(
        client,
        key,
        resource["metadata"]["namespace"],
        lambda live: None if owner.rival_for(live, known_uid) else giving_patch(live, resource),
    )


def take(client: KubeClient, key: Key, namespace: str, owner: Owner) -> JsonObject | None:
    """Makes the object the owner's, if the operator holds it for that service. Returns it as it then is."""
    return _transfer(
        client, key, namespace, lambda live: taking_patch(live, owner) if is_operators(owner.service, live) else None
    )


def _transfer(
    client: KubeClient, key: Key, namespace: str, patch_for: Callable[[JsonObject], JsonObject | None]
) -> JsonObject | None:
    attempts_left = _ATTEMPTS
    while True:
        live = client.get(key[0], namespace, key[1])
        if live is None or (patch := patch_for(live)) is None:
            return live
        try:
            return client.merge(live, patch)
        except ClusterError as error:
            attempts_left -= 1
            if error.http_status != 409 or not attempts_left:
                raise
