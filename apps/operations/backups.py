"""Copying all stored data to a backup file and back, between any two databases and into any later release.

Rows are read and written with the models as they were at the backup's migrations, never with today's.
"""

import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from typing import IO

from django.apps import apps
from django.conf import settings
from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX
from django.core.exceptions import ValidationError
from django.core.management import call_command
from django.core.management.color import no_style
from django.db import DatabaseError, DataError, IntegrityError, connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.recorder import MigrationRecorder
from django.db.migrations.state import ProjectState
from django.db.models import Model, Value
from django.utils import timezone

from apps.accounts.access import require_admin
from apps.accounts.models import User
from apps.accounts.rotation import forget_unreadable, unreadable_with
from apps.audit.actions import SHELL, record
from apps.drift.leases import live_workers
from apps.operations import startup
from apps.operations.restores.noticing import declare_restore
from controlplane.domain import backup_file
from controlplane.domain.backup_file import Header, Reader, Row, Table, damaged
from controlplane.domain.errors import Conflict, InvalidInput, Unavailable
from controlplane.version import VERSION

_BATCH = 200
# They describe processes, which no backup brings back.
_LEFT_OUT = {"drift.worker", "drift.watchlease"}
# What is written in place of a model's column.
_Hidden = Mapping[tuple[str, str], str]


def back_up(file: IO[bytes]) -> int:
    """Returns the number of rows. They are of one moment, and nobody waits while they are read."""
    with startup.without_migrations(wait=True):
        rows = _write(file, hidden={})
    # A read-only replica can be backed up too.
    with suppress(DatabaseError):
        record(SHELL, "backup.made", "the database", rows=rows)
    return rows


def backup_for_download(*, actor: User) -> tuple[str, IO[bytes]]:
    """A name and a temporary file. A site admin may read all that it holds, so it holds no password hash."""
    require_admin(actor)
    try:
        # Waiting would hold one of the web server's threads for as long as the migration takes.
        with startup.without_migrations(wait=False), ExitStack() as on_failure:
            file = on_failure.enter_context(tempfile.TemporaryFile())
            rows = _write(file, hidden={("accounts.user", "password"): UNUSABLE_PASSWORD_PREFIX})
            file.seek(0)
            record(actor, "backup.made", "the database", rows=rows, downloaded=True)
            on_failure.pop_all()
    except OSError as error:
        raise Unavailable(
            f"The web server cannot write the backup to its temporary folder: {error.strerror}. "
            "Make room there, or run: modelward backup FILE"
        ) from None
    return f"modelward-{timezone.now():%Y%m%d-%H%M%S}.jsonl.gz", file


def _write(file: IO[bytes], hidden: _Hidden) -> int:
    with _snapshot():
        executor = MigrationExecutor(connection)
        if problem := startup.too_new(executor.loader):
            raise Conflict(problem)
        applied = sorted(node for node in executor.loader.applied_migrations if node[0] in _own_apps())
        if not applied:
            raise Conflict("This database holds no Modelward data. Check DATABASE_URL or --data-dir.")
        header = Header(VERSION, timezone.now().isoformat(), [".".join(node) for node in applied])
        return backup_file.write(file, header, _content(executor.loader.project_state(applied), hidden))


def restore(backup: Reader, *, replace: bool, forget_lost: bool) -> list[str]:
    """All or nothing. Returns the names of what has lost its credential."""
    with startup.migration_lock():
        _require_free(replace)
        with connection.constraint_checks_disabled(), transaction.atomic():
            targets = _targets(backup.header)
            _drop_tables()
            _load(_executor().migrate(targets), backup.content())
            executor = _executor()
            executor.migrate(executor.loader.graph.leaf_nodes())
            # Nothing is left to apply. This fills the tables that Django fills after migrating.
            call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
            if not forget_lost:
                _require_keys()
            declare_restore(f"A backup made at {backup.header.made_at[:19].replace('T', ' ')} UTC was restored.")
            return forget_unreadable(settings.ENCRYPTION_KEYS)


@contextmanager
def _snapshot() -> Iterator[None]:
    """Not `atomic`, which on SQLite would keep every writer out."""
    is_postgres = connection.vendor == "postgresql"
    connection.cursor().execute("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY" if is_postgres else "BEGIN")
    try:
        yield
    finally:
        connection.cursor().execute("ROLLBACK")


def _own_apps() -> set[str]:
    """The other apps hold only sessions, lock-outs and what migrating makes again."""
    return {config.label for config in apps.get_app_configs() if config.name.startswith("apps.")}


def _models(state: ProjectState) -> dict[str, type[Model]]:
    found = {model._meta.label_lower: model for model in state.apps.get_models(include_auto_created=True)}
    own = _own_apps()
    return {name: found[name] for name in sorted(found.keys() - _LEFT_OUT) if name.partition(".")[0] in own}


