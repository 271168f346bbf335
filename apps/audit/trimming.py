"""The one way in which events leave the audit trail: oldest first, and on the record."""

from datetime import datetime

from django.db import connection

from apps.audit import triggers
from apps.audit.actions import WORKER, record
from apps.audit.models import AuditEvent


def trim(before: datetime, most: int) -> int:
    """Returns how many it removed. What is left has no gap, even if a clock was once wrong."""
    last = None
    for event_id, at in AuditEvent.objects.order_by("id").values_list("id", "at")[:most]:
        if at >= before:
            break
        last = event_id
    if last is None:
        return 0
    with triggers.suspended(connection), connection.cursor() as cursor:
        cursor.execute("DELETE FROM audit_auditevent WHERE id <= %s", [last])
        if count := int(cursor.rowcount):
            record(WORKER, "audit.trimmed", "the audit trail", count=count, through_id=last, before=before)
    return count
