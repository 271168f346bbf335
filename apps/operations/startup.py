"""What must hold of the database before a process starts. What does not stops the start, with the remedy."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.core.management import call_command
from django.db import DatabaseError, connection
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader

from apps.accounts.rotation import unreadable_with
from apps.operations.restores import noticing
from controlplane import variables
from controlplane.domain.errors import Conflict
from controlplane.domain.redaction import redact_text

_MIGRATION_LOCK = int.from_bytes(b"modelwrd")
_REMEDIES = {
    "sqlite": "If the file is damaged, move it away and restore a backup.",
    "postgresql": "Check the URL, and that the server runs.",
}


def migrate(wait_seconds: float = 0) -> int:
    """Returns how many migrations it applied. Any number of processes may call it at once."""
    _wait_for_database(wait_seconds, migrated=False)
    try:
        with migration_lock():
            count = _count_unapplied()
            if count:
                call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
    except DatabaseError as error:
        variables.stop(_database(), f"A migration failed: {cause_of(error)}. Put that right and run this again.")
    _require_keys()
    noticing.check(at_start=True)
    return count


def require_ready(wait_seconds: float = 0) -> None:
    _wait_for_database(wait_seconds, migrated=True)
    _require_keys()
    noticing.check(at_start=True)


def require_database() -> None:
    _wait_for_database(0, migrated=False)


@contextmanager
def migration_lock() -> Iterator[None]:
    """SQLite needs none: whoever migrates it holds the data directory's lock."""
    if connection.vendor != "postgresql":
        yield
        return
    connection.cursor().execute("SELECT pg_advisory_lock(%s)", [_MIGRATION_LOCK])
    try:
        yield
    finally:
        connection.cursor().execute("SELECT pg_advisory_unlock(%s)", [_MIGRATION_LOCK])


@contextmanager
def without_migrations(*, wait: bool) -> Iterator[None]:
    """Keeps migrations and restores out. Any number of readers may do so at once."""
    if connection.vendor != "postgresql":
        yield
        return
    with connection.cursor() as cursor:
        if wait:
            cursor.execute("SELECT pg_advisory_lock_shared(%s)", [_MIGRATION_LOCK])
        else:
            cursor.execute("SELECT pg_try_advisory_lock_shared(%s)", [_MIGRATION_LOCK])
            if not cursor.fetchone()[0]:
                raise Conflict("A migration or a restore is running. Try again when it has ended.")
    try:
        yield
    finally:
        connection.cursor().execute("SELECT pg_advisory_unlock_shared(%s)", [_MIGRATION_LOCK])


def _wait_for_database(seconds: float, *, migrated: bool) -> None:
    deadline = time.monotonic() + seconds
    while problem := _problem(migrated):
        if time.monotonic() >= deadline:
            variables.stop(_database(), problem)
        connection.close()
        time.sleep(1)


def _problem(migrated: bool) -> str:
    try:
        connection.ensure_connection()
        return "The database is not up to date. Run: modelward migrate" if migrated and _count_unapplied() else ""
    except DatabaseError as error:
        return f"The database cannot be opened: {cause_of(error)}. {_REMEDIES[connection.vendor]}"


def _count_unapplied() -> int:
    executor = MigrationExecutor(connection)
    if problem := too_new(executor.loader):
        variables.stop(_database(), problem)
    return len(executor.migration_plan(executor.loader.graph.leaf_nodes()))


def too_new(loader: MigrationLoader) -> str:
    """Empty unless the database is newer than this code."""
    replaced = {old for migration in loader.replacements.values() for old in migration.replaces}
    if unknown := sorted(loader.applied_migrations.keys() - loader.disk_migrations.keys() - replaced):
        return (
            f"A newer Modelward has upgraded this database ({'.'.join(unknown[0])}). "
            "Run that version, or restore a backup from before the upgrade."
        )
    return ""


def _require_keys() -> None:
    if unreadable := unreadable_with(settings.ENCRYPTION_KEYS):
        row = unreadable[0][0]
        variables.stop(
            key_source(),
            f"No key opens the credential of {row._meta.verbose_name} {row}. Add the key that encrypted it. "
            "If that is lost, run: modelward manage rotate_keys --forget-lost",
        )


def key_source() -> str:
    return str(settings.ENCRYPTION_KEY_FILE or "MODELWARD_ENCRYPTION_KEYS")


def _database() -> str:
    return str(connection.settings_dict["NAME"]) if connection.vendor == "sqlite" else "DATABASE_URL"


def cause_of(error: DatabaseError) -> str:
    return redact_text(" ".join(str(error).partition("\n")[0].split()))
