"""The one place where an approved item becomes a service's target. Call it under the workflow lock."""

from collections import defaultdict
from datetime import datetime

from django.db.models import Max, Sum
from django.utils import timezone

from apps.audit.actions import WORKER, record
from apps.changes import replaced
from apps.changes.gates import standing_of, tighten
from apps.changes.limits import policy_problems, quota_problems
from apps.changes.models import UNRELEASED, Action, Change, Gate, Item, State
from apps.changes.planning.rollout import policy_for
from apps.changes.progress import announce_settled, ask_for_review, refresh, supersede
from apps.configs.models import Revision, Service, ServiceStatus
from apps.delivery.actions import request_delivery
from apps.releases.turns import reasons_to_wait
from apps.releases.waves import stop_at_failure, unnoticed_failures
from controlplane.domain.verification.policy import stricter


def advance(change: Change) -> None:
    """Releases what may be released now, checking everything again: time has passed since it was approved."""
    if any(edit.version.preset.current != edit.base for edit in change.preset_edits.filter(published=False)):
        supersede(change.items.filter(state__in=UNRELEASED), "The preset has changed since this was planned.")
    stop_at_failure(change)
    now = timezone.now()
    open_gates = [gate for gate in _gates_with(change, UNRELEASED) if _open_or_close(gate, now)]
    by_reason: dict[str, list[int]] = defaultdict(list)
    for item, reason in reasons_to_wait(change, open_gates, now):
        if not reason or (item.state, item.waiting_for) != (State.APPROVED, reason):
            by_reason[reason].append(item.pk)
    for reason, ids in by_reason.items():
        Item.objects.filter(pk__in=ids).update(state=State.APPROVED, waiting_for=reason)
    _release_items(change, {gate.pk: gate for gate in open_gates}, by_reason[""])
    _publish_presets(change)
    refresh([change.pk])


def is_still_waiting(change: Change) -> bool:
    """Whether advancing would change nothing. It needs no lock, so a long freeze costs the sweep little."""
    if change.wave_size and unnoticed_failures().filter(change=change).exists():
        return False
    gates = _gates_with(change, (State.APPROVED,))
    for gate in gates:
        rules = gate.approvals_required, gate.second_team_id
        _tighten(gate)
        if rules != (gate.approvals_required, gate.second_team_id) or not standing_of(gate).is_open:
            return False
    return all(reason and reason == item.waiting_for for item, reason in reasons_to_wait(change, gates, timezone.now()))


def _gates_with(change: Change, states: tuple[State, ...]) -> list[Gate]:
    gates = change.gates.filter(pk__in=change.items.filter(state__in=states).values("gate"))
    return list(gates.select_related("team", "second_team", "environment"))


def _tighten(gate: Gate) -> None:
    waiting = gate.items.filter(state__in=UNRELEASED)
    # Approving a change approved its automatic rollback, whatever the rules have become.
    if gate.quorum_waived and waiting.exclude(undoes=None).exists():
        return
    gpus = waiting.aggregate(before=Sum("base_revision__rendering__gpus"), after=Sum("rendering__gpus"))
    tighten(gate, gpus["before"] or 0, gpus["after"] or 0)


def _open_or_close(gate: Gate, now: datetime) -> bool:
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


def _release_items(change: Change, gates: dict[int | None, Gate], ids: list[int]) -> None:
    related = ("namespace__cluster", "namespace__environment", "rendering", "base_revision__rendering")
    items = Item.objects.select_related(*related).in_bulk(ids)
    places, names = {item.namespace_id for item in items.values()}, [item.name for item in items.values()]
    namesakes = Service.objects.filter(namespace__in=places, name__in=names)
    services = {(service.namespace_id, service.name): service for service in namesakes}
    released, refused_at, released_at = [], set(), set()
    for item in map(items.__getitem__, ids):
        gate = gates[item.gate_id]
        service = services.get((item.namespace_id, item.name))
        if (service.generation if service else 0) != item.base_generation:
            supersede(Item.objects.filter(pk=item.pk), "The service has changed since this was planned.")
        elif (item.namespace.team_id, item.namespace.environment_id) != (gate.team_id, gate.environment_id):
            supersede(Item.objects.filter(pk=item.pk), "The namespace has moved to another team or environment.")
        elif problems := policy_problems(item) or quota_problems([item]):
            item.state, item.error, item.waiting_for = State.FAILED, problems[0].message, ""
            item.save()
            record(WORKER, "change.refused", change, team=gate.team, service=str(item), reason=item.error)
            refused_at.add(gate.pk)
            if stop_at_failure(change):
                break
        else:
            released.append(_release(gate, item, service or Service(namespace=item.namespace, name=item.name)))
            released_at.add(gate.pk)
    for namespace in {service.namespace_id for service in released}:
        names = [service.name for service in released if service.namespace_id == namespace]
        rivals = Item.objects.filter(namespace=namespace, name__in=names, state__in=UNRELEASED)
        supersede(rivals, f"Change {change.pk} reached the service first.")
    request_delivery(released)
    # No delivery will come to tell these teams.
    announce_settled(refused_at - released_at)


def _release(gate: Gate, item: Item, service: Service) -> Service:
    service.namespace = item.namespace
    service.generation += 1
    # An edit from elsewhere leaves a service in its set. A namesake of a deleted one starts in none.
    if item.set_name or item.action == Action.CREATE:
        service.set_name = item.set_name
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
    # As with approvals, stricter rules reach a change that waited, and looser ones do not.
    if policy := policy_for(item):
        item.verification_policy = stricter(policy, item.policy or policy).to_json()
    item.service, item.generation, item.state, item.waiting_for = service, service.generation, State.APPLYING, ""
    item.save()
    replaced.note_release(item)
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
