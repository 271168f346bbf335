"""What a team is told as a change and its service go through life."""

from apps.notifications import channels
from apps.notifications.models import Delivery
from tests.support.documents import answer, approve, service
from tests.support.waiting import wait_for

EVENTS = ["review_requested", "applied", "failed", "drift", "emergency"]


def test_each_event_reaches_the_teams_channel_once_and_no_other_teams(idle_site, worker, api, cast, monkeypatch):
    site = idle_site
    # The outbox is all that is looked at here. tests/notifications sends from it.
    monkeypatch.setattr("apps.notifications.tasks.enqueue", lambda *message: None)
    for team in (cast.ml, cast.other):
        channels.create_channel(
            actor=cast.admin, team=team, kind="webhook", name="all", events=EVENTS, url="https://hook.invalid/"
        )
    site.environment.approvals_required, site.environment.emergency_role = 1, "editor"
    site.environment.save()

    site.wait_for_change(approve(api(cast.approver), site.propose(service() + service("second"))))
    site.edit({"spec": {"replicas": 2}})
    site.wait_for(sync="drifted")
    doomed = site.propose(service("third"))
    metadata = {"name": "third", "namespace": site.name}
    site.admin.create({"apiVersion": "v1", "kind": "Service", "metadata": metadata, "spec": {"ports": [{"port": 80}]}})
    answer(site.client.post(f"changes/{doomed['id']}/emergency/", {"digest": doomed["digest"], "reason": "Outage"}))
    wait_for(lambda: Delivery.objects.filter(event="failed").exists(), "the failure to be told")

    told = list(Delivery.objects.order_by("pk"))
    assert [each.event for each in told] == [
        "review_requested",
        "applied",
        "drift",
        "review_requested",
        "emergency",
        "failed",
    ]
    assert {each.team for each in told} == {cast.ml}
    assert ("spec.replicas" in told[2].text, told[4].text, "someone else" in told[5].text) == (True, "Outage", True)
