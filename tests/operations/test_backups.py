"""Backing up and restoring the database, with no cluster."""

import io
import threading
from dataclasses import replace

import pytest
from cryptography.fernet import Fernet
from django.db import DatabaseError, connection, transaction
from django.db.migrations.recorder import MigrationRecorder

from apps.accounts.models import Team
from apps.audit.actions import SHELL, record
from apps.audit.models import AuditEvent
from apps.clusters.connections import installation_id
from apps.drift.leases import renew, resign
from apps.notifications.models import Channel
from apps.operations import backups, startup
from apps.operations.models import Continuity
from apps.operations.restores import noticing, witness
from controlplane.domain import backup_file
from controlplane.domain.errors import ModelwardError
from tests.compatibility.releases import rows_in

pytestmark = pytest.mark.usefixtures("transactional_db")
# What a restore itself writes to.
MARKED = {"audit.auditevent", "changes.change", "changes.planjob", "delivery.delivery"}


@pytest.fixture
def back_up(tmp_path):
    def to(name):
        with (tmp_path / name).open("wb") as file:
            backups.back_up(file)
        return tmp_path / name

    return to


def reader(data):
    return backup_file.Reader(io.BufferedReader(io.BytesIO(data)))


def refusal(data, replace=True):
    with pytest.raises(ModelwardError) as caught:
        backups.restore(reader(data), replace=replace, forget_lost=False)
    return caught.value.detail


def test_a_restore_is_all_or_nothing(populated, back_up, settings):
    backup = back_up("first")
    whole, before = backup.read_bytes(), rows_in(backup)
    Team.objects.create(name="made-since")
    old, newer = reader(whole), io.BytesIO()
    backup_file.write(newer, replace(old.header, release="9.0", migrations=["audit.0099_later"]), old.content())

    assert "--replace" in refusal(whole, replace=False)
    renew("a worker")
    assert "Workers are running" in refusal(whole)
    resign("a worker")
    assert "newer Modelward (9.0)" in refusal(newer.getvalue())
    assert "ends too early" in refusal(whole[:-20])
    settings.ENCRYPTION_KEYS = [Fernet.generate_key().decode()]
    assert "credential of channel hush" in refusal(whole)
    assert Team.objects.filter(name="made-since").exists()

    assert backups.restore(reader(whole), replace=True, forget_lost=True) == ["channel hush"]

    after = rows_in(back_up("second"))
    differing = {model for model in before if before[model] != after[model] and not model.startswith("operations.")}
    assert differing == {*MARKED, "notifications.channel"}
    assert after["audit.auditevent"][: len(before["audit.auditevent"])] == before["audit.auditevent"]
    assert Channel.objects.get().credentials == ""
    with pytest.raises(DatabaseError, match="append-only"), transaction.atomic():
        connection.cursor().execute("DELETE FROM audit_auditevent")


def test_a_backup_is_of_one_moment_and_keeps_no_writer_waiting(cast, back_up, monkeypatch):
    def write_meanwhile():
        record(SHELL, "team.created", Team.objects.create(name="meanwhile"))
        connection.close()

    def content(state, original=backups._content):
        parts = original(state)
        yield next(parts)
        writer = threading.Thread(target=write_meanwhile)
        writer.start()
        writer.join()
        yield from parts

    monkeypatch.setattr(backups, "_content", content)
    rows = rows_in(back_up("backup"))
    assert Team.objects.filter(name="meanwhile").exists()
    assert "meanwhile" not in str(rows)


@pytest.mark.on_sqlite
@pytest.mark.skipif(connection.vendor != "sqlite", reason="needs SQLite")
@pytest.mark.parametrize("sign", ["gone back in time", "restored or copied", "another folder"])
def test_a_restore_of_sqlite_files_is_noticed_once(sign, monkeypatch):
    record(SHELL, "team.created", "first")
    for _ in range(2):
        noticing.check()
    assert Continuity.objects.get().restored_at is None
    if sign == "gone back in time":
        with transaction.atomic():
            record(SHELL, "team.created", "lost")
            noticing.check()
            transaction.set_rollback(True)
    elif sign == "restored or copied":
        with monkeypatch.context() as earlier:
            earlier.setattr(witness.time, "time", lambda: 1_000_000_000)
            witness.write(installation_id(), AuditEvent.objects.first())
    else:
        witness._file().unlink()

    for _ in range(3):
        noticing.check()
    assert sign in Continuity.objects.get().cause
    assert AuditEvent.objects.filter(action="database.restored").count() == 1


def test_a_start_is_refused_on_a_newer_database_or_with_another_key(populated, settings, capsys):
    def complaint():
        with pytest.raises(SystemExit, match="2"):
            startup.require_ready()
        (line,) = capsys.readouterr().err.splitlines()
        return line

    startup.require_ready()
    settings.ENCRYPTION_KEYS = [Fernet.generate_key().decode()]
    assert "No key opens the credential of channel hush" in complaint()
    recorder = MigrationRecorder(connection)
    recorder.record_applied("audit", "0099_later")
    try:
        assert "A newer Modelward has upgraded this database" in complaint()
    finally:
        recorder.record_unapplied("audit", "0099_later")
