"""The task that applies what is due in one cluster."""

from apps.delivery.batches import BATCH, deliver_batch, due_in
from controlplane.celery import app, enqueue
from controlplane.slots import Slots

_slots = Slots(4)


@app.task(name="delivery.deliver")
def deliver(cluster_id: int) -> None:
    with _slots.take(cluster_id) as taken:
        while taken and deliver_batch(cluster_id):
            pass


def wake(cluster_id: int, services: int) -> None:
    for _ in range(min(_slots.size, -(-services // BATCH))):
        enqueue(deliver, cluster_id)


def sweep(cluster_id: int) -> None:
    wake(cluster_id, due_in(cluster_id).count())
