"""A service's charts. Callers pass services that the user may see."""

from dataclasses import dataclass
from datetime import UTC, datetime

from django.db.models import Case, Q, QuerySet, When
from django.utils import timezone

from apps.accounts.models import User
from apps.configs.models import Service
from apps.configs.queries import visible_services
from apps.metrics.sharing import begin_reading
from apps.metrics.sources import source_of
from controlplane.domain.panels.charts import Chart, ChartPlan, compare, empty_charts
from controlplane.domain.panels.diagnosis import Finding, Reason, finding
from controlplane.domain.panels.splits import Split, split_scope
from controlplane.domain.panels.subject import Subject, cluster_matchers, subject_of
from controlplane.domain.panels.timing import DEFAULT_RANGE, range_seconds, timing_for

_MOST_REVISIONS = 20
_MOST_MARKS = 100
_MOST_COMPARABLE = 200


@dataclass(frozen=True)
class Mark:
    """A rollout, or a stretch of drift, which has no `until` while it lasts."""

    kind: str
    label: str
    at: int
    until: int | None = None


@dataclass(frozen=True)
class ServiceCharts:
    start: int
    end: int
    panels: list[Chart]
    marks: list[Mark]
    problem: Finding | None


def subject_for(service: Service) -> Subject:
    revision = service.applied_revision or service.target_revision
    spec, workloads = (revision.rendering.effective_spec, revision.rendering.workloads) if revision else ({}, [])
    return subject_of(service.namespace.name, service.name, spec.get("runtime", service.runtime), spec, workloads)


def comparable_services(user: User, service: Service) -> QuerySet[Service]:
    """The likeliest first: namesakes, then those with the same runtime."""
    likeness = Case(When(name=service.name, then=0), When(runtime=service.runtime, then=1), default=2)
    return visible_services(user).exclude(pk=service.pk).order_by(likeness, "name", "id")[:_MOST_COMPARABLE]


def service_charts(
    service: Service,
    *,
    range: str = DEFAULT_RANGE,
    split: Split | None = None,
    other: Service | None = None,
    patience: float | None = None,
) -> ServiceCharts:
    """With `patience`, raises StillReading rather than wait longer than that many seconds."""
    length = range_seconds(range)
    sides = [_Side(each, length, split) for each in (service, other) if each]
    # Read while Prometheus works.
    marks = _marks(service, int(timezone.now().timestamp()) - length)
    (panels, problem, end), *compared = (side.result(patience) for side in sides)
    if other:
        panels = compare(_short_name(service, other), panels, _short_name(other, service), compared[0][0])
    return ServiceCharts(end - length, end, panels, marks, problem)


class _Side:
    """One service's queries, under way from the start, so that two services are asked for at once."""

    def __init__(self, service: Service, length: int, split: Split | None) -> None:
        self._service, self._subject = service, subject_for(service)
        self._source = source_of(service.namespace.cluster)
        if self._source:
            timing = timing_for(length, self._source.scrape_interval)
            scope = self._subject.scope(cluster_matchers(self._source.series_labels), timing)
            hashes = _template_hashes(service) if split == Split.REVISION else {}
            self._plan = ChartPlan(self._subject, split_scope(self._subject, scope, split, hashes), timing)
            self._reading = begin_reading(self._source, self._plan.queries, timing)

    def result(self, patience: float | None) -> tuple[list[Chart], Finding | None, int]:
        if self._source is None:
            why = finding(Reason.NO_PROMETHEUS if self._subject.monitored else Reason.MONITORING_OFF)
            return empty_charts(self._subject, why), why, int(timezone.now().timestamp())
        reading = self._reading.result(patience)
        status = getattr(self._service, "status", None)
        problem = self._plan.finding(reading, running=bool(status and status.ready_pods))
        return self._plan.charts(reading, problem), problem, reading.end


def _template_hashes(service: Service) -> dict[int, list[str]]:
    return dict(service.revisions.values_list("number", "template_hashes")[:_MOST_REVISIONS])


def _short_name(service: Service, other: Service) -> str:
    """As little of the full name as tells the two apart."""
    if service.name != other.name:
        return service.name
    same_cluster = service.namespace.cluster_id == other.namespace.cluster_id
    return f"{service.namespace.name if same_cluster else service.namespace.cluster.name}/{service.name}"


def _marks(service: Service, start: int) -> list[Mark]:
    since = datetime.fromtimestamp(start, UTC)
    rollouts = service.revisions.filter(applied_at__gte=since).values_list("number", "applied_at", "items__restores")
    drift = service.drift_episodes.filter(Q(ended_at=None) | Q(ended_at__gte=since))
    marks = [
        Mark("rollout", f"r{number} rollback" if restores else f"r{number}", int(at.timestamp()))
        for number, at, restores in rollouts[:_MOST_MARKS]
        if at
    ]
    for began, ended in drift.values_list("started_at", "ended_at")[:_MOST_MARKS]:
        marks.append(Mark("drift", "drift", int(began.timestamp()), int(ended.timestamp()) if ended else None))
    return sorted(marks, key=lambda mark: mark.at)
