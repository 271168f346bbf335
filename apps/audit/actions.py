"""Writing to the audit trail. Call it inside the transaction of the write that it records."""

import math
from collections.abc import Iterable, Mapping
from datetime import datetime

from apps.audit.models import AuditEvent
from controlplane.domain.plain_text import shortened, storable
from controlplane.domain.redaction import redact, redact_text

# No user can have these names: user names hold no colon.
WORKER = "system:worker"
SHELL = "system:shell"
ANONYMOUS = "system:anonymous"
IDENTITY_PROVIDER = "system:oidc"


def record(actor: object, action: str, target: object, /, *, team: object = "", **detail: object) -> None:
    """`action` is `subject.verb`, such as `change.approved`. With no `team`, only site admins see the event."""
    event(actor, action, target, team=team, **detail).save()


def record_all(events: Iterable[AuditEvent]) -> None:
    AuditEvent.objects.bulk_create(events)


def event(actor: object, action: str, target: object, /, *, team: object = "", **detail: object) -> AuditEvent:
    """For `record_all`."""
    if token := getattr(actor, "token", None):
        detail["token_id"] = token.pk
    return AuditEvent(
        actor=str(actor),
        action=action,
        target=shortened(redact_text(storable(str(target))), 400),
        team=str(team or ""),
        detail=redact(_as_json(detail)),
    )


def _as_json(value: object) -> object:
    """An odd detail must never undo the write that it describes."""
    match value:
        case None | bool() | int():
            return value
        case float() if math.isfinite(value):
            return value
        case Mapping():
            return {storable(str(key)): _as_json(inner) for key, inner in value.items()}
        case list() | tuple() | set() | frozenset():
            return [_as_json(inner) for inner in value]
        case datetime():
            return value.isoformat()
    return storable(str(value))
