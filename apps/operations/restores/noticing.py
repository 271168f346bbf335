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


def check(*, at_start: bool = False) -> None:
    """Call it before a process does any work, and then every second or so."""
    installation = installation_id()
    # Before the database is read, or an event noted meanwhile would seem to be missing from it.
    seen = witness.read(installation)
    storage, known = _storage(), Continuity.objects.get_or_create(pk=1)[0]
    # Nobody puts a folder back under a running process, so what touches its files then is harmless.
    if cause := _sign_of_restore(known, storage, seen) or (_sign_of_copy(known, seen) if at_start else ""):
        with workflow_lock():
            # Another process may have seen the same.
            if Continuity.objects.filter(restored_at=known.restored_at).exists():
                declare_restore(cause)
    if newest := AuditEvent.objects.only("at").first():
        witness.write(installation, newest, seen)
        # Only now that there is a witness can its absence mean anything.
        if cause or not storage.items() <= known.storage.items():
            Continuity.objects.update(storage={**known.storage, **storage})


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
    changed = {fact for fact, value in known.storage.items() if storage.get(fact, value) != value}
    # Failovers are routine. After one that workers lived through, the witness tells whether anything was lost.
    if changed and not (changed == {"timeline"} and seen and seen.is_fresh):
        return "The database has been restored, copied or failed over."
    if seen and _is_news(known, seen) and not _holds_or_has_trimmed(seen):
        return "The database has gone back in time."
    return ""


def _sign_of_copy(known: Continuity, seen: witness.Sighting | None) -> str:
    if known.storage and witness.is_lost():
        return "The database has been copied from another folder."
    if seen and _is_news(known, seen) and seen.is_copy:
        return "The data directory has been restored or copied."
    return ""


def _is_news(known: Continuity, seen: witness.Sighting) -> bool:
    """A sighting from before the last restore has been dealt with."""
    return known.restored_at is None or seen.at >= known.restored_at


def _holds_or_has_trimmed(seen: witness.Sighting) -> bool:
    """Retention removes the oldest events first, so on a quiet installation it can remove the one that was seen."""
    nearest = AuditEvent.objects.filter(pk__lte=seen.event_id).values_list("pk", "at").first()
    return nearest == (seen.event_id, seen.at) if nearest else AuditEvent.objects.exists()


def _storage() -> dict[str, str]:
    """What tells this database from a copy of it. A managed server may keep some of it to itself."""
    facts = {"vendor": connection.vendor}
    for name, query in _POSTGRES_FACTS.items() if connection.vendor == "postgresql" else ():
        with suppress(DatabaseError), connection.cursor() as cursor:
            cursor.execute(query)
            facts[name] = str(cursor.fetchone()[0])
    return facts
