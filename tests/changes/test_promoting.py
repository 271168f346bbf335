"""Promotion along environments, and the pass that one may require in the one before it."""

import pytest
from django.urls import reverse

from apps.clusters.models import Cluster, Namespace
from apps.configs.models import Service
from apps.releases.tasks import sweep
from tests.support.documents import answer, approve, preset, propose, reread, service

pytestmark = pytest.mark.on_postgres
STAGING = ["staging"]


@pytest.fixture(autouse=True)
def chain(places, rules):
    rules(follows=places.staging.environment)


def image(tag, **role):
    return service(deployment={"image": f"server:{tag}", **role})


def route(tail="", cluster="staging"):
    return f"services/{Service.objects.get(namespace__cluster__name=cluster, name='resnet').pk}/{tail}"


def promote(client, status=201, source="staging", **fields):
    __tracebackhide__ = True
    return answer(client.post(route("promote/", source), {"clusters": ["production"], **fields}), status)


def test_one_promotion_reaches_several_places_and_each_keeps_its_own(editor, run, places, cast):
    us = Cluster.objects.create(name="us", reachable=False)
    Namespace.objects.create(cluster=us, name="serving", team=cast.ml, environment=places.production.environment)
    run(image(1, replicas=6, nodeSelector={"pool": "eu"}))
    run(image(1, autoscaling={"maxReplicas": 9}), ["us"])
    tested = service(namespace="models", deployment={"image": "server:2", "nodeSelector": {"spot": "yes"}})
    run(tested + "# Why it is so.\n", STAGING, verdict="passed")

    plan = answer(editor.post(route("promote/?dry_run=true"), {"clusters": ["production", "us"]}))
    change = promote(editor, clusters=["production", "us"])

    assert (plan["id"], plan["digest"], change["state"]) == (None, change["digest"], "pending")
    for item in change["items"]:
        assert (item["promoted_from"]["revision"], item["promoted_from"]["verdict"]) == (1, "passed")
        assert [line.split()[-1] for line in item["diff"].splitlines() if line.startswith(("+ ", "- "))] == [
            "server:1",
            "server:2",
        ]
    run(change)
    assert "# Why it is so." in answer(editor.get(route(cluster="us")))["document"]
    assert promote(editor, 200, clusters=["production", "us"])["id"] is None


def test_a_promotion_creates_the_service_with_the_preset_version_that_was_tested(editor, run):
    run(preset(deployment={"image": "server:1"}) + service(preset="shared"), STAGING)
    run(preset(deployment={"image": "server:2"}), STAGING)

    change = run(promote(editor, revision=1))

    there = answer(editor.get(route(cluster="production")))
    assert (change["items"][0]["action"], there["preset_version"]) == ("create", 1)
    assert there["document"] == answer(editor.get(route()))["document"]


def test_planning_again_promotes_the_same_revision(editor, run):
    run(image(1), STAGING)
    waiting = promote(editor)
    run(image(2), STAGING)
    run(image(0, replicas=3))
    (item,) = answer(editor.post(f"changes/{waiting['id']}/replan/"), 201)["items"]
    assert "Image: server:0 → server:1" in item["summary"]
    assert "Keeps its own replicas" in item["summary"]


def test_a_promotion_that_makes_no_sense_is_refused_with_its_cause(editor, run, api, cast):
    change = propose(editor, image(1), STAGING)
    assert "Nothing runs" in promote(editor, 409)["detail"]
    run(change)
    run(image(0))
    assert "itself" in promote(editor, 400, clusters=STAGING, namespace="models")["detail"]
    assert "comes before" in promote(editor, 400, "production", clusters=STAGING)["detail"]
    assert "no cluster mars" in promote(editor, 400, clusters=["mars"])["detail"]
    assert "no namespace other" in promote(editor, 400, namespace="other")["detail"]
    assert "no revision 5" in promote(editor, 400, revision=5)["detail"]
    promote(editor, 400, clusters=[])
    promote(api(cast.viewer), 403)
    assert "within its team" in promote(api(cast.admin), 400, namespace="other")["detail"]


def test_a_promotion_warns_of_what_reviewers_could_miss(editor, run):
    pinned = [{"cluster": "production", "spec": {"deployment": {"image": "server:pinned"}}}]
    run(service(routing={"ingress": {"host": "live.example.com"}}, overrides=pinned))
    run(service(routing={"ingress": {"host": "test.example.com"}}), STAGING, verdict="failed")
    warnings = " ".join(promote(editor)["items"][0]["warnings"])
    for words in ("failed its verification", "override of deployment.image ends", "changes its routing"):
        assert words in warnings


@pytest.mark.parametrize("cluster", ["staging", "production"])
def test_what_was_rolled_back_at_either_end_is_not_promoted_unless_forced(cluster, editor, run):
    for tag in (1, 2):
        run(image(tag), STAGING)
        run(promote(editor))
    run(answer(editor.post(route("rollback/", cluster), {"revision": 1}), 201))
    run(image(3))

    assert promote(editor, 409, revision=2)["code"] == "replaced"
    promote(editor, revision=2, force=True)


