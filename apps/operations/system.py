"""Modelward's own state and settings, for site admins. It holds no key, password or address of a database."""

from dataclasses import dataclass
from datetime import datetime

from django.conf import settings
from django.db import connection
from django.db.models.functions import Now
from django.utils import timezone

from apps.accounts.access import require_admin
from apps.accounts.models import User
from apps.audit.models import AuditEvent
from apps.drift.leases import live_workers
from apps.drift.models import WatchLease
from apps.operations.backlog import Queue, backlog
from apps.operations.models import Continuity
from controlplane.version import VERSION


@dataclass(frozen=True)
class LiveWorker:
    name: str
    clusters: list[str]


@dataclass(frozen=True)
class Retention:
    """None: for good."""

    changes_days: int | None
    drift_days: int | None
    audit_days: int | None
    revisions: int


@dataclass(frozen=True)
class System:
    version: str
    database: str
    url: str
    workers: list[LiveWorker]
    queues: list[Queue]
    retention: Retention
    oidc_issuer: str | None
    smtp_host: str | None
    allowed_networks: list[str]
    metrics_need_token: bool
    backed_up_at: datetime | None
    restored_at: datetime | None
    keys_rotated_at: datetime | None


def system_for(user: User) -> System:
    require_admin(user)
    return System(
        version=VERSION,
        database=connection.vendor,
        url=settings.PUBLIC_URL,
        workers=_workers(),
        queues=backlog(timezone.now()),
        retention=Retention(
            changes_days=settings.KEEP_CHANGES_DAYS or None,
            drift_days=settings.KEEP_DRIFT_DAYS or None,
            audit_days=settings.KEEP_AUDIT_DAYS or None,
            revisions=settings.KEEP_REVISIONS,
        ),
        oidc_issuer=settings.OIDC_ISSUER or None,
        smtp_host=settings.EMAIL_HOST or None,
        allowed_networks=[str(network) for network in settings.ALLOWED_NETWORKS or ()],
        metrics_need_token=bool(settings.METRICS_TOKEN),
        backed_up_at=_last("backup.made"),
        restored_at=Continuity.objects.values_list("restored_at", flat=True).first(),
        keys_rotated_at=_last("keys.rotated"),
    )


def _workers() -> list[LiveWorker]:
    leases = list(WatchLease.objects.filter(expires_at__gt=Now()).values_list("holder", "cluster__name"))
    return [
        LiveWorker(worker.name, sorted(cluster for holder, cluster in leases if holder == worker.name))
        for worker in live_workers()
    ]


def _last(action: str) -> datetime | None:
    return AuditEvent.objects.filter(action=action).values_list("at", flat=True).first()
