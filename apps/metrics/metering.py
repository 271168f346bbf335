"""Counting GPU time. It needs no Prometheus: the database knows what each service asks for."""

from datetime import date, datetime, timedelta

from django.db import transaction
from django.db.models import F, OuterRef, Q, Subquery
from django.db.models.functions import Coalesce

from apps.configs.models import Service
from apps.metrics.models import GpuDay, Meter, Usage
from controlplane.domain.panels.capacity import gpus_held, seconds_by_day

_EVERY = timedelta(seconds=30)


def count_gpu_time(now: datetime) -> None:
    """Serving goes on while Modelward is down, so that time is counted too, at the last known size."""
    meter, first = Meter.objects.get_or_create(pk=1, defaults={"counted_until": now})
    if not first and now - meter.counted_until < _EVERY:
        return
    with transaction.atomic():
        # Only the worker that moves the meter counts this stretch.
        if Meter.objects.filter(counted_until=meter.counted_until).update(counted_until=now):
            for day, seconds in seconds_by_day(meter.counted_until, now):
                _add(day, seconds)
            _note_gpus_held()


def _add(day: date, seconds: float) -> None:
    holding = Usage.objects.filter(gpus__gt=0)
    new = holding.exclude(service__gpu_days__day=day).values_list("service", flat=True)
    GpuDay.objects.bulk_create(GpuDay(service_id=service, day=day, gpu_seconds=0) for service in new)
    gpus = Subquery(holding.filter(service=OuterRef("service")).values("gpus"))
    GpuDay.objects.filter(day=day, service__usage__gpus__gt=0).update(gpu_seconds=F("gpu_seconds") + gpus * seconds)


def _note_gpus_held() -> None:
    with_gpus = Service.objects.filter(deleted_at=None, applied_revision__rendering__gpus__gt=0)
    Usage.objects.exclude(revision=None).exclude(service__in=with_gpus).update(gpus=0, revision=None, pods=0)
    unchanged = Q(usage__revision=F("applied_revision"), usage__pods=F("pods"))
    services = with_gpus.annotate(pods=Coalesce("status__wanted_pods", 0))
    changed = services.exclude(pk__in=services.filter(unchanged).values("pk"))
    rows = []
    for service in changed.select_related("applied_revision__rendering").iterator(200):
        if revision := service.applied_revision:
            gpus = gpus_held(revision.rendering.objects_to_apply, revision.rendering.workloads, service.pods)
            rows.append(Usage(service_id=service.pk, gpus=gpus, revision_id=revision.pk, pods=service.pods))
    Usage.objects.bulk_create(
        rows, update_conflicts=True, unique_fields=["service"], update_fields=["gpus", "revision", "pods"]
    )
