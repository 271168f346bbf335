"""One service's part of the audit trail: its own events, and those of the changes that touch it."""

from decimal import Decimal

import django_filters
from django.db.models import Q, QuerySet

from apps.audit.filters import AuditFilter
from apps.audit.models import AuditEvent
from apps.changes.models import Change, Item
from apps.configs.models import Service

_LARGEST_ID = 2**63 - 1


def items_of(service: Service) -> QuerySet[Item]:
    """By name, since an item that has not created its service yet points at none."""
    return Item.objects.filter(namespace=service.namespace_id, name=service.name).exclude(gate=None)


def target_of(change_id: int) -> str:
    return str(Change(pk=change_id))


def trail_of(events: QuerySet[AuditEvent], service: Service) -> QuerySet[AuditEvent]:
    """A change leaves an event at each of its gates. Those of other teams, environments and services are left out."""
    rows = list(items_of(service).values_list("change", "gate__team__name", "gate__environment__name"))
    changes, teams, environments = {row[0] for row in rows}, {row[1] for row in rows}, {row[2] for row in rows}
    here = Q(
        ~Q(detail__has_key="environment"), *(Q(detail__environment=each) for each in environments), _connector=Q.OR
    )
    of_changes = (
        Q(target__in=[target_of(each) for each in changes], team__in=teams)
        & here
        & (~Q(detail__has_key="service") | Q(detail__service=str(service)))
        # A proposal lists its items, as in "update CLUSTER/NAMESPACE/NAME".
        & (~Q(detail__has_key="items") | Q(detail__items__icontains=f' {service}"'))
        & ~Q(detail__has_key="preset")
    )
    return events.filter(Q(target=str(service)) | of_changes)


class TrailFilter(AuditFilter):
    service = django_filters.NumberFilter(
        method="of_service",
        decimal_places=0,
        min_value=1,
        max_value=_LARGEST_ID,
        help_text="A service's id: its events and its changes'.",
    )

    def of_service(self, events: QuerySet[AuditEvent], name: str, service_id: Decimal) -> QuerySet[AuditEvent]:
        service = Service.objects.select_related("namespace__cluster").filter(pk=int(service_id)).first()
        return trail_of(events, service) if service else events.none()
