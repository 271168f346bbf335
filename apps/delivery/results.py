"""Writing a batch's results back, in one transaction."""

from datetime import datetime, timedelta

from django.utils import timezone

from apps.audit.actions import WORKER, record
from apps.changes.models import Item, Outcome, State
from apps.changes.progress import announce_settled, refresh, supersede
from apps.configs.locking import workflow_lock
from apps.configs.models import Health, Service, ServiceStatus, Sync
from apps.delivery.attempts import Attempt
from apps.delivery.models import Delivery, InventoryEntry
from controlplane.domain.backoff import backoff

_LOOK_AGAIN = timedelta(seconds=5)


def write_back(attempts: list[Attempt], lease: str) -> None:
    """A worker that has lost its lease only audits what it wrote: whoever took over knows the rest better."""
    with workflow_lock():
        now = timezone.now()
        still_held = Delivery.objects.filter(lease=lease).in_bulk([attempt.delivery.pk for attempt in attempts])
        settled: list[Item] = []
        for attempt in attempts:
            if delivery := still_held.get(attempt.delivery.pk):
                settled += _note(attempt, delivery, now)
            elif attempt.written or attempt.removed:
                record(
                    WORKER, "service.written", attempt.service, team=attempt.service.namespace.team, **_writes(attempt)
                )
        refresh(item.change_id for item in settled)
        announce_settled(item.gate_id for item in settled)


def _note(attempt: Attempt, delivery: Delivery, now: datetime) -> list[Item]:
    service = attempt.service
    written = [entry for entry in attempt.inventory.values() if str(entry) in attempt.written]
    InventoryEntry.objects.bulk_update(written, ["uid", "fingerprint"])
    InventoryEntry.objects.filter(pk__in=[entry.pk for entry in attempt.removed]).delete()
    _audit(attempt)

    settled = []
    if attempt.is_new_generation and attempt.landed:
        settled = _note_landing(service, now)
    elif attempt.is_new_generation and attempt.error_is_permanent:
        settled = _settle(service, state=State.FAILED, error=attempt.error)
    elif attempt.is_new_generation:
        waiting = Item.objects.filter(service=service, generation=service.generation, state=State.APPLYING)
        waiting.update(waiting_for=attempt.postponed_because or (attempt.error and f"Trying again. {attempt.error}"))

    if delivery.requests == attempt.delivery.requests:
        delivery.held |= attempt.found_newer
        _schedule(attempt, delivery, now)
        _show(attempt)
    delivery.lease, delivery.lease_expires_at, delivery.finished_at = "", None, now
    delivery.save()
    if attempt.written or attempt.error or attempt.is_new_generation or attempt.delivery.revert_requested:
        ServiceStatus.objects.filter(service=service).update(check_due_at=now)
    return settled


def _writes(attempt: Attempt) -> dict[str, object]:
    return {"written": attempt.written, "removed": [str(entry) for entry in attempt.removed]}


def _audit(attempt: Attempt) -> None:
    service = attempt.service
    detail = _writes(attempt)
    if service.target and service.target_revision:
        detail["revision"] = service.target_revision.number
    if attempt.landed and attempt.takes_over:
        detail["imported"] = list(attempt.takes_over)
    if attempt.error_is_permanent:
        action, detail["error"] = "service.failed", attempt.error
    elif attempt.landed and attempt.is_new_generation:
        action = "service.deleted" if service.removal else "service.applied"
    elif attempt.landed and attempt.delivery.revert_requested:
        action = "service.reverted"
    elif attempt.written or attempt.removed:
        action = "service.written" if attempt.written else "service.pruned"
    else:
        return
    record(WORKER, action, service, team=service.namespace.team, **detail)


def _note_landing(service: Service, now: datetime) -> list[Item]:
    row = Service.objects.filter(pk=service.pk)
    row.update(
        applied_generation=service.generation, applied_revision=None if service.removal else service.target_revision
    )
    if service.removal:
        row.filter(generation=service.generation).update(deleted_at=now)
        return _settle(service, state=State.APPLIED, error="", outcome=Outcome.HEALTHY)
    service.revisions.filter(pk__in=row.values("applied_revision"), applied_at=None).update(applied_at=now)
    return _settle(service, state=State.APPLIED, error="", awaits_outcome=True)


def _settle(service: Service, **result: object) -> list[Item]:
    released = Item.objects.filter(service=service)
    passed_over = released.filter(generation__lt=service.generation, state=State.APPLYING)
    supersede(passed_over, "A later change reached the cluster first.")
    own = released.filter(generation=service.generation, state__in=[State.APPLYING, State.FAILED])
    items = list(own.only("change", "gate"))
    own.update(waiting_for="", **result)
    return items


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


def _show(attempt: Attempt) -> None:
    """What an unreachable cluster has made unknown stays so."""
    status = ServiceStatus.objects.filter(service=attempt.service, sync=Sync.APPLYING)
    if attempt.landed:
        # The old health says nothing of what has just been written.
        fresh = {"health": Health.PROGRESSING, "health_reason": "Just applied."} if attempt.written else {}
        status.update(sync=Sync.IN_SYNC, sync_reason=attempt.error, **fresh)
    elif attempt.error_is_permanent:
        status.update(sync=Sync.FAILED, sync_reason=attempt.error)
    elif attempt.error or attempt.postponed_because:
        status.update(sync_reason=attempt.error or attempt.postponed_because)
