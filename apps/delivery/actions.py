"""Asking for a delivery. Call these under the workflow lock."""

from collections.abc import Sequence

from django.db.models import F
from django.utils import timezone

from apps.configs.models import Service, ServiceStatus, Sync
from apps.delivery.models import Delivery
from apps.delivery.tasks import wake
from controlplane.domain.errors import Conflict

HELD = "The cluster may be newer than the database, so this service is held. A site admin decides on the Restore page."


def request_delivery(services: Sequence[Service]) -> None:
    """For services whose target has just moved."""
    Delivery.objects.bulk_create([Delivery(service=service) for service in services], ignore_conflicts=True)
    _make_due(services)
    reachable = ServiceStatus.objects.filter(service__in=services, service__namespace__cluster__reachable=True)
    reachable.update(sync=Sync.APPLYING, sync_reason="")


def request_revert(service: Service) -> None:
    """Applies the target again, although its generation has landed."""
    if Delivery.objects.filter(service=service, held=True).exists():
        raise Conflict(HELD, code="held")
    _make_due([service], revert_requested=True)
    if service.namespace.cluster.reachable:
        ServiceStatus.objects.filter(service=service).update(sync=Sync.APPLYING, sync_reason="")


def cancel_revert(service: Service) -> None:
    if Delivery.objects.filter(service=service, revert_requested=True).update(revert_requested=False):
        ServiceStatus.objects.filter(service=service).update(check_due_at=timezone.now())


def _make_due(services: Sequence[Service], **more: bool) -> None:
    fresh = {"due_at": timezone.now(), "attempts": 0, "error": "", "gave_up": False}
    Delivery.objects.filter(service__in=services).update(requests=F("requests") + 1, **fresh, **more)
    for cluster_id in {service.namespace.cluster_id for service in services}:
        wake(cluster_id, len(services))
