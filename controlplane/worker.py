"""The Celery worker, with the threads that run beside its pool."""

import logging
import os
import socket
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import django
from celery import bootsteps
from django.db import close_old_connections, connection

from controlplane import memory
from controlplane.celery import app
from controlplane.outages import DATABASE_OUTAGES, note_outage

logger = logging.getLogger(__name__)

_STOP_SECONDS = 5


class Rounds:
    """Keeps this worker's cluster leases and watchers, and runs the sweeps that belong to no one cluster."""

    def __init__(self, holder: str) -> None:
        self._holder = holder
        self._stopping = threading.Event()
        self._threads: list[threading.Thread] = []
        self._turned_at: dict[int, float] = {}

    @property
    def seconds_stuck(self) -> float:
        """How long ago the slowest thread began its round."""
        return time.monotonic() - min(list(self._turned_at.values()), default=time.monotonic())

    def start(self) -> None:
        # Imported late: Celery loads this module before Django is set up.
        from apps.drift.leases import Watchers
        from apps.metrics import tasks as metrics
        from apps.notifications import tasks as notifications
        from apps.operations import tasks as operations
        from apps.operations.restores import noticing
        from apps.releases import tasks as releases

        # Before the first task is taken: a restored database must not act on what it holds.
        noticing.check()
        connection.close()
        watchers = Watchers(self._holder)
        # The leases have a thread of their own, so that a slow sweep cannot cost them.
        for jobs, seconds, finish in [
            ([watchers.adjust], 1, watchers.stop),
            ([releases.sweep, notifications.sweep], 1, None),
            ([operations.sweep, metrics.sweep, operations.Retention().sweep], 2, None),
            ([memory.give_back], 30, None),
        ]:
            rounds = partial(self._repeat, jobs, seconds, finish)
            self._threads.append(threading.Thread(target=rounds, name="rounds", daemon=True))
            self._threads[-1].start()

    def stop(self) -> None:
        self._stopping.set()
        for thread in self._threads:
            thread.join(_STOP_SECONDS)

    def _repeat(self, jobs: list[Callable[[], None]], seconds: int, finish: Callable[[], None] | None) -> None:
        while not self._stopping.is_set():
            self._turned_at[threading.get_ident()] = time.monotonic()
            for job in jobs:
                try:
                    job()
                except DATABASE_OUTAGES as cause:
                    note_outage(cause)
                    close_old_connections()
                except Exception:
                    logger.exception("A round failed; the next one tries again. job=%s", job.__module__)
                    close_old_connections()
            self._stopping.wait(seconds)
        if finish:
            finish()
        connection.close()


class _RoundsStep(bootsteps.StartStopStep):
    requires = ("celery.worker.components:Pool",)

    def __init__(self, parent: Any, holder: str = "", **options: Any) -> None:
        super().__init__(parent, **options)
        parent.rounds = self._rounds = Rounds(holder or own_name())

    def create(self, parent: Any) -> Rounds:  # type: ignore[override]
        return self._rounds


app.steps["worker"].add(_RoundsStep)


def own_name() -> str:
    return f"{socket.gethostname()}:{os.getpid()}"[-100:]


def new_worker(holder: str) -> Any:
    return app.WorkController(holder=holder, without_heartbeat=True, without_mingle=True, without_gossip=True)


@contextmanager
def embedded_worker(holder: str) -> Iterator[None]:
    """A worker inside this process. With the same `holder`, the next start need not wait for this one's leases."""
    django.setup()
    worker = new_worker(holder)
    ready = threading.Event()
    worker.consumer.init_callback = lambda consumer: ready.set()
    threading.Thread(target=worker.start, name="celery", daemon=True).start()
    try:
        ready.wait(_STOP_SECONDS)
        yield
    finally:
        # A running task holds up the stop. Its work stays due in the database, so it may be left behind.
        stopper = threading.Thread(target=worker.stop, daemon=True)
        stopper.start()
        stopper.join(_STOP_SECONDS)
