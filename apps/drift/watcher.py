"""The thread that looks after one cluster: its watches, whether it answers, and the sweep for its lost messages."""

import logging
import queue
import threading
import time
from collections import defaultdict
from dataclasses import dataclass
from functools import partial

from django.db import close_old_connections, connection
from django.db.models import Max, Q, Sum

from apps.clusters.connections import client_for
from apps.clusters.models import Cluster
from apps.configs.models import Service
from apps.delivery import tasks as delivery_tasks
from apps.delivery.models import InventoryEntry
from apps.drift import tasks as drift_tasks
from apps.drift.checks import mark_due
from apps.drift.reachability import note_answer, note_silence
from controlplane.clients.kubernetes import ClusterError, KubeClient
from controlplane.clients.kubernetes.stream import Stream, Watched
from controlplane.domain.importing.watching import ImportedWorkloads
from controlplane.domain.json_types import JsonObject
from controlplane.domain.ownership import passes_metadata_on
from controlplane.domain.rendering import SERVICE_LABEL, Workload

logger = logging.getLogger(__name__)

_DEBOUNCE_SECONDS = 0.1
# The first event is acted on at once. Those that follow it are gathered, since a rollout brings thousands.
_GATHER_SECONDS = 0.25
_SWEEP_SECONDS = 1
_PROBE_SECONDS = 5
_PROBE_AGAIN_SECONDS = 1
_FAILED_PROBES = 2
_LIVELY_SECONDS = 5
_CALM_SECONDS = 30
_CAUSED = ("ReplicaSet", "Pod")


@dataclass(frozen=True)
class _News:
    """An event that touches some services, or with no `version` a gap, which touches all that the watch covers."""

    watched: Watched
    namespace: str | None
    services: frozenset[str] = frozenset()
    version: str = ""


