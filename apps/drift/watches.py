"""Which watches one cluster needs, and keeping just those open."""

import time
from collections.abc import Collection
from functools import partial

from django.db.models import Max, Sum

from apps.configs.models import Service
from apps.delivery.models import InventoryEntry
from apps.drift.events import Events
from controlplane.clients.kubernetes import KubeClient
from controlplane.clients.kubernetes.stream import Stream, Watched
from controlplane.domain.importing.watching import ImportedWorkloads
from controlplane.domain.json_types import JsonObject
from controlplane.domain.ownership import passes_metadata_on
from controlplane.domain.rendering import SERVICE_LABEL, Workload

_LIVELY_SECONDS = 5
_CALM_SECONDS = 30
_CAUSED = ("ReplicaSet", "Pod")


class Watches:
    """One for each kind in use, or, where rights are by namespace, one for each namespace that uses it."""

    def __init__(self, cluster_id: int, events: Events) -> None:
        self._cluster_id, self._events = cluster_id, events
        self._client: KubeClient | None = None
        self._streams: dict[Watched, Stream] = {}
        self._namespaced_kinds: set[str] = set()
        self._lively_until = self._next_choice = 0.0
        self._newest_entry: object = None
        self._imported = ImportedWorkloads()
        self._imported_as_of: object = None

    @property
    def open(self) -> Collection[Watched]:
        return self._streams.keys()

    def use(self, client: KubeClient | None) -> None:
        """New credentials, or a cluster that is back, may come with other rights: every watch starts afresh."""
        if client is not self._client:
            for stream in self._streams.values():
                stream.stop()
            self._client, self._streams, self._namespaced_kinds = client, {}, set()
            self._choose()

    def narrow_forbidden(self) -> None:
        if forbidden := {watched.kind for watched, stream in self._streams.items() if stream.is_forbidden}:
            self._namespaced_kinds |= forbidden
            self._choose()

    def note_life(self) -> None:
        self._lively_until = time.monotonic() + _LIVELY_SECONDS

    def follow_inventory(self) -> None:
        """Choosing reads the whole inventory, so where nothing happens it is done seldom."""
        newest = InventoryEntry.objects.aggregate(Max("pk"))
        if newest != self._newest_entry:
            self._newest_entry = newest
            self.note_life()
        if time.monotonic() < self._lively_until or time.monotonic() >= self._next_choice:
            self._choose()

    def _choose(self) -> None:
        if self._client is None:
            return
        self._load_imported()
        wanted = self._wanted()
        for watched in self._streams.keys() - wanted:
            self._streams.pop(watched).stop()
        for watched in wanted - self._streams.keys():
            on_event, on_gap = partial(self._note_event, watched), partial(self._events.note_gap, watched)
            self._streams[watched] = Stream(self._client, watched, on_event, on_gap)
            self._streams[watched].start()
        self._next_choice = time.monotonic() + _CALM_SECONDS

    def _wanted(self) -> set[Watched]:
        inventory = InventoryEntry.objects.filter(namespace__cluster=self._cluster_id)
        in_use = set(inventory.values_list("kind", "namespace__name").distinct())
        own = {
            Watched(
                kind,
                namespace if kind in self._namespaced_kinds else None,
                "" if passes_metadata_on(kind) else SERVICE_LABEL,
            )
            for kind, namespace in in_use | {(kind, namespace) for kind in _CAUSED for _, namespace in in_use}
        }
        return own | {Watched("Pod", namespace, labels) for namespace, labels in self._imported.pod_selectors()}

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
        self._events.note_event(watched, body, self._imported)
