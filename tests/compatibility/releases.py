"""What each release left behind for later ones to be tested against: a backup, and its OpenAPI schema."""

import json
from pathlib import Path

from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.renderers import OpenApiJsonRenderer

FOLDER = Path(__file__).with_name("released")
RELEASES = sorted(path for path in FOLDER.glob("*") if path.is_dir())
# It guards only the made-up credentials in these backups.
KEY = "bW9kZWx3YXJkLXN0b3JlZC1kYXRhLXRlc3Qta2V5ISE="
WEBHOOK = "https://hook.invalid/recorded"
# Django's own permissions, which Modelward does not use.
ALWAYS_EMPTY = {"accounts.user_groups", "accounts.user_user_permissions"}


def present_schema():
    return json.loads(OpenApiJsonRenderer().render(SchemaGenerator().get_schema(public=True)))


def rows_in(backup):
    """By model, each row as a dictionary."""
    from controlplane.domain.backup_file import Reader, Table

    tables = {}
    with backup.open("rb") as file:
        for part in Reader(file).content():
            if isinstance(part, Table):
                table, tables[part.model] = part, []
            else:
                tables[table.model].append(dict(zip(table.columns, part, strict=True)))
    return tables
