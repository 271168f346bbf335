"""Scaling, stopping, starting, restarting and upgrading, for one service and for many."""

import pytest

from apps.audit.models import AuditEvent
from apps.changes.models import Item
from apps.clusters.models import Cluster
from apps.configs.models import Service, ServiceStatus
from apps.drift.models import Healing
from controlplane.domain.render.restarts import RESTART_ANNOTATION
from controlplane.domain.sizes import sizes_of
from controlplane.domain.targets import pod_templates
from tests.support.documents import answer, approve, preset, propose, reread, service

pytestmark = pytest.mark.on_postgres
LLM = {"runtime": "vllm", "modelUri": "hf://org/model"}
TWO = {"replicas": 2}
AUTOSCALED = {"autoscaling": {"minReplicas": 2, "maxReplicas": 4}}
IMPORTED = """\
apiVersion: modelward.dev/v1
kind: ModelServiceConfig
metadata: {name: resnet}
spec:
  runtime: custom
  imported: {selector: {app: old}}
  monitoring: {enabled: false}
  deployment: {image: 'old:1', replicas: 2}
"""
# Each document, and a request that raises its most pods by one.
SHAPES = {
    "plain": (service(deployment=TWO), {"replicas": 3}),
    "default size": (service(), {"replicas": 2}),
    "override": (service(overrides=[{"environment": "staging", "spec": {"deployment": TWO}}]), {"replicas": 3}),
    "autoscaled": (service(deployment=AUTOSCALED), {"max_replicas": 5}),
    "autoscaled by its preset": (preset(deployment=AUTOSCALED) + service(preset="shared"), {"max_replicas": 5}),
    "two roles": (service(**LLM, prefillDeployment={"replicas": 1}, decodeDeployment=AUTOSCALED), {"prefill": TWO}),
    "omitted role": (service(**LLM, prefillDeployment={"nodeSelector": {"pool": "a"}}), {"decode": TWO}),
    "anchor": (service(**LLM, prefillDeployment=TWO, decodeDeployment=TWO), {"decode": {"replicas": 3}}),
    "operator": (service(target="operator", deployment=TWO), {"replicas": 3}),
    "kserve": (service(target="kserve", deployment=TWO), {"replicas": 3}),
    "kserve with two roles": (service(**LLM, target="kserve", prefillDeployment={"replicas": 1}), {"decode": TWO}),
    "imported": (IMPORTED, {"replicas": 3}),
}


def stored(name="resnet", cluster="staging"):
    return Service.objects.get(name=name, namespace__cluster__name=cluster)


def most_pods(name="resnet", cluster="staging"):
    return sum(each.pods for each in pod_templates(stored(name, cluster).rendering.objects_to_apply))


def ids(**filters):
    return list(Service.objects.filter(**filters).values_list("pk", flat=True))


def actions(change):
    return {(item["cluster"], item["name"]): item["action"] for item in change["items"]}


def warnings(item):
    return " ".join(item["warnings"])


@pytest.fixture
def do(editor):
    def post(operation, body=None, status=201, cluster="staging", **options):
        return answer(editor.post(f"services/{stored(cluster=cluster).pk}/{operation}/", body, **options), status)

    return post


@pytest.mark.parametrize(("document", "larger"), SHAPES.values(), ids=SHAPES)
def test_every_shape_of_service_is_restarted_stopped_started_and_scaled(places, editor, do, land, document, larger):
    propose(editor, document, ["staging"])
    first, pods = stored().rendering, most_pods()

    (restart,) = do("restart")["items"]
    restarted = stored().rendering
    assert restart["restarts"]
    assert (restarted.document, restarted.effective_spec) == (first.document, first.effective_spec)
    templates = [each.template for each in pod_templates(restarted.objects_to_apply)]
    assert all(RESTART_ANNOTATION in each["metadata"]["annotations"] for each in templates)
    land()
    assert propose(editor, document, ["staging"], 200)["id"] is None

    do("stop")
    assert most_pods() == 0

    do("start")
    assert (stored().rendering.document, stored().rendering.objects_to_apply) == (
        first.document,
        restarted.objects_to_apply,
    )

    (scaling,) = do("scale", larger)["items"]
    assert (most_pods(), scaling["restarts"]) == (pods + 1, False)


