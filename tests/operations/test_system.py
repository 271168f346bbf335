"""What a site admin sees of Modelward itself, and the backup that they may download."""

import io
import tempfile

import pytest
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder

from apps.accounts.models import User
from apps.audit.models import AuditEvent
from apps.clusters.models import Cluster
from apps.drift.leases import renew, take_share
from apps.operations import backups, startup
from controlplane.domain.backup_file import Reader
from tests.support.documents import answer, propose, service


def test_the_system_page_and_route_show_workers_backlog_and_settings(cast, places, api, client, settings):
    settings.KEEP_DRIFT_DAYS, settings.METRICS_TOKEN = 7, "the-metrics-token"
    propose(api(cast.editor), service("resnet", "models"), ["staging"])
    Cluster.objects.update(reachable=True)
    renew("first")
    take_share("first")

    system = api(cast.admin).get("system/").json()

    assert system["workers"] == [{"name": "first", "clusters": ["production", "staging"]}]
    assert {queue["name"]: queue["length"] for queue in system["queues"]}["deliveries"] == 1
    assert (system["retention"]["drift_days"], system["retention"]["audit_days"]) == (7, None)
    client.force_login(cast.admin)
    page = client.get("/system/").text
    assert "Watches production, staging" in page
    assert "the-metrics-token" not in page + str(system)


def test_a_downloaded_backup_restores_all_but_the_passwords(transactional_db, cast, places, api, client):
    client.force_login(cast.admin)
    download = client.post("/system/backup/", headers={"Accept-Encoding": "gzip"})
    assert "attachment" in download.headers["Content-Disposition"]
    assert int(download.headers["Content-Length"]) == len(download.getvalue())
    backup = api(cast.admin).post("system/backup/").getvalue()
    assert [event.actor for event in AuditEvent.objects.filter(action="backup.made")] == ["admin", "admin"]
    assert api(cast.admin).get("system/").json()["backed_up_at"]
    assert User.objects.get(username="admin").has_usable_password()

    backups.restore(Reader(io.BufferedReader(io.BytesIO(backup))), replace=True, forget_lost=False)

    assert {user.password for user in User.objects.all()} == {"!"}
    assert api(cast.editor).get("clusters/").json()["count"] == 2


def test_an_old_web_process_makes_no_backup_of_an_upgraded_database(transactional_db, cast, api):
    recorder = MigrationRecorder(connection)
    recorder.record_applied("audit", "0099_later")
    try:
        assert "A newer Modelward" in answer(api(cast.admin).post("system/backup/"), 409)["detail"]
    finally:
        recorder.record_unapplied("audit", "0099_later")


@pytest.mark.skipif(connection.vendor != "postgresql", reason="needs PostgreSQL")
def test_a_download_waits_for_no_migration_and_leaves_no_lock(transactional_db, cast, api):
    connection.cursor().execute("SET lock_timeout = '5s'")
    migrating = connection.copy()
    try:
        migrating.cursor().execute("SELECT pg_advisory_lock(%s)", [startup._MIGRATION_LOCK])
        assert "A migration" in answer(api(cast.admin).post("system/backup/"), 409)["detail"]
        migrating.cursor().execute("SELECT pg_advisory_unlock_all()")
        assert api(cast.admin).post("system/backup/").getvalue()
        assert migrating.cursor().execute("SELECT pg_try_advisory_lock(%s)", [startup._MIGRATION_LOCK]).fetchone()[0]
    finally:
        migrating.close()
        connection.cursor().execute("RESET lock_timeout")


def test_a_download_that_cannot_be_written_says_why(transactional_db, cast, api, monkeypatch, tmp_path):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "missing"))
    assert "temporary folder: No such file" in answer(api(cast.admin).post("system/backup/"), 503)["detail"]
    assert not AuditEvent.objects.filter(action="backup.made").exists()
