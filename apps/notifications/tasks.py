"""Emptying the outbox. A lane is one webhook, or the mail server: each gets one task at a time."""

import logging
from datetime import timedelta

from django.db.models import F, Min, Q, QuerySet
from django.utils import timezone

from apps.notifications.models import TEST_EVENT, Delivery, State
from apps.notifications.senders import send
from controlplane.celery import app, enqueue
from controlplane.domain.errors import Unavailable
from controlplane.domain.notices import Undelivered, retry_delay

logger = logging.getLogger(__name__)

LEASE = timedelta(minutes=2)
# So that dead receivers cannot take the threads that apply changes.
MAX_LANES = 4
BATCH = 50
LANE_REST = timedelta(seconds=10)


def _pending() -> QuerySet[Delivery]:
    return Delivery.objects.filter(state=State.PENDING)


def sweep() -> None:
    """Queues what is due. One indexed query when nothing is."""
    now = timezone.now()
    due = _pending().filter(Q(queued_until=None) | Q(queued_until__lte=now), due_at__lte=now)
    lanes = [row["webhook"] for row in due.values("webhook").annotate(since=Min("due_at")).order_by("since")]
    if not lanes:
        return
    busy = set(_pending().filter(queued_until__gt=now).values_list("webhook", flat=True))
    for lane in [lane for lane in lanes if lane not in busy][: max(0, MAX_LANES - len(busy))]:
        ids = list(due.filter(webhook=lane).order_by("due_at", "id").values_list("pk", flat=True)[:BATCH])
        if due.filter(pk__in=ids).update(queued_until=now + LEASE):
            enqueue(deliver, ids)


@app.task(name="notifications.deliver")
def deliver(ids: list[int]) -> None:
    for delivery_id in ids:
        delivery = _claim(delivery_id)
        if delivery and not _attempt(delivery):
            rest = timezone.now() + LANE_REST
            _pending().filter(webhook=delivery.webhook_id, due_at__lte=timezone.now()).update(
                due_at=rest, queued_until=None
            )
            break


def _claim(delivery_id: int) -> Delivery | None:
    """If this worker dies, the delivery falls due again when the lease ends."""
    now = timezone.now()
    row = _pending().filter(pk=delivery_id)
    claimed = row.filter(due_at__lte=now).update(
        due_at=now + LEASE, queued_until=now + LEASE, attempts=F("attempts") + 1
    )
    return row.first() if claimed else None


def _attempt(delivery: Delivery) -> bool:
    """Returns whether the lane's next delivery is worth trying now."""
    # A worker that has outslept its lease must not overwrite a later attempt's result.
    row = _pending().filter(pk=delivery.pk, attempts=delivery.attempts)
    try:
        send(delivery)
    except Unavailable as error:
        detail, permanent = error.detail, isinstance(error, Undelivered) and error.permanent
    except Exception:
        logger.exception("A notification could not be sent. delivery=%s", delivery.pk)
        detail, permanent = "Modelward failed to send this. Its log has the cause.", False
    else:
        row.update(state=State.SENT, sent_at=timezone.now(), error="")
        return True
    # Whoever pressed the test button is waiting for a verdict.
    delay = None if permanent or delivery.event == TEST_EVENT else retry_delay(delivery.attempts)
    if delay:
        row.update(error=detail, due_at=timezone.now() + delay, queued_until=None)
    else:
        row.update(error=detail, state=State.FAILED)
    return permanent
