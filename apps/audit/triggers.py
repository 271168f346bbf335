"""The database's own refusal to alter the audit trail, which holds for raw SQL too.

SQLite drops a table's triggers when a migration rebuilds the table: such a migration must call `install` again.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction
from django.db.backends.base.base import BaseDatabaseWrapper

_INSTALL = {
    "sqlite": [
        f"CREATE TRIGGER IF NOT EXISTS audit_no_{verb} BEFORE {verb} ON audit_auditevent {condition} "
        "BEGIN SELECT RAISE(ABORT, 'The audit trail is append-only.'); END"
        for verb, condition in [
            ("update", ""),
            ("delete", ""),
            # INSERT OR REPLACE removes the old row without firing the trigger for deletes.
            ("insert", "WHEN EXISTS (SELECT 1 FROM audit_auditevent WHERE id = NEW.id)"),
        ]
    ],
    "postgresql": [
        "CREATE OR REPLACE FUNCTION audit_refuse() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN "
        "RAISE EXCEPTION 'The audit trail is append-only.' USING ERRCODE = 'integrity_constraint_violation'; END $$",
        "CREATE TRIGGER audit_append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON audit_auditevent "
        "FOR EACH STATEMENT EXECUTE FUNCTION audit_refuse()",
    ],
}
_REMOVE = {
    "sqlite": [f"DROP TRIGGER IF EXISTS audit_no_{verb}" for verb in ("update", "delete", "insert")],
    "postgresql": ["DROP FUNCTION IF EXISTS audit_refuse CASCADE"],
}


def install(connection: BaseDatabaseWrapper) -> None:
    _run(connection, _INSTALL[connection.vendor])


def remove(connection: BaseDatabaseWrapper) -> None:
    _run(connection, _REMOVE[connection.vendor])


@contextmanager
def suspended(connection: BaseDatabaseWrapper) -> Iterator[None]:
    """One transaction, so that no other connection ever finds the trail unprotected."""
    with transaction.atomic(using=connection.alias):
        if connection.vendor == "postgresql":
            # Dropping the trigger would wait for every reader, such as a backup, and all writers would wait behind it.
            _run(connection, ["ALTER TABLE audit_auditevent DISABLE TRIGGER audit_append_only"])
            yield
            _run(connection, ["ALTER TABLE audit_auditevent ENABLE TRIGGER audit_append_only"])
        else:
            remove(connection)
            yield
            install(connection)


def _run(connection: BaseDatabaseWrapper, statements: list[str]) -> None:
    with connection.cursor() as cursor:
        for statement in statements:
            cursor.execute(statement)
