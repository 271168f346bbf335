"""The work that is due, and how long it has waited."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.db.models import Count, Min, Q, QuerySet

from apps.changes.models import PlanJob
from apps.configs.models import ServiceStatus
from apps.delivery.models import Delivery
from apps.notifications import models as notifications


@dataclass(frozen=True)
class Queue:
    name: str
    length: int
    oldest_due_at: datetime | None


def backlog(now: datetime) -> list[Queue]:
    """Only what a worker could do now: work for an unreachable or paused cluster says nothing about workers."""

    def queue(name: str, rows: QuerySet[Any], due_at: str = "due_at") -> Queue:
        due = rows.filter(**{f"{due_at}__lte": now})
        return Queue(name, **due.aggregate(length=Count("pk"), oldest_due_at=Min(due_at)))

    reachable = Q(service__namespace__cluster__reachable=True)
    deliveries = Delivery.objects.filter(reachable, held=False, service__namespace__cluster__writes_paused=False)
    return [
        queue("deliveries", deliveries),
        queue("checks", ServiceStatus.objects.filter(reachable, service__deleted_at=None), "check_due_at"),
        queue("plans", PlanJob.objects.all()),
        queue("notifications", notifications.Delivery.objects.filter(state=notifications.State.PENDING)),
    ]
