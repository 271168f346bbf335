"""A site admin's check of a cluster and its Prometheus."""

from dataclasses import dataclass

from django.utils import timezone

from apps.accounts.models import User
from apps.clusters.checking import ClusterCheck, check_cluster
from apps.clusters.models import Cluster
from apps.configs.locking import workflow_lock
from apps.delivery.models import Delivery
from apps.metrics.sources import SourceCheck, check_source


@dataclass(frozen=True)
class Findings:
    check: ClusterCheck
    prometheus: SourceCheck


def check_access(*, actor: User, cluster: Cluster, namespace: str = "") -> Findings:
    """Where the rights are complete, what was waiting for them tries again now, and not in up to five minutes."""
    check = check_cluster(actor=actor, cluster=cluster, namespace=namespace)
    complete = [each.name for each in check.namespaces if each.checked and not each.missing_rights]
    now = timezone.now()
    waiting = Delivery.objects.filter(
        service__namespace__cluster=cluster, service__namespace__name__in=complete, attempts__gt=0, due_at__gt=now
    )
    if waiting.exists():
        with workflow_lock():
            waiting.update(due_at=now)
    return Findings(check, check_source(cluster))