def _content(state: ProjectState, hidden: _Hidden) -> Iterator[Table | Row]:
    for name, model in _models(state).items():
        columns = [field.attname for field in model._meta.concrete_fields]
        yield Table(name, columns)
        # By its column, or a key that is a relation would sort by that model's own order.
        key = model._meta.pk.attname
        shown = [Value(hidden[name, column]) if (name, column) in hidden else column for column in columns]
        rows = remaining = model._base_manager.order_by(key).values_list(*shown)
        while batch := list(remaining[:_BATCH]):
            yield from map(list, batch)
            remaining = rows.filter(**{f"{key}__gt": batch[-1][columns.index(key)]})


def _require_free(replace: bool) -> None:
    if not MigrationRecorder(connection).has_table():
        return
    if not replace:
        raise Conflict("This database is in use. To lose all that it holds and take the backup's, add --replace.")
    # What is being replaced may be broken, or of another release.
    with suppress(DatabaseError):
        if live_workers().exists():
            raise Conflict("Workers are running. Stop them first; one that was killed counts for 15 more seconds.")


def _targets(header: Header) -> list[tuple[str, str]]:
    """The last migration of each app."""
    graph = _executor().loader.graph
    nodes = {(name.partition(".")[0], name.partition(".")[2]) for name in header.migrations}
    if not nodes <= graph.nodes.keys():
        raise InvalidInput(
            f"A newer Modelward ({header.release}) made this backup. Restore it with that.", code="newer_backup"
        )
    followed = {parent.key for node in nodes for parent in graph.node_map[node].parents if parent.key[0] == node[0]}
    return sorted(nodes - followed)


def _executor() -> MigrationExecutor:
    def check_constraints(action: str, *_: object) -> None:
        # PostgreSQL alters no table whose deferred checks are pending, and here all migrations share a transaction.
        if action == "apply_success" and connection.vendor == "postgresql":
            connection.check_constraints()

    return MigrationExecutor(connection, check_constraints)


def _drop_tables() -> None:
    """Also another release's, but none that somebody else keeps in the same database."""
    loader = _executor().loader
    applied = loader.applied_migrations.keys()
    if not applied:
        return
    if not {"accounts", "audit", "clusters"} <= {app for app, _ in applied}:
        raise Conflict("This database is another application's. Give Modelward one of its own.")
    own = {MigrationRecorder.Migration._meta.db_table, *connection.introspection.django_table_names()}
    # Where the database is of another release, only their prefix tells an app's tables.
    prefixes = tuple(f"{app}_" for app, _ in applied ^ loader.disk_migrations.keys())
    cascade = " CASCADE" if connection.vendor == "postgresql" else ""
    for table in connection.introspection.table_names():
        if table in own or table.startswith(prefixes):
            connection.cursor().execute(f"DROP TABLE {connection.ops.quote_name(table)}{cascade}")


def _load(state: ProjectState, content: Iterator[Table | Row]) -> None:
    models = _models(state)
    try:
        for table, rows in _batches(content):
            _insert(models[table.model], table.columns, rows)
        connection.check_constraints()
    except (KeyError, TypeError, ValueError, ValidationError, DataError, IntegrityError) as error:
        # The checksum comes last, and explains it better if it fails.
        for _ in content:
            pass
        raise damaged(f"its rows do not fit their tables ({str(error).splitlines()[0][:200]})") from None
    for statement in connection.ops.sequence_reset_sql(no_style(), list(models.values())):
        connection.cursor().execute(statement)


def _batches(content: Iterable[Table | Row]) -> Iterator[tuple[Table, list[Row]]]:
    table, rows = Table("", []), list[Row]()
    for part in content:
        if rows and (isinstance(part, Table) or len(rows) == _BATCH):
            yield table, rows
            rows = []
        if isinstance(part, Table):
            table = part
        else:
            rows.append(part)
    if rows:
        yield table, rows


def _insert(model: type[Model], columns: list[str], rows: list[Row]) -> None:
    """In SQL, because saving a model would set its creation time to now."""
    by_name, quote = {field.attname: field for field in model._meta.concrete_fields}, connection.ops.quote_name
    fields = [by_name[name] for name in columns]
    names, places = ", ".join(quote(str(field.column)) for field in fields), ", ".join(["%s"] * len(fields))
    values = [
        [field.get_db_prep_save(field.to_python(value), connection) for field, value in zip(fields, row, strict=True)]
        for row in rows
    ]
    connection.cursor().executemany(f"INSERT INTO {quote(model._meta.db_table)} ({names}) VALUES ({places})", values)


def _require_keys() -> None:
    if unreadable := unreadable_with(settings.ENCRYPTION_KEYS):
        row = unreadable[0][0]
        raise Conflict(
            f"No key opens the backup's credential of {row._meta.verbose_name} {row}. Add the key that was in use "
            f"then to {startup.key_source()}. If it is lost, add --forget-lost and enter the credentials again."
        )