class ClusterWatcher(threading.Thread):
    def __init__(self, cluster_id: int) -> None:
        super().__init__(name=f"cluster-{cluster_id}", daemon=True)
        self._cluster_id = cluster_id
        self._stopping = threading.Event()
        self._news: queue.SimpleQueue[_News] = queue.SimpleQueue()
        self._versions: dict[Watched, str] = {}
        self._client: KubeClient | None = None
        self._streams: dict[Watched, Stream] = {}
        self._namespaced_kinds: set[str] = set()
        self._next_probe = self._next_sweep = self._next_marking = self._next_adjustment = self._lively_until = 0.0
        self._newest_entry: object = None
        self._failed_probes = 0
        self._imported = ImportedWorkloads()
        self._imported_as_of: object = None

    def stop(self) -> None:
        self._stopping.set()

    def run(self) -> None:
        while not self._stopping.wait(_DEBOUNCE_SECONDS):
            try:
                self._step()
            except Exception:
                logger.exception("Watching a cluster failed; it starts over. cluster=%s", self._cluster_id)
                # New watches report a gap, which makes up for whatever this step dropped.
                self._use(None)
                close_old_connections()
                self._stopping.wait(_SWEEP_SECONDS)
        self._use(None)
        connection.close()

    def _step(self) -> None:
        if time.monotonic() >= self._next_probe:
            self._probe()
        if time.monotonic() >= self._next_marking and self._mark_touched():
            drift_tasks.sweep(self._cluster_id)
            self._next_marking = time.monotonic() + _GATHER_SECONDS
        if time.monotonic() >= self._next_sweep:
            self._next_sweep = time.monotonic() + _SWEEP_SECONDS
            if self._streams_may_differ():
                self._adjust_streams()
            delivery_tasks.sweep(self._cluster_id)
            drift_tasks.sweep(self._cluster_id)

    def _probe(self) -> None:
        cluster = Cluster.objects.filter(pk=self._cluster_id).first()
        if cluster is None:
            return self.stop()
        try:
            client = client_for(cluster)
            client.probe()
        except ClusterError as error:
            self._failed_probes += 1
            if self._failed_probes >= _FAILED_PROBES:
                note_silence(cluster, error.detail)
                self._use(None)
        else:
            self._failed_probes = 0
            note_answer(cluster)
            self._use(client)
        self._next_probe = time.monotonic() + (_PROBE_AGAIN_SECONDS if self._failed_probes else _PROBE_SECONDS)
        return None

    def _use(self, client: KubeClient | None) -> None:
        """New credentials, or a cluster that is back, may come with other rights: every watch starts afresh."""
        if client is not self._client:
            for stream in self._streams.values():
                stream.stop()
            self._client, self._streams, self._namespaced_kinds = client, {}, set()
            self._note_life()

    def _note_life(self) -> None:
        self._lively_until = time.monotonic() + _LIVELY_SECONDS

    def _streams_may_differ(self) -> bool:
        """Working them out reads the whole inventory, so where nothing happens it is done seldom."""
        newest = InventoryEntry.objects.aggregate(Max("pk"))
        if newest != self._newest_entry or any(stream.is_forbidden for stream in self._streams.values()):
            self._newest_entry = newest
            self._note_life()
        if time.monotonic() < self._lively_until or time.monotonic() >= self._next_adjustment:
            self._next_adjustment = time.monotonic() + _CALM_SECONDS
            return True
        return False

    def _adjust_streams(self) -> None:
        """One watch for each kind in use, or, where rights are by namespace, one for each namespace that uses it."""
        if self._client is None:
            return
        self._namespaced_kinds |= {watched.kind for watched, stream in self._streams.items() if stream.is_forbidden}
        inventory = InventoryEntry.objects.filter(namespace__cluster=self._cluster_id)
        in_use = set(inventory.values_list("kind", "namespace__name").distinct())
        wanted = {
            Watched(
                kind,
                namespace if kind in self._namespaced_kinds else None,
                "" if passes_metadata_on(kind) else SERVICE_LABEL,
            )
            for kind, namespace in in_use | {(kind, namespace) for kind in _CAUSED for _, namespace in in_use}
        }
        self._load_imported()
        wanted |= {Watched("Pod", namespace, labels) for namespace, labels in self._imported.pod_selectors()}
        for watched in self._streams.keys() - wanted:
            self._streams.pop(watched).stop()
        for watched in wanted - self._streams.keys():
            on_gap = partial(self._news.put, _News(watched, watched.namespace))
            self._streams[watched] = Stream(self._client, watched, partial(self._note_event, watched), on_gap)
            self._streams[watched].start()

    def _load_imported(self) -> None:
        """Finding them reads every spec, so it is done only after something has been applied."""
        services = Service.objects.filter(namespace__cluster=self._cluster_id)
        if (applied := services.aggregate(Sum("applied_generation"))) == self._imported_as_of:
            return
        imported = services.filter(applied_revision__rendering__effective_spec__has_key="imported")
        rows = imported.values_list("namespace__name", "name", "applied_revision__rendering__workload_facts")
        objects = imported.values_list("namespace__name", "name", "inventory__kind", "inventory__name")
        self._imported = ImportedWorkloads(
            ((namespace, name, Workload(**facts)) for namespace, name, workloads in rows for facts in workloads),
            ((namespace, service, (kind, name)) for namespace, service, kind, name in objects),
        )
        self._imported_as_of = applied

    def _note_event(self, watched: Watched, body: JsonObject) -> None:
        metadata = body["metadata"]
        names = {metadata.get("labels", {}).get(SERVICE_LABEL), *self._imported.services_of(body)}
        self._news.put(
            _News(watched, metadata["namespace"], frozenset(filter(None, names)), metadata["resourceVersion"])
        )

    def _mark_touched(self) -> bool:
        touched: dict[str | None, set[str]] = defaultdict(set)
        gaps = set()
        for _ in range(self._news.qsize()):
            news = self._news.get()
            self._versions[news.watched] = news.version
            if not news.version:
                gaps.add(news.namespace)
            elif news.services:
                touched[news.namespace] |= news.services
        if not touched and not gaps:
            return False
        which = [Q(service__namespace__name=where, service__name__in=names) for where, names in touched.items()]
        which.append(Q(service__namespace__name__in=gaps))
        # The watch of an imported workload's pods says nothing of the others.
        versions = [
            (watched.kind, watched.namespace, version)
            for watched, version in self._versions.items()
            if version and watched in self._streams and watched.labels in ("", SERVICE_LABEL)
        ]
        mark_due(self._cluster_id, Q() if None in gaps else Q(*which, _connector=Q.OR), versions)
        self._note_life()
        return True
