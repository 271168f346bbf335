"""Why each approved item of a change must still wait. It only reads."""

from collections.abc import Sequence
from datetime import UTC, datetime

from django.db.models import Prefetch, Q, prefetch_related_objects
from django.db.models.functions import Coalesce

from apps.changes.models import UNRELEASED, Change, Gate, Item, State
from apps.changes.passes import missing_passes
from apps.clusters.queries import frozen_until
from apps.configs.models import Rendering
from controlplane.domain.waves import Member, admitted

# The sweep reads every waiting item each second, so it reads little of each.
_FOR_WAVES = ("change", "gate", "namespace", "state", "waiting_for", "stage", "is_paced", "undoes")
_FOR_PASSES = ("name", "restores", "rendering", "base_revision", "takes_over")


def reasons_to_wait(change: Change, open_gates: Sequence[Gate], now: datetime) -> list[tuple[Item, str]]:
    """The unreleased items at these gates, in the order of release. An empty reason means that it may go."""
    gates: dict[int | None, Gate] = {gate.pk: gate for gate in open_gates}
    closed_for = {key: _calendar_reason(gate, now) for key, gate in gates.items()}
    # Those that give GPUs back go first, so that moving GPUs between services fits the quota.
    growth = Coalesce("rendering__gpus", 0) - Coalesce("base_revision__rendering__gpus", 0)
    items = change.items.filter(gate__in=open_gates, state__in=UNRELEASED).order_by("stage", growth.asc(), "pk")
    items = items.only(*_FOR_WAVES, *_FOR_PASSES)
    reasons = {
        item: _reason(change, item, gates[item.gate_id], closed_for[item.gate_id])
        for item in items.prefetch_related("namespace__cluster", "namespace__environment")
    }
    to_pass = [item for item, reason in reasons.items() if not reason and _needs_pass(item, gates[item.gate_id])]
    reasons |= _lacking_passes(to_pass)
    ready = [item for item, reason in reasons.items() if not reason]
    if change.wave_size and ready:
        members = [Member(item.pk, item.stage, item.is_paced) for item in ready]
        chosen = set(admitted(change.wave_size, _rolling(change), members))
        reasons |= {item: "Waits for its wave." for item in ready if item.pk not in chosen}
    return list(reasons.items())


def _calendar_reason(gate: Gate, now: datetime) -> str:
    if gate.emergency_by_id:
        return ""
    if gate.change.not_before and gate.change.not_before > now:
        return f"Scheduled for {gate.change.not_before:%Y-%m-%d %H:%M} UTC."
    if frozen := frozen_until(gate.environment, now):
        freeze, end = frozen
        return f"{gate.environment} is frozen until {end.astimezone(UTC):%Y-%m-%d %H:%M} UTC: {freeze.reason}"
    return ""


def _reason(change: Change, item: Item, gate: Gate, calendar_reason: str) -> str:
    cluster, is_automatic = item.namespace.cluster, item.undoes_id is not None
    if change.held:
        return "The database was restored. A site admin must let this change go on."
    if gate.paused_at:
        return "The rollout is paused." if gate.paused_by_id else "The rollout has stopped."
    if calendar_reason and not is_automatic:
        return calendar_reason
    if cluster.writes_paused:
        return "Writes to the cluster are paused."
    # Released now, they would all start together at its return.
    if change.wave_size and not cluster.reachable:
        return "It starts when the cluster answers again."
    return ""


def _needs_pass(item: Item, gate: Gate) -> bool:
    return item.namespace.environment.requires_pass and not item.undoes_id and not gate.emergency_by_id


def _lacking_passes(items: list[Item]) -> dict[Item, str]:
    specs = Rendering.objects.only("effective_spec")
    prefetch_related_objects(items, Prefetch("rendering", specs), Prefetch("base_revision__rendering", specs))
    return dict(zip(items, missing_passes(items), strict=True))


def _rolling(change: Change) -> list[Member]:
    """Those that cannot get on, for their cluster's sake, hold up nobody."""
    landing = Q(state=State.APPLYING, namespace__cluster__writes_paused=False)
    items = change.items.filter(landing | Q(state=State.APPLIED, awaits_outcome=True, outcome=""))
    reachable = items.filter(namespace__cluster__reachable=True)
    return [Member(*row) for row in reachable.values_list("pk", "stage", "is_paced")]
