"""What needs a user, on the home page and over REST."""

import re
from contextlib import contextmanager
from datetime import timedelta
from html import unescape

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone
from playwright.sync_api import expect

from apps.accounts.models import Membership, Team, User
from apps.changes.models import Gate, Item
from apps.changes.progress import refresh
from apps.clusters.models import Cluster, Environment
from apps.configs.models import Service, ServiceStatus
from apps.drift.actions import hold
from apps.drift.models import DriftEpisode, Healing
from apps.drift.reachability import note_silence
from apps.releases.actions import review_emergency
from tests.support.browser import review
from tests.support.documents import answer, approve, propose, reread, service

LISTS = ("unreachable_clusters", "reviews", "unhealthy", "drifted", "rollouts", "own_changes")
MARKUP = "<b>עברית</b> 模型"


@pytest.fixture
def editor(api, cast, places):
    return api(cast.editor)


@pytest.fixture
def run(editor):
    """Stores what a worker would, since the clusters of `places` are never called."""

    def deploy(*names, **status):
        change = propose(editor, "".join(map(service, names)), ["staging"])
        Item.objects.filter(change=change["id"]).update(state="applied", outcome="healthy")
        refresh([change["id"]])
        ServiceStatus.objects.filter(service__name__in=names).update(
            **{"sync": "in_sync", "health": "healthy"} | status
        )
        found = list(Service.objects.filter(name__in=names).order_by("name"))
        for each in found if status.get("sync") == "drifted" else ():
            differences = [{"manager": "kubectl-edit"}, {"manager": None}]
            DriftEpisode.objects.create(service=each, generation=1, differences=differences, started_at=timezone.now())
        return found

    return deploy


def attention(client):
    """The clusters answer just for the question."""
    with clusters_answering():
        return answer(client.get("attention/"))


@contextmanager
def clusters_answering():
    Cluster.objects.filter(problem="").update(reachable=True)
    yield
    Cluster.objects.update(reachable=False)


def listed(found):
    return {name: found[name]["count"] for name in LISTS if found[name]["count"]}


def test_a_healthy_fleet_is_all_clear_and_shows_recent_changes(run, editor, client, cast):
    run("a", "b")
    run("off", health="stopped")
    found = attention(editor)
    assert (found["all_clear"], listed(found)) == (True, {})
    assert {name: count for name, count in found["services"].items() if count} == {
        "total": 3,
        "healthy": 2,
        "stopped": 1,
    }
    client.force_login(cast.viewer)
    with clusters_answering():
        page = client.get("/").text
        poll = {"HX-Request": "true"}
        poll["X-Live-Version"] = client.get("/", headers=poll)["X-Live-Version"]
        assert client.get("/", headers=poll).status_code == 204
    assert ("Nothing needs you" in page, "Create off" in page, "New service" in page) == (True, True, False)


def test_a_review_waits_for_each_approver_until_they_give_it(editor, api, cast):
    Environment.objects.filter(name="production").update(approvals_required=2)
    change = propose(editor, service())
    (row,) = attention(api(cast.approver))["reviews"]["results"]
    assert (row["id"], row["needs_approval_in"], row["rollout"]["total"]) == (change["id"], ["production"], 1)
    own = attention(editor)
    assert (own["all_clear"], listed(own)) == (True, {"own_changes": 1})
    approve(api(cast.approver), change)
    assert listed(attention(api(cast.approver))) == {}
    assert listed(attention(api(cast.second_approver))) == {"reviews": 1}


def test_an_emergency_is_listed_until_somebody_else_reviews_it(editor, api, cast):
    Environment.objects.update(emergency_role="editor")
    change = propose(editor, service())
    answer(editor.post(f"changes/{change['id']}/emergency/", {"digest": change["digest"], "reason": "Outage"}))
    (row,) = attention(api(cast.approver))["reviews"]["results"]
    assert row["unreviewed_emergency"]
    review_emergency(actor=cast.approver, change_id=change["id"])
    assert "reviews" not in listed(attention(api(cast.approver)))


def test_unhealthy_services_come_with_their_reasons(run, editor):
    run("crashing", health="degraded", health_reason="It crashes.")
    run("refused", sync="failed", sync_reason="Not allowed.")
    run("unread", sync="unknown", health="unknown", sync_reason="May not read.", health_reason="May not read.")
    run("starting", health="progressing")
    rows = attention(editor)["unhealthy"]["results"]
    assert [(row["name"], row["sync_reason"] or row["health_reason"]) for row in rows] == [
        ("crashing", "It crashes."),
        ("refused", "Not allowed."),
        ("unread", "May not read."),
    ]


def test_held_drift_comes_last_until_the_hold_runs_out(run, editor, cast):
    held, _ = run("a", "b", sync="drifted")
    hold(actor=cast.editor, service=held, minutes=60)

    def rows():
        found = attention(editor)["drifted"]["results"]
        assert {(row["difference_count"], *row["managers"]) for row in found} == {(2, "kubectl-edit")}
        return [(row["service"]["name"], bool(row["held_until"])) for row in found]

    assert rows() == [("b", False), ("a", True)]
    Healing.objects.update(held_until=timezone.now() - timedelta(seconds=1))
    assert rows() == [("a", False), ("b", False)]


