"""A change's state and outcome, as they follow from its items'. Call the writers under the workflow lock."""

from collections.abc import Iterable

from django.db.models import QuerySet

from apps.audit.actions import WORKER, record
from apps.changes.models import OPEN, Action, Change, Gate, Item, Outcome, State
from apps.notifications.actions import Event, notify

# What still needs somebody comes first, then what went wrong.
_STATES_BY_WEIGHT = (
    State.PENDING,
    State.APPROVED,
    State.APPLYING,
    State.FAILED,
    State.ABORTED,
    State.REJECTED,
    State.WITHDRAWN,
    State.SUPERSEDED,
)
_OUTCOMES_BY_WEIGHT = (Outcome.ROLLED_BACK, Outcome.UNHEALTHY, "", Outcome.INCONCLUSIVE, Outcome.HEALTHY)
_NAMES_TO_LIST = 10


def state_of(states: Iterable[str]) -> State:
    present = set(states)
    return next((state for state in _STATES_BY_WEIGHT if state in present), State.APPLIED)


def refresh(change_ids: Iterable[int]) -> None:
    for change_id in set(change_ids):
        rows = Item.objects.filter(change=change_id).exclude(action=Action.NONE)
        # An amendment's item for a service replaces the earlier one.
        latest = {row[:2]: row[2:] for row in rows.values_list("namespace", "name", "state", "outcome")}.values()
        outcomes = {outcome for state, outcome in latest if state in (*OPEN, State.APPLIED)}
        outcome = next((each for each in _OUTCOMES_BY_WEIGHT if each in outcomes), "")
        Change.objects.filter(pk=change_id).update(state=state_of(state for state, _ in latest), outcome=outcome)


def supersede(items: QuerySet[Item], reason: str) -> None:
    found = list(items.select_related("change", "namespace__cluster", "namespace__team"))
    Item.objects.filter(pk__in=[item.pk for item in found]).update(state=State.SUPERSEDED, error=reason, waiting_for="")
    for item in found:
        record(WORKER, "change.superseded", item.change, team=item.namespace.team, service=str(item), reason=reason)
    refresh(item.change_id for item in found)


def ask_for_review(gate: Gate, title: str, lines: list[str]) -> None:
    notify("review_requested", gate.teams, title=title, text=listing(lines), path=gate.change.get_absolute_url())


def announce_settled(gate_ids: Iterable[int | None]) -> None:
    """Tells a team once, when the last of its items at a gate has landed or failed."""
    gates = Gate.objects.filter(pk__in=set(gate_ids)).exclude(items__state__in=OPEN)
    for gate in gates.select_related("change", "team", "environment"):
        items = gate.items.select_related("namespace__cluster")
        failed = [f"{item}: {item.error}" for item in items.filter(state=State.FAILED)]
        event: Event = "failed" if failed else "applied"
        lines = failed or [str(item) for item in items.filter(state=State.APPLIED)]
        title = f"{event.capitalize()} in {gate.environment}: {gate.change.title}"
        notify(event, [gate.team], title=title, text=listing(lines), path=gate.change.get_absolute_url())


def listing(lines: list[str]) -> str:
    more = [f"and {len(lines) - _NAMES_TO_LIST} more"] if len(lines) > _NAMES_TO_LIST else []
    return "\n".join([*lines[:_NAMES_TO_LIST], *more])
