"""Noting that a cluster answers, or that it has stopped."""

from django.utils import timezone

from apps.audit.actions import WORKER, record
from apps.clusters.models import Cluster
from apps.configs.locking import workflow_lock
from apps.configs.models import Health, Sync
from apps.delivery.models import Delivery
from apps.drift.checks import statuses_in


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
