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
# Longer than a failover takes, and shorter than a recovery from backups.
_FRESH_SECONDS = 300


@dataclass(frozen=True)
class Sighting:
    event_id: int
    at: datetime
    # The file is not the one that Modelward wrote, so the folder as a whole has been put back.
    is_copy: bool
    # A process was looking until a moment ago, so no later event can have been acted on unseen.
    is_fresh: bool


def is_lost() -> bool:
    """Redis may lose its data at any time, so only a missing file means anything."""
    return _is_file() and not _file().exists()


def read(installation: str) -> Sighting | None:
    try:
        is_file = _is_file()
        note = json.loads(_file().read_bytes() if is_file else celery.recall(_key(installation)))
        # No copying tool can set a file's ctime.
        is_copy = is_file and _file().stat().st_ctime - note["written_at"] > _WRITE_SECONDS
        is_fresh = time.time() - note["written_at"] < _FRESH_SECONDS
        sighting = Sighting(note["event"], datetime.fromisoformat(note["at"]), is_copy, is_fresh)
        return sighting if note["installation"] == installation else None
    except (FileNotFoundError, ValueError, KeyError):
        return None


def write(installation: str, event: AuditEvent, last: Sighting | None) -> None:
    note = {"installation": installation, "event": event.pk, "at": event.at.isoformat()}
    if not _is_file():
        celery.remember(_key(installation), json.dumps({**note, "written_at": time.time()}))
    elif last is None or last.is_copy or (last.event_id, last.at) != (event.pk, event.at):
        # By the file system's clock, which on a network share is not this machine's.
        _file().touch()
        _file().write_text(json.dumps({**note, "written_at": _file().stat().st_ctime}))


def _is_file() -> bool:
    return connection.vendor == "sqlite"


def _file() -> Path:
    return Path(f"{connection.settings_dict['NAME']}.witness")


def _key(installation: str) -> str:
    return f"modelward:witness:{installation}"