def test_content_waits_for_its_pass_however_it_is_proposed(editor, approver, run, rules):
    run(preset(deployment={"args": ["--a"]}) + service(preset="shared"))
    rules(requires_pass=True)
    run(image("failed"), STAGING, verdict="failed")
    run(image("quiet"), STAGING, verdict="inconclusive")
    run(image("unverified"), STAGING)
    hidden = [{"cluster": "production", "spec": {"deployment": {"image": "server:unseen"}}}]
    run(service(overrides=hidden), STAGING, verdict="passed")
    changes = [
        *(promote(editor, revision=number) for number in (1, 2, 3, 4)),
        propose(editor, image("typed")),
        propose(editor, preset(deployment={"args": ["--b"]})),
    ]

    for change in changes:
        assert "requires a pass in staging" in change["items"][0]["warnings"][-1]
        (item,) = approve(approver, change)["items"]
        assert (item["state"], "requires a pass in staging" in item["waiting_for"]) == ("approved", True)

    run(image("typed", replicas=3, resources={"limits": {"memory": "1Gi"}}), STAGING, verdict="passed")
    sweep()
    assert [reread(editor, change)["state"] for change in changes] == [*["superseded"] * 4, "applying", "superseded"]


def test_a_pass_is_checked_again_on_release(editor, approver, run, rules):
    rules(requires_pass=True)
    run(image(1), STAGING)
    run(image(2), STAGING, verdict="passed")
    change = promote(editor)
    assert "requires a pass" not in str(change["items"][0]["warnings"])
    run(answer(editor.post(route("rollback/"), {"revision": 1}), 201))
    assert "was rolled back" in approve(approver, change)["items"][0]["waiting_for"]


def test_content_that_was_rolled_back_for_a_local_cause_can_pass_later(editor, approver, run, rules):
    rules(requires_pass=True)
    run(image(1), STAGING)
    run(image(2), STAGING, verdict="failed")
    run(answer(editor.post(route("rollback/"), {"revision": 1}), 201))
    run(image(2, resources={"limits": {"memory": "8Gi"}}), STAGING, verdict="passed")
    assert approve(approver, promote(editor))["state"] == "applying"


def test_another_teams_namesake_gives_no_pass(editor, approver, rules, api, cast):
    rules(requires_pass=True)
    propose(api(cast.outsider), image(1), STAGING)
    Service.objects.get().items.update(state="applied", verdict="passed")
    assert approve(approver, propose(editor, image(1)))["state"] == "approved"


def test_scaling_stopping_rollback_deletion_and_emergencies_need_no_pass(editor, run, rules):
    run(image(1))
    run(image(2))
    rules(requires_pass=True, emergency_role="editor")
    run(image(2, replicas=5, nodeSelector={"pool": "large"}))
    run(answer(editor.post(route("stop/", "production")), 201))
    run(answer(editor.post(route("rollback/", "production"), {"revision": 1}), 201))
    urgent = propose(editor, image(3))
    run(answer(editor.post(f"changes/{urgent['id']}/emergency/", {"digest": urgent["digest"], "reason": "Now"})))
    assert run(answer(editor.delete(route(cluster="production")), 202))["state"] == "applied"


def test_one_view_shows_the_model_in_every_place_that_the_user_may_see(editor, run, api, cast):
    run(image(1, replicas=4))
    run(image(1), STAGING, verdict="passed")
    propose(api(cast.outsider), image("theirs"), STAGING)
    waiting = propose(editor, image(2))

    def rows():
        found = answer(editor.get(route("places/", "production")))["results"]
        return [
            (
                row["service"]["cluster"],
                row["service"]["revision"],
                row["verdict"],
                row["same_content"],
                row["waiting_change"],
            )
            for row in found
        ]

    assert rows() == [("staging", 1, "passed", True, None), ("production", 1, None, True, waiting["id"])]
    run(waiting)
    assert rows() == [("staging", 1, "passed", False, None), ("production", 2, None, True, None)]


def test_environments_form_chains_without_circles(api, cast):
    admin = api(cast.admin)

    def edit(name, status=200, **fields):
        return answer(admin.patch(f"environments/{name}/", fields), status)

    answer(admin.post("environments/", {"name": "dev", "verification": {"soak": "5m"}}), 201)
    assert edit("staging", follows="dev", requires_pass=True)["follows"] == "dev"
    for follows in ("production", "dev"):
        assert "circle" in edit("dev", 400, follows=follows)["detail"]
    assert edit("staging", 400, follows=None)["errors"][0]["field"] == "follows"
    assert edit("dev", 400, verification={"soak": "soon"})["errors"][0]["field"] == "verification"
    assert "staging follows dev" in answer(admin.delete("environments/dev/"), 409)["detail"]
    assert answer(admin.get("environments/dev/"))["follows"] is None


def test_the_form_of_an_environment_gives_back_the_rules_that_it_saved(client, cast, places):
    client.force_login(cast.admin)
    rules = {"approvals_required": 1, "follows": places.staging.environment.pk, "requires_pass": "on"}
    page = reverse("environment-edit", args=["production"])
    saved = client.post(page, rules | {"soak": "5m", "rollback": "on"}, follow=True)
    assert b"staging, where new content must pass first" in saved.content
    assert client.get(page).context["form"].initial["soak"] == "5m"
