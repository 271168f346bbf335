"""Checking the services of one cluster that are due for it, and storing what was found."""

import logging
from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from itertools import groupby

from django.db.models import Case, Exists, F, Q, QuerySet, When
from django.utils import timezone

from apps.clusters.connections import client_for, installation_id
from apps.configs.bulk import save_fields
from apps.configs.locking import workflow_lock
from apps.configs.models import Health, Revision, Service, ServiceStatus, Sync
from apps.configs.queries import shared_namespaces, unread_in
from apps.delivery import batches
from apps.delivery.models import Delivery
from apps.drift.episodes import note_drift
from apps.drift.inspection import Finding, Inspector
from apps.drift.models import WatchLease
from controlplane.clients.kubernetes import ClusterUnreachable
from controlplane.clients.kubernetes.live_objects import LiveObjects
from controlplane.domain.plain_text import storable

logger = logging.getLogger(__name__)

Versions = Sequence[tuple[str, str | None, str]]

_BATCH = 100
_RETRY = timedelta(seconds=15)
# For what wakes no watch: the events that explain a pod that does not start, and objects without the label.
_POLL = timedelta(seconds=5)
_RESYNC = timedelta(minutes=5)
_OF_STATUS = [field.name for field in ServiceStatus._meta.concrete_fields if not field.primary_key]


def statuses_in(cluster_id: int) -> QuerySet[ServiceStatus]:
    return ServiceStatus.objects.filter(service__namespace__cluster=cluster_id, service__deleted_at=None)


def due_in(cluster_id: int) -> QuerySet[ServiceStatus]:
    """A service that is being written stays due until that is over: a check meanwhile would be thrown away."""
    due = statuses_in(cluster_id).filter(
        batches.unclaimed("service__delivery__"),
        check_due_at__lte=timezone.now(),
        service__namespace__cluster__reachable=True,
    )
    # A backlog of deliveries goes before the first look at what has just landed.
    return due.filter(~Exists(batches.backlog_in(cluster_id)) | Q(checked_generation=F("service__generation")))


def mark_due(cluster_id: int, which: Q, versions: Versions = ()) -> None:
    """The checks may read the API server's cache for the kinds in `versions`, once that has got so far."""
    with workflow_lock():
        now = timezone.now()
        # One that is due already keeps its place in the queue. Its time must still move: it may be the claim of a
        # slow check, which would otherwise end by putting the next one off.
        due_at = Case(When(check_due_at__lte=now, then=F("check_due_at") - timedelta.resolution), default=now)
        statuses_in(cluster_id).filter(which).update(check_due_at=due_at)
        WatchLease.objects.filter(cluster=cluster_id).update(versions=list(versions))


def check_batch(cluster_id: int) -> bool:
    """Whether there may be more to do at once."""
    if not due_in(cluster_id).exists():
        return False
    with workflow_lock():
        started = timezone.now()
        due = due_in(cluster_id).order_by("check_due_at", "pk")
        ids = list(due.values_list("pk", flat=True)[:_BATCH])
        # Putting the check off is the claim: if this worker dies, it comes due again.
        ServiceStatus.objects.filter(pk__in=ids).update(check_due_at=started + _RETRY)
        services = list(_with_objects(ids))
        versions = WatchLease.objects.filter(cluster=cluster_id).values_list("versions", flat=True).first()
    try:
        findings = list(_inspect(services, versions or ()))
    except ClusterUnreachable:
        return False
    with workflow_lock():
        _store(findings, started)
    return bool(ids)


def _with_state(ids: list[int]) -> QuerySet[Service]:
    return Service.objects.filter(pk__in=ids).select_related("status", "delivery").order_by("namespace_id")


def _with_objects(ids: list[int]) -> QuerySet[Service]:
    rendering = "applied_revision__rendering"
    services = _with_state(ids).select_related(rendering).defer(*unread_in(rendering))
    return services.prefetch_related("inventory", shared_namespaces())


