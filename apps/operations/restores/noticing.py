"""Noticing that the database has been put back, by whatever tool, and holding all that could act on old news."""

import logging
from contextlib import suppress

from django.db import DatabaseError, connection
from django.utils import timezone

from apps.audit.actions import WORKER, record
from apps.audit.models import AuditEvent
from apps.changes.models import UNRELEASED, Change, Item, PlanJob
from apps.clusters.connections import installation_id
from apps.clusters.models import Cluster
from apps.configs.locking import workflow_lock
from apps.delivery.models import Delivery
from apps.operations.models import Census, Continuity, Hold
from apps.operations.restores import witness
from apps.releases.outcomes import stop_watching
from controlplane.domain.errors import Conflict

logger = logging.getLogger(__name__)

_RESTORED = "The database was restored."
# Loading a dump makes the tables anew, and recovering to a point in time starts a timeline.
_POSTGRES_FACTS = {
    "server": "SELECT system_identifier FROM pg_control_system()",
    "database": "SELECT oid FROM pg_database WHERE datname = current_database()",
    "table": f"SELECT '{Continuity._meta.db_table}'::regclass::oid",
    "timeline": "SELECT left(pg_walfile_name(pg_current_wal_lsn()), 8)",
}


def check() -> None:
    """Call it before a process does any work, and then every second or so."""
    installation = installation_id()
    # Before the database is read, or an event noted meanwhile would seem to be missing from it.
    seen = witness.read(installation)
    storage, known = _storage(), Continuity.objects.get_or_create(pk=1)[0]
    if cause := _sign_of_restore(known, storage, seen):
        with workflow_lock():
            # Another process may have seen the same.
            if Continuity.objects.filter(restored_at=known.restored_at).exists():
                declare_restore(cause)
    newest = AuditEvent.objects.only("at").first()
    if newest and seen != witness.Sighting(newest.pk, newest.at):
        witness.write(installation, newest)
    if newest and (cause or not known.storage):
        # Only now that there is a witness can its absence mean anything.
        Continuity.objects.update(storage=storage)


def declare_restore(cause: str) -> None:
    with workflow_lock():
        now, newest = timezone.now(), AuditEvent.objects.first()
        # The next check notes the new storage.
        Continuity(pk=1, restored_at=now, data_as_of=newest.at if newest else None, cause=cause).save()
        services = Delivery.objects.filter(service__deleted_at=None).update(held=True, lease="", lease_expires_at=None)
        Hold.objects.all().delete()
        Census.objects.all().delete()
        Census.objects.bulk_create(Census(cluster=cluster, due_at=now) for cluster in Cluster.objects.all())
        open_holds()
        waiting = Item.objects.filter(state__in=UNRELEASED).values("change")
        changes = Change.objects.filter(pk__in=waiting).update(held=True)
        stop_watching(_RESTORED)
        error = Conflict(f"{_RESTORED} Send the request again.").to_json()
        PlanJob.objects.exclude(due_at=None).update(state=PlanJob.Progress.FAILED, error=error, due_at=None, request={})
        record(WORKER, "database.restored", "the database", cause=cause, services=services, changes=changes)
    logger.warning("%s Services and open changes are held; a site admin decides at /restore/.", cause)


def open_holds() -> None:
    """A delivery also holds its service by itself, when it meets an object that is newer than the database."""
    unexplained = Delivery.objects.filter(held=True, service__hold=None).values_list("pk", flat=True)
    if unexplained.exists():
        with workflow_lock():
            Hold.objects.bulk_create(Hold(service_id=each, due_at=timezone.now()) for each in unexplained)


def _sign_of_restore(known: Continuity, storage: dict[str, str], seen: witness.Sighting | None) -> str:
    if any(storage.get(fact, value) != value for fact, value in known.storage.items()):
        return "The database has been restored, copied or failed over."
    if known.storage and witness.is_lost():
        return "The database has been copied from another folder."
    if seen is None or (known.restored_at and seen.at < known.restored_at):
        return ""
    if not AuditEvent.objects.filter(pk=seen.event_id, at=seen.at).exists():
        return "The database has gone back in time."
    return "The data directory has been restored or copied." if seen.is_copy else ""


def _storage() -> dict[str, str]:
    """What tells this database from a copy of it. A managed server may keep some of it to itself."""
    facts = {"vendor": connection.vendor}
    for name, query in _POSTGRES_FACTS.items() if connection.vendor == "postgresql" else ():
        with suppress(DatabaseError), connection.cursor() as cursor:
            cursor.execute(query)
            facts[name] = str(cursor.fetchone()[0])
    return facts
