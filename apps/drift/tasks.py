"""The task that checks what is due in one cluster."""

from apps.drift.checks import check_batch, due_in
from controlplane.celery import app, enqueue
from controlplane.slots import Slots

_slots = Slots(2)


@app.task(name="drift.check")
def check(cluster_id: int) -> None:
    with _slots.take(cluster_id) as taken:
        while taken and check_batch(cluster_id):
            pass


def sweep(cluster_id: int) -> None:
    if due_in(cluster_id).exists():
        enqueue(check, cluster_id)
