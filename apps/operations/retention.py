"""Removing old history, a little at a time. Nothing goes that a rollback, an open change or a live service needs."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Any

from django.conf import settings
from django.contrib.sessions.models import Session
from django.db.models import Exists, F, ForeignObjectRel, OuterRef, Q, QuerySet
from django.db.models.expressions import Combinable

from apps.accounts.models import ApiToken, Invitation, PasswordLink
from apps.audit.trimming import trim
from apps.changes.models import OPEN, Action, Change, Gate, Item, Outcome, Verdict
from apps.clusters.models import Freeze
from apps.configs.locking import workflow_lock
from apps.configs.models import PresetVersion, Rendering, Revision, Service
from apps.drift.models import DriftEpisode
from apps.metrics.capacity import MOST_DAYS
from apps.metrics.models import GpuDay
from apps.notifications.models import Delivery, State

_BATCH = 500
# A change can have a thousand items, and a service as many revisions.
_SMALL_BATCH = 10
_KEEP_DELIVERIES = timedelta(days=30)


def remove_some(now: datetime) -> bool:
    """One batch of each kind. Returns whether there may be more."""
    removed = sum(_remove(rows) for rows in _expired(now))
    if settings.KEEP_AUDIT_DAYS:
        # By whole days, so that the events about trimming stay few.
        midnight = now.replace(hour=0, minute=0, second=0, microsecond=0)
        removed += trim(midnight - timedelta(days=settings.KEEP_AUDIT_DAYS), _BATCH * 10)
    return removed > 0


def _expired(now: datetime) -> Iterator[QuerySet[Any]]:
    yield Session.objects.filter(expire_date__lt=now)
    yield GpuDay.objects.filter(day__lt=now.date() - timedelta(days=MOST_DAYS))
    yield Delivery.objects.filter(created_at__lt=now - _KEEP_DELIVERIES).exclude(state=State.PENDING)
    if settings.KEEP_DRIFT_DAYS:
        yield DriftEpisode.objects.filter(ended_at__lt=now - timedelta(days=settings.KEEP_DRIFT_DAYS))
    if settings.KEEP_CHANGES_DAYS:
        before = now - timedelta(days=settings.KEEP_CHANGES_DAYS)
        yield _changes(before)
        yield _deleted_services(before)
        yield _unreferenced(Revision.objects.filter(created_at__lt=before, number__lte=_last_expendable()))
        yield _unreferenced(Rendering.objects.all())
        last_version = F("preset__current__number") - settings.KEEP_REVISIONS
        yield _unreferenced(PresetVersion.objects.filter(created_at__lt=before, number__lte=last_version))
        yield Freeze.objects.filter(ends_at__lt=before)
        for model in (ApiToken, Invitation, PasswordLink):
            yield _unreferenced(model.objects.filter(expires_at__lt=before))


def _remove(rows: QuerySet[Any]) -> int:
    """The search runs outside the lock, and is repeated inside it for the few rows that it found."""
    size = _SMALL_BATCH if rows.model in (Change, Service) else _BATCH
    if not (found := list(rows.order_by("pk").values_list("pk", flat=True)[:size])):
        return 0
    with workflow_lock():
        ids = list(rows.filter(pk__in=found).values_list("pk", flat=True))
        if rows.model is Service:
            Service.objects.filter(pk__in=ids).update(target_revision=None, applied_revision=None)
            Revision.objects.filter(service__in=ids).update(replaced_by=None)
            Revision.objects.filter(service__in=ids).delete()
        rows.model.objects.filter(pk__in=ids).delete()
    return len(ids)


def _changes(before: datetime) -> QuerySet[Change]:
    unreviewed = Gate.objects.filter(change=OuterRef("pk"), emergency_by__isnull=False, emergency_reviewed_by=None)
    items = Item.objects.filter(change=OuterRef("pk"))
    return Change.objects.filter(
        ~Exists(items.filter(Q(state__in=OPEN) | Q(awaits_outcome=True))),
        ~Exists(unreviewed),
        ~Exists(items.filter(_is_needed(), generation__isnull=False).exclude(service__deleted_at__lt=before)),
        created_at__lt=before,
    )


def _is_needed() -> Combinable | Q:
    """Of a released item. Rollbacks and promotions read these to learn how each revision fared."""
    of_service = Item.objects.filter(service=OuterRef("service"))
    # One that lies before the target, since that is where a rollback looks.
    later_healthy = of_service.filter(
        generation__gt=OuterRef("generation"),
        generation__lt=F("service__generation"),
        outcome=Outcome.HEALTHY,
        revision__isnull=False,
        revision__replaced_by=None,
    )
    # Without these, an earlier item would pass for a good revision of the present service.
    is_barrier = Q(action__in=[Action.CREATE, Action.DELETE]) | Q(verdict=Verdict.FAILED)
    earlier = of_service.filter(generation__lt=OuterRef("generation")).exclude(change=OuterRef("change"))
    return (
        Q(generation__gte=F("service__applied_generation"))
        | Q(revision__number__gt=_last_expendable())
        | Q(revision__replaced_by__isnull=False)
        | Exists(Revision.objects.filter(replaced_by=OuterRef("revision")))
        | (Q(outcome=Outcome.HEALTHY) & ~Exists(later_healthy))
        | (is_barrier & Exists(earlier))
    )


def _last_expendable() -> Combinable:
    return F("service__target_revision__number") - settings.KEEP_REVISIONS


def _deleted_services(before: datetime) -> QuerySet[Service]:
    namesakes = Item.objects.filter(namespace=OuterRef("namespace"), name=OuterRef("name"))
    return Service.objects.filter(
        ~Exists(namesakes),
        ~Exists(Item.objects.filter(promoted_from__service=OuterRef("pk"))),
        ~Exists(GpuDay.objects.filter(service=OuterRef("pk"))),
        deleted_at__lt=before,
    )


def _unreferenced(rows: QuerySet[Any]) -> QuerySet[Any]:
    for relation in rows.model._meta.get_fields(include_hidden=True):
        if isinstance(relation, ForeignObjectRel):
            referrers = relation.field.model._base_manager.filter(**{relation.field.name: OuterRef("pk")})
            rows = rows.filter(~Exists(referrers))
    return rows
