"""Finding a namespace that is granted twice, through two registrations of one API server.

Its second holder could alter the first one's services, under another environment's rules.
"""

from collections.abc import Collection

from apps.clusters.connections import client_for
from apps.clusters.models import Cluster, Namespace
from controlplane.clients.deadline import ask_all
from controlplane.clients.kubernetes import ClusterError
from controlplane.domain.addresses import same_server
from controlplane.domain.errors import Conflict

# Kubernetes puts it in every namespace, and reading its uid takes no further right.
_LANDMARK = "kube-root-ca.crt"
_SECONDS = 3


def twins_by_address(cluster: Cluster, names: Collection[str]) -> list[Namespace]:
    """In-cluster logins have no address, so they match each other."""
    return [other for other in _namesakes(cluster, names) if same_server(cluster.server, other.cluster.server)]


def twins_by_asking(cluster: Cluster, names: Collection[str]) -> list[Namespace]:
    """Finds a server under another address too, provided that both registrations can read the namespace now."""
    others = [other for other in _namesakes(cluster, names) if other.cluster.reachable]
    if not others or not cluster.reachable or not cluster.has_credentials:
        return []
    ours = ask_all(lambda name: _identity(cluster, name), {other.name for other in others}, seconds=_SECONDS)
    others = [other for other in others if ours.get(other.name)]
    theirs = ask_all(lambda other: _identity(other.cluster, other.name), others, seconds=_SECONDS)
    return [other for other in others if theirs.get(other) == ours[other.name]]


def describe(twin: Namespace) -> str:
    return (
        f"Cluster {twin.cluster} is the same API server, and its namespace {twin.name} is already granted "
        f"to team {twin.team} in {twin.environment}. Use that grant, or revoke it first."
    )


def refuse(twins: list[Namespace]) -> None:
    if twins:
        raise Conflict(describe(twins[0]), code="already_granted")


def _namesakes(cluster: Cluster, names: Collection[str]) -> list[Namespace]:
    grants = Namespace.objects.filter(name__in=names).exclude(cluster=cluster)
    return list(grants.select_related("cluster", "team", "environment"))


def _identity(cluster: Cluster, namespace: str) -> str | None:
    try:
        landmark = client_for(cluster).get("ConfigMap", namespace, _LANDMARK)
    except ClusterError:
        return None
    return (landmark or {}).get("metadata", {}).get("uid") or None