def test_scaling_edits_one_line_and_brings_nothing_else_along(places, editor, do):
    propose(editor, service() + "  deployment:\n    replicas: 2  # one for each zone\n", ["staging"], set="shop")
    Cluster.objects.update(scrape="podmonitor")
    ServiceStatus.objects.update(sync="drifted")

    change = do("scale", {"replicas": 3})

    (item,) = change["items"]
    assert (change["title"], item["restarts"]) == ("Scale resnet to 3", False)
    assert "replicas: 3  # one for each zone" in stored().rendering.document
    assert "drifted" in warnings(item)
    assert "the set shop" in warnings(item)
    assert AuditEvent.objects.filter(action="change.proposed", detail__operation="scale").exists()
    assert do("scale", {"replicas": 3}, 200)["id"] == change["id"]


@pytest.mark.parametrize(
    ("shape", "body", "said"),
    [
        ("plain", {}, "one role"),
        ("plain", {"replicas": -1}, "greater than"),
        ("plain", {"max_replicas": 3}, "fixed size"),
        ("plain", {"decode": TWO}, "one role"),
        ("autoscaled", TWO, "autoscaled"),
        ("autoscaled", {"min_replicas": 5}, "above the maximum of 4"),
        ("two roles", TWO, "two roles"),
        ("two roles", {"decode": {}}, "autoscaled"),
        ("two roles", {"decode": TWO}, "decode.replicas"),
    ],
)
def test_a_size_that_does_not_fit_the_service_is_refused(places, editor, do, shape, body, said):
    propose(editor, SHAPES[shape][0], ["staging"])

    assert said in do("scale", body, 400)["detail"]


def test_a_size_that_a_patch_overrules_is_refused(places, editor, do):
    propose(editor, service(patches=[{"kind": "Deployment", "patch": {"spec": TWO}}]), ["staging"])

    assert "For staging/models/resnet: A patch" in do("stop", status=400)["detail"]


def test_a_service_that_was_edited_while_stopped_starts_at_its_old_size(places, editor, do):
    propose(editor, service(deployment=AUTOSCALED), ["staging"])
    before = sizes_of(stored().rendering.effective_spec)
    propose(editor, service(deployment={"replicas": 0, "image": "newer:2"}), ["staging"])

    do("start")

    assert sizes_of(stored().rendering.effective_spec) == before
    assert "newer:2" in stored().rendering.document


def test_a_service_that_never_ran_starts_with_one_replica(places, editor, do):
    propose(editor, service(deployment={"replicas": 0}), ["staging"])

    do("start")

    assert most_pods() == 1


def test_an_imported_workload_with_no_count_does_not_stay_at_zero(places, editor, do):
    propose(editor, IMPORTED.replace(", replicas: 2", ""), ["staging"])
    do("stop")

    (item,) = do("start")["items"]

    assert item["objects"][0]["spec"]["replicas"] == 1
    assert "no count of its own" in warnings(item)


def test_a_restart_waits_for_approval_once_and_stays_in_its_place(places, editor, run, do):
    run(preset(team="ml") + service(preset="shared"), ["staging", "production"])
    promote = {"clusters": ["production"]}

    run(do("restart"))
    assert do("promote", promote, 200)["id"] is None

    waiting = do("restart", cluster="production")
    assert (waiting["state"], waiting["title"]) == ("pending", "Restart resnet")
    assert "Restarts its pods with the same settings" in waiting["items"][0]["summary"]
    assert do("restart", status=200, cluster="production")["id"] == waiting["id"]
    run(waiting)
    assert do("promote", promote, 200)["id"] is None
    edit = propose(editor, preset(team="ml", deployment=TWO))
    assert [item["restarts"] for item in edit["items"]] == [False, False]


def test_a_restart_is_verified_but_never_rolled_back(places, editor, do):
    propose(editor, service(verification={"rollback": True}), ["staging"])

    assert Item.objects.get(change=do("restart")["id"]).policy.rollback is False


def test_a_restart_that_is_sent_again_with_its_key_happens_once(places, editor, do):
    propose(editor, service(), ["staging"])
    key = {"headers": {"Idempotency-Key": "nightly-1"}}

    assert do("restart", **key)["id"] == do("restart", status=200, **key)["id"]


