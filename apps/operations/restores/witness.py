"""A note of the newest audit event, kept outside the database, so that a restore does not take it back in time.

It is in a file beside a SQLite database, and in Redis for PostgreSQL.
"""

import json
import time
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from django.db import connection

from apps.audit.models import AuditEvent
from controlplane import celery

_WRITE_SECONDS = 2


@dataclass(frozen=True)
class Sighting:
    event_id: int
    at: datetime
    # The file is not the one that Modelward wrote, so the folder as a whole has been put back.
    is_copy: bool = False


def is_lost() -> bool:
    """Redis may lose its data at any time, so only a missing file means anything."""
    return connection.vendor == "sqlite" and not _file().exists()


def read(installation: str) -> Sighting | None:
    try:
        is_file = connection.vendor == "sqlite"
        note = json.loads(_file().read_bytes() if is_file else celery.recall(_key(installation)))
        # No copying tool can set a file's ctime.
        is_copy = is_file and _file().stat().st_ctime - note["written_at"] > _WRITE_SECONDS
        sighting = Sighting(note["event"], datetime.fromisoformat(note["at"]), is_copy)
        return sighting if note["installation"] == installation else None
    except (FileNotFoundError, ValueError, KeyError):
        return None


def write(installation: str, event: AuditEvent) -> None:
    note = {"installation": installation, "event": event.pk, "at": event.at.isoformat(), "written_at": time.time()}
    if connection.vendor == "sqlite":
        _file().write_text(json.dumps(note))
    else:
        celery.remember(_key(installation), json.dumps(note))


def _file() -> Path:
    return Path(f"{connection.settings_dict['NAME']}.witness")


def _key(installation: str) -> str:
    return f"modelward:witness:{installation}"
