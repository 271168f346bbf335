from datetime import timedelta

import pytest
from django.db import DatabaseError, connection, transaction
from django.db.models import F
from django.utils import timezone

from apps.audit.models import AuditEvent
from apps.changes.models import Change, Gate, Item
from apps.changes.restoring import last_healthy
from apps.configs.models import Rendering, Revision, Service
from apps.drift.models import DriftEpisode
from apps.notifications.models import Delivery
from apps.operations import retention
from tests.support.documents import answer, propose, service

LATER = timezone.now() + timedelta(days=400)


@pytest.fixture
def editor(api, cast, places, settings):
    settings.KEEP_REVISIONS = 2
    return api(cast.editor)


def settle(outcome="healthy"):
    """Stands in for a worker and a cluster."""
    Item.objects.filter(state="applying").update(state="applied", outcome=outcome)
    Service.objects.update(applied_generation=F("generation"), applied_revision=F("target_revision"))


def release(editor, *outcomes, name="resnet"):
    for outcome in outcomes:
        change = propose(editor, service(name, deployment={"image": f"serving:{Change.objects.count()}"}), ["staging"])
        settle(outcome)
    return change


def age(now=LATER):
    for _ in range(20):
        if not retention.remove_some(now):
            return sorted(Revision.objects.values_list("number", flat=True))
    pytest.fail("Retention never ended.")


def test_old_revisions_go_with_their_changes_and_renderings(editor, settings):
    release(editor, *["healthy"] * 6)
    assert age(timezone.now()) == [1, 2, 3, 4, 5, 6]
    settings.KEEP_CHANGES_DAYS = 0
    assert age() == [1, 2, 3, 4, 5, 6]
    settings.KEEP_CHANGES_DAYS = 365

    # The change that made revision 5 still shows its diff from revision 4.
    assert age() == [4, 5, 6]
    assert (Change.objects.count(), Rendering.objects.count()) == (2, 3)
    route = f"services/{Service.objects.get().pk}/"
    assert answer(editor.get(f"{route}revisions/4/"))["number"] == 4
    answer(editor.post(f"{route}rollback/", {"revision": 4}), 201)
    assert Service.objects.get().target_revision.number == 7


def test_the_last_healthy_revision_stays_however_old(editor):
    release(editor, "healthy", "healthy", *["unhealthy"] * 5)
    assert age() == [1, 2, 5, 6, 7]
    assert last_healthy(Service.objects.get()).number == 2


def test_what_a_rollback_replaced_stays_protected(editor):
    release(editor, "healthy", "unhealthy")
    answer(editor.post(f"services/{Service.objects.get().pk}/rollback/", {"revision": 1}), 201)
    settle()
    release(editor, *["healthy"] * 4)
    assert age() == [1, 2, 3, 5, 6, 7]
    assert Revision.objects.get(number=2).replaced_by.number == 3


def test_open_changes_and_unreviewed_emergencies_stay(editor, cast):
    waiting, emergency, withdrawn = (propose(editor, service(name)) for name in ("a", "b", "c"))
    for each in (emergency, withdrawn):
        answer(editor.post(f"changes/{each['id']}/withdraw/"))
    Gate.objects.filter(change=emergency["id"]).update(emergency_by=cast.owner)
    age()
    assert set(Change.objects.values_list("pk", flat=True)) == {waiting["id"], emergency["id"]}


def test_a_service_that_was_deleted_long_ago_goes_altogether(editor):
    release(editor, "healthy", "healthy", name="gone")
    answer(editor.delete(f"services/{Service.objects.get().pk}/"), 202)
    release(editor, "healthy", name="live")
    Service.objects.filter(name="gone").update(deleted_at=LATER - timedelta(days=1))
    assert age() == [1, 1, 2]

    Service.objects.filter(name="gone").update(deleted_at=timezone.now())
    assert age() == [1]
    assert [each.name for each in Service.objects.all()] == ["live"]


def test_only_drift_that_has_ended_goes(editor):
    release(editor, "healthy")
    common = {"service": Service.objects.get(), "generation": 1, "differences": [], "started_at": timezone.now()}
    for ended_at in (timezone.now(), LATER, None):
        DriftEpisode.objects.create(**common, ended_at=ended_at)
    age()
    assert set(DriftEpisode.objects.values_list("ended_at", flat=True)) == {LATER, None}


def test_old_notifications_go_although_no_new_one_is_sent(db):
    now = timezone.now()
    for state, days in [("sent", 31), ("failed", 31), ("pending", 31), ("sent", 29)]:
        Delivery.objects.create(state=state, title=f"{state} {days}", created_at=now - timedelta(days=days))
    age(now)
    assert {each.title for each in Delivery.objects.all()} == {"pending 31", "sent 29"}


def test_the_audit_trail_ages_only_when_asked_and_says_so(db, settings):
    now = timezone.now()
    ids = [AuditEvent.objects.create(at=now - timedelta(days=days)).pk for days in (900, 100, 5, 100)]
    age(now)
    assert AuditEvent.objects.count() == 4

    settings.KEEP_AUDIT_DAYS = 30
    age(now)
    note, *rest = AuditEvent.objects.all()
    assert [each.pk for each in reversed(rest)] == ids[2:]
    assert (note.action, note.detail["count"], note.detail["through_id"]) == ("audit.trimmed", 2, ids[1])
    with pytest.raises(DatabaseError, match="append-only"), transaction.atomic():
        connection.cursor().execute("DELETE FROM audit_auditevent")
