"""Registering, changing and removing clusters."""

import re
from copy import copy
from typing import Any, Unpack

from apps.accounts.access import require_admin
from apps.accounts.models import User
from apps.audit.actions import record
from apps.clusters import twins
from apps.clusters.actions.rows import require_valid, save_changes, writing
from apps.clusters.logins import LoginSettings, login_columns
from apps.clusters.models import Cluster
from controlplane.domain.errors import Conflict, InvalidInput
from controlplane.domain.names import check_short_name

_LABEL_WORD = r"[A-Za-z0-9]([A-Za-z0-9_.-]{0,61}[A-Za-z0-9])?"
_LABEL_KEY = rf"([a-z0-9]([a-z0-9.-]{{0,251}}[a-z0-9])?/)?{_LABEL_WORD}"
_MAX_LABELS = 20


class ClusterSettings(LoginSettings, total=False):
    legacy_certificates: bool
    scrape: str
    monitor_labels: dict[str, str]
    writes_paused: bool


def register_cluster(*, actor: User, name: str, **settings: Unpack[ClusterSettings]) -> Cluster:
    """Makes no call to the cluster, so it works while the cluster is away."""
    require_admin(actor)
    check_short_name(name)
    cluster = Cluster(name=name, **_columns(Cluster(), settings))
    require_valid(cluster)
    with writing():
        if Cluster.objects.filter(name=name).exists():
            raise Conflict(f"There is already a cluster called {name}. Choose another name, or edit that one.")
        cluster.save()
        record(actor, "cluster.registered", cluster, login=str(cluster.login), server=cluster.server)
    return cluster


def update_cluster(*, actor: User, cluster: Cluster, **settings: Unpack[ClusterSettings]) -> Cluster:
    """What is not given stays. A new server, CA or TLS name clears the credentials, unless they are given again."""
    require_admin(actor)
    _refuse_move_onto_twin(cluster, _columns(cluster, settings))
    with writing(cluster):
        changes: dict[str, Any] = save_changes(cluster, _columns(cluster, settings))
        if changes.keys() & {"server", "login"}:
            twins.refuse(twins.twins_by_address(cluster, _granted(cluster)))
        if changes.pop("writes_paused", None):
            record(actor, "cluster.writes_paused" if cluster.writes_paused else "cluster.writes_resumed", cluster)
        for name in changes.keys() & {"credentials", "ca"}:
            del changes[name]
            outcome = "replaced" if getattr(cluster, name) else "cleared"
            changes[outcome] = sorted([*changes.get(outcome, []), name])
        if changes:
            record(actor, "cluster.updated", cluster, **changes)
    return cluster


def remove_cluster(*, actor: User, cluster: Cluster) -> None:
    """Forgets the cluster and its credentials. Nothing in the cluster is touched."""
    require_admin(actor)
    with writing(cluster):
        if names := _granted(cluster):
            raise Conflict(
                f"Cluster {cluster} still has granted namespaces: {', '.join(names)}. Revoke them first.", code="in_use"
            )
        cluster.delete()
        record(actor, "cluster.removed", cluster, server=cluster.server)


def _columns(cluster: Cluster, settings: ClusterSettings) -> dict[str, Any]:
    _require_labels(settings.get("monitor_labels", {}))
    login = {name: value for name, value in settings.items() if name in LoginSettings.__annotations__}
    others = {name: value for name, value in settings.items() if name not in login}
    # The switch that stops writes must work even when the login no longer passes its checks.
    return {**others, **login_columns(cluster, login)} if login or cluster.pk is None else others


def _require_labels(labels: dict[str, str]) -> None:
    if len(labels) > _MAX_LABELS:
        raise InvalidInput.at("monitor_labels", f"Give at most {_MAX_LABELS} labels.")
    for key, value in labels.items():
        if not re.fullmatch(_LABEL_KEY, key) or not re.fullmatch(f"({_LABEL_WORD})?", value):
            raise InvalidInput.at(
                "monitor_labels",
                f"{key[:80]!a} or its value is not valid in a label. Write it like release=prometheus.",
            )


def _refuse_move_onto_twin(cluster: Cluster, columns: dict[str, Any]) -> None:
    """Asks the clusters, so it runs before the transaction."""
    if any(columns.get(name, getattr(cluster, name)) != getattr(cluster, name) for name in ("server", "credentials")):
        moved = copy(cluster)
        moved.reachable = True  # what is known is about the old address
        for name, value in columns.items():
            setattr(moved, name, value)
        twins.refuse(twins.twins_by_asking(moved, _granted(cluster)))


def _granted(cluster: Cluster) -> list[str]:
    return list(cluster.namespaces.values_list("name", flat=True))
