"""Sharing clusters between workers: each is watched by the one that holds its lease.

All times are the database's, so that workers need not agree on the clock.
"""

import time
from datetime import timedelta

from django.db.models import QuerySet
from django.db.models.functions import Now

from apps.clusters.models import Cluster
from apps.drift.models import WatchLease, Worker
from apps.drift.watcher import ClusterWatcher

LEASE = timedelta(seconds=15)
_RENEW_SECONDS = LEASE.total_seconds() / 5
_FORGET = timedelta(days=1)
_STOP_SECONDS = 2


def live_workers() -> QuerySet[Worker]:
    return Worker.objects.filter(seen_at__gt=Now() - LEASE).order_by("name")


def renew(holder: str) -> None:
    Worker.objects.bulk_create(
        [Worker(name=holder, seen_at=Now())], update_conflicts=True, unique_fields=["name"], update_fields=["seen_at"]
    )
    WatchLease.objects.filter(holder=holder).update(expires_at=Now() + LEASE)
    Worker.objects.filter(seen_at__lt=Now() - _FORGET).delete()


def take_share(holder: str) -> set[int]:
    """The clusters that `holder` should watch: it takes free ones up to an even share, and gives up any beyond it."""
    clusters = set(Cluster.objects.values_list("pk", flat=True))
    share = -(-len(clusters) // (live_workers().exclude(name=holder).count() + 1))
    holders = dict(WatchLease.objects.filter(expires_at__gt=Now()).values_list("cluster", "holder"))
    held = sorted(cluster for cluster, name in holders.items() if name == holder)
    mine = WatchLease.objects.filter(holder=holder)
    if len(held) > share:
        mine.filter(cluster__in=held[share:]).delete()
    elif free := sorted(clusters - holders.keys())[: share - len(held)]:
        lease = {"holder": holder, "expires_at": Now() + LEASE}
        # Another worker may want the same ones. Each statement lets only one of them win.
        WatchLease.objects.bulk_create([WatchLease(cluster_id=each, **lease) for each in free], ignore_conflicts=True)
        WatchLease.objects.filter(cluster__in=free, expires_at__lte=Now()).update(**lease)
    else:
        return set(held)
    return set(mine.values_list("cluster", flat=True))


def resign(holder: str) -> None:
    """Lets the others take over at once."""
    Worker.objects.filter(name=holder).delete()
    WatchLease.objects.filter(holder=holder).delete()


class Watchers:
    """One worker's watcher threads, one for each lease that it holds."""

    def __init__(self, holder: str) -> None:
        self._holder = holder
        self._running: dict[int, ClusterWatcher] = {}
        self._next_renewal = 0.0

    def adjust(self) -> None:
        """Call it every second or so."""
        if time.monotonic() >= self._next_renewal:
            renew(self._holder)
            self._next_renewal = time.monotonic() + _RENEW_SECONDS
        held = take_share(self._holder)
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
        resign(self._holder)
