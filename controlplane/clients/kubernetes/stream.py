"""One watch that keeps itself going."""

import logging
import random
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass

from controlplane.clients.kubernetes.client import KubeClient
from controlplane.clients.kubernetes.errors import ClusterError
from controlplane.domain.backoff import backoff
from controlplane.domain.json_types import JsonObject

logger = logging.getLogger(__name__)
_jitter = random.Random()


@dataclass(frozen=True)
class Watched:
    kind: str
    namespace: str | None
    labels: str


class Stream(threading.Thread):
    """Reports each event, and each gap: a time in which events may have been missed, so that all must be read again.

    A watch of all namespaces ends, with `is_forbidden` set, if the rights for it are lacking.
    """

    def __init__(
        self,
        client: KubeClient,
        watched: Watched,
        on_event: Callable[[JsonObject], None],
        on_gap: Callable[[], None],
        *,
        seconds: int = 20,
    ) -> None:
        super().__init__(name=f"watch-{watched.kind}", daemon=True)
        self._client, self._watched, self._on_event, self._on_gap = client, watched, on_event, on_gap
        self._seconds = seconds
        self._stopping = threading.Event()
        self._since = ""
        self.is_forbidden = False

    def stop(self) -> None:
        """Nothing is reported after this. The thread itself ends with its connection."""
        self._stopping.set()

    def run(self) -> None:
        failures = 0
        while not self._stopping.is_set():
            started = time.monotonic()
            try:
                self._follow()
            except ClusterError as error:
                if error.http_status == 403 and self._watched.namespace is None:
                    self.is_forbidden = True
                    return
                logger.info("A watch broke. kind=%s cause=%s", self._watched.kind, error.detail)
                self._since = ""
            except Exception:
                logger.exception("A watch failed unexpectedly. kind=%s", self._watched.kind)
                self._since = ""
            # A server that ends every watch at once must not be asked again at once.
            failures = failures + 1 if time.monotonic() - started < self._seconds / 2 else 0
            if failures:
                wait = backoff(failures, first=0.25, factor=2, longest=10).total_seconds()
                self._stopping.wait(wait * _jitter.uniform(0.5, 1))

    def _follow(self) -> None:
        kind, namespace = self._watched.kind, self._watched.namespace
        if not self._since:
            self._since = self._client.latest_version(kind, namespace)
            self._on_gap()
        events = self._client.watch(
            kind, namespace, labels=self._watched.labels, since=self._since, seconds=self._seconds
        )
        for event, body in events:
            if self._stopping.is_set():
                return
            self._since = body["metadata"]["resourceVersion"]
            if event != "BOOKMARK":
                self._on_event(body)
