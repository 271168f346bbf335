"""The steps of a verification that follow from the database alone: landing, readiness, deadlines, the end."""

import logging
from collections.abc import Callable
from datetime import datetime, timedelta
from functools import partial

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from apps.changes.models import OPEN, Item, Outcome, State, Verdict, Verification
from apps.changes.progress import refresh
from apps.configs.locking import workflow_lock
from apps.configs.models import Health, ServiceStatus
from apps.releases.verification import automatic_rollback, looks
from apps.releases.verification.verdicts import conclude, set_outcome
from controlplane.domain.verification.amounts import duration_text

logger = logging.getLogger(__name__)

LONGEST_DEGRADED = timedelta(minutes=10)
_BATCH = 50

Step = Callable[[], object]


def move_on() -> None:
    """Finds without the lock who has a step to take, and decides again under it."""
    now = timezone.now()
    due = [item.pk for item in _watched() if _next_step(item, now)]
    for start in range(0, len(due), _BATCH):
        with workflow_lock():
            items = list(_watched().filter(pk__in=due[start : start + _BATCH]))
            for item in items:
                try:
                    with transaction.atomic():
                        if step := _next_step(item, timezone.now()):
                            step()
                except Exception:
                    logger.exception("A verification could not move on. item=%s", item.pk)
            refresh(item.change_id for item in items)


def _watched() -> QuerySet[Item]:
    items = Item.objects.filter(awaits_outcome=True, verification_policy__isnull=False)
    bulky = ("diff", "document_diff", "summary", "warnings", "verification__evidence")
    return items.select_related("verification", "service__status").defer(*bulky)


def _next_step(item: Item, now: datetime) -> Step | None:
    assert item.service is not None
    if item.verdict:
        return _after_rollback(item)
    if not hasattr(item, "verification"):
        return partial(_begin, item, now)
    if item.service.generation != item.generation:
        reason = "A newer change reached the service before the verdict."
        return partial(conclude, item, Verdict.INCONCLUSIVE, reason, cut_short=True)
    status = item.service.status
    return _by_health(item, status, now) if status.checked_generation == item.generation else None


def _after_rollback(item: Item) -> Step | None:
    state = Item.objects.filter(undoes=item).values_list("state", flat=True).first()
    if state == State.APPLIED:
        return partial(automatic_rollback.note_landing, item)
    return None if state in OPEN else partial(set_outcome, item, Outcome.UNHEALTHY)


def _begin(item: Item, now: datetime) -> None:
    landed_at = item.revision.applied_at if item.revision else None
    Verification.objects.create(item=item, landed_at=landed_at or now)


def _by_health(item: Item, status: ServiceStatus, now: datetime) -> Step | None:
    watch, policy = item.verification, item.policy
    assert policy is not None
    is_degraded = status.health == Health.DEGRADED
    if is_degraded != (watch.degraded_since is not None):
        return partial(Verification.objects.filter(pk=watch.pk).update, degraded_since=now if is_degraded else None)
    if watch.degraded_since and now >= (deadline := watch.degraded_since + LONGEST_DEGRADED):
        return _fail(item, status, deadline, f"It was degraded for {duration_text(LONGEST_DEGRADED.total_seconds())}.")
    if watch.soak_from or status.health == Health.UNKNOWN:
        return None
    if status.health == Health.HEALTHY:
        return partial(looks.begin_soak, item, now)
    if status.health == Health.STOPPED:
        return partial(conclude, item, Verdict.INCONCLUSIVE, "It is scaled to zero, so there are no pods to watch.")
    if policy.ready_within and now >= (deadline := watch.landed_at + timedelta(seconds=policy.ready_within)):
        return _fail(item, status, deadline, f"The pods were not ready within {duration_text(policy.ready_within)}.")
    return None


def _fail(item: Item, status: ServiceStatus, deadline: datetime, reason: str) -> Step | None:
    """Only by a check made after the deadline: the last one may be from before an outage of Modelward's own."""
    if status.checked_at and status.checked_at >= deadline:
        return partial(conclude, item, Verdict.FAILED, f"{reason} {status.health_reason}")
    soon = timezone.now() + timedelta(seconds=20)
    if status.check_due_at and status.check_due_at <= soon:
        return None
    return partial(ServiceStatus.objects.filter(pk=status.pk).update, check_due_at=timezone.now())