def _inspect(services: list[Service], versions: Versions) -> Iterable[Finding]:
    installation = installation_id()
    for namespace, members in groupby(services, key=lambda service: service.namespace):
        group = list(members)
        seen = {kind: version for kind, where, version in versions if where in (None, namespace.name)}
        objects = LiveObjects(client_for(namespace.cluster), namespace.name, (each.name for each in group), seen)
        inspector = Inspector(objects, installation)
        for service in group:
            try:
                yield inspector.inspect(service)
            except ClusterUnreachable:
                raise
            except Exception:
                logger.exception("A check failed unexpectedly. service=%s", service)
                yield Finding(service, problem="Modelward failed to check this service. Its log has the cause.")


def _store(findings: list[Finding], started: datetime) -> None:
    ids, now = [finding.service.pk for finding in findings], timezone.now()
    present = _with_state(ids).filter(namespace__cluster__reachable=True).in_bulk()
    # A later check may have overtaken this one.
    present = {pk: each for pk, each in present.items() if (each.status.checked_at or started) <= started}
    looked = []
    for finding in (each for each in findings if each.service.pk in present):
        service = present[finding.service.pk]
        if finding.is_outdated or _progress(service) != _progress(finding.service):
            service.status.check_due_at = now
            continue
        _note(finding, service, started, now)
        if finding.drift is not None:
            looked.append(finding)
    save_fields((service.status for service in present.values()), *_OF_STATUS)
    save_fields((entry for finding in looked for entry in finding.verified), "uid", "fingerprint", "last_drift")
    save_fields(filter(None, map(_with_new_templates, looked)), "template_hashes")
    _note_episodes(looked, now)


def _note_episodes(findings: list[Finding], now: datetime) -> None:
    for service_id, heal_at in note_drift({each.service: each.drift or [] for each in findings}, now).items():
        ServiceStatus.objects.filter(pk=service_id, check_due_at__gt=heal_at).update(check_due_at=heal_at)


def _note(finding: Finding, service: Service, started: datetime, now: datetime) -> None:
    """`service` is as it is now; `finding.service` as it was when the check began."""
    status = service.status
    next_checks = [now + _RESYNC]
    if status.check_due_at and status.check_due_at != started + _RETRY:
        next_checks.append(status.check_due_at)
    if finding.problem:
        status.sync, status.health = Sync.UNKNOWN, Health.UNKNOWN
        status.sync_reason = status.health_reason = finding.problem
        next_checks.append(now + _RETRY)
    else:
        _show(finding, service)
        status.checked_at, status.checked_generation = started, service.applied_generation
        if (status.health == Health.PROGRESSING and status.wanted_pods) or finding.is_unwatched:
            next_checks.append(now + _POLL)
    status.check_due_at = min(next_checks)
    # One text that the database refuses would fail the whole batch.
    status.sync_reason, status.health_reason = storable(status.sync_reason), storable(status.health_reason)


def _progress(service: Service) -> tuple[object, ...]:
    """Differs whenever Modelward itself may have written to the service's objects."""
    delivery = service.delivery
    return service.generation, service.applied_generation, delivery.requests, delivery.revert_requested


def _show(finding: Finding, service: Service) -> None:
    status, delivery = service.status, service.delivery
    if finding.drift is None:
        was_applying = status.sync == Sync.APPLYING
        status.sync = Sync.FAILED if delivery.gave_up else Sync.APPLYING
        status.sync_reason = delivery.error or (status.sync_reason if was_applying else "")
    else:
        status.sync = Sync.DRIFTED if finding.drift else Sync.IN_SYNC
        status.sync_reason = delivery.error if finding.drift or not delivery.gave_up else ""
        if not finding.drift and delivery.gave_up:
            Delivery.objects.filter(pk=delivery.pk).update(gave_up=False, error="")
    if finding.health:
        status.health, status.health_reason = finding.health.health, finding.health.reason
        status.ready_pods, status.wanted_pods = finding.health.ready, finding.health.wanted
    else:
        status.health, status.health_reason = Health.UNKNOWN, "Nothing has been applied yet."


def _with_new_templates(finding: Finding) -> Revision | None:
    revision = finding.service.applied_revision
    if not revision or finding.drift or finding.template_hashes <= set(revision.template_hashes):
        return None
    revision.template_hashes = sorted({*revision.template_hashes, *finding.template_hashes})
    return revision
