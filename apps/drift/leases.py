"""Sharing clusters between workers: each is watched by the one that holds its lease."""

from datetime import timedelta

from django.db.models import Q
from django.utils import timezone

from apps.clusters.models import Cluster
from apps.drift.models import WatchLease
from apps.drift.watcher import ClusterWatcher

_LEASE = timedelta(seconds=15)
_STOP_SECONDS = 2


class Watchers:
    def __init__(self, holder: str) -> None:
        self._holder = holder
        self._running: dict[int, ClusterWatcher] = {}

    def adjust(self) -> None:
        """Call it every few seconds."""
        held = self._take_leases()
        for cluster_id in self._running.keys() - held:
            self._running.pop(cluster_id).stop()
        for cluster_id in held - self._running.keys():
            self._running[cluster_id] = ClusterWatcher(cluster_id)
            self._running[cluster_id].start()

    def stop(self) -> None:
        for watcher in self._running.values():
            watcher.stop()
        for watcher in self._running.values():
            watcher.join(_STOP_SECONDS)
        WatchLease.objects.filter(holder=self._holder).delete()

    def _take_leases(self) -> set[int]:
        now = timezone.now()
        unleased = Cluster.objects.exclude(pk__in=WatchLease.objects.values("cluster"))
        leases = [WatchLease(cluster=cluster, holder=self._holder, expires_at=now + _LEASE) for cluster in unleased]
        WatchLease.objects.bulk_create(leases, ignore_conflicts=True)
        mine_or_expired = WatchLease.objects.filter(Q(holder=self._holder) | Q(expires_at__lt=now))
        mine_or_expired.update(holder=self._holder, expires_at=now + _LEASE)
        return set(WatchLease.objects.filter(holder=self._holder).values_list("cluster", flat=True))
