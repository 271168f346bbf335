from datetime import UTC, datetime, time, timedelta

import pytest
from django.utils import timezone

from apps.audit.models import AuditEvent
from apps.clusters.models import Freeze
from apps.clusters.queries import frozen_until
from controlplane.domain.freezes import WEEKDAYS, Schedule, holding

FREEZES = "environments/production/freezes/"
WEEKLY = {
    "reason": "Weekend",
    "time_zone": "Asia/Tokyo",
    "weekdays": ["fri"],
    "start_time": "18:00",
    "end_time": "09:00",
}
ONCE = {"reason": "Launch", "time_zone": "Asia/Tokyo", "starts_at": "2100-01-01T09:00", "ends_at": "2100-01-02T09:00"}


def utc(text):
    return datetime.fromisoformat(text).replace(tzinfo=UTC)


def weekly(zone, days, start, end):
    return Schedule(zone, weekdays=days, start_time=time.fromisoformat(start), end_time=time.fromisoformat(end))


def until(now, *schedules):
    found = holding(schedules, utc(now))
    return found and found[1].strftime("%Y-%m-%d %H:%M")


@pytest.mark.parametrize(
    ("now", "end"),
    [
        ("2030-03-01 08:59", None),
        ("2030-03-01 09:00", "2030-03-02 00:00"),
        ("2030-03-01 23:59", "2030-03-02 00:00"),
        ("2030-03-02 00:00", None),
        ("2030-03-02 10:00", None),
    ],
)
def test_a_friday_night_in_tokyo_runs_over_midnight_and_excludes_its_end(now, end):
    assert until(now, weekly("Asia/Tokyo", ["fri"], "18:00", "09:00")) == end


def test_a_window_keeps_its_local_times_when_the_clocks_change():
    night = weekly("Europe/Berlin", ["sat"], "22:00", "06:00")
    assert until("2030-03-23 21:00", night) == "2030-03-24 05:00"
    assert until("2030-03-30 21:00", night) == "2030-03-31 04:00"


def test_a_time_that_is_skipped_or_repeated_errs_towards_freezing():
    window = weekly("Europe/Berlin", ["sun"], "02:15", "02:45")
    assert until("2030-03-31 01:00", window) == "2030-03-31 01:45"
    assert until("2030-10-27 00:15", window) == "2030-10-27 01:45"


def test_adjoining_windows_count_as_one():
    evening, weekend = weekly("UTC", ["fri"], "18:00", "00:00"), weekly("UTC", ["sat", "sun"], "00:00", "00:00")
    holiday = Schedule("UTC", utc("2030-03-03 12:00"), utc("2030-03-05 08:00"))
    assert until("2030-03-01 19:00", evening, weekend) == "2030-03-04 00:00"
    assert holding([holiday, weekend, evening], utc("2030-03-01 19:00")) == (2, utc("2030-03-05 08:00"))


def test_windows_that_cover_the_whole_week_still_give_an_answer():
    halves = weekly("UTC", WEEKDAYS, "00:00", "12:00"), weekly("UTC", WEEKDAYS, "12:00", "00:00")
    assert until("2030-03-01 19:00", *halves) > "2030-04-01"


@pytest.mark.parametrize(
    ("body", "field"),
    [
        ({**WEEKLY, "start_time": "25:00"}, "start_time"),
        ({**WEEKLY, "start_time": "18:00+02:00"}, "start_time"),
        ({**WEEKLY, "end_time": None}, "end_time"),
        ({**WEEKLY, "time_zone": "Mars/Olympus"}, "time_zone"),
        ({**WEEKLY, "time_zone": "../UTC"}, "time_zone"),
        ({**WEEKLY, "weekdays": []}, "weekdays"),
        ({**WEEKLY, "weekdays": WEEKDAYS, "end_time": "18:00"}, "weekdays"),
        ({**ONCE, "ends_at": "2099-01-01T00:00"}, "ends_at"),
        ({**ONCE, "ends_at": "9999-12-31T23:59-12:00"}, "ends_at"),
        ({**ONCE, "starts_at": "2001-01-01T00:00", "ends_at": "2001-01-02T00:00"}, "ends_at"),
        ({**ONCE, "timezone": "UTC"}, "timezone"),
        ({**ONCE, **WEEKLY}, None),
        ({"reason": "Nothing"}, None),
    ],
)
def test_a_bad_window_is_refused_and_never_stored(admin, places, body, field):
    answer = admin.post(FREEZES, body)
    assert answer.status_code == 400
    assert [error["field"] for error in answer.json()["errors"]] == ([field] if field else [])
    assert not Freeze.objects.exists()


def test_a_time_is_read_in_the_named_zone_unless_it_has_an_offset(admin, places):
    freeze = admin.post(FREEZES, {**ONCE, "ends_at": "2100-01-02T09:00+01:00"}).json()
    assert (freeze["starts_at"], freeze["ends_at"]) == ("2100-01-01T00:00:00Z", "2100-01-02T08:00:00Z")


def test_the_page_the_route_and_the_worker_give_one_answer(admin, api, cast, places, client, monkeypatch):
    created = admin.post(FREEZES, WEEKLY).json()
    assert created.items() >= WEEKLY.items()
    monkeypatch.setattr(timezone, "now", lambda: utc("2030-03-01 10:00"))
    client.force_login(cast.viewer)

    assert frozen_until(places.production.environment, timezone.now())[1] == utc("2030-03-02 00:00")
    assert api(cast.viewer).get("environments/production/").json()["frozen"] == {
        "reason": "Weekend",
        "until": "2030-03-02T00:00:00Z",
    }
    for page in ("/environments/", "/environments/production/"):
        assert 'until <time datetime="2030-03-02T00:00:00+00:00">' in client.get(page).text
    assert frozen_until(places.staging.environment, timezone.now()) is None


def test_removing_a_freeze_opens_the_environment_and_is_audited(admin, places):
    now = timezone.now()
    body = {"reason": "Incident", "starts_at": now - timedelta(hours=1), "ends_at": now + timedelta(hours=1)}
    freeze = admin.post(FREEZES, body).json()
    assert admin.get("environments/production/").json()["frozen"]["reason"] == "Incident"
    assert admin.delete(f"environments/staging/freezes/{freeze['id']}/").status_code == 404
    assert admin.delete(f"{FREEZES}{10**30}/").status_code == 404

    assert admin.delete(f"{FREEZES}{freeze['id']}/").status_code == 204

    assert admin.get("environments/production/").json()["frozen"] is None
    events = AuditEvent.objects.filter(target="production")
    assert [(event.action, event.detail["id"], event.detail["reason"]) for event in events] == [
        ("freeze.removed", freeze["id"], "Incident"),
        ("freeze.added", freeze["id"], "Incident"),
    ]


def test_moving_a_freeze_is_audited_in_iso_times(admin, places):
    freeze = admin.post(FREEZES, ONCE).json()

    admin.patch(f"{FREEZES}{freeze['id']}/", {"ends_at": "2100-01-03T09:00"})

    moved, added = AuditEvent.objects.filter(action__startswith="freeze.")
    assert added.detail["starts_at"] == "2100-01-01T00:00:00+00:00"
    assert moved.detail["ends_at"] == {"from": "2100-01-02T00:00:00+00:00", "to": "2100-01-03T00:00:00+00:00"}
