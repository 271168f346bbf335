"""A worker's answers to liveness and readiness probes."""

import json
import socket
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any

import waitress
from celery import signals
from django.db import DatabaseError, connection

from apps.drift.leases import live_workers
from controlplane.celery import app
from controlplane.worker import Rounds

STUCK_SECONDS = 120
_LOOK_SECONDS = 5


class WorkerProbe:
    """Liveness fails only for what a restart can cure, so an outage of the database or the broker leaves it alone."""

    def __init__(self, name: str, rounds: Rounds) -> None:
        self._name, self._rounds = name, rounds
        self._kept_up_at = time.monotonic()

    def serve(self, listener: socket.socket) -> None:
        signals.task_prerun.connect(self._note_keeping_up, weak=False)
        server = waitress.create_server(self._answer, sockets=[listener], threads=2, asyncore_use_poll=True)
        for job in (server.run, self._watch_queue):
            threading.Thread(target=job, name="probe", daemon=True).start()

    def why_not_alive(self) -> str:
        if self._rounds.seconds_stuck > STUCK_SECONDS:
            return "Its rounds are stuck."
        if time.monotonic() - self._kept_up_at > STUCK_SECONDS:
            return "Messages are waiting, and it takes none."
        return ""

    def why_not_ready(self) -> str:
        try:
            return "" if live_workers().filter(name=self._name).exists() else "It has not reported to the database."
        except DatabaseError:
            return "The database does not answer."
        finally:
            connection.close()

    def _answer(self, environ: dict[str, Any], start_response: Callable[..., object]) -> Iterable[bytes]:
        check = {"/healthz": self.why_not_alive, "/readyz": self.why_not_ready}.get(environ["PATH_INFO"])
        problem = check() if check else "Ask for /healthz or /readyz."
        status = "404 Not Found" if not check else "503 Service Unavailable" if problem else "200 OK"
        start_response(status, [("Content-Type", "application/json")])
        return [json.dumps({"status": "unavailable", "detail": problem} if problem else {"status": "ok"}).encode()]

    def _note_keeping_up(self, **_: object) -> None:
        self._kept_up_at = time.monotonic()

    def _watch_queue(self) -> None:
        """Celery can stay alive and stop consuming, after it has lost its connection at a bad moment."""
        while True:
            if not _messages_waiting():
                self._note_keeping_up()
            time.sleep(_LOOK_SECONDS)


def _messages_waiting() -> int:
    broker: Any
    # An empty queue does not exist in Redis, so that raises too.
    with app.connection_for_read() as broker, suppress(*broker.connection_errors, *broker.channel_errors):
        return int(broker.channel().queue_declare(app.conf.task_default_queue, passive=True).message_count)
    return 0