@pytest.mark.parametrize(
    ("operation", "body", "field"),
    [
        ("scale", {"max_replicas": 5, "dry_run": True}, "dry_run"),
        ("scale", {"max_replicas": 5, "minReplicas": 3}, "minReplicas"),
        ("scale", {"decode": {"replica": 3}}, "decode.replica"),
        ("restart", {"dry_run": True}, "dry_run"),
        ("stop", {"not_before": "2099-01-01T00:00Z"}, "not_before"),
    ],
)
def test_an_unknown_field_is_refused_and_not_passed_over(places, editor, do, operation, body, field):
    propose(editor, service(deployment=AUTOSCALED), ["staging"])

    assert [each["field"] for each in do(operation, body, 400)["errors"]] == [field]
    assert stored().generation == 1


def test_a_dry_run_answers_with_the_plan_and_stores_nothing(places, editor, api, cast):
    propose(editor, service(), ["staging"])
    one, picked = stored().pk, {"services": ids()}

    for route, body in [(f"{one}/scale", TWO), (f"{one}/restart", None), ("bulk/stop", picked)]:
        plan = answer(editor.post(f"services/{route}/?dry_run=true", body))
        assert (plan["id"], plan["items"][0]["action"]) == (None, "update")
    answer(editor.post("services/bulk/stop/", picked | {"dry_run": True}), 400)
    answer(editor.post("services/bulk/drift/revert/?dry_run=true", picked), 400)
    answer(api(cast.viewer).post("services/bulk/stop/?dry_run=true", picked), 403)
    answer(api(cast.outsider).post("services/bulk/stop/?dry_run=true", picked), 404)
    assert stored().generation == 1


def test_a_scaling_that_was_amended_with_a_document_is_no_longer_called_one(places, editor, run, do):
    run(service())
    change = do("scale", {"replicas": 0}, cluster="production")
    assert change["title"] == "Scale resnet to 0"
    answer(editor.patch(f"changes/{change['id']}/", {"manifest": service(deployment=TWO), "clusters": ["production"]}))
    answer(editor.post(f"changes/{change['id']}/withdraw/"))

    assert answer(editor.post(f"changes/{change['id']}/replan/"), 201)["title"] == "Update resnet"


def test_restarts_do_not_make_a_faulty_release_the_last_healthy_one(places, editor, run, do, rules):
    def last_healthy():
        return answer(editor.get(f"services/{stored(cluster='production').pk}/"))["last_healthy_revision"]

    faulty = service(deployment={"image": "server:faulty"})
    run(service())
    assert last_healthy() is None
    run(faulty)
    for _ in range(2):
        run(do("restart", cluster="production"))
        assert last_healthy() == 1
    rules(rollback_without_approval=True)

    assert do("rollback", {"revision": 1}, cluster="production")["gates"][0]["quorum_waived"]
    assert propose(editor, faulty, status=409)["code"] == "replaced"


def test_a_promotion_says_when_no_pod_will_run_it(places, run, do):
    promote = {"clusters": ["production"]}
    run(service(), ["staging"])
    run(do("stop"))

    assert "until you start it" in warnings(run(do("promote", promote))["items"][0])
    run(do("start", cluster="production"))
    run(service(deployment={"replicas": 0, "image": "newer:2"}), ["staging"])
    assert "until you start it" not in warnings(run(do("promote", promote))["items"][0])
    assert most_pods(cluster="production") == 1


def test_a_restart_supersedes_a_change_that_waits(places, editor, run, do):
    run(service())
    waiting = propose(editor, service(deployment=TWO))

    run(do("restart", cluster="production"))

    assert reread(editor, waiting)["state"] == "superseded"
    assert not answer(editor.post(f"changes/{waiting['id']}/replan/"), 201)["items"][0]["restarts"]


@pytest.fixture
def fleet(places, run, api, cast):
    """`a` and `b` of team ml in both clusters, and the other team's `secret` in staging."""
    run(service("a") + service("b"), ["staging", "production"])
    propose(api(cast.outsider), service("secret"), ["staging"])


