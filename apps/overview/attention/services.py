"""The services and clusters that are not as they should be."""

from dataclasses import dataclass
from datetime import datetime

from django.db.models import Case, Count, Q, When
from django.utils import timezone

from apps.accounts.models import User
from apps.clusters.models import Cluster
from apps.clusters.queries import visible_clusters
from apps.configs.models import Health, Service, Sync
from apps.configs.queries import visible_services
from apps.drift.models import DriftEpisode, Healing
from apps.overview.attention.excerpts import SHOWN, Excerpt, excerpt_of

_DEGRADED, _FAILED = Q(status__health=Health.DEGRADED), Q(status__sync=Sync.FAILED)
# A cluster that does not answer is one row, which stands for all of its services.
_UNREADABLE = Q(status__sync=Sync.UNKNOWN, namespace__cluster__reachable=True) & ~Q(status__sync_reason="")
_UNHEALTHY = _DEGRADED | _FAILED | _UNREADABLE
_DRIFTED = Q(status__sync=Sync.DRIFTED)
_MOST_GUARDED_FIRST = ("-namespace__environment__approvals_required", "name", "id")


@dataclass(frozen=True)
class Totals:
    total: int
    healthy: int
    progressing: int
    degraded: int
    stopped: int
    unknown: int
    drifted: int
    failed: int
    unreadable: int
    unhealthy: int


@dataclass(frozen=True)
class Drifted:
    service: Service
    since: datetime | None
    differences: int
    managers: list[str]
    held_until: datetime | None
    healing_stopped: str


@dataclass(frozen=True)
class Unreachable:
    cluster: Cluster
    services: int


def totals_for(user: User) -> Totals:
    kinds = {health.value: Q(status__health=health) for health in Health}
    kinds |= {"drifted": _DRIFTED, "failed": _FAILED, "unreadable": _UNREADABLE, "unhealthy": _UNHEALTHY}
    counts = {name: Count("pk", filter=condition) for name, condition in kinds.items()}
    return Totals(**visible_services(user).aggregate(total=Count("pk"), **counts))


def unhealthy_services(user: User, totals: Totals) -> Excerpt[Service]:
    if not totals.unhealthy:
        return Excerpt()
    services = visible_services(user).filter(_UNHEALTHY).order_by(*_MOST_GUARDED_FIRST)
    return Excerpt(totals.unhealthy, list(services[:SHOWN]))


def drifted_services(user: User, totals: Totals) -> Excerpt[Drifted]:
    """Those that somebody has put on hold come last."""
    if not totals.drifted:
        return Excerpt()
    held_last = Case(When(healing__held_until__gt=timezone.now(), then=1), default=0)
    drifted = visible_services(user).filter(_DRIFTED).select_related("healing")
    services = list(drifted.order_by(held_last, *_MOST_GUARDED_FIRST)[:SHOWN])
    episodes = {each.service_id: each for each in DriftEpisode.objects.filter(service__in=services, ended_at=None)}
    return Excerpt(totals.drifted, [_drifted(service, episodes.get(service.pk)) for service in services])


def unreachable_clusters(user: User) -> Excerpt[Unreachable]:
    clusters = excerpt_of(visible_clusters(user).filter(reachable=False).only("name", "last_seen_at"))
    if clusters:
        services = visible_services(user).filter(namespace__cluster__in=clusters.rows)
        counts = dict(services.values_list("namespace__cluster").annotate(Count("pk")).order_by())
        return Excerpt(clusters.count, [Unreachable(each, counts.get(each.pk, 0)) for each in clusters.rows])
    return Excerpt()


def _drifted(service: Service, episode: DriftEpisode | None) -> Drifted:
    differences = episode.differences if episode else []
    healing = getattr(service, "healing", None) or Healing()
    return Drifted(
        service=service,
        since=episode.started_at if episode else None,
        differences=len(differences),
        managers=sorted({each["manager"] for each in differences if each["manager"]}),
        held_until=healing.held_until if healing.held_until and healing.held_until > timezone.now() else None,
        healing_stopped=healing.stopped_reason,
    )
