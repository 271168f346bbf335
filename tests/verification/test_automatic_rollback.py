"""What is approved, when pods count as never ready, and when a failure is undone."""

from datetime import timedelta

import pytest
from django.utils import timezone

from apps.changes.models import Change
from apps.clusters.models import Cluster, Environment, Freeze
from apps.configs.models import Service, ServiceStatus
from apps.releases.outcomes import stop_watching
from tests.support.documents import answer, approve, preset, service
from tests.verification.releases import told

pytestmark = pytest.mark.on_sqlite

UNDO = {"rollback": True}


def edition(number, verification=UNDO, **role):
    spec = {"deployment": {"env": [{"name": "EDITION", "value": str(number)}], **role}}
    return service(**spec, **({} if verification is None else {"verification": verification}))


def restored():
    return [change.items.get().restores.number for change in Change.objects.filter(title__startswith="Automatic")]


@pytest.fixture
def second(bench):
    """A verified second revision that has just been released."""
    bench.deploy(edition(1, None))
    return bench.propose(edition(2))


def test_the_layers_and_the_environment_make_one_policy_that_is_part_of_the_digest(bench):
    documents = preset(verification={"soak": "1m", "latency": {"max": "1s"}}) + service(
        preset="shared", verification={"errorRate": {"max": "50%"}, "rollback": False}
    )
    body = {"manifest": documents, "clusters": ["production"], "namespace": "models"}
    before = answer(bench.editor.post("changes/?dry_run=true", body))
    Environment.objects.update(verification={"soak": "10m", "errorRate": {"max": "1%"}})
    after = answer(bench.editor.post("changes/?dry_run=true", body))
    policies = [change["items"][0]["verification"]["policy"] for change in (before, after)]
    assert [(each["soak"], [check["max"] for check in each["checks"]]) for each in policies] == [
        (60, [0.5, 1]),
        (600, [0.01, 1]),
    ]
    assert before["digest"] != after["digest"]


def test_a_stricter_environment_reaches_a_waiting_change_and_a_looser_one_does_not(bench, api, cast):
    Environment.objects.update(verification={"soak": "10m"})
    change = bench.propose(service(verification={"enabled": False}), ["production"])
    Environment.objects.update(verification={"soak": "1m", "minRequests": 500})
    policy = approve(api(cast.approver), change)["items"][0]["verification"]["policy"]
    assert (policy["soak"], policy["min_requests"]) == (600, 500)


@pytest.mark.parametrize(
    ("spec", "words"),
    [({"monitoring": {"enabled": False}}, "monitoring is switched off"), ({}, "no metric for time to first token")],
)
def test_the_plan_warns_of_a_check_that_cannot_pass(bench, spec, words):
    change = bench.deploy(service(verification={"firstToken": {"max": "1s"}}, **spec))
    assert words in change["items"][0]["warnings"][-1]
    assert bench.item(change)["outcome"] == "inconclusive"


def test_stopping_a_service_is_not_verified(bench):
    bench.deploy(edition(1))
    assert bench.propose(edition(1, replicas=0))["items"][0]["verification"] is None


def test_pods_that_stay_degraded_are_rolled_back_once(bench, second):
    Environment.objects.update(verification=UNDO)
    bench.land("degraded")
    bench.wait(590)
    bench.observe("degraded")
    assert bench.item(second)["verification"]["reason"] == "Waiting for the pods. The pods are degraded."
    bench.wait(11)
    bench.observe("degraded")
    failed = bench.read(second)
    verification = failed["items"][0]["verification"]
    assert verification["reason"] == "It was degraded for 10m. The pods are degraded."
    assert (failed["outcome"], failed["settled"], told("rolled_back")) == (None, False, [])

    bench.never_ready()
    assert (bench.read(second)["outcome"], bench.read(second)["settled"]) == ("rolled_back", True)
    assert bench.read({"id": verification["rollback_change"]})["outcome"] == "unhealthy"
    assert (restored(), len(told("rolled_back"))) == ([1], 1)


def test_it_stays_put_and_so_does_what_it_skipped(bench, second):
    bench.land("progressing")
    bench.propose(edition(3))
    bench.never_ready()
    assert [bench.propose(edition(number), status=409)["code"] for number in (2, 3)] == ["replaced"] * 2
    bench.land()
    assert "was rolled back by change" in bench.propose(edition(3), status=409)["detail"]
    assert (restored(), Service.objects.get().generation) == ([1], 4)
    marks = answer(bench.editor.get(f"services/{Service.objects.get().pk}/metrics/"))["marks"]
    assert sorted(mark["label"] for mark in marks) == ["r1", "r2", "r3", "r4 rollback"]