def test_many_services_make_one_change_across_clusters_and_teams(fleet, api, cast, editor, approver):
    answer(editor.post(f"services/{stored('b').pk}/stop/"), 201)

    change = answer(api(cast.admin).post("services/bulk/stop/", {"services": ids()}), 201)

    assert change["title"] == "Stop services of several teams"
    assert sorted(actions(change).values()) == ["none", *["update"] * 4]
    assert "stopped already" in warnings(next(item for item in change["items"] if item["action"] == "none"))
    assert (most_pods("secret"), most_pods("a", "production")) == (0, 1)
    approve(approver, change)
    assert most_pods("a", "production") == 0


def test_planning_again_and_amending_do_only_what_is_left(fleet, editor, run):
    change = answer(editor.post("services/bulk/restart/", {"services": ids(namespace__name="models")}), 201)
    run(service("a", deployment=TWO))

    amended = answer(editor.patch(f"changes/{change['id']}/", {"title": "After the outage"}))
    assert (amended["title"], stored("a").generation) == ("After the outage", 2)
    answer(editor.post(f"changes/{change['id']}/withdraw/"))
    Service.objects.filter(name="b").update(removal="delete_objects")
    again = answer(editor.post(f"changes/{change['id']}/replan/"), 201)

    assert actions(again) == {("production", "a"): "update"}
    assert run(again)["items"][0]["restarts"]
    assert most_pods("a", "production") == 2


def test_upgrading_takes_the_namespaces_new_default_preset(fleet, places, editor):
    propose(editor, preset(team="ml", deployment=TWO), ["staging"])
    type(places.staging.models).objects.filter(pk=places.staging.models.pk).update(default_preset="shared")

    change = answer(editor.post("services/bulk/upgrade/", {"services": ids(name="a")}), 201)

    assert actions(change) == {("staging", "a"): "update", ("production", "a"): "none"}
    assert most_pods("a") == 2


def test_drift_is_held_and_reverted_for_many(fleet, editor):
    assert editor.post("services/bulk/drift/hold/", {"services": ids(name="a"), "minutes": 5}).status_code == 202
    assert Healing.objects.exclude(held_until=None).count() == 2

    assert editor.post("services/bulk/drift/revert/", {"services": ids(name="a")}).status_code == 202
    assert not Healing.objects.exclude(held_until=None).exists()
    assert AuditEvent.objects.filter(action="drift.revert_requested").count() == 2


def test_one_refused_service_refuses_them_all_by_name(fleet, api, cast, editor):
    own, hidden = ids(name="a"), stored("secret").pk
    asked = [(editor, [*own, hidden], 404, str(hidden)), (editor, [*own, 10**20], 404, str(10**20))]
    asked += [(api(cast.viewer), own, 403, "staging/models/a"), (editor, [], 400, "1"), (editor, own * 51, 400, "100")]
    for client, *_ in asked:
        assert client.get("services/").status_code == 200
    events = AuditEvent.objects.count()

    for route in ("stop", "start", "restart", "upgrade", "drift/revert", "drift/hold"):
        more = {"minutes": 5} if route == "drift/hold" else {}
        for client, services, status, said in asked:
            refusal = answer(client.post(f"services/bulk/{route}/", {"services": services, **more}), status)
            assert said in refusal["detail"]
            assert "secret" not in refusal["detail"]
    assert editor.get(f"services/export/?archive=true&id={own[0]},{hidden}").status_code == 404
    Service.objects.filter(pk=own[0]).update(removal="delete_objects")
    assert "/a is being deleted" in answer(editor.post("services/bulk/stop/", {"services": own}), 409)["detail"]
    assert AuditEvent.objects.count() == events


def test_a_stop_outlasts_a_preset_edit_but_not_an_apply_or_a_rollback(places, editor, do):
    propose(editor, preset(deployment=TWO) + service(preset="shared"), ["staging"])
    do("restart")
    do("stop")
    propose(editor, preset(deployment=AUTOSCALED))
    assert most_pods() == 0

    (applied,) = propose(editor, service(preset="shared"), ["staging"])["items"]
    assert (most_pods(), RESTART_ANNOTATION in str(applied["objects"])) == (4, True)

    do("stop")
    (restored,) = do("rollback", {"revision": 1})["items"]
    assert (most_pods(), RESTART_ANNOTATION in str(restored["objects"])) == (2, False)
