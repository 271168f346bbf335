"""Writing to the audit trail. Call it inside the transaction of the write that it records."""

from apps.audit.models import AuditEvent

# No user can have this name: user names hold no colon.
WORKER = "system:worker"


def record(actor: object, action: str, target: object, /, *, team: object = "", **detail: object) -> None:
    """`action` is `subject.verb`, such as `change.approved`. `detail` must hold no credential."""
    AuditEvent.objects.create(actor=str(actor), action=action, target=str(target), team=str(team), detail=detail)
