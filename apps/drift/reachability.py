"""Probing a cluster, and noting that it answers or that it has stopped."""

import time

from django.utils import timezone

from apps.audit.actions import WORKER, record
from apps.clusters.connections import client_for
from apps.clusters.models import Cluster
from apps.configs.locking import workflow_lock
from apps.configs.models import Health, Sync
from apps.delivery.models import Delivery
from apps.drift.checks import statuses_in
from controlplane.clients.kubernetes import ClusterError, KubeClient

PROBE_SECONDS = 5.0
_PROBE_AGAIN_SECONDS = 1
_FAILURES_TO_BELIEVE = 2


class Prober:
    """`client` is the one that the cluster last answered, and None while it counts as unreachable."""

    def __init__(self, cluster_id: int) -> None:
        self.client: KubeClient | None = None
        self._cluster_id = cluster_id
        self._failures = 0
        self._next_probe = 0.0

    def probe_if_due(self) -> None:
        if time.monotonic() < self._next_probe:
            return
        # One that has just been removed took its lease along, so its watcher is about to be stopped.
        if cluster := Cluster.objects.filter(pk=self._cluster_id).first():
            self._probe(cluster)
        self._next_probe = time.monotonic() + (_PROBE_AGAIN_SECONDS if self._failures else PROBE_SECONDS)

    def _probe(self, cluster: Cluster) -> None:
        try:
            client = client_for(cluster)
            client.probe()
        except ClusterError as error:
            self._failures += 1
            if self._failures >= _FAILURES_TO_BELIEVE:
                note_silence(cluster, error.detail)
                self.client = None
        else:
            note_answer(cluster)
            self._failures, self.client = 0, client


def note_answer(cluster: Cluster) -> None:
    now = timezone.now()
    if Cluster.objects.filter(pk=cluster.pk, reachable=True).update(last_seen_at=now):
        return
    with workflow_lock():
        Cluster.objects.filter(pk=cluster.pk).update(reachable=True, last_seen_at=now, problem="")
        statuses_in(cluster.pk).update(check_due_at=now)
        # What backed off because of the outage need not wait any longer.
        Delivery.objects.filter(service__namespace__cluster=cluster, due_at__gt=now).update(due_at=now)
        record(WORKER, "cluster.reachable", cluster)


def note_silence(cluster: Cluster, cause: str) -> None:
    """Its services are neither healthy nor deleted: they are unknown."""
    seen = f"Last seen {cluster.last_seen_at:%Y-%m-%d %H:%M:%S} UTC." if cluster.last_seen_at else "It never has."
    # The cause is for admins, on the cluster: it can name an address or a command.
    reason = f"The cluster {cluster} does not answer. {seen}"
    with workflow_lock():
        Cluster.objects.filter(pk=cluster.pk).update(reachable=False, problem=cause)
        outdated = statuses_in(cluster.pk).exclude(health_reason=reason)
        outdated.update(sync=Sync.UNKNOWN, sync_reason=reason, health=Health.UNKNOWN, health_reason=reason)
        if cluster.reachable:
            record(WORKER, "cluster.unreachable", cluster, cause=cause)
