"""The audit trail as a stream of CSV or JSON Lines, newest first."""

import csv
import io
import json
from collections.abc import Iterable, Iterator
from typing import Any

from django.db.models import QuerySet

from apps.audit.models import AuditEvent
from controlplane.domain.plain_text import spreadsheet_cell

COLUMNS = ("id", "at", "actor", "action", "target", "team", "detail")
BATCH = 1000


def as_csv(events: QuerySet[AuditEvent]) -> Iterator[str]:
    yield _csv_lines([COLUMNS])
    for batch in _batches(events):
        yield _csv_lines({**row, "detail": json.dumps(row["detail"], ensure_ascii=False)}.values() for row in batch)


def as_json_lines(events: QuerySet[AuditEvent]) -> Iterator[str]:
    for batch in _batches(events):
        yield "".join(f"{json.dumps(row)}\n" for row in batch)


def _csv_lines(rows: Iterable[Iterable[object]]) -> str:
    lines = io.StringIO()
    csv.writer(lines, quoting=csv.QUOTE_ALL).writerows([spreadsheet_cell(str(cell)) for cell in row] for row in rows)
    return lines.getvalue()


def _batches(events: QuerySet[AuditEvent]) -> Iterator[list[dict[str, Any]]]:
    """One short query for each, so that a slow download holds no cursor open."""
    rows = remaining = events.order_by("-id").values(*COLUMNS)
    while batch := list(remaining[:BATCH]):
        yield [{**row, "at": row["at"].isoformat()} for row in batch]
        remaining = rows.filter(id__lt=batch[-1]["id"])
