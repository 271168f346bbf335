"""The size and order of waves, and who may steer them."""

import pytest

from apps.clusters.models import Cluster, Environment, Namespace
from apps.configs.models import Preset, Service
from tests.support.documents import answer, approve, gpus, preset, propose, reread, service
from tests.verification.releases import audited, told

pytestmark = pytest.mark.on_postgres


def many(names, **spec):
    return "".join(service(name, **spec) for name in names)


def shared(edition):
    return preset(deployment={"env": [{"name": "EDITION", "value": str(edition)}]})


def steer(client, change, verb, status=200, **body):
    return answer(client.post(f"changes/{change['id']}/{verb}/", body), status)


@pytest.fixture
def three_places(bench, places, cast):
    """Production follows staging, needs no approval, and has the clusters `production` and `us`."""
    Environment.objects.filter(name="production").update(approvals_required=0, follows=places.staging.environment)
    cluster = Cluster.objects.create(name="us", server=bench.server)
    Namespace.objects.create(cluster=cluster, name="models", team=cast.ml, environment=places.production.environment)


def test_by_default_restarts_go_five_at_a_time_and_all_else_at_once(bench):
    bench.propose(shared(1) + many("abcdefg", preset="shared"))
    assert len(bench.started()) == 7
    bench.land()
    change = bench.propose(shared(2) + many("xyz"))
    assert [each[-1] for each in sorted(bench.started())] == list("abcdexyz")
    bench.land(name__in=list("abcd"))
    assert [each[-1] for each in sorted(bench.started())] == list("exyz")
    assert Preset.objects.get().current.number == 1
    bench.land()
    assert bench.started() == ["staging/f", "staging/g"]
    bench.land()
    done = bench.read(change)
    assert (done["state"], done["outcome"], done["settled"], done["rollout"]["succeeded"]) == (
        "applied",
        "healthy",
        True,
        10,
    )
    assert Preset.objects.get().current.number == 2


@pytest.mark.parametrize("size", [0, -1, 10_001, "many"])
def test_a_bad_size_is_refused(bench, size):
    assert bench.propose(service(), status=400, wave_size=size)["errors"][0]["field"] == "wave_size"


def test_the_size_is_approved_with_the_change(bench):
    changes = [bench.propose(many("ab"), ["production"], wave_size=size) for size in (1, 2)]
    assert changes[0]["digest"] != changes[1]["digest"]
    assert bench.propose(many("ab"), ["production"], status=200, wave_size=1)["id"] == changes[0]["id"]


def test_earlier_environments_go_first_and_then_clusters_as_named(bench, three_places):
    bench.propose(service(), ["us", "production", "staging"], wave_size=10)
    for cluster in ("staging", "us", "production"):
        assert bench.started() == [f"{cluster}/resnet"]
        bench.land()


def test_a_verdict_that_is_no_pass_keeps_the_next_cluster_untouched(bench, three_places):
    change = bench.deploy(service(verification={}), ["production", "us"])
    now = bench.read(change)
    assert [item["outcome"] for item in now["items"]] == ["inconclusive", None]
    assert (now["rollout"]["state"], Service.objects.count()) == ("stopped", 1)


def test_a_failure_in_the_only_verified_place_stops_the_others(bench, api, cast):
    Environment.objects.filter(name="staging").update(verification={})
    change = bench.propose(service(), ["staging", "production"])
    bench.never_ready()
    production = approve(api(cast.approver), change)["items"][1]
    assert (production["state"], production["waiting_for"]) == ("approved", "The rollout has stopped.")


@pytest.mark.parametrize(("requires_pass", "started"), [(False, ["production/resnet"]), (True, [])])
def test_only_a_required_pass_makes_a_place_wait_for_one_that_cannot_start(bench, three_places, requires_pass, started):
    Environment.objects.filter(name="production").update(requires_pass=requires_pass)
    Environment.objects.filter(name="staging").update(approvals_required=1)
    bench.propose(service(verification={}), ["staging", "production"])
    assert bench.started() == started


