"""The one place where an approved item becomes a service's target. Call it under the workflow lock."""

from datetime import UTC, datetime

from django.db.models import Max, Sum
from django.utils import timezone

from apps.audit.actions import WORKER, record
from apps.changes.gates import standing_of, tighten
from apps.changes.limits import policy_problems, quota_problems
from apps.changes.models import UNRELEASED, Action, Change, Gate, Item, State
from apps.changes.progress import announce_settled, ask_for_review, refresh, supersede
from apps.clusters.queries import frozen_until
from apps.configs.models import Revision, Service, ServiceStatus
from apps.delivery.actions import request_delivery

_PAUSED = "Writes to the cluster are paused."


def advance(change: Change) -> None:
    """Releases what may be released now, checking everything again: time has passed since it was approved."""
    if any(edit.version.preset.current != edit.base for edit in change.preset_edits.filter(published=False)):
        supersede(change.items.filter(state__in=UNRELEASED), "The preset has changed since this was planned.")
    gates = change.gates.filter(items__state__in=UNRELEASED).distinct()
    for gate in gates.select_related("change", "team", "second_team", "environment"):
        _advance_gate(gate, timezone.now())
    _publish_presets(change)
    refresh([change.pk])


def is_still_waiting(gate: Gate) -> bool:
    """Whether advancing would change nothing. It needs no lock, so a long freeze costs the sweep little."""
    waiting = set(
        gate.items.filter(state=State.APPROVED).values_list("waiting_for", "namespace__cluster__writes_paused")
    )
    reason = _reason_to_wait(gate, timezone.now())
    is_unchanged = {text for text, _ in waiting} == {reason} if reason else waiting == {(_PAUSED, True)}
    rules = gate.approvals_required, gate.second_team_id
    _tighten(gate)
    return is_unchanged and rules == (gate.approvals_required, gate.second_team_id) and standing_of(gate).is_open


def _tighten(gate: Gate) -> None:
    waiting = gate.items.filter(state__in=UNRELEASED)
    gpus = waiting.aggregate(before=Sum("base_revision__rendering__gpus"), after=Sum("rendering__gpus"))
    tighten(gate, gpus["before"] or 0, gpus["after"] or 0)


def _advance_gate(gate: Gate, now: datetime) -> None:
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
        _hold(gate, State.PENDING, "")
    elif reason := _reason_to_wait(gate, now):
        _hold(gate, State.APPROVED, reason)
    else:
        _release_items(gate)


def _reason_to_wait(gate: Gate, now: datetime) -> str:
    if gate.emergency_by_id:
        return ""
    if gate.change.not_before and gate.change.not_before > now:
        return f"Scheduled for {gate.change.not_before:%Y-%m-%d %H:%M} UTC."
    if frozen := frozen_until(gate.environment, now):
        freeze, end = frozen
        return f"{gate.environment} is frozen until {end.astimezone(UTC):%Y-%m-%d %H:%M} UTC: {freeze.reason}"
    return ""


def _hold(gate: Gate, state: State, reason: str, **only: object) -> None:
    items = gate.items.filter(state__in=UNRELEASED, **only)
    items.exclude(state=state, waiting_for=reason).update(state=state, waiting_for=reason)


def _release_items(gate: Gate) -> None:
    _hold(gate, State.APPROVED, _PAUSED, namespace__cluster__writes_paused=True)
    ready = gate.items.filter(state__in=UNRELEASED, namespace__cluster__writes_paused=False)
    items = list(ready.select_related("namespace__cluster", "rendering", "base_revision__rendering"))
    released = []
    # Those that give GPUs back go first, so that moving GPUs between services fits the quota.
    for item in sorted(items, key=lambda item: item.gpus_after - item.gpus_before):
        service = Service.objects.filter(namespace=item.namespace, name=item.name).first()
        if (service.generation if service else 0) != item.base_generation:
            supersede(Item.objects.filter(pk=item.pk), "The service has changed since this was planned.")
        elif (item.namespace.team_id, item.namespace.environment_id) != (gate.team_id, gate.environment_id):
            supersede(Item.objects.filter(pk=item.pk), "The namespace has moved to another team or environment.")
        elif problems := policy_problems(item) or quota_problems([item]):
            item.state, item.error, item.waiting_for = State.FAILED, problems[0].message, ""
            item.save()
            record(WORKER, "change.refused", gate.change, team=gate.team, service=str(item), reason=item.error)
        else:
            released.append(_release(gate, item, service or Service(namespace=item.namespace, name=item.name)))
    request_delivery(released)
    # No delivery will come to tell the team of this.
    if not released and any(item.state == State.FAILED for item in items):
        announce_settled([gate.pk])


def _release(gate: Gate, item: Item, service: Service) -> Service:
    service.namespace = item.namespace
    service.generation += 1
    if item.rendering is None:
        service.removal = Service.Removal.KEEP_OBJECTS if item.keep_objects else Service.Removal.DELETE_OBJECTS
    else:
        service.runtime, service.removal, service.deleted_at = item.rendering.effective_spec["runtime"], "", None
        if service.pk is None:
            service.save()
            ServiceStatus.objects.create(service=service)
        service.target_revision = item.revision = Revision.objects.create(
            service=service,
            number=(service.revisions.aggregate(last=Max("number"))["last"] or 0) + 1,
            rendering=item.rendering,
            recreates=item.recreates,
            author_id=gate.change.author_id,
        )
    service.save()
    item.service, item.generation, item.state, item.waiting_for = service, service.generation, State.APPLYING, ""
    item.save()
    rivals = Item.objects.filter(namespace=item.namespace, name=item.name, state__in=UNRELEASED)
    supersede(rivals, f"Change {gate.change_id} reached the service first.")
    number = item.revision.number if item.revision and item.action != Action.DELETE else None
    record(WORKER, "service.released", service, team=gate.team, change=gate.change_id, revision=number)
    return service


def _publish_presets(change: Change) -> None:
    """New services get a preset's version only once every team that it affects has let it through."""
    held_back = change.items.filter(generation=None).exclude(state__in=[State.APPLIED, State.SUPERSEDED])
    if change.gates.filter(opened_at=None).exists() or held_back.exists():
        return
    for edit in change.preset_edits.filter(published=False).select_related("version__preset"):
        preset = edit.version.preset
        if preset.current_id == edit.base_id:
            preset.current, edit.published = edit.version, True
            preset.save()
            edit.save()
            record(WORKER, "preset.published", edit.version, team=preset.team or "", change=change.pk)
