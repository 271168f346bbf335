"""The thread that looks after one cluster: it gives its probe, its watches and its sweeps their turns."""

import logging
import threading
import time

from django.db import close_old_connections, connection

from apps.delivery import tasks as delivery_tasks
from apps.drift import tasks as drift_tasks
from apps.drift.events import Events
from apps.drift.reachability import Prober
from apps.drift.watches import Watches

logger = logging.getLogger(__name__)

_SWEEP_SECONDS = 1
_STEP_SECONDS = 0.1


class ClusterWatcher(threading.Thread):
    def __init__(self, cluster_id: int) -> None:
        super().__init__(name=f"cluster-{cluster_id}", daemon=True)
        self._cluster_id = cluster_id
        self._stopping = threading.Event()
        self._prober, self._events = Prober(cluster_id), Events(cluster_id)
        self._watches = Watches(cluster_id, self._events)
        self._next_sweep = 0.0

    def stop(self) -> None:
        self._stopping.set()

    def run(self) -> None:
        while not self._stopping.wait(_STEP_SECONDS):
            try:
                self._step()
            except Exception:
                logger.exception("Watching a cluster failed; it starts over. cluster=%s", self._cluster_id)
                # New watches report a gap, which makes up for whatever this step dropped.
                self._watches.use(None)
                close_old_connections()
                self._stopping.wait(_SWEEP_SECONDS)
        self._watches.use(None)
        connection.close()

    def _step(self) -> None:
        self._prober.probe_if_due()
        self._watches.use(self._prober.client)
        self._watches.narrow_forbidden()
        if self._events.mark_touched(self._watches.open):
            self._watches.note_life()
            drift_tasks.sweep(self._cluster_id)
        if time.monotonic() >= self._next_sweep:
            self._next_sweep = time.monotonic() + _SWEEP_SECONDS
            self._watches.follow_inventory()
            delivery_tasks.sweep(self._cluster_id)
            drift_tasks.sweep(self._cluster_id)
