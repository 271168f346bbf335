"""Places, as far as a user may see them: an admin sees all, others only where their teams hold a namespace."""

from datetime import datetime
from typing import TypeVar

from django.db.models import Model, Prefetch, Q, QuerySet

from apps.accounts.access import require_admin, teams_of
from apps.accounts.models import Team, User
from apps.accounts.queries import one
from apps.clusters.models import Cluster, Environment, Freeze, Namespace
from controlplane.domain.freezes import holding
from controlplane.domain.json_types import JsonObject
from controlplane.domain.rbac import manifest

_Row = TypeVar("_Row", bound=Model)


def visible_namespaces(user: User) -> QuerySet[Namespace]:
    namespaces = Namespace.objects.filter(team__in=teams_of(user))
    return namespaces.select_related("cluster", "team", "environment").order_by("cluster__name", "name")


def visible_clusters(user: User) -> QuerySet[Cluster]:
    if user.is_superuser:
        return Cluster.objects.all()
    return Cluster.objects.filter(pk__in=visible_namespaces(user).values("cluster"))


def visible_environments(user: User) -> QuerySet[Environment]:
    """A second team sees the environments in which it approves."""
    environments = Environment.objects.select_related("second_team", "follows").prefetch_related("freezes")
    if user.is_superuser:
        return environments
    return environments.filter(
        Q(pk__in=visible_namespaces(user).values("environment")) | Q(second_team__in=teams_of(user))
    )


def with_visible_namespaces(user: User, rows: QuerySet[_Row]) -> QuerySet[_Row]:
    """Gives each cluster or environment the list `visible_namespaces`."""
    return rows.prefetch_related(Prefetch("namespaces", visible_namespaces(user), to_attr="visible_namespaces"))


def get_cluster(user: User, name: str) -> Cluster:
    return one(visible_clusters(user), name=name)


def get_namespace(user: User, cluster: str, name: str) -> Namespace:
    return one(visible_namespaces(user), cluster__name=cluster, name=name)


def get_environment(user: User, name: str) -> Environment:
    return one(visible_environments(user), name=name)


def get_freeze(user: User, environment: str, freeze_id: int) -> Freeze:
    return one(get_environment(user, environment).freezes.all(), pk=freeze_id)


def frozen_until(environment: Environment, now: datetime) -> tuple[Freeze, datetime] | None:
    """A freeze that holds at `now`, and the first moment at which none does."""
    freezes = list(environment.freezes.all())
    found = holding([freeze.schedule for freeze in freezes], now)
    return (freezes[found[0]], found[1]) if found else None


def preset_names(team: Team) -> list[str]:
    """The presets that a team can use. They belong to a higher layer, so they are reached through the relation."""
    presets = team.presets.model._default_manager.exclude(current=None)
    return sorted(set((presets.filter(team=team) | presets.filter(team=None)).values_list("name", flat=True)))


def rbac_manifest(
    user: User,
    cluster: Cluster | None,
    *,
    cluster_wide: bool = False,
    list_nodes: bool = False,
    read_only: bool = False,
) -> list[JsonObject]:
    """For the cluster's granted namespaces. With no cluster it makes the account whose token registers one."""
    require_admin(user)
    names = [namespace.name for namespace in cluster.namespaces.all()] if cluster else []
    return manifest(None if cluster_wide else names, list_nodes=list_nodes, read_only=read_only)
