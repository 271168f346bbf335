import csv
import io
import json
from datetime import UTC, datetime

import pytest
from django.core.management import call_command
from django.db import IntegrityError, connection, transaction

from apps.audit import exports
from apps.audit.actions import WORKER, record
from apps.audit.models import AuditEvent


@pytest.fixture
def events(cast):
    for day, actor, action, target, team in [
        (1, "editor", "change.created", "change 1", "ml"),
        (2, "approver", "change.approved", "change 1", "ml"),
        (3, WORKER, "service.applied", "staging/models/Iris", "ml"),
        (4, "outsider", "change.created", "change 2", "other"),
        (5, "admin", "cluster.created", "staging", ""),
    ]:
        at = datetime(2020, 1, day, tzinfo=UTC)
        AuditEvent.objects.create(at=at, actor=actor, action=action, target=target, team=team)


def days(client, query=""):
    found = client.get(f"audit/?{query}").data["results"]
    return [int(event["at"][8:10]) for event in found if event["at"].startswith("2020")]


def download(client, kind, query="", **headers):
    return b"".join(client.get(f"audit/export/{kind}/?{query}", **headers).streaming_content).decode()


def test_members_see_their_teams_events_and_admins_all(api, cast, events, client):
    assert days(api(cast.viewer)) == [3, 2, 1]
    assert days(api(cast.viewer), "team=other") == []
    assert days(api(cast.admin)) == [5, 4, 3, 2, 1]
    client.force_login(cast.outsider)
    for text in (
        client.get("/audit/").text,
        download(api(cast.outsider), "csv"),
        download(api(cast.outsider), "jsonl"),
    ):
        assert "change 2" in text
        assert "change 1" not in text
        assert "cluster.created" not in text


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("actor=editor", [1]),
        ("action=change.created", [4, 1]),
        ("action=change", [4, 2, 1]),
        ("target=iris", [3]),
        ("target=%25", []),
        ("team=other", [4]),
        ("since=2020-01-02T00:00:00Z&until=2020-01-04", [3, 2]),
        ("until=2020-01-02T20:00:00%2B20:00", [1]),
    ],
)
def test_filters_narrow_the_list_and_the_exports_alike(api, cast, events, query, expected):
    assert days(api(cast.admin), query) == expected
    assert len(download(api(cast.admin), "jsonl", query).splitlines()) == len(expected)


@pytest.mark.parametrize("query", ["since=yesterday", "until=0001-01-01T00:00:00%2B10:00", "actor=a%00"])
def test_a_bad_filter_is_refused_and_never_ignored(api, cast, client, query):
    client.force_login(cast.admin)
    assert client.get(f"/audit/?{query}").status_code == 400
    for path in ("audit/", "audit/export/csv/"):
        assert api(cast.admin).get(f"{path}?{query}").data["errors"][0]["field"] == query.partition("=")[0]


def test_an_export_holds_every_event_once_however_many_batches(api, cast, events, monkeypatch):
    monkeypatch.setattr(exports, "BATCH", 2)
    rows = csv.DictReader(io.StringIO(download(api(cast.admin), "csv", HTTP_ACCEPT="text/csv")))
    assert [int(row["id"]) for row in rows] == list(AuditEvent.objects.values_list("id", flat=True))


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", " =1", "a\r\n=1", "a;=1", 'a;"=1', "\uff1d1"])
def test_no_cell_becomes_a_formula_whatever_the_separator(api, cast, text):
    record(cast.editor, "change.created", text, team="ml", title=text)
    exported = download(api(cast.editor), "csv")
    for separator in ",;\t":
        cells = [cell for row in csv.reader(io.StringIO(exported, newline=""), delimiter=separator) for cell in row]
        assert not [cell for cell in cells if cell.lstrip().startswith(tuple("=+-@\uff1d"))]
    assert json.loads(download(api(cast.editor), "jsonl"))["target"] == text


def test_details_are_redacted(db):
    record(WORKER, "service.failed", "iris", error="bad HF_TOKEN=abc123", env=[{"name": "API_KEY", "value": "abc123"}])
    detail = AuditEvent.objects.get().detail
    assert detail == {"error": "bad HF_TOKEN=[redacted]", "env": [{"name": "API_KEY", "value": "[redacted]"}]}


def test_odd_details_never_fail_the_write(cast):
    record(WORKER, "x.y", "a\0" * 300, team=None, who={cast.ml}, ratio=float("nan"), text="\ud800", by={1: (2,)})
    event = AuditEvent.objects.get()
    assert (len(event.target), event.team) == (400, "")
    assert event.detail == {"who": ["ml"], "ratio": "nan", "text": "\ufffd", "by": {"1": [2]}}


def assert_refused(attempt):
    with pytest.raises(IntegrityError, match="append-only"), transaction.atomic():
        attempt()


def assert_sql_is_refused():
    wipe = {
        "postgresql": "TRUNCATE audit_auditevent",
        "sqlite": "INSERT OR REPLACE INTO audit_auditevent SELECT * FROM audit_auditevent",
    }
    for sql in ["UPDATE audit_auditevent SET actor = 'x'", "DELETE FROM audit_auditevent", wipe[connection.vendor]]:
        assert_refused(lambda sql=sql: connection.cursor().execute(sql))


def test_neither_the_orm_nor_sql_can_alter_an_event(events):
    event, every = AuditEvent.objects.first(), AuditEvent.objects.all()
    for attempt in (event.save, event.delete, every.delete, lambda: every.update(actor="x")):
        assert_refused(attempt)
    assert_sql_is_refused()
    assert every.count() == 5


@pytest.mark.django_db(transaction=True)
def test_a_flush_empties_the_trail_and_leaves_it_protected(events):
    call_command("flush", interactive=False)
    assert not AuditEvent.objects.exists()
    record(WORKER, "x.y", "z")
    assert_sql_is_refused()
