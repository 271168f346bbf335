"""How far a new installation is from its first service. It is read from the data, so no route needs to record it."""

from dataclasses import dataclass

from apps.accounts.access import teams_of
from apps.accounts.models import Invitation, Role, Team, User
from apps.changes.models import OPEN, Change
from apps.changes.queries import visible_changes
from apps.clusters.models import Cluster, Environment, Namespace
from apps.clusters.queries import visible_clusters, visible_environments, visible_namespaces
from apps.configs.models import Service
from apps.metrics.sources import source_of

_MOST_ADMINS = 3


@dataclass(frozen=True)
class FirstRun:
    """The first of each thing that the user may see. `namespace` is one in which they may propose."""

    cluster: Cluster | None
    team: Team | None
    environment: Environment | None
    namespace: Namespace | None
    open_change: Change | None
    has_prometheus: bool
    has_colleagues: bool
    admins: list[str]


def first_run_for(user: User) -> FirstRun | None:
    """None, after one query, once there has been a service: a deleted one keeps its row."""
    if Service.objects.exists():
        return None
    namespace = visible_namespaces(user).filter(team__in=teams_of(user, Role.EDITOR)).first()
    cluster = namespace.cluster if namespace else visible_clusters(user).first()
    people = User.objects.filter(is_active=True, is_robot=False)
    return FirstRun(
        cluster=cluster,
        team=namespace.team if namespace else teams_of(user).first(),
        environment=namespace.environment if namespace else visible_environments(user).first(),
        namespace=namespace,
        open_change=visible_changes(user).filter(state__in=OPEN).first(),
        has_prometheus=bool(cluster and source_of(cluster)),
        has_colleagues=people.exclude(pk=user.pk).exists() or Invitation.objects.exists(),
        admins=[each.username for each in people.filter(is_superuser=True).order_by("pk")[:_MOST_ADMINS]],
    )
