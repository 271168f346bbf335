"""A service's changes, drift and verdicts as one story. It is read from the audit trail, which alone dates them all."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from datetime import datetime

from django.db import models
from django.db.models import Q, QuerySet

from apps.accounts.models import User
from apps.accounts.queries import visible_events
from apps.audit.actions import WORKER
from apps.audit.models import AuditEvent
from apps.changes.models import Item, State
from apps.changes.trail import items_of, target_of, trail_of
from apps.configs.models import Service
from apps.drift.models import DriftEpisode
from controlplane.domain.json_types import JsonObject


class Topic(models.TextChoices):
    CHANGES = "changes"
    REVISIONS = "revisions"
    DRIFT = "drift"
    VERDICTS = "verdicts"


# For each audited action that is told: the entry's kind, and its headline.
_REVISIONS = {
    "service.applied": ("applied", "Revision {revision} applied"),
    "service.failed": ("failed", "Could not be applied"),
    "service.deleted": ("deleted", "Deleted"),
}
_TOLD = {
    Topic.REVISIONS: _REVISIONS,
    Topic.CHANGES: {
        "change.proposed": ("proposed", "Proposed"),
        "change.amended": ("amended", "Amended"),
        "change.approved": ("approved", "Approved"),
        "change.emergency": ("emergency", "Emergency declared"),
        "change.emergency_reviewed": ("emergency_reviewed", "Emergency reviewed"),
        "change.rejected": ("rejected", "Rejected"),
        "change.withdrawn": ("withdrawn", "Withdrawn"),
        "change.aborted": ("aborted", "Aborted"),
        "change.superseded": ("superseded", "Superseded"),
        "change.refused": ("failed", "Refused at its release"),
        **_REVISIONS,
    },
    Topic.DRIFT: {
        "drift.found": ("drift_began", "Drift began"),
        "drift.changed": ("drift_changed", "Drift changed"),
        "drift.held": ("drift_held", "Drift held"),
        "drift.hold_ended": ("hold_ended", "Hold ended"),
        "drift.revert_requested": ("revert_requested", "Revert requested"),
        "drift.healing_stopped": ("healing_stopped", "Healing stopped"),
        "drift.ended": ("drift_ended", "Drift ended"),
    },
    Topic.VERDICTS: {
        "verification.passed": ("verification_passed", "Verification passed"),
        "verification.failed": ("verification_failed", "Verification failed"),
        "verification.inconclusive": ("verification_inconclusive", "Verification was inconclusive"),
    },
}
_ALL = {action: told for actions in _TOLD.values() for action, told in actions.items()}
_ROLLED_BACK = "rolled_back"
KINDS = (*dict.fromkeys(kind for kind, _ in _ALL.values()), _ROLLED_BACK)
# These are recorded for a whole gate, and leave alone an item that was already released.
_CLOSINGS = (State.REJECTED, State.WITHDRAWN, State.ABORTED)
_ENDINGS: dict[str, str] = {
    DriftEpisode.Ending.REVERTED: "It was reverted.",
    DriftEpisode.Ending.HEALED: "It was healed.",
    DriftEpisode.Ending.NEW_REVISION: "A new revision was applied.",
    DriftEpisode.Ending.UNDONE: "It was undone in the cluster.",
}


@dataclass(frozen=True)
class Entry:
    id: int  # of its audit event
    at: datetime
    kind: str
    headline: str
    actor: str | None  # None: Modelward itself
    detail: str
    revision: int | None
    differences: list[JsonObject] = field(default_factory=list)
    held_until: datetime | None = None
    item: Item | None = None  # None too once old changes have been removed

    @property
    def has_landed(self) -> bool:
        return self.kind in ("applied", _ROLLED_BACK)


def timeline_events(user: User, service: Service, topic: str = "") -> QuerySet[AuditEvent]:
    """Newest first. Give a page of them to `entries_of`."""
    events = trail_of(visible_events(user), service).filter(action__in=list(_TOLD[Topic(topic)] if topic else _ALL))
    concerns_it = ~Q(action__in=[f"change.{state}" for state in _CLOSINGS])
    closed = list(items_of(service).filter(state__in=_CLOSINGS).values_list("change", "state"))
    for state in _CLOSINGS:
        changes = [target_of(change) for change, ending in closed if ending == state]
        concerns_it |= Q(action=f"change.{state}", target__in=changes)
    return events.filter(concerns_it)


def entries_of(service: Service, events: Iterable[AuditEvent]) -> list[Entry]:
    keyed = [(event, _change_of(event), event.detail.get("revision")) for event in events]
    wanted = Q(change__in={change for _, change, _ in keyed if change})
    wanted |= Q(revision__number__in={number for _, _, number in keyed if number})
    rows = items_of(service).filter(wanted).select_related("change", "restores", "revision__replaced_by")
    # Of an amended change, the latest item stands.
    items = list(rows.defer("diff", "document_diff", "change__request").order_by("pk"))
    by_change = {item.change_id: item for item in items}
    by_revision = {item.revision.number: item for item in items if item.revision}
    return [
        _entry(event, by_change.get(change) if change else by_revision.get(number)) for event, change, number in keyed
    ]


def _change_of(event: AuditEvent) -> int | None:
    return int(event.target.split()[-1]) if event.action.startswith("change.") else event.detail.get("change")


def _entry(event: AuditEvent, item: Item | None) -> Entry:
    (kind, headline), facts = _ALL[event.action], event.detail
    is_verdict = event.action in _TOLD[Topic.VERDICTS]
    revision = facts.get("revision") if event.action in _REVISIONS else None
    if is_verdict and item and item.revision:
        revision = item.revision.number
    entry = Entry(
        id=event.pk,
        at=event.at,
        kind=kind,
        headline=headline.format(revision=revision),
        actor=None if event.actor == WORKER else event.actor,
        detail=facts.get("reason") or facts.get("error") or _ENDINGS.get(facts.get("ending"), ""),
        revision=revision,
        differences=facts.get("differences", []),
        held_until=datetime.fromisoformat(facts["until"]) if "until" in facts else None,
        item=item,
    )
    if kind == "healing_stopped":
        return replace(entry, detail=f"{facts['managers']} kept changing the same fields back.")
    if kind != "applied" or item is None:
        return entry
    if item.restores:
        headline = f"Rolled back to revision {item.restores.number}, as revision {revision}"
        return replace(entry, kind=_ROLLED_BACK, headline=headline, detail=" · ".join(item.summary[1:]))
    return replace(entry, detail=" · ".join(item.summary))
