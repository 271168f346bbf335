"""Asking each Prometheus for its services' traffic over the idle period, so that the capacity list need not."""

from datetime import datetime, timedelta

from django.db.models import Q
from django.utils import timezone

from apps.configs.models import Service
from apps.metrics import sources
from apps.metrics.capacity import capacity_policy
from apps.metrics.charts import subject_for
from apps.metrics.models import Source, Usage
from apps.metrics.traffic import with_specs
from controlplane.domain.panels.capacity import Survey
from controlplane.domain.panels.subject import cluster_matchers

_SERVICES_AT_ONCE = 50
_QUERY_SECONDS = 60
_SOONEST, _LATEST = timedelta(minutes=1), timedelta(hours=1)
# A survey whose worker died is started again after this.
_LEASE = timedelta(minutes=15)
# These queries read days of samples, so they get a small share of the time of Prometheus.
_REST_FOR_EACH_SECOND = 200


def claim_due_surveys(now: datetime) -> list[int]:
    due = Source.objects.filter(Q(survey_due_at=None) | Q(survey_due_at__lte=now))
    return [pk for pk in due.values_list("pk", flat=True) if due.filter(pk=pk).update(survey_due_at=now + _LEASE)]


def survey_cluster(cluster_id: int) -> None:
    source = Source.objects.filter(pk=cluster_id).first()
    if source is None:
        return
    started, days = timezone.now(), capacity_policy().idle_days
    services = Service.objects.filter(namespace__cluster=cluster_id, deleted_at=None)
    ids = list(services.order_by("runtime", "pk").values_list("pk", flat=True))
    for first in range(0, len(ids), _SERVICES_AT_ONCE):
        batch = with_specs(Service.objects.filter(pk__in=ids[first : first + _SERVICES_AT_ONCE]))
        if not _survey(source, list(batch), days):
            break
    now = timezone.now()
    rest = min(max((now - started) * _REST_FOR_EACH_SECOND, _SOONEST), _LATEST)
    # New settings may have asked for another survey meanwhile.
    Source.objects.filter(pk=cluster_id, survey_due_at=source.survey_due_at).update(survey_due_at=now + rest)


def _survey(source: Source, services: list[Service], days: int) -> bool:
    """Whether Prometheus answered anything."""
    subjects = {service.pk: subject_for(service) for service in services}
    survey = Survey(subjects, cluster_matchers(source.series_labels), days, source.scrape_interval)
    now = timezone.now()
    readings = [
        sources.read(source, queries, timing.moments(now.timestamp()), _QUERY_SECONDS)
        for queries, timing in survey.questions
    ]
    Usage.objects.bulk_create(
        (Usage(service_id=pk, surveyed_at=now, **vars(each)) for pk, each in survey.activities(*readings).items()),
        update_conflicts=True,
        unique_fields=["service"],
        update_fields=["requests", "tokens", "idle", "surveyed_at"],
    )
    if any(not answer.error for reading in readings for answer in reading.answers.values()):
        return True
    Usage.objects.filter(service__namespace__cluster=source.pk).update(surveyed_at=None)
    return False