def test_an_unreachable_cluster_is_one_row_for_all_of_its_services(run, editor, api, cast, places):
    run("a", "b", health="degraded")
    Cluster.objects.update(last_seen_at=timezone.now())
    note_silence(places.staging.cluster, "refused")
    found = attention(editor)
    (row,) = found["unreachable_clusters"]["results"]
    assert (listed(found), row["name"], row["service_count"]) == ({"unreachable_clusters": 1}, "staging", 2)
    assert row["last_seen_at"]
    assert attention(api(cast.outsider))["unreachable_clusters"]["results"] == [row | {"service_count": 0}]


def test_a_rollout_counts_as_its_change_does_and_needs_someone_once_it_halts(editor, api, cast):
    waves = propose(editor, service("a") + service("b") + service("c"), ["staging"], wave_size=1)
    later = propose(editor, service("d"), ["staging"])
    viewer = api(cast.viewer)

    def rows():
        found = attention(viewer)
        assert all(row["rollout"] == reread(viewer, row)["rollout"] for row in found["rollouts"]["results"])
        return found["all_clear"], [(row["id"], row["rollout"]["state"]) for row in found["rollouts"]["results"]]

    assert rows() == (True, [(later["id"], "rolling"), (waves["id"], "waiting")])
    answer(editor.post(f"changes/{waves['id']}/pause/"))
    assert rows() == (False, [(waves["id"], "paused"), (later["id"], "rolling")])
    Gate.objects.update(paused_by=None)
    assert rows() == (False, [(waves["id"], "stopped"), (later["id"], "rolling")])
    answer(editor.post(f"changes/{waves['id']}/abort/"))
    assert rows() == (True, [(later["id"], "rolling")])


def test_another_team_sees_only_its_own_part(run, editor, api, cast):
    run("a", health="degraded", sync="drifted")
    propose(editor, service("b"))
    assert listed(attention(api(cast.outsider))) == {}
    propose(api(cast.admin), service("c", "models") + service("d", "other"), ["staging"])
    found = attention(api(cast.outsider))
    (row,) = found["rollouts"]["results"]
    assert (found["services"]["total"], row["rollout"]["total"]) == (1, 1)


def test_the_lists_are_short_and_more_rows_take_no_more_queries(run, editor, api, client, cast):
    def add(numbers):
        for number in numbers:
            run(f"bad-{number}", health="degraded", sync="drifted")
            propose(editor, service(f"waits-{number}"))
            propose(api(cast.approver), service(f"rolls-{number}"), ["staging"])

    def load():
        with clusters_answering(), CaptureQueriesContext(connection) as queries:
            page = client.get("/", headers={"HX-Request": "true"}).text
        return page, len(queries)

    client.force_login(cast.approver)
    add(range(5))
    _, few = load()
    add(range(5, 7))
    page, more = load()
    assert more == few
    found = attention(api(cast.approver))
    assert {(found[name]["count"], len(found[name]["results"])) for name in LISTS[1:]} == {(7, 5)}
    links = re.findall(r'<a href="([^"]+)">All 7', page)
    assert [answer(api(cast.approver).get(f"/api/v1{unescape(link)}"))["count"] for link in links] == [7] * 5


def test_someone_with_no_services_is_told_the_next_step(run, client, cast):
    def page_of(user):
        client.force_login(user)
        with clusters_answering():
            page = client.get("/").text
        assert "Nothing needs you" not in page
        return page

    assert "first-run" in page_of(cast.admin)
    assert "No services yet" not in page_of(cast.admin)
    run("a")
    newcomer = User.objects.create_user("newcomer")
    assert "You are not in a team yet" in page_of(newcomer)
    Membership.objects.create(user=newcomer, team=Team.objects.create(name="new"), role="editor")
    assert "Your team has no namespace yet" in page_of(newcomer)
    assert "New service" in page_of(cast.outsider)


@pytest.mark.usefixtures("transactional_db")
def test_the_page_follows_events_and_each_row_leads_to_where_one_acts(run, editor, cast, places, live_server, visit):
    (held,) = run("held", sync="drifted")
    hold(actor=cast.editor, service=held, minutes=60)
    run("crashing", health="degraded", health_reason=MARKUP)
    waves = propose(editor, service("a") + service("b"), ["staging"], wave_size=1, title="Raise the memory")
    answer(editor.post(f"changes/{waves['id']}/pause/"))
    page = visit(live_server.url, "approver")
    page.get_by_role("link", name="held", exact=True).focus()
    change = propose(editor, service("new"), title=MARKUP)
    expect(page.locator("#reviews")).to_contain_text(MARKUP)
    expect(page.get_by_role("link", name="held", exact=True)).to_be_focused()
    expect(page.locator("#unhealthy")).to_contain_text(MARKUP)
    expect(page.locator("#drifted")).to_contain_text("On hold until")
    expect(page.locator("#rollouts")).to_contain_text("0 of 2 finished")
    review(page, "home")
    for part, path in {
        "#reviews li": f"/changes/{change['id']}/",
        "#drifted li": f"/services/{held.pk}/drift/",
        "#rollouts li": f"/changes/{waves['id']}/",
        "#unreachable li": "/clusters/production/",
        "#total-degraded": "/services/?health=degraded",
    }.items():
        page.goto("/")
        page.locator(part).first.click(position={"x": 5, "y": 5})
        expect(page).to_have_url(path)
