"""Keeping one slow cluster from filling a worker's pool."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager


class Slots:
    """At most `size` tasks of one process work on one cluster. The others leave at once: the work stays due."""

    def __init__(self, size: int) -> None:
        self.size = size
        self._of_cluster: dict[int, threading.Semaphore] = {}

    @contextmanager
    def take(self, cluster_id: int) -> Iterator[bool]:
        slots = self._of_cluster.setdefault(cluster_id, threading.Semaphore(self.size))
        taken = slots.acquire(blocking=False)
        try:
            yield taken
        finally:
            if taken:
                slots.release()