def test_a_deadline_fails_only_on_a_check_made_after_it(bench):
    bench.deploy(edition(1, None))
    change = bench.propose(edition(2, {"readyWithin": "5m", **UNDO}))
    bench.land("progressing")
    bench.wait(3600)
    ServiceStatus.objects.update(checked_at=timezone.now() - timedelta(seconds=3500))
    bench.sweep()
    assert ServiceStatus.objects.get().check_due_at <= timezone.now()
    bench.observe("unknown")
    assert bench.item(change)["verification"]["state"] == "waiting"
    bench.observe("progressing")
    assert bench.item(change)["verification"]["reason"].startswith("The pods were not ready within 5m.")
    assert restored() == [1]


def test_it_needs_no_approval_and_passes_a_freeze_but_waits_for_a_paused_cluster(bench, second, cast, places):
    Environment.objects.update(approvals_required=2, second_team=cast.other)
    times = {"starts_at": timezone.now(), "ends_at": timezone.now() + timedelta(days=1)}
    Freeze.objects.create(environment=places.staging.environment, reason="Sale", created_by=cast.admin, **times)
    bench.land("degraded")
    Cluster.objects.update(writes_paused=True)
    bench.never_ready()
    rollback = {"id": bench.item(second)["verification"]["rollback_change"]}
    assert bench.item(rollback)["waiting_for"] == "Writes to the cluster are paused."
    Cluster.objects.update(writes_paused=False)
    bench.sweep()
    assert (bench.read(rollback)["state"], bench.read(rollback)["approvals_required"]) == ("applying", 0)


def test_a_waiting_rollback_gives_way_to_a_newer_change(bench, second):
    bench.land("degraded")
    Cluster.objects.update(writes_paused=True)
    bench.never_ready()
    bench.propose(edition(3))
    Cluster.objects.update(writes_paused=False)
    bench.sweep()
    rollback = {"id": bench.item(second)["verification"]["rollback_change"]}
    assert (bench.read(rollback)["state"], bench.read(second)["outcome"]) == ("superseded", "unhealthy")
    assert Service.objects.get().rendering.document.strip() == edition(3).removeprefix("---\n").strip()


def test_a_replaced_revision_is_neither_rolled_back_nor_rolled_back_to(bench, second):
    bench.land("degraded")
    bench.wait(601)
    bench.propose(edition(3))
    bench.sweep()
    assert (bench.item(second)["outcome"], restored(), told("verdict")) == ("inconclusive", [], [])
    bench.never_ready()
    assert restored() == [1]


def test_a_revision_whose_soak_was_inconclusive_is_good_enough_to_return_to(bench, second):
    bench.land()
    assert bench.item(second)["verification"]["reason"] == "No Prometheus is set for this cluster."
    bench.propose(edition(3))
    bench.never_ready()
    assert restored() == [2]


def test_a_first_revision_stays_and_is_nothing_to_return_to(bench):
    first = bench.propose(edition(1))
    assert not first["items"][0]["verification"]["policy"]["rollback"]
    bench.never_ready()
    change = bench.propose(edition(2))
    bench.never_ready()
    assert bench.item(change)["verification"]["reason"].endswith("no earlier revision is known to have run well.")
    assert [bench.read(each)["outcome"] for each in (first, change)] == ["unhealthy", "unhealthy"]


def test_an_edit_in_the_cluster_is_not_undone(bench, second):
    bench.land("degraded")
    bench.wait(601)
    ServiceStatus.objects.update(sync="drifted", checked_at=timezone.now())
    bench.sweep()
    assert "someone has edited it in the cluster" in told("verdict")[0].text
    assert (bench.item(second)["outcome"], restored()) == ("unhealthy", [])


def test_it_never_goes_back_past_a_hotfix(bench, second):
    bench.land()
    running = Service.objects.get()
    difference = {"kind": "Deployment", "name": "resnet", "path": "spec.replicas", "desired": 1, "live": 4}
    running.drift_episodes.create(generation=2, differences=[difference], started_at=timezone.now())
    ServiceStatus.objects.update(sync="drifted")
    answer(bench.editor.post(f"services/{running.pk}/drift/adopt/"), 201)
    bench.land("progressing")
    change = bench.propose(edition(3, replicas=4))
    bench.never_ready()
    assert (bench.item(change)["outcome"], restored()) == ("unhealthy", [])


@pytest.mark.parametrize(("replicas", "rolls_back"), [(6, False), (1, True)])
def test_added_pods_are_never_taken_away(bench, replicas, rolls_back):
    bench.deploy(edition(1, replicas=3))
    policy = bench.propose(edition(1, replicas=replicas))["items"][0]["verification"]["policy"]
    assert policy["rollback"] is rolls_back


def test_after_a_restored_backup_no_old_watch_rolls_back(bench, second):
    bench.land("degraded")
    stop_watching("The database was restored.")
    bench.wait(601)
    bench.observe("degraded")
    item = bench.item(second)
    assert (item["outcome"], item["verification"]["reason"], restored()) == (
        "inconclusive",
        "The database was restored.",
        [],
    )
