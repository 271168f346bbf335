"""What was told and audited of a release, and the state in which a failed one must end on a cluster."""

from django.db.models import Q

from apps.audit.models import AuditEvent
from apps.changes.models import OPEN, Item
from apps.configs.models import Service
from apps.notifications.models import EVENTS, Channel, Delivery
from tests.support.documents import reread
from tests.support.live import server_of
from tests.support.waiting import wait_for

# The failing revision has this somewhere in its container.
MARK = "transform"


def listen(team):
    """A channel whose deliveries stay in the log."""
    Channel.objects.create(team=team, name="all", kind="email", events=list(EVENTS), recipients=["ml@example.com"])


def told(event):
    return list(Delivery.objects.filter(event=event).order_by("pk"))


def audited(action):
    return list(AuditEvent.objects.filter(action=action).order_by("pk"))


def settled(client, change):
    """It asks the database, since reading a whole change again and again would starve the workers."""
    unsettled = Item.objects.filter(Q(state__in=OPEN) | Q(state="applied", outcome=""), change=change["id"])
    wait_for(lambda: not unsettled.exists(), "the change to settle", timeout=240)
    change = reread(client, change)
    assert change["settled"]
    return change


def assert_rolled_back_once(site, change, name):
    item = next(item for item in change["items"] if item["name"] == name)
    assert (item["state"], item["outcome"], item["verification"]["state"]) == ("applied", "rolled_back", "failed")
    assert item["verification"]["reason"].startswith("Error rate is ")
    rollback = reread(site.client, {"id": item["verification"]["rollback_change"]})
    assert [(each["state"], each["revision"], each["restores"]) for each in rollback["items"]] == [("applied", 3, 1)]
    row = Service.objects.get(namespace=site.namespace, name=name)
    assert (row.generation, row.applied_revision.number, row.revisions.count()) == (3, 3, 3)
    assert MARK not in str(server_of(site.live(name=name)))
    for action in ("verification.failed", "service.rolling_back", "service.rolled_back"):
        assert [event.actor for event in audited(action)] == ["system:worker"], action
    assert [each.title for each in told("rolled_back")] == [f"{row} was rolled back to revision 1"]
