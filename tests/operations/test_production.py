"""The production commands, as processes of their own over a real PostgreSQL and Redis."""

import json
import os
import re
import runpy
import ssl
import subprocess
import sys
import uuid
from pathlib import Path

import kombu
import psycopg
import pytest
import redis

from controlplane.cli.main import main
from controlplane.sandbox.admin import direct_session
from tests.compatibility.releases import KEY, RELEASES, rows_in
from tests.support.documents import service
from tests.support.waiting import wait_for

PASSWORD = "the first admin's password"
SETTINGS = {
    "DATABASE_URL": "postgresql://nobody@/none",
    "REDIS_URL": "redis://unused",
    "MODELWARD_URL": "https://models.example.com",
    "MODELWARD_SECRET_KEY": "k" * 50,
    "MODELWARD_ENCRYPTION_KEYS": KEY,
}


@pytest.mark.parametrize(
    ("command", "name", "value"),
    [
        *(("worker", name, "") for name in SETTINGS),
        ("web", "REDIS_URL", "memory://"),
        ("migrate", "DATABASE_URL", "sqlite:///modelward.sqlite3"),
    ],
)
def test_what_suits_only_one_process_stops_the_start(monkeypatch, capsys, command, name, value):
    for variable, setting in {**SETTINGS, name: value}.items():
        monkeypatch.setenv(variable, setting)
    with pytest.raises(SystemExit, match="2"):
        main([command])
    (line,) = capsys.readouterr().err.splitlines()
    assert f"{name}: Set it" in line


