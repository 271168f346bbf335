"""The one place where an approved item becomes a service's target. Call it under the workflow lock."""

from collections import Counter, defaultdict

from django.db.models import Max, Q
from django.utils import timezone

from apps.audit.actions import WORKER, event, record, record_all
from apps.audit.models import AuditEvent
from apps.changes import replaced
from apps.changes.limits import policy_problems, quota_problems
from apps.changes.models import UNRELEASED, Action, Change, Gate, Item, State
from apps.changes.planning.rollout import policy_for
from apps.changes.progress import announce_settled, refresh, supersede
from apps.configs.bulk import save_fields
from apps.configs.models import Revision, Service, ServiceStatus
from apps.configs.queries import shared_namespaces, unread_in
from apps.delivery.actions import request_delivery
from apps.releases.gating import gates_with, open_or_close
from apps.releases.turns import reasons_to_wait
from apps.releases.waves import stop_at_failure
from controlplane.domain.verification.policy import stricter


def advance(change: Change) -> None:
    """Releases what may be released now, checking everything again: time has passed since it was approved."""
    if any(edit.version.preset.current != edit.base for edit in change.preset_edits.filter(published=False)):
        supersede(change.items.filter(state__in=UNRELEASED), "The preset has changed since this was planned.")
    stop_at_failure(change)
    now = timezone.now()
    open_gates = [gate for gate in gates_with(change, UNRELEASED) if open_or_close(gate, now)]
    by_reason: dict[str, list[int]] = defaultdict(list)
    for item, reason in reasons_to_wait(change, open_gates, now):
        if not reason or (item.state, item.waiting_for) != (State.APPROVED, reason):
            by_reason[reason].append(item.pk)
    for reason, ids in by_reason.items():
        Item.objects.filter(pk__in=ids).update(state=State.APPROVED, waiting_for=reason)
    if by_reason[""]:
        _release_items(change, {gate.pk: gate for gate in open_gates}, by_reason[""])
    _publish_presets(change)
    refresh([change.pk])


def _release_items(change: Change, gates: dict[int | None, Gate], ids: list[int]) -> None:
    items = _load(ids, gates)
    services = _services_of(items)
    accepted, refused_at = [], set()
    promised: Counter[int] = Counter()
    for item in items:
        gate, service = gates[item.gate_id], services.get((item.namespace_id, item.name))
        if (service.generation if service else 0) != item.base_generation:
            supersede(Item.objects.filter(pk=item.pk), "The service has changed since this was planned.")
        elif (item.namespace.team_id, item.namespace.environment_id) != (gate.team_id, gate.environment_id):
            supersede(Item.objects.filter(pk=item.pk), "The namespace has moved to another team or environment.")
        elif problems := policy_problems(item) or quota_problems([item], promised):
            error = problems[0].message
            Item.objects.filter(pk=item.pk).update(state=State.FAILED, error=error, waiting_for="")
            record(WORKER, "change.refused", change, team=gate.team, service=str(item), reason=error)
            refused_at.add(gate.pk)
            if stop_at_failure(change):
                break
        else:
            promised[item.namespace_id] += item.gpus_after - item.gpus_before
            accepted.append((item, _moved(service or Service(name=item.name), item)))
    if accepted:
        _release(change, accepted)
    # No delivery will come to tell these teams.
    announce_settled(refused_at - {item.gate_id for item, _ in accepted})


def _load(ids: list[int], gates: dict[int | None, Gate]) -> list[Item]:
    renderings = ("rendering", "base_revision__rendering")
    rows = Item.objects.select_related(*renderings).defer("diff", "document_diff", *unread_in(*renderings))
    found = rows.prefetch_related(shared_namespaces()).in_bulk(ids)
    for item in found.values():
        item.gate = gates[item.gate_id]
    return [found[each] for each in ids]


def _services_of(items: list[Item]) -> dict[tuple[int, str], Service]:
    return {(each.namespace_id, each.name): each for each in Service.objects.filter(_namesakes(items))}


def _namesakes(items: list[Item]) -> Q:
    """It may match more, where the items are in several namespaces."""
    return Q(namespace__in={item.namespace_id for item in items}, name__in={item.name for item in items})


def _moved(service: Service, item: Item) -> Service:
    service.namespace = item.namespace
    service.generation += 1
    # An edit from elsewhere leaves a service in its set. A namesake of a deleted one starts in none.
    if item.set_name or item.action == Action.CREATE:
        service.set_name = item.set_name
    if item.rendering is None:
        service.removal = Service.Removal.KEEP_OBJECTS if item.keep_objects else Service.Removal.DELETE_OBJECTS
    else:
        service.runtime, service.removal, service.deleted_at = item.rendering.effective_spec["runtime"], "", None
    return service


def _release(change: Change, accepted: list[tuple[Item, Service]]) -> None:
    """A fixed number of statements, however many there are: everything else waits for the lock meanwhile."""
    items, services = [item for item, _ in accepted], [service for _, service in accepted]
    new = Service.objects.bulk_create([service for service in services if service.pk is None])
    ServiceStatus.objects.bulk_create(ServiceStatus(service=service) for service in new)
    for item, service in accepted:
        item.service, item.generation, item.state, item.waiting_for = service, service.generation, State.APPLYING, ""
        # As with approvals, stricter rules reach a change that waited, and looser ones do not.
        if policy := policy_for(item):
            item.verification_policy = stricter(policy, item.policy or policy).to_json()
    with_objects = [item for item in items if item.rendering]
    for item, revision in zip(with_objects, _add_revisions(change, with_objects), strict=True):
        revision.service.target_revision = item.revision = revision
    save_fields(services, "generation", "set_name", "removal", "runtime", "deleted_at", "target_revision")
    save_fields(items, "service", "generation", "state", "waiting_for", "revision", "verification_policy")
    replaced.note_releases(items)
    _supersede_rivals(change, items)
    record_all(_event_of(item) for item in items)
    request_delivery(services)


def _add_revisions(change: Change, items: list[Item]) -> list[Revision]:
    earlier = Revision.objects.filter(service__in=[item.service_id for item in items])
    last = dict(earlier.values_list("service").annotate(Max("number")).order_by())
    return Revision.objects.bulk_create(
        Revision(
            service=item.service,
            number=last.get(item.service.pk, 0) + 1,
            rendering=item.rendering,
            recreates=item.recreates,
            author_id=change.author_id,
        )
        for item in items
        if item.service and item.rendering
    )


def _supersede_rivals(change: Change, items: list[Item]) -> None:
    released = {(item.namespace_id, item.name) for item in items}
    waiting = Item.objects.filter(_namesakes(items), state__in=UNRELEASED).values_list("pk", "namespace", "name")
    if rivals := [row[0] for row in waiting if row[1:] in released]:
        supersede(Item.objects.filter(pk__in=rivals), f"Change {change.pk} reached the service first.")


def _event_of(item: Item) -> AuditEvent:
    assert item.gate is not None
    number = item.revision.number if item.revision else None
    return event(WORKER, "service.released", item.service, team=item.gate.team, change=item.change_id, revision=number)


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
