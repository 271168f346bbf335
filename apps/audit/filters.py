"""Narrowing the audit trail. The page, the REST list and the exports take the same parameters."""

from datetime import datetime

import django_filters
from django.core.exceptions import ValidationError
from django.db.models import Q, QuerySet

from apps.audit.models import AuditEvent


def _check_year(moment: datetime) -> None:
    # At the calendar's very ends, a time cannot be converted to UTC.
    if not 1 < moment.year < 9999:
        raise ValidationError("Give a year from 2 to 9998.")


class AuditFilter(django_filters.FilterSet):  # type: ignore[misc]
    actor = django_filters.CharFilter(max_length=200)
    action = django_filters.CharFilter(
        method="of_action", max_length=60, help_text="An action, such as change.approved, or a subject: change."
    )
    target = django_filters.CharFilter(lookup_expr="icontains", max_length=400, help_text="Any part of the target.")
    team = django_filters.CharFilter(max_length=63)
    since = django_filters.IsoDateTimeFilter("at", "gte", validators=[_check_year], help_text="Included.")
    until = django_filters.IsoDateTimeFilter("at", "lt", validators=[_check_year], help_text="Not included.")

    def of_action(self, events: QuerySet[AuditEvent], name: str, action: str) -> QuerySet[AuditEvent]:
        return events.filter(Q(action=action) | Q(action__startswith=f"{action}."))
