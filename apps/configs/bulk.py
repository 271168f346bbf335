"""Writing many rows at little cost each."""

from collections.abc import Iterable

from django.db import DEFAULT_DB_ALIAS, connections, models


def save_fields(rows: Iterable[models.Model], *names: str) -> None:
    """As `bulk_update`, which spends a third of a millisecond on the expressions of each value."""
    rows = list(rows)
    if not rows:
        return
    connection, meta = connections[DEFAULT_DB_ALIAS], rows[0]._meta
    by_name = {field.name: field for field in meta.concrete_fields}
    fields = [*(by_name[name] for name in names), meta.pk]
    *columns, key = (f"{connection.ops.quote_name(str(field.column))} = %s" for field in fields)
    values = [[field.get_db_prep_save(getattr(row, field.attname), connection) for field in fields] for row in rows]
    with connection.cursor() as cursor:
        cursor.executemany(
            f"UPDATE {connection.ops.quote_name(meta.db_table)} SET {', '.join(columns)} WHERE {key}", values
        )
