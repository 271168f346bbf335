"""Stopping, pausing, resuming and aborting what is left of a change. Call the writers under the workflow lock."""

from django.db.models import Q, QuerySet
from django.utils import timezone

from apps.accounts.models import User
from apps.audit.actions import WORKER, record
from apps.changes import steering
from apps.changes.models import UNRELEASED, Change, Gate, Item, Outcome, State, Verdict
from apps.changes.progress import listing, refresh
from apps.changes.queries import visible_gates
from apps.notifications.actions import notify
from controlplane.domain.errors import Conflict, Forbidden

# An inconclusive verdict stops the rest too, or a dead Prometheus would let a bad release go everywhere.
_WENT_WRONG = (
    Q(state=State.FAILED)
    | Q(outcome=Outcome.UNHEALTHY)
    | Q(verdict=Verdict.FAILED)
    | Q(verdict=Verdict.INCONCLUSIVE, verification__cut_short=False)
    | Q(revision__replaced_by__isnull=False)
)


def unnoticed_failures() -> QuerySet[Item]:
    in_waves = Item.objects.filter(change__wave_size__isnull=False, change__state__in=UNRELEASED)
    return in_waves.filter(_WENT_WRONG, stopped_waves=False)


def stop_at_failure(change: Change) -> bool:
    """Stops every team's part. Each is told only of its own services."""
    failures = list(unnoticed_failures().filter(change=change).select_related("namespace__cluster"))
    if not failures:
        return False
    Item.objects.filter(pk__in=[item.pk for item in failures]).update(stopped_waves=True)
    gates = _unfinished(change.gates.exclude(paused_at__isnull=False, paused_by=None))
    Gate.objects.filter(pk__in=[gate.pk for gate in gates]).update(paused_at=timezone.now(), paused_by=None)
    for team in dict.fromkeys(gate.team for gate in gates):
        causes = [str(item) for item in failures if item.namespace.team_id == team.pk]
        record(WORKER, "change.stopped", change, team=team, services=causes)
        text = f"It stopped at {listing(causes) or 'a service of another team'}.\nResume it or abort the rest."
        notify("stopped", [team], title=f"Rollout stopped: {change.title}", text=text, path=change.get_absolute_url())
    return True


def pause(actor: User, change: Change) -> None:
    gates = [gate for gate in _own_gates(actor, change) if steering.may_pause(actor, gate)]
    if not gates:
        raise Forbidden("Pausing a rollout needs the editor role in its team.")
    for gate in gates:
        if not gate.paused_at:
            _set_pause(actor, gate, "change.paused", paused_at=timezone.now(), paused_by=actor)


def resume(actor: User, change: Change) -> None:
    gates = _own_gates(actor, change)
    gates = [gate for gate in gates if gate.paused_at] or gates
    allowed = [gate for gate in gates if steering.may_resume(actor, gate)]
    if not allowed:
        raise Forbidden("Resuming needs the approver role where changes need approval, and the editor role elsewhere.")
    for gate in allowed:
        if gate.paused_at:
            _set_pause(actor, gate, "change.resumed", paused_at=None, paused_by=None)


def abort(actor: User, change: Change) -> None:
    """What has been released goes on to its outcome."""
    gates = [gate for gate in _own_gates(actor, change) if steering.may_abort(actor, gate)]
    if not gates:
        raise Forbidden("Only an author of a change, or an approver of its team, may abort it.")
    for gate in gates:
        count = gate.items.filter(state__in=UNRELEASED).update(state=State.ABORTED, waiting_for="")
        record(actor, "change.aborted", change, team=gate.team, environment=str(gate.environment), services=count)
    refresh([change.pk])


def _own_gates(actor: User, change: Change) -> list[Gate]:
    gates = _unfinished(visible_gates(actor).filter(change=change))
    if not gates:
        raise Conflict("Nothing in this change is still to start.", code="not_open")
    return gates


def _unfinished(gates: QuerySet[Gate]) -> list[Gate]:
    waiting = gates.filter(items__state__in=UNRELEASED).distinct()
    return list(waiting.select_related("team", "second_team", "environment"))


def _set_pause(actor: User, gate: Gate, event: str, **fields: object) -> None:
    Gate.objects.filter(pk=gate.pk).update(**fields)
    record(actor, event, gate.change, team=gate.team, environment=str(gate.environment))
