"""Comparing held services with their clusters again and again, and letting those go on that match."""

from dataclasses import asdict
from datetime import timedelta
from itertools import groupby

from django.db.models import F, Q, QuerySet
from django.utils import timezone

from apps.audit.actions import WORKER, record
from apps.changes.models import Item, State
from apps.clusters.connections import client_for, installation_id
from apps.configs.locking import workflow_lock
from apps.configs.models import Service, ServiceStatus, Sync
from apps.delivery.actions import HELD, request_delivery
from apps.delivery.models import Delivery
from apps.operations.models import Census, Hold
from apps.operations.restores.comparing import Comparison, compare, marked_objects
from controlplane.clients.kubernetes import ClusterError, ClusterUnreachable
from controlplane.domain.ownership import Owner

_BATCH = 50
_AGAIN = timedelta(seconds=30)


def due_holds() -> QuerySet[Hold]:
    is_due = Q(due_at__lte=timezone.now()) | ~Q(generation=F("service__generation"))
    return Hold.objects.filter(is_due, service__namespace__cluster__reachable=True)


def due_censuses() -> QuerySet[Census]:
    return Census.objects.filter(due_at__lte=timezone.now(), cluster__reachable=True)


def compare_batch(cluster_id: int) -> bool:
    """Whether there may be more to do at once."""
    with workflow_lock():
        due = due_holds().filter(service__namespace__cluster=cluster_id).order_by("service__namespace_id")
        services = list(
            Service.objects.filter(pk__in=list(due.values_list("pk", flat=True)[:_BATCH]))
            .select_related("namespace__cluster", "namespace__team", "target_revision__rendering")
            .prefetch_related("inventory")
            .order_by("namespace_id")
        )
        # A finding about an earlier target is nothing to decide on.
        outdated = Hold.objects.filter(service__in=services).exclude(generation=F("service__generation"))
        outdated.update(finding=Hold.Finding.UNCHECKED, differences=[])
        # Putting it off is the claim.
        for service in services:
            Hold.objects.filter(service=service).update(due_at=timezone.now() + _AGAIN, generation=service.generation)
    installation = installation_id()
    for namespace, members in groupby(services, key=lambda service: service.namespace):
        marked = None
        for service in members:
            try:
                client = client_for(namespace.cluster)
                marked = marked_objects(client, namespace.name, installation) if marked is None else marked
                own = marked.get(service.name, {})
                _store(service, compare(client, service, Owner(installation, service.name), own))
            except ClusterUnreachable:
                return False
            except ClusterError as error:
                # An object that changed while it was read needs only another look.
                again = {"due_at": timezone.now()} if error.http_status in (404, 409) else {"problem": error.detail}
                Hold.objects.filter(service=service).update(**again)
    return len(services) == _BATCH


def take_census(cluster_id: int) -> None:
    if not due_censuses().filter(cluster=cluster_id).update(due_at=timezone.now() + _AGAIN):
        return
    census, installation, unknown = Census.objects.get(cluster=cluster_id), installation_id(), []
    try:
        for namespace in census.cluster.namespaces.all():
            running = marked_objects(client_for(census.cluster), namespace.name, installation)
            known = namespace.services.filter(deleted_at=None).values_list("name", flat=True)
            unknown += [[namespace.name, name] for name in sorted(running.keys() - set(known))]
    except ClusterError:
        return
    Census.objects.filter(cluster=cluster_id).update(due_at=None, unknown=unknown)


def lift(service: Service) -> None:
    """Call it under the workflow lock."""
    Hold.objects.filter(service=service).delete()
    Delivery.objects.filter(service=service).update(held=False)
    Item.objects.filter(service=service, waiting_for=HELD).update(waiting_for="")
    ServiceStatus.objects.filter(service=service).update(check_due_at=timezone.now())
    if service.generation != service.applied_generation:
        request_delivery([service])


def _store(service: Service, comparison: Comparison) -> None:
    with workflow_lock():
        hold = Hold.objects.filter(service=service, service__generation=service.generation)
        if not hold.exists():
            return
        if comparison.stamp > service.generation:
            _raise_generation(service, comparison.stamp)
        if comparison.finding is None:
            lift(service)
            record(WORKER, "restore.matched", service, team=service.namespace.team)
            return
        Item.objects.filter(service=service, state=State.APPLYING).update(waiting_for=HELD)
        ServiceStatus.objects.filter(service=service, sync=Sync.APPLYING).update(sync_reason=HELD)
        Hold.objects.filter(service=service).update(
            finding=comparison.finding,
            differences=[asdict(each) for each in comparison.differences],
            problem="",
            generation=service.generation,
        )


def _raise_generation(service: Service, stamp: int) -> None:
    """The hold protects the cluster now. Once it is lifted, the stamps must not stop every write."""
    Item.objects.filter(service=service, generation=service.generation).update(generation=stamp)
    if service.applied_generation == service.generation:
        service.applied_generation = stamp
    service.generation = stamp
    service.save(update_fields=["generation", "applied_generation"])