def test_backup_and_restore_leave_other_files_alone(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("DATABASE_URL", "")
    database, folder = tmp_path / "modelward.sqlite3", ["--data-dir", str(tmp_path)]
    assert main(["backup", str(tmp_path / "backup"), *folder]) == 2
    database.write_text("SQLite format 3")
    assert [main([command, str(database), *folder]) for command in ("backup", "restore")] == [2, 2]
    assert [path.read_text() for path in tmp_path.iterdir()] == ["SQLite format 3"]
    said = capsys.readouterr().err
    assert re.search(r"no database in.*\n.*is not a backup.*\n.*not made by `modelward backup`", said)


def test_a_data_directory_is_not_taken_for_the_database_of_the_url(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("DATABASE_URL", SETTINGS["DATABASE_URL"])
    backup, folder = str(RELEASES[-1] / "backup.jsonl.gz"), ["--data-dir", str(tmp_path)]
    assert [main(["restore", backup, "--replace", *folder]), main(["backup", "-", *folder])] == [2, 2]
    assert capsys.readouterr().err.count("each name a database") == 2


@pytest.mark.parametrize(
    ("query", "wanted"),
    [("", ssl.CERT_REQUIRED), ("?ssl_ca_certs=ca.pem", ssl.CERT_REQUIRED), ("?ssl_cert_reqs=none", ssl.CERT_NONE)],
)
def test_the_certificate_of_redis_is_checked_unless_the_url_says_otherwise(monkeypatch, query, wanted):
    for variable, setting in {**SETTINGS, "REDIS_URL": f"rediss://unused/0{query}"}.items():
        monkeypatch.setenv(variable, setting)
    url = runpy.run_path("controlplane/settings.py")["BROKER_URL"]
    assert kombu.Connection(url).ssl["ssl_cert_reqs"] == wanted


class Installation:
    def __init__(self, folder, database_url, redis_url):
        self.folder, self.started = folder, []
        inherited = {
            name: value for name, value in os.environ.items() if not name.startswith(("MODELWARD_", "DJANGO_"))
        }
        given = {"DATABASE_URL": database_url, "REDIS_URL": redis_url, "MODELWARD_ADMIN_PASSWORD": PASSWORD}
        self.variables = {**inherited, **SETTINGS, **given, "MODELWARD_DATA_DIR": str(folder / "unused")}

    def start(self, *words):
        log = self.folder / f"{len(self.started)}.log"
        with log.open("w") as output:
            command = [sys.executable, "-m", "controlplane.cli", *map(str, words)]
            self.started.append(subprocess.Popen(command, env=self.variables, stdout=output, stderr=output))
        self.started[-1].log = log
        return self.started[-1]

    def sql(self, statement):
        with psycopg.connect(self.variables["DATABASE_URL"], autocommit=True) as database:
            cursor = database.execute(statement)
            return cursor.fetchall() if cursor.description else None


def said(process, status=0):
    assert process.wait(120) == status, process.log.read_text()
    return process.log.read_text()


def port_of(process):
    def announced():
        if process.poll() is not None:
            pytest.fail(process.log.read_text())
        return re.search(r"(?:Listening|answered) at\S* \S+:(\d+)", process.log.read_text())

    return wait_for(announced, "the port", timeout=120)[1]


def lines_of(process):
    return [json.loads(line) for line in process.log.read_text().splitlines()]


@pytest.fixture
def installation(broker, tmp_path):
    server, name = os.environ["DATABASE_URL"], f"production_{uuid.uuid4().hex}"
    broker.flush()
    with psycopg.connect(server, autocommit=True) as admin:
        admin.execute(f"CREATE DATABASE {name}")
        made = Installation(tmp_path, f"{server.rpartition('/')[0]}/{name}", broker.url)
        yield made
        for process in made.started:
            process.terminate()
            process.wait(60)
        admin.execute(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.mark.on_postgres
@pytest.mark.skipif(not os.environ["DATABASE_URL"], reason="needs PostgreSQL")
def test_from_an_empty_database_to_restores_by_either_tool(installation, tmp_path):
    start = installation.start
    web, worker = (start(command, "--port", 0, "--wait", 120) for command in ("web", "worker"))
    applied = sorted(int(re.search(r"applied: (\d+)", said(each))[1]) for each in [start("migrate"), start("migrate")])
    assert applied[0] == 0 < applied[1]

    session, web_port, probe_port = direct_session(), port_of(web), port_of(worker)

    def get(port, path):
        return session.get(f"http://127.0.0.1:{port}{path}", headers={"Host": "10.0.0.7"}, timeout=60).text

    for port in (web_port, probe_port):
        wait_for(lambda port=port: '"ok"' in get(port, "/readyz"), "readiness", timeout=120)
        assert '"ok"' in get(port, "/healthz")
    assert "\nmodelward_workers 1.0\n" in get(web_port, "/metrics")

    script = (
        "from apps.accounts.tokens import create_token; admin = User.objects.get(); "
        f"assert admin.check_password({PASSWORD!r}); print(create_token(actor=admin, name='test')[1])"
    )
    token = said(start("manage", "shell", "--verbosity", 0, "--command", script)).strip()
    headers = {"Authorization": f"Bearer {token}", "X-Forwarded-Proto": "https", "Prefer": "respond-async"}
    changes = f"http://127.0.0.1:{web_port}/api/v1/changes/"
    posted = session.post(changes, json={"manifest": service()}, headers=headers, timeout=30)
    assert posted.status_code == 202
    session.close()

    def caused(process):
        return [line for line in lines_of(process) if line.get("request_id") == posted.headers["X-Request-ID"]]

    assert wait_for(lambda: caused(worker), "the task's line", timeout=120)[0]["task"] == "releases.plan"
    assert wait_for(lambda: caused(web), "the request's line")[0]["status"] == 202

    for process in (web, worker):
        process.terminate()
    for process in (web, worker):
        assert not re.search(f"{token}|{PASSWORD}|Traceback", said(process))
        assert lines_of(process)
    assert installation.sql("SELECT count(*) FROM drift_worker") == [(0,)]
    assert installation.sql("SELECT restored_at FROM operations_continuity") == [(None,)]
    assert not (tmp_path / "unused").exists()

    with redis.Redis.from_url(installation.variables["REDIS_URL"]) as broker:
        assert len(broker.keys("modelward:witness:*")) == 1

    ((programs,),) = installation.sql("SELECT setting FROM pg_config WHERE name = 'BINDIR'")
    url, dump = installation.variables["DATABASE_URL"], tmp_path / "dump"
    subprocess.run([Path(programs, "pg_dump"), "--format=custom", "--file", dump, url], check=True)
    subprocess.run([Path(programs, "pg_restore"), "--clean", "--dbname", url, dump], check=True)
    assert "The database has been restored" in said(start("migrate"))

    # The recorded backup is of SQLite, so this is also the move from there.
    assert "Restored the backup" in said(start("restore", RELEASES[-1] / "backup.jsonl.gz", "--replace"))
    assert "holds no key" in said(start("backup", tmp_path / "backup"))
    assert "second_approver" in {user["username"] for user in rows_in(tmp_path / "backup")["accounts.user"]}
    assert (tmp_path / "backup").stat().st_mode & 0o777 == 0o600
