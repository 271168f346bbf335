"""Narrowing the audit trail. The page, the REST list and the exports take the same parameters."""

from datetime import UTC, datetime
from typing import Any

import django_filters
from django import forms
from django.db.models import Q, QuerySet

from apps.audit.models import AuditEvent


class UtcTimeField(forms.DateTimeField):
    """Converts at once: ISO 8601 allows offsets that PostgreSQL refuses."""

    def to_python(self, value: Any) -> datetime | None:
        moment = super().to_python(value)
        try:
            return moment.astimezone(UTC) if moment else None
        except OverflowError:
            raise forms.ValidationError("Give a time in the years 1 to 9999, in UTC.") from None


class UtcTimeFilter(django_filters.DateTimeFilter):  # type: ignore[misc]
    field_class = UtcTimeField


class AuditFilter(django_filters.FilterSet):  # type: ignore[misc]
    actor = django_filters.CharFilter(max_length=200)
    action = django_filters.CharFilter(
        method="of_action", max_length=60, help_text="An action, such as change.approved, or a subject: change."
    )
    target = django_filters.CharFilter(lookup_expr="icontains", max_length=400, help_text="Any part of the target.")
    team = django_filters.CharFilter(max_length=63)
    since = UtcTimeFilter("at", "gte", help_text="Included.")
    until = UtcTimeFilter("at", "lt", help_text="Not included.")

    def of_action(self, events: QuerySet[AuditEvent], name: str, action: str) -> QuerySet[AuditEvent]:
        return events.filter(Q(action=action) | Q(action__startswith=f"{action}."))
