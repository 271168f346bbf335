"""What counts as a restore, and what must not: each alarm holds every open change."""

import json
from datetime import timedelta

import kombu
import pytest
from django.db import connection, transaction
from django.utils import timezone

from apps.audit.actions import SHELL, record
from apps.audit.models import AuditEvent
from apps.audit.trimming import trim
from apps.clusters.connections import installation_id
from apps.operations.models import Continuity
from apps.operations.restores import noticing, witness
from controlplane import celery

sqlite_only = pytest.mark.skipif(connection.vendor != "sqlite", reason="needs SQLite")
postgres_only = pytest.mark.skipif(connection.vendor != "postgresql", reason="needs PostgreSQL")


@pytest.fixture(autouse=True)
def _watched(transactional_db, request, settings, monkeypatch):
    if connection.vendor == "postgresql":
        settings.BROKER_URL = request.getfixturevalue("broker").url
        monkeypatch.setattr(celery, "_redis_channel", lambda: kombu.Connection(settings.BROKER_URL).default_channel)
    record(SHELL, "team.created", "first")
    assert alarm() == ""


def alarm():
    """What a start notices. The next ones must not notice it again."""
    for _ in range(3):
        noticing.check(at_start=True)
    cause = Continuity.objects.get().cause
    assert AuditEvent.objects.filter(action="database.restored").count() == bool(cause)
    return cause


def lose_an_event():
    with transaction.atomic():
        record(SHELL, "team.created", "lost")
        noticing.check()
        transaction.set_rollback(True)


def aged(note):
    return json.dumps({**json.loads(note), "written_at": 1_000_000_000})


def fail_over():
    Continuity.objects.update(storage={**Continuity.objects.get().storage, "timeline": "an earlier one"})


def test_a_lost_event_is_noticed():
    lose_an_event()
    assert "gone back in time" in alarm()


def test_an_event_that_retention_removed_is_not_lost():
    assert trim(timezone.now() + timedelta(days=1), 100)
    assert alarm() == ""


@sqlite_only
@pytest.mark.parametrize("is_running", [False, True])
@pytest.mark.parametrize("sign", ["restored or copied", "another folder"])
def test_files_that_were_touched_count_only_between_two_runs(sign, is_running):
    file = witness._file()
    if sign == "another folder":
        file.unlink()
    else:
        file.write_text(aged(file.read_text()))
    if is_running:
        noticing.check()
    assert alarm() == "" if is_running else sign in alarm()


@postgres_only
def test_a_failover_that_lost_nothing_holds_nothing():
    before = Continuity.objects.get().storage
    fail_over()
    assert (alarm(), Continuity.objects.get().storage) == ("", before)
    lose_an_event()
    fail_over()
    assert "gone back in time" in alarm()


@postgres_only
@pytest.mark.parametrize("spoil", [aged, lambda note: ""], ids=["old", "empty"])
def test_a_new_timeline_that_redis_cannot_vouch_for_is_a_restore(spoil):
    key = witness._key(installation_id())
    celery.remember(key, spoil(celery.recall(key)))
    fail_over()
    assert "failed over" in alarm()
