"""One term as the leader: the watches, and the workers that look at whatever those touch."""

import logging
import threading
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial

from controlplane.clients.kubernetes import ClusterError, KubeClient
from controlplane.clients.kubernetes.stream import Stream, Watched
from controlplane.domain.backoff import backoff
from controlplane.domain.json_types import JsonObject
from controlplane.domain.rendering import SERVICE_LABEL
from controlplane.domain.spec.document import SERVICE_KIND
from controlplane.operator.agenda import Address, Agenda
from controlplane.operator.family import Memory
from controlplane.operator.reconciler import Reconciliation, Result
from controlplane.operator.settings import Settings

logger = logging.getLogger(__name__)

_WORKERS = 4
_DEBOUNCE_SECONDS = 0.1
_POLL_SECONDS = 5
_RESYNC_SECONDS = 300
_CALM_SECONDS = 120


class _TermIsOver(Exception):
    pass


@dataclass
class _Tracked:
    uid: str
    memory: Memory = field(default_factory=Memory)
    failures: int = 0
    repairs: int = 0
    repaired_at: float = 0


class Controller:
    def __init__(self, client: KubeClient, settings: Settings, is_leader: Callable[[], bool]) -> None:
        self._client, self._settings, self._is_leader = client, settings, is_leader
        self._agenda = Agenda()
        self._tracked: dict[Address, _Tracked] = {}
        self._streams: dict[Watched, Stream] = {}
        self._streams_lock = threading.Lock()
        self._is_stopped = False
        self._workers = [threading.Thread(target=self._work, name="reconcile", daemon=True) for _ in range(_WORKERS)]

    def start(self) -> None:
        for namespace in self._settings.namespaces:
            self._open(Watched(SERVICE_KIND, namespace, ""), self._note_resource, partial(self._list, namespace))
        for worker in self._workers:
            worker.start()

    def stop(self, seconds: float) -> bool:
        """No write begins after this. Returns whether those under way have ended in the time given."""
        with self._streams_lock:
            self._is_stopped = True
            for stream in self._streams.values():
                stream.stop()
        self._agenda.close()
        deadline = time.monotonic() + seconds
        for worker in self._workers:
            worker.join(max(0, deadline - time.monotonic()))
        return not any(worker.is_alive() for worker in self._workers)

    @property
    def is_blind(self) -> bool:
        """Whether the watch of the resources has ended for want of rights."""
        with self._streams_lock:
            return any(stream.is_forbidden for watched, stream in self._streams.items() if watched.kind == SERVICE_KIND)

    def _open(self, watched: Watched, on_event: Callable[[JsonObject], None], on_gap: Callable[[], None]) -> None:
        with self._streams_lock:
            stream = self._streams.get(watched)
            if not self._is_stopped and (stream is None or stream.is_forbidden):
                self._streams[watched] = Stream(self._client, watched, on_event, on_gap, seconds=60)
                self._streams[watched].start()

    def _watch_children(self, namespace: str, kinds: Iterable[str]) -> None:
        """Only kinds in use are watched, since the others may not even be installed."""
        scope = None if None in self._settings.namespaces else namespace
        for kind in {"Pod", *kinds}:
            self._open(Watched(kind, scope, SERVICE_LABEL), self._note_child, partial(self._note_gap, scope))

    def _list(self, namespace: str | None) -> None:
        for resource in self._client.find(SERVICE_KIND, namespace):
            self._note_resource(resource)
        self._note_gap(namespace)

    def _note_gap(self, namespace: str | None) -> None:
        for address in list(self._tracked):
            if namespace in (None, address[0]):
                self._agenda.add(address, _DEBOUNCE_SECONDS)

    def _note_resource(self, resource: JsonObject) -> None:
        self._agenda.add((resource["metadata"]["namespace"], resource["metadata"]["name"]), _DEBOUNCE_SECONDS)

    def _note_child(self, child: JsonObject) -> None:
        address = child["metadata"]["namespace"], child["metadata"].get("labels", {}).get(SERVICE_LABEL, "")
        if address in self._tracked:
            self._agenda.add(address, _DEBOUNCE_SECONDS)

    def _work(self) -> None:
        while address := self._agenda.take():
            rest = 0.0
            try:
                rest = self._look_at(address)
            except _TermIsOver:
                self._agenda.add(address, _POLL_SECONDS)
            except ClusterError as error:
                is_race = error.http_status == 409
                level = logging.DEBUG if is_race else logging.WARNING
                logger.log(level, "A look failed. resource=%s/%s cause=%s", *address, error.detail)
                self._agenda.add(address, _DEBOUNCE_SECONDS if is_race else self._retry_seconds(address))
            except Exception:
                logger.exception("A look failed unexpectedly. resource=%s/%s", *address)
                self._agenda.add(address, self._retry_seconds(address))
            finally:
                self._agenda.finish(address, rest)

    def _look_at(self, address: Address) -> float:
        """Plans the next look, and returns how long not even an event may bring it on."""
        resource = self._client.get(SERVICE_KIND, *address)
        # The garbage collector removes the children of one that is deleted, and nothing may bring them back.
        if resource is None or "deletionTimestamp" in resource["metadata"]:
            self._tracked.pop(address, None)
            return 0
        tracked = self._tracked.get(address)
        if tracked is None or tracked.uid != resource["metadata"]["uid"]:
            tracked = self._tracked[address] = _Tracked(resource["metadata"]["uid"])
        watch = partial(self._watch_children, address[0])
        look = Reconciliation(self._client, self._settings, resource, before_write=self._require_term, watch=watch)
        result = look.run(tracked.memory)
        if result.is_synced:
            tracked.failures = 0
            self._agenda.add(address, _POLL_SECONDS if result.is_in_motion else _RESYNC_SECONDS)
        else:
            self._agenda.add(address, self._retry_seconds(address))
        return _rest_after(result, tracked)

    def _retry_seconds(self, address: Address) -> float:
        if (tracked := self._tracked.get(address)) is None:
            return _POLL_SECONDS
        tracked.failures += 1
        return backoff(tracked.failures, first=1, factor=2, longest=30).total_seconds()

    def _require_term(self) -> None:
        if self._is_stopped or not self._is_leader():
            raise _TermIsOver


def _rest_after(result: Result, tracked: _Tracked) -> float:
    """Repairs in quick succession are a fight with another controller, which must not flood the API server."""
    if not result.has_repaired:
        return 0
    now = time.monotonic()
    tracked.repairs = tracked.repairs + 1 if now - tracked.repaired_at < _CALM_SECONDS else 1
    tracked.repaired_at = now
    return backoff(tracked.repairs, first=0.1, factor=2, longest=30).total_seconds()
