"""Waiting for the worker, by what it writes to the database."""

import time
from datetime import datetime
from typing import Any

from django.db.models import Q, QuerySet

from apps.configs.models import Health, Service, Sync
from controlplane.cli.demo.documents import REAL_SERVICES

_FIRST_START_SECONDS = 180
_LATER_START_SECONDS = 20


def until_none(rows: QuerySet[Any], seconds: float = _FIRST_START_SECONDS) -> None:
    """It gives up quietly: a demo that shows a slow service is better than none."""
    deadline = time.monotonic() + seconds
    while rows.exists() and time.monotonic() < deadline:
        time.sleep(0.2)


def until_servers_are_up(started: datetime, *, is_first_start: bool) -> None:
    """What was stored before `started` is about the pods of an earlier run."""
    unchecked = Q(status__checked_at=None) | Q(status__checked_at__lt=started)
    starting = Q(status__health__in=[Health.PROGRESSING, Health.UNKNOWN]) | Q(status__sync=Sync.APPLYING)
    waiting = Service.objects.filter(unchecked | starting, name__in=REAL_SERVICES, deleted_at=None)
    until_none(waiting, _FIRST_START_SECONDS if is_first_start else _LATER_START_SECONDS)
