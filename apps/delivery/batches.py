"""Claiming due services of one cluster under a lease, and seeing them through."""

import logging
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta

from django.db import DatabaseError, connection
from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.utils import timezone

from apps.changes.models import Item
from apps.clusters.connections import client_for, installation_id
from apps.clusters.models import Cluster, Freeze
from apps.clusters.queries import frozen_until
from apps.configs.locking import workflow_lock
from apps.configs.queries import shared_namespaces, unread_in
from apps.configs.renderings import objects_by_key
from apps.delivery.attempts import Attempt
from apps.delivery.models import Delivery, InventoryEntry
from apps.delivery.results import write_back
from controlplane import tallies
from controlplane.clients.kubernetes import ClusterUnreachable
from controlplane.clients.kubernetes.live_objects import LiveObjects
from controlplane.domain.ownership import Owner

logger = logging.getLogger(__name__)

BATCH = 40
# Short, so that a killed worker's services move on soon. The stamps on the objects make an overlap harmless.
LEASE = timedelta(seconds=20)


def unclaimed(path: str = "") -> Q:
    """No worker holds the delivery. `path` leads to it from another model, and ends in two underscores."""
    return Q(**{f"{path}lease_expires_at": None}) | Q(**{f"{path}lease_expires_at__lt": timezone.now()})


def due_in(cluster_id: int) -> QuerySet[Delivery]:
    return Delivery.objects.filter(
        unclaimed(),
        due_at__lte=timezone.now(),
        held=False,
        service__namespace__cluster=cluster_id,
        service__namespace__cluster__reachable=True,
        service__namespace__cluster__writes_paused=False,
    )


def backlog_in(cluster_id: int) -> QuerySet[Delivery]:
    """What is due beyond one batch."""
    return due_in(cluster_id)[BATCH:]


def deliver_batch(cluster_id: int) -> bool:
    """Whether there may be more to do at once."""
    lease = uuid.uuid4().hex
    attempts = claim(cluster_id, lease)
    if not attempts:
        return False
    with _heartbeat(lease):
        answered = run(attempts, lease)
    write_back(attempts, lease)
    return answered


@contextmanager
def _heartbeat(lease: str) -> Iterator[None]:
    """One call to a slow cluster can outlast the lease, which should run out only when this process has stopped."""
    done = threading.Event()

    def beat() -> None:
        while not done.wait(LEASE.total_seconds() / 4):
            with suppress(DatabaseError), workflow_lock():
                Delivery.objects.filter(lease=lease).update(lease_expires_at=timezone.now() + LEASE)
            connection.close()

    threading.Thread(target=beat, name="delivery-lease", daemon=True).start()
    try:
        yield
    finally:
        done.set()


def claim(cluster_id: int, lease: str) -> list[Attempt]:
    if not due_in(cluster_id).exists():
        return []
    with workflow_lock():
        ids = list(due_in(cluster_id).order_by("due_at", "pk").values_list("pk", flat=True)[:BATCH])
        Delivery.objects.filter(pk__in=ids).update(lease=lease, lease_expires_at=timezone.now() + LEASE)
        deliveries = list(_with_targets(ids))
        entries = [
            InventoryEntry(service=each.service, namespace=each.service.namespace, kind=kind, name=name)
            for each in deliveries
            for kind, name in objects_by_key(each.service.target)
        ]
        InventoryEntry.objects.bulk_create(entries, ignore_conflicts=True)
        installation = installation_id()
        attempts = {each.pk: Attempt(each, Owner(installation, each.service.name)) for each in deliveries}
        for entry in InventoryEntry.objects.filter(service__in=ids):
            attempts[entry.service_id].inventory[entry.kind, entry.name] = entry
        imports = Item.objects.filter(
            service__in=ids, service__applied_revision=None, generation=F("service__generation")
        )
        for service_id, takes_over in imports.values_list("service", "takes_over"):
            attempts[service_id].takes_over = takes_over
    return list(attempts.values())


def _with_targets(ids: list[int]) -> QuerySet[Delivery]:
    renderings = [f"service__{side}_revision__rendering" for side in ("target", "applied")]
    rows = Delivery.objects.filter(pk__in=ids).select_related(*renderings).defer(*unread_in(*renderings))
    return rows.prefetch_related(shared_namespaces("service__namespace"))


def run(attempts: list[Attempt], lease: str) -> bool:
    """Whether the cluster answered throughout. What is not reached stays due."""
    cluster = attempts[0].service.namespace.cluster
    objects: dict[str, LiveObjects] = {}
    look_up = _claims_under(lease, cluster)
    for attempt in attempts:
        # Asked just before each service is written: the lease may be lost, writes paused, or the request outdated.
        claimed, namespace = attempt.delivery, attempt.service.namespace.name
        has_freezes = look_up().get((claimed.pk, claimed.requests, claimed.revert_requested))
        if has_freezes is None or (has_freezes and _waits_for_freeze(attempt, timezone.now())):
            continue
        began = time.monotonic()
        try:
            if namespace not in objects:
                names = (each.service.name for each in attempts if each.service.namespace.name == namespace)
                objects[namespace] = LiveObjects(client_for(cluster), namespace, names)
            attempt.run(objects[namespace])
        except ClusterUnreachable as error:
            attempt.fail(f"The cluster does not answer: {error.detail}", permanently=False)
            return False
        except Exception:
            logger.exception("A delivery failed unexpectedly. service=%s", attempt.service)
            attempt.fail("Modelward failed to apply this service. Its log has the cause.", permanently=False)
        finally:
            tallies.count_apply(time.monotonic() - began, failed=bool(attempt.error))
    return True


def _claims_under(lease: str, cluster: Cluster) -> Callable[[], dict[tuple[int, int, bool], bool]]:
    """Reads the requests that may still be written, each with whether its environment has any freeze."""
    rows = Delivery.objects.filter(
        lease=lease, held=False, service__namespace__cluster=cluster, service__namespace__cluster__writes_paused=False
    )
    freezes = Exists(Freeze.objects.filter(environment=OuterRef("service__namespace__environment")))
    # Building the query costs ten times as much as running it.
    statement = rows.values_list("pk", "requests", "revert_requested", freezes).query.sql_with_params()

    def read() -> dict[tuple[int, int, bool], bool]:
        with connection.cursor() as cursor:
            cursor.execute(*statement)
            return {row[:3]: bool(row[3]) for row in cursor.fetchall()}

    return read


def _waits_for_freeze(attempt: Attempt, now: datetime) -> bool:
    """A change that was released to an unreachable cluster must not land in a freeze that began meanwhile."""
    service = attempt.service
    if not attempt.is_new_generation or not frozen_until(service.namespace.environment, now):
        return False
    released = Item.objects.filter(service=service, generation=service.generation)
    if released.exclude(gate__emergency_by=None, undoes=None).exists():
        return False
    attempt.postponed_because = f"{service.namespace.environment} is frozen. The change lands when the freeze ends."
    return True