def test_a_cluster_that_drops_out_holds_up_nobody_and_goes_on_in_waves_at_its_return(bench, three_places):
    change = bench.propose(many("abc"), ["production", "us"], wave_size=1)
    Cluster.objects.filter(name="production").update(reachable=False)
    bench.sweep()
    for name in "abc":
        assert bench.started() == ["production/a", f"us/{name}"]
        bench.land(namespace__cluster__name="us")
    waiting = {item["waiting_for"] for item in bench.read(change)["items"] if item["state"] == "approved"}
    assert waiting == {"It starts when the cluster answers again."}
    Cluster.objects.update(reachable=True)
    bench.sweep()
    for name in "abc":
        assert bench.started() == [f"production/{name}"]
        bench.land()


def test_a_refusal_at_release_stops_its_own_wave(bench, api, cast):
    change = bench.propose(many("abc", deployment=gpus(1)), ["production"], wave_size=3)
    Namespace.objects.update(pod_policy={"gpu_quota": 1})
    states = [item["state"] for item in approve(api(cast.approver), change)["items"]]
    assert states == ["applying", "failed", "approved"]


def test_a_pause_lets_the_wave_finish_and_is_lifted_by_its_owner(bench, api, cast):
    change = approve(api(cast.approver), bench.propose(many("ab"), ["production"], wave_size=1))
    steer(api(cast.viewer), change, "pause", 403)
    paused = steer(bench.editor, change, "pause", comment="Watching the graphs")
    assert (paused["rollout"]["state"], paused["gates"][0]["paused_by"]) == ("paused", "editor")
    assert paused["comments"][0]["text"] == "Watching the graphs"
    steer(bench.editor, change, "pause")
    bench.land()
    assert bench.started() == []
    assert steer(bench.editor, change, "resume")["rollout"]["state"] == "rolling"
    assert bench.started() == ["production/b"]
    assert [event.actor for action in ("change.paused", "change.resumed") for event in audited(action)] == [
        "editor"
    ] * 2
    assert steer(bench.editor, change, "pause", 409)["code"] == "not_open"


def test_going_past_a_failure_takes_an_approver_and_the_next_failure_stops_it_again(bench, api, cast):
    change = approve(api(cast.approver), bench.propose(many("abc"), ["production"], wave_size=1))
    steer(bench.editor, change, "pause")
    bench.land("degraded")
    steer(bench.editor, change, "pause")
    steer(bench.editor, change, "resume", 403)
    steer(api(cast.approver), change, "resume")
    bench.sweep()
    assert bench.started() == ["production/b"]
    bench.land("degraded")
    assert (bench.started(), len(told("stopped"))) == ([], 2)

    aborted = steer(bench.editor, change, "abort")
    assert (aborted["state"], aborted["settled"], aborted["rollout"]["skipped"]) == ("aborted", True, 1)
    assert audited("change.aborted")[0].detail["services"] == 1
    again = steer(bench.editor, change, "replan", 201)
    assert [item["name"] for item in again["items"]] == ["c"]


def test_one_teams_failure_stops_the_other_who_learns_no_name_and_steers_only_its_own(bench, api, cast):
    admin, outsider = api(cast.admin), api(cast.outsider)
    theirs = "".join(service(name, "other", preset="shared") for name in "xy")
    propose(
        admin,
        shared(1) + "".join(service(name, "models", preset="shared") for name in ("secret", "z")) + theirs,
        ["staging"],
    )
    bench.land()
    change = propose(admin, shared(2), ["staging"], wave_size=1)
    bench.land("degraded")
    seen = reread(outsider, change)
    assert (seen["rollout"]["state"], seen["rollout"]["total"], seen["rollout"]["failed"]) == ("stopped", 2, 0)
    assert "secret" not in f"{seen} {[event.detail for event in audited('change.stopped') if event.team == 'other']}"
    steer(outsider, change, "abort", 403)
    steer(outsider, change, "resume")
    assert bench.started() == ["staging/x"]
    assert bench.read(change)["rollout"]["state"] == "stopped"


def test_a_rollback_by_a_person_stops_the_rest_and_the_list_says_so(bench, client, cast):
    bench.deploy(shared(1) + many("ab", preset="shared"))
    change = bench.propose(shared(2), wave_size=1)
    answer(bench.editor.post(f"services/{change['items'][0]['service']}/rollback/", {"revision": 1}), 201)
    bench.land()
    assert (bench.read(change)["rollout"]["state"], bench.started()) == ("stopped", [])
    client.force_login(cast.viewer)
    assert client.get("/changes/").text.count("Paused or stopped") == 1
    assert "a: It was rolled back or replaced by a hotfix." in client.get(f"/changes/{change['id']}/").text
