"""What the tests on a cluster share: a model that fails its requests, and the state in which its release must end."""

from apps.audit.models import AuditEvent
from apps.configs.models import Service
from apps.metrics.sources import set_source
from apps.notifications.models import EVENTS, Channel, Delivery
from tests.support.documents import reread, service
from tests.support.live import server_of
from tests.support.waiting import wait_for

# It loads and is ready, but a logistic regression has no such method.
BROKEN = {"runtimeConfig": {"extra": '{"predict_fn": "transform"}'}}


def iris(name, namespace=None, **spec):
    return service(name, namespace, runtime="mlserver", **spec)


def listen(team):
    """A channel whose deliveries stay in the log."""
    Channel.objects.create(team=team, name="all", kind="email", events=list(EVENTS), recipients=["ml@example.com"])


def told(event):
    return list(Delivery.objects.filter(event=event).order_by("pk"))


def audited(action):
    return list(AuditEvent.objects.filter(action=action).order_by("pk"))


def prepare(site, cast):
    set_source(actor=cast.admin, cluster=site.cluster, url=site.local.prometheus_url, scrape_interval=2)
    site.local.start_traffic(site.name)
    listen(cast.ml)


def settled(client, change):
    return wait_for(lambda: (now := reread(client, change))["settled"] and now, "the change to settle", timeout=240)


def assert_rolled_back_once(site, change, name):
    item = next(item for item in change["items"] if item["name"] == name)
    assert (item["state"], item["outcome"], item["verification"]["state"]) == ("applied", "rolled_back", "failed")
    assert item["verification"]["reason"].startswith("Error rate is ")
    rollback = reread(site.client, {"id": item["verification"]["rollback_change"]})
    assert [(each["state"], each["revision"], each["restores"]) for each in rollback["items"]] == [("applied", 3, 1)]
    row = Service.objects.get(name=name)
    assert (row.generation, row.applied_revision.number, row.revisions.count()) == (3, 3, 3)
    assert "MLSERVER_MODEL_EXTRA" not in str(server_of(site.live(name=name))["env"])
    for action in ("verification.failed", "service.rolling_back", "service.rolled_back"):
        assert [event.actor for event in audited(action)] == ["system:worker"], action
    assert [each.title for each in told("rolled_back")] == [f"{row} was rolled back to revision 1"]
