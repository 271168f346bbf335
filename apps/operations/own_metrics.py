"""Modelward's own metrics. All are read from the database, so any process gives the whole installation's.

No label holds a name that somebody chose, since they may be served with no login.
"""

from collections.abc import Iterator
from datetime import datetime
from itertools import accumulate
from typing import Any

from django.db.models import Count, Min, QuerySet
from django.utils import timezone
from prometheus_client import Metric, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily, InfoMetricFamily
from prometheus_client.registry import Collector
from prometheus_client.utils import floatToGoString

from apps.changes.models import OPEN, Change
from apps.clusters.models import Cluster
from apps.configs.models import Health, ServiceStatus, Sync
from apps.drift.leases import live_workers
from apps.operations.backlog import backlog
from apps.operations.models import Hold, Tally
from controlplane import tallies
from controlplane.version import VERSION


def exposition() -> bytes:
    return generate_latest(_Collector())


class _Collector(Collector):
    def collect(self) -> Iterator[Metric]:
        yield InfoMetricFamily("modelward_build", "The version that answered.", {"version": VERSION})
        yield GaugeMetricFamily("modelward_workers", "Workers that are alive.", live_workers().count())
        yield from _backlog(timezone.now())
        yield from _fleet()
        yield from _counters()


def _backlog(now: datetime) -> Iterator[Metric]:
    def seconds_since(moment: datetime | None) -> float:
        return max(0.0, (now - moment).total_seconds()) if moment else 0.0

    queues = backlog(now)
    lengths: dict[str, float] = {queue.name: queue.length for queue in queues}
    ages = {queue.name: seconds_since(queue.oldest_due_at) for queue in queues}
    yield _gauges("modelward_queue_length", "Work that is due.", "queue", lengths)
    yield _gauges("modelward_queue_age_seconds", "How long the oldest due work has waited.", "queue", ages)
    heard_at = Cluster.objects.filter(reachable=True).aggregate(oldest=Min("last_seen_at"))["oldest"]
    lag = max(seconds_since(heard_at), ages["checks"])
    yield GaugeMetricFamily("modelward_watch_lag_seconds", "How far the view of a reachable cluster is behind.", lag)


def _fleet() -> Iterator[Metric]:
    statuses = ServiceStatus.objects.filter(service__deleted_at=None)
    yield _gauges("modelward_services", "Services by sync state.", "sync", _by(statuses, "sync", Sync.values))
    yield _gauges("modelward_service_health", "Services by health.", "health", _by(statuses, "health", Health.values))
    yield GaugeMetricFamily("modelward_services_held", "Services held after a restore.", Hold.objects.count())
    changes = _by(Change.objects.filter(state__in=OPEN), "state", list(OPEN))
    yield _gauges("modelward_open_changes", "Open changes by state.", "state", changes)
    clusters = _by(Cluster.objects.all(), "reachable", [True, False])
    yield _gauges("modelward_clusters", "Clusters, by whether they answer.", "reachable", clusters)


def _counters() -> Iterator[Metric]:
    stored = dict(Tally.objects.values_list("name", "value"))
    totals = accumulate(stored.get(name, 0) for name in tallies.APPLY_BUCKETS.values())
    yield HistogramMetricFamily(
        "modelward_apply_seconds",
        "The time of one try at applying one service.",
        buckets=list(zip(map(floatToGoString, tallies.APPLY_BUCKETS), totals, strict=True)),
        sum_value=stored.get(tallies.APPLY_SECONDS, 0),
    )
    yield CounterMetricFamily("modelward_apply_failures", "Tries that failed.", stored.get(tallies.APPLY_FAILURES, 0))
    yield CounterMetricFamily("modelward_errors", "Errors that any process logged.", stored.get(tallies.ERRORS, 0))


def _by(rows: QuerySet[Any], field: str, values: list[Any]) -> dict[str, float]:
    """A value with no rows counts as 0, so that its series never vanishes."""
    found = dict(rows.order_by().values_list(field).annotate(count=Count("pk")))
    return {str(value).lower(): found.get(value, 0) for value in values}


def _gauges(name: str, meaning: str, label: str, values: dict[str, float]) -> Metric:
    family = GaugeMetricFamily(name, meaning, labels=[label])
    for key, value in values.items():
        family.add_metric([key], value)
    return family
