"""Opening and closing gates, by their approvals and their environment's rules as they are now."""

from datetime import datetime

from django.db.models import Sum

from apps.audit.actions import WORKER, record
from apps.changes.gates import standing_of, tighten
from apps.changes.models import UNRELEASED, Change, Gate, State
from apps.changes.progress import ask_for_review


def gates_with(change: Change, states: tuple[State, ...]) -> list[Gate]:
    gates = change.gates.filter(pk__in=change.items.filter(state__in=states).values("gate"))
    return list(gates.select_related("team", "second_team", "environment"))


def stays_open(gate: Gate) -> bool:
    """It writes nothing."""
    rules = gate.approvals_required, gate.second_team_id
    _tighten(gate)
    return rules == (gate.approvals_required, gate.second_team_id) and standing_of(gate).is_open


def _tighten(gate: Gate) -> None:
    waiting = gate.items.filter(state__in=UNRELEASED)
    # Approving a change approved its automatic rollback, whatever the rules have become.
    if gate.quorum_waived and waiting.exclude(undoes=None).exists():
        return
    gpus = waiting.aggregate(before=Sum("base_revision__rendering__gpus"), after=Sum("rendering__gpus"))
    tighten(gate, gpus["before"] or 0, gpus["after"] or 0)


def open_or_close(gate: Gate, now: datetime) -> bool:
    _tighten(gate)
    standing = standing_of(gate)
    is_open = standing.is_open
    # An approval that has lapsed is gone for good, or a role given back would open the gate unnoticed.
    for lapsed in gate.approvals.exclude(pk__in=[each.pk for each in standing.approvals]).select_related("user"):
        record(WORKER, "change.approval_lapsed", gate.change, team=gate.team, user=str(lapsed.user))
        lapsed.delete()
    if is_open != (gate.opened_at is not None):
        event = "gate.opened" if is_open else "gate.closed"
        record(WORKER, event, gate.change, team=gate.team, environment=str(gate.environment))
        gate.opened_at = now if is_open else None
        if not is_open:
            ask_for_review(gate, f"Approval is needed again in {gate.environment}: {gate.change.title}", [])
    gate.save()
    if not is_open:
        gate.items.filter(state=State.APPROVED).update(state=State.PENDING, waiting_for="")
    return is_open
