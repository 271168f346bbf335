"""Writing a batch's results back, in one transaction."""

from datetime import datetime, timedelta

from django.utils import timezone

from apps.audit.actions import WORKER, event, record_all
from apps.audit.models import AuditEvent
from apps.changes.models import Item, Outcome, State
from apps.changes.progress import announce_settled, refresh, supersede
from apps.configs.bulk import save_fields
from apps.configs.locking import workflow_lock
from apps.configs.models import Health, Revision, Service, ServiceStatus, Sync
from apps.delivery.attempts import Attempt
from apps.delivery.models import Delivery, InventoryEntry
from controlplane.domain.backoff import backoff

_LOOK_AGAIN = timedelta(seconds=5)
_OF_DELIVERY = ("due_at", "revert_requested", "attempts", "error", "gave_up", "held")
_OF_LEASE = ("lease", "lease_expires_at", "finished_at")
_OF_ITEM = ("state", "error", "waiting_for", "outcome", "awaits_outcome")


def write_back(attempts: list[Attempt], lease: str) -> None:
    """A worker that has lost its lease only audits what it wrote: whoever took over knows the rest better."""
    with workflow_lock():
        now = timezone.now()
        rows = Delivery.objects.filter(lease=lease).select_related("service__status")
        deliveries = rows.in_bulk([attempt.delivery.pk for attempt in attempts])
        held = [attempt for attempt in attempts if attempt.delivery.pk in deliveries]
        record_all(filter(None, (_event_of(each, is_held=each.delivery.pk in deliveries) for each in attempts)))
        _note_inventory(held)
        for attempt in held:
            _note(attempt, deliveries[attempt.delivery.pk], now)
        services = [delivery.service for delivery in deliveries.values()]
        save_fields(deliveries.values(), *_OF_DELIVERY, *_OF_LEASE)
        save_fields(services, "applied_generation", "applied_revision", "deleted_at")
        save_fields(
            (each.status for each in services), "sync", "sync_reason", "health", "health_reason", "check_due_at"
        )
        applied = [each.applied_revision_id for each in services if each.applied_revision_id]
        Revision.objects.filter(pk__in=applied, applied_at=None).update(applied_at=now)
        _note_items([attempt for attempt in held if attempt.is_new_generation])


def _note_inventory(attempts: list[Attempt]) -> None:
    written = [entry for each in attempts for entry in each.inventory.values() if str(entry) in each.written]
    # Or a cache that is a moment behind would show the drift again, with no dry run to tell that it is gone.
    for entry in written:
        entry.last_drift = None
    save_fields(written, "uid", "fingerprint", "last_drift")
    if removed := [entry.pk for each in attempts for entry in each.removed]:
        InventoryEntry.objects.filter(pk__in=removed).delete()


def _note(attempt: Attempt, delivery: Delivery, now: datetime) -> None:
    """`delivery`, its service and its status are as they are now; the attempt's are as they were claimed."""
    if attempt.is_new_generation and attempt.landed:
        _note_landing(attempt.service, delivery.service, now)
    if delivery.requests == attempt.delivery.requests:
        delivery.held |= attempt.found_newer
        _schedule(attempt, delivery, now)
        _show(attempt, delivery.service.status)
    delivery.lease, delivery.lease_expires_at, delivery.finished_at = "", None, now
    if attempt.written or attempt.error or attempt.is_new_generation or attempt.delivery.revert_requested:
        delivery.service.status.check_due_at = now


def _event_of(attempt: Attempt, *, is_held: bool) -> AuditEvent | None:
    service = attempt.service
    detail: dict[str, object] = {"written": attempt.written, "removed": [str(entry) for entry in attempt.removed]}
    if is_held and service.target and service.target_revision:
        detail["revision"] = service.target_revision.number
    if is_held and attempt.landed and attempt.takes_over:
        detail["imported"] = list(attempt.takes_over)
    if is_held and attempt.error_is_permanent:
        action, detail["error"] = "service.failed", attempt.error
    elif is_held and attempt.landed and attempt.is_new_generation:
        action = "service.deleted" if service.removal else "service.applied"
    elif is_held and attempt.landed and attempt.delivery.revert_requested:
        action = "service.reverted"
    elif attempt.written or attempt.removed:
        action = "service.written" if attempt.written else "service.pruned"
    else:
        return None
    return event(WORKER, action, service, team=service.namespace.team, **detail)


def _note_landing(claimed: Service, service: Service, now: datetime) -> None:
    service.applied_generation = claimed.generation
    service.applied_revision_id = None if claimed.removal else claimed.target_revision_id
    if claimed.removal and service.generation == claimed.generation:
        service.deleted_at = now


def _note_items(attempts: list[Attempt]) -> None:
    by_service: dict[int | None, Attempt] = {attempt.service.pk: attempt for attempt in attempts}
    unsettled = Item.objects.filter(service__in=by_service, state__in=[State.APPLYING, State.FAILED])
    noted, settled, passed_over = [], [], []
    for item in unsettled.only("change", "gate", "service", "generation", *_OF_ITEM).exclude(generation=None):
        attempt = by_service[item.service_id]
        is_over = attempt.landed or attempt.error_is_permanent
        if item.generation != attempt.service.generation:
            if is_over and item.state == State.APPLYING and (item.generation or 0) < attempt.service.generation:
                passed_over.append(item.pk)
        elif is_over:
            settled.append(_settled(item, attempt))
        elif item.state == State.APPLYING:
            item.waiting_for = attempt.postponed_because or (attempt.error and f"Trying again. {attempt.error}")
            noted.append(item)
    save_fields([*noted, *settled], *_OF_ITEM)
    if passed_over:
        supersede(Item.objects.filter(pk__in=passed_over), "A later change reached the cluster first.")
    refresh(item.change_id for item in settled)
    announce_settled(item.gate_id for item in settled)


def _settled(item: Item, attempt: Attempt) -> Item:
    item.state, item.error = (State.APPLIED, "") if attempt.landed else (State.FAILED, attempt.error)
    item.waiting_for = ""
    if attempt.landed and attempt.service.removal:
        item.outcome = Outcome.HEALTHY
    elif attempt.landed:
        item.awaits_outcome = True
    return item


def _schedule(attempt: Attempt, delivery: Delivery, now: datetime) -> None:
    if attempt.landed or attempt.error_is_permanent:
        delivery.revert_requested = False
    if attempt.error:
        delivery.attempts += 1
        delivery.error, delivery.gave_up = attempt.error, attempt.error_is_permanent
        wait = backoff(delivery.attempts, first=1, factor=2, longest=300)
        delivery.due_at = None if delivery.gave_up else now + wait
    elif attempt.landed:
        delivery.attempts, delivery.error = 0, ""
        delivery.due_at = now + _LOOK_AGAIN if attempt.leftovers else None
    elif attempt.postponed_because:
        delivery.due_at = now + _LOOK_AGAIN


def _show(attempt: Attempt, status: ServiceStatus) -> None:
    """What an unreachable cluster has made unknown stays so."""
    if status.sync != Sync.APPLYING:
        return
    if attempt.landed:
        status.sync, status.sync_reason = Sync.IN_SYNC, attempt.error
        # The old health says nothing of what has just been written.
        if attempt.written:
            status.health, status.health_reason = Health.PROGRESSING, "Just applied."
    elif attempt.error_is_permanent:
        status.sync, status.sync_reason = Sync.FAILED, attempt.error
    elif attempt.error or attempt.postponed_because:
        status.sync_reason = attempt.error or attempt.postponed_because
