"""Modelward's care of itself, in a worker's time."""

import time

from django.utils import timezone

from apps.operations import counting, retention
from apps.operations.restores import holds, noticing
from controlplane.celery import app, enqueue
from controlplane.slots import Slots

_FIRST_RETENTION_SECONDS, _RETENTION_SECONDS = 60, 3600
_slots = Slots(1)


@app.task(name="operations.compare")
def compare(cluster_id: int) -> None:
    with _slots.take(cluster_id) as taken:
        while taken and holds.compare_batch(cluster_id):
            pass
        if taken:
            holds.take_census(cluster_id)


def sweep() -> None:
    noticing.check()
    noticing.open_holds()
    clusters = holds.due_holds().order_by().values_list("service__namespace__cluster", flat=True).distinct()
    for cluster_id in {*clusters, *holds.due_censuses().values_list("cluster", flat=True)}:
        enqueue(compare, cluster_id)
    counting.store()


class Retention:
    """Looks once an hour, and then removes a batch in each round until nothing is left."""

    def __init__(self) -> None:
        self._due_at = time.monotonic() + _FIRST_RETENTION_SECONDS

    def sweep(self) -> None:
        if time.monotonic() >= self._due_at:
            self._due_at = time.monotonic() + _RETENTION_SECONDS
            if retention.remove_some(timezone.now()):
                self._due_at = 0
