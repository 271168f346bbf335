"""GPUs, their cost and idle services, as far as a user may see them, and the admin's prices."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import timedelta
from decimal import Decimal
from typing import Any

from django.db import transaction
from django.db.models import Case, F, FloatField, OuterRef, Q, QuerySet, Subquery, Sum, Value, When
from django.db.models.functions import Cast, Coalesce
from django.forms import model_to_dict
from django.utils import timezone

from apps.accounts.access import require_admin, teams_of
from apps.accounts.models import User
from apps.audit.actions import record
from apps.clusters.models import Cluster
from apps.clusters.queries import visible_clusters
from apps.configs.models import Service
from apps.configs.queries import shared_namespaces
from apps.metrics.models import CapacityPolicy, ClusterPrice, GpuDay, Source, Usage
from controlplane.domain.errors import InvalidInput
from controlplane.domain.panels.spreadsheet import table_csv

DEFAULT_DAYS, MOST_DAYS, MOST_IDLE_DAYS = 30, 366, 30
COLUMNS = ("name", "gpus", "gpu_hours", "cost", "requests", "tokens")
ORDERINGS = [f"{sign}{column}" for column in COLUMNS for sign in ("", "-")]
DEFAULT_ORDERING = "-gpu_hours"
# An older survey proves nothing: its worker or its Prometheus is gone.
_SURVEY_LIFE = timedelta(hours=3)


@dataclass
class Totals:
    """`cost` leaves out `unpriced_gpu_hours`, and is None when no price applies at all."""

    team: str = ""
    services: int = 0
    gpus: float = 0
    gpu_hours: float = 0
    cost: float | None = None
    unpriced_gpu_hours: float = 0
    idle_services: int = 0
    idle_gpus: float = 0


def capacity_policy() -> CapacityPolicy:
    return CapacityPolicy.objects.filter(pk=1).first() or CapacityPolicy(pk=1)


def capacity_settings(user: User) -> dict[str, Any]:
    """The arguments of `set_capacity_policy` as they are now, with the prices of the user's own clusters."""
    prices = ClusterPrice.objects.filter(cluster__in=visible_clusters(user)).order_by("cluster__name")
    return {
        **model_to_dict(capacity_policy(), exclude=["id"]),
        "cluster_prices": dict(prices.values_list("cluster__name", "gpu_hour_price")),
    }


def service_rows(
    user: User,
    *,
    days: int = DEFAULT_DAYS,
    team: str = "",
    cluster: str = "",
    idle: bool | None = None,
    ordering: str = DEFAULT_ORDERING,
) -> QuerySet[Any]:
    """A deleted service stays in the list while it has GPU time in the last `days` days."""
    now, usual_price = timezone.now(), capacity_policy().gpu_hour_price
    period = GpuDay.objects.filter(service=OuterRef("pk"), day__gt=now.date() - timedelta(days=days))
    seconds = Subquery(period.values("service").annotate(total=Sum("gpu_seconds")).values("total"))
    surveyed = Q(usage__surveyed_at__gte=now - _SURVEY_LIFE, deleted_at=None)
    price = Coalesce(
        Cast("namespace__cluster__price__gpu_hour_price", FloatField()),
        Value(None if usual_price is None else float(usual_price), FloatField()),
    )
    rows = Service.objects.filter(namespace__team__in=teams_of(user)).annotate(
        gpus=Coalesce("usage__gpus", 0.0),
        gpu_hours=Coalesce(seconds, 0.0) / 3600.0,
        cost=F("gpu_hours") * price,
        requests=Case(When(surveyed, then="usage__requests")),
        tokens=Case(When(surveyed, then="usage__tokens")),
        idle=Case(When(surveyed & Q(usage__idle=True, status__wanted_pods__gt=0), then=True), default=False),
    )
    wanted = {"namespace__team__name": team or None, "namespace__cluster__name": cluster or None, "idle": idle}
    rows = rows.filter(Q(deleted_at=None) | Q(gpu_hours__gt=0), **{k: v for k, v in wanted.items() if v is not None})
    column = F(ordering.lstrip("-"))
    order = column.desc(nulls_last=True) if ordering.startswith("-") else column.asc(nulls_last=True)
    return rows.select_related("status").prefetch_related(shared_namespaces()).order_by(order, "name", "pk")


def totals(rows: QuerySet[Any]) -> tuple[Totals, list[Totals]]:
    """For all of the rows, and for each team, the largest user first."""
    overall, teams = Totals(), dict[str, Totals]()
    columns = ("namespace__team__name", "deleted_at", "gpus", "gpu_hours", "cost", "idle")
    for team, deleted_at, gpus, gpu_hours, cost, idle in rows.order_by().values_list(*columns):
        for total in (overall, teams.setdefault(team, Totals(team))):
            total.services += deleted_at is None
            total.gpus += gpus
            total.gpu_hours += gpu_hours
            total.idle_services += idle
            total.idle_gpus += gpus * idle
            if cost is None:
                total.unpriced_gpu_hours += gpu_hours
            else:
                total.cost = (total.cost or 0) + cost
    return overall, sorted(teams.values(), key=lambda total: (-total.gpu_hours, total.team))


def capacity_csv(rows: Iterable[Any]) -> str:
    currency, figures = capacity_policy().currency, COLUMNS[1:]

    def cells(row: Any) -> list[object]:
        place = [row.namespace.team.name, row.namespace.cluster.name, row.namespace.name, row.name, row.runtime]
        numbers = [None if (value := getattr(row, name)) is None else round(value, 4) for name in figures]
        return [*place, *numbers, currency, row.idle, row.deleted_at is not None]

    header = ("team", "cluster", "namespace", "name", "runtime", *figures, "currency", "idle", "deleted")
    return table_csv(header, map(cells, rows))


@transaction.atomic
def set_capacity_policy(
    *, actor: User, currency: str, gpu_hour_price: Decimal | None, idle_days: int, cluster_prices: Mapping[str, Decimal]
) -> None:
    require_admin(actor)
    clusters = {cluster.name: cluster for cluster in Cluster.objects.all()}
    if unknown := sorted(cluster_prices.keys() - clusters.keys()):
        raise InvalidInput.at("cluster_prices", f"There is no cluster {unknown[0][:63]!r}.")
    policy, _ = CapacityPolicy.objects.select_for_update().get_or_create(pk=1)
    if idle_days != policy.idle_days:
        Usage.objects.update(surveyed_at=None)
        Source.objects.update(survey_due_at=None)
    policy.currency, policy.gpu_hour_price, policy.idle_days = currency.upper(), gpu_hour_price, idle_days
    policy.save()
    ClusterPrice.objects.all().delete()
    ClusterPrice.objects.bulk_create(
        ClusterPrice(cluster=clusters[name], gpu_hour_price=price) for name, price in cluster_prices.items()
    )
    record(
        actor,
        "capacity.settings_changed",
        policy,
        currency=policy.currency,
        gpu_hour_price=None if gpu_hour_price is None else str(gpu_hour_price),
        idle_days=idle_days,
        cluster_prices={name: str(price) for name, price in cluster_prices.items()},
    )
