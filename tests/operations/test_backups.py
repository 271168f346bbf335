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
from apps.drift.leases import renew, resign
from apps.notifications.models import Channel
from apps.operations import backups, startup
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


@pytest.fixture
def strangers_table():
    """With a name like those of Modelward's own. Gives a function that counts its rows."""
    connection.cursor().execute("CREATE TABLE metrics_of_another_program AS SELECT 1 AS id")
    yield lambda: len(connection.cursor().execute("SELECT id FROM metrics_of_another_program").fetchall())
    connection.cursor().execute("DROP TABLE IF EXISTS metrics_of_another_program")


def test_a_restore_is_all_or_nothing(populated, back_up, settings, strangers_table):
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
    assert strangers_table() == 1
    with pytest.raises(DatabaseError, match="append-only"), transaction.atomic():
        connection.cursor().execute("DELETE FROM audit_auditevent")


def test_a_backup_is_of_one_moment_and_keeps_no_writer_waiting(cast, back_up, monkeypatch):
    def write_meanwhile():
        record(SHELL, "team.created", Team.objects.create(name="meanwhile"))
        connection.close()

    def content(*arguments, original=backups._content):
        parts = original(*arguments)
        yield next(parts)
        writer = threading.Thread(target=write_meanwhile)
        writer.start()
        writer.join()
        yield from parts

    monkeypatch.setattr(backups, "_content", content)
    rows = rows_in(back_up("backup"))
    assert Team.objects.filter(name="meanwhile").exists()
    assert "meanwhile" not in str(rows)


def test_a_start_is_refused_on_an_older_or_newer_database_or_with_another_key(populated, settings, capsys):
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
    recorder.record_unapplied("sessions", "0001_initial")
    try:
        assert complaint().endswith("The database is not up to date. Run: modelward migrate")
    finally:
        recorder.record_applied("sessions", "0001_initial")
