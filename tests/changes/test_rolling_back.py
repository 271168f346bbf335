"""Going back to an earlier revision, and staying there."""

from datetime import timedelta

import pytest
from django.utils import timezone

from apps.audit.models import AuditEvent
from apps.changes.models import Change
from apps.changes.restoring import last_healthy
from apps.clusters.models import Cluster, Freeze, Namespace
from apps.configs.models import Service
from apps.releases.tasks import sweep
from tests.support.documents import answer, approve, gpus, preset, propose, reread, service

pytestmark = [pytest.mark.usefixtures("places"), pytest.mark.on_postgres]


def image(tag, **role):
    return service(deployment={"image": f"server:{tag}", **role})


GOOD, BAD = image("good"), image("bad")


def route(tail=""):
    return f"services/{Service.objects.get(name='resnet').pk}/{tail}"


def roll_back(client, revision=1, status=201, **fields):
    __tracebackhide__ = True
    return answer(client.post(route("rollback/"), {"revision": revision, **fields}), status)


def warnings_of(change):
    return " ".join(warning for item in change["items"] for warning in item["warnings"])


@pytest.fixture
def released(run):
    run(GOOD)
    return run(BAD, outcome="unhealthy")


@pytest.fixture
def rolled_back(released, editor, run):
    return run(roll_back(editor))


@pytest.fixture
def freeze(places, cast):
    span = {"starts_at": timezone.now(), "ends_at": timezone.now() + timedelta(hours=1)}
    environment = places.production.environment
    return lambda: Freeze.objects.create(environment=environment, reason="Sale", created_by=cast.admin, **span)


def test_a_rollback_is_a_new_revision_with_the_old_objects_and_inputs(editor, run):
    run(preset(deployment={"image": "server:1"}) + service(preset="shared") + "# as typed\n")
    run(preset(deployment={"image": "server:2"}))
    Cluster.objects.update(scrape="podmonitor")

    change = run(roll_back(editor, reason="It is slow"))

    first, third = (answer(editor.get(route(f"revisions/{number}/"))) for number in (1, 3))
    for field in ("document", "preset_version", "defaults_version", "effective_spec", "objects"):
        assert third[field] == first[field]
    assert (change["title"], change["items"][0]["restores"]) == ("Roll resnet back to revision 1", 1)
    assert [each["text"] for each in change["comments"]] == ["It is slow"]
    assert "settings of production/models have changed" in warnings_of(change)


def test_asking_again_makes_no_second_rollback(released, editor, run):
    plan = answer(editor.post(route("rollback/?dry_run=true"), {"revision": 1}))
    change = roll_back(editor)
    assert (plan["id"], plan["digest"]) == (None, change["digest"])
    assert roll_back(editor, status=200)["id"] == change["id"]
    run(change)
    assert roll_back(editor, status=200)["id"] is None


def test_a_rollback_that_makes_no_sense_is_refused_with_its_cause(released, editor, run):
    assert "newest is 2" in roll_back(editor, 7, 400)["detail"]
    for revision in (0, 10**20, "one", None):
        assert roll_back(editor, revision, 400)["errors"][0]["field"] == "revision"
    assert roll_back(editor, status=400, emergancy=True)["errors"][0]["field"] == "emergancy"
    run(answer(editor.delete(route()), 202))
    assert "being deleted" in roll_back(editor, status=409)["detail"]


def test_a_rollback_meets_the_policy_and_quota_of_today(editor, run):
    run(service(deployment=gpus(4)))
    run(service(modelUri="pvc://approved/iris"))
    Namespace.objects.update(pod_policy={"gpu_quota": 2})
    assert roll_back(editor, status=400)["code"] == "quota_exceeded"
    Namespace.objects.update(pod_policy={"claims": ["approved"]})
    assert "demo-models" in roll_back(editor, status=400)["detail"]


def test_a_superseded_rollback_can_be_planned_again(released, editor, run):
    waiting = roll_back(editor)
    run(image("worse"))
    (item,) = answer(editor.post(f"changes/{waiting['id']}/replan/"), 201)["items"]
    assert (item["restores"], item["base_revision"]) == (1, 3)


def test_any_two_revisions_can_be_compared(rolled_back, editor):
    found = answer(editor.get(route("diff/?from=2&to=1")))
    assert (found["from"], found["to"], found["summary"]) == (2, 1, ["Image: server:bad → server:good"])
    assert all("server:bad" in found[each] for each in ("diff", "document_diff"))
    same = answer(editor.get(route("diff/?from=1")))
    assert (same["to"], same["diff"], same["restarts"], found["restarts"]) == (3, "", False, True)
    assert [editor.get(route(f"diff/?{query}")).status_code for query in ("from=9", "to=1")] == [404, 400]


def test_the_replaced_content_is_refused_until_it_is_forced(rolled_back, editor, run):
    run(image("good", replicas=2))
    for again in (BAD, "# once more\n" + BAD, image("bad", replicas=5)):
        refusal = propose(editor, again, status=409)
        assert refusal["code"] == "replaced"
        assert (
            f"Revision 2 of production/models/resnet was rolled back by change {rolled_back['id']}" in refusal["detail"]
        )

    raw = editor.post("changes/?cluster=production&force=true", BAD, content_type="application/yaml")
    assert "undoes" in warnings_of(run(answer(raw, 201)))

    assert AuditEvent.objects.filter(action="service.protection_ended").count() == 1
    run(GOOD)
    propose(editor, BAD)


def test_the_revisions_that_a_rollback_skips_stay_away_too(editor, run):
    for documents in (GOOD, image("good", replicas=2), BAD, image("bad", args=["--more"]), image("worse")):
        run(documents)
    run(roll_back(editor))

    assert "Revision 3 of" in propose(editor, BAD, status=409)["detail"]
    assert warnings_of(propose(editor, image("bad", args=["--more"]), force=True)).count("undoes") == 1
    propose(editor, image("good", replicas=2))
    assert last_healthy(Service.objects.get()).number == 2


def test_a_fix_passes_and_says_so_if_it_builds_on_the_replaced_content(rolled_back, editor):
    assert "rolled back" not in warnings_of(propose(editor, image("fixed")))
    assert "rolled back" in warnings_of(propose(editor, image("bad", args=["--fix"])))


def test_a_change_that_was_waiting_cannot_bring_it_back(released, editor, run):
    waiting = propose(editor, image("bad", args=["--more"]) + service("other"), force=True)
    run(roll_back(editor))

    assert [item["state"] for item in reread(editor, waiting)["items"]] == ["superseded", "pending"]
    assert answer(editor.post(f"changes/{waiting['id']}/replan/"), 409)["code"] == "replaced"
    assert answer(editor.patch(f"changes/{waiting['id']}/", {"title": "Again"}), 409)["code"] == "replaced"
    answer(editor.patch(f"changes/{waiting['id']}/", {"force": True}))


def test_a_preset_cannot_bring_it_back(editor, run):
    bad, own = preset(deployment={"image": "server:bad"}), service(preset="shared")
    run(preset(deployment={"image": "server:good"}) + own + service("other", preset="shared"))
    run(bad)
    run(roll_back(editor))

    propose(editor, own, status=200)
    propose(editor, bad, status=409)
    propose(editor, own, status=409, upgrade=True)
    later = preset(deployment={"image": "server:bad", "args": ["--more"]})
    propose(editor, later + own, status=409)
    edit = propose(editor, later)
    assert {item["name"]: item["action"] for item in edit["items"]} == {"other": "update", "resnet": "none"}
    assert "leaves the service out" in warnings_of(edit)
    for change in (propose(editor, later, force=True), propose(editor, preset(deployment={"image": "server:fixed"}))):
        assert {item["action"] for item in change["items"]} == {"update"}


def test_an_adopted_hotfix_stays_put(editor, run):
    run(GOOD)
    difference = {"kind": "Deployment", "name": "resnet", "path": "spec.replicas", "desired": 1, "live": 4}
    running = Service.objects.get()
    running.drift_episodes.create(generation=1, differences=[difference], started_at=timezone.now())
    running.status.sync = "drifted"
    running.status.save()
    run(answer(editor.post(route("drift/adopt/")), 201))

    assert "hotfix" in propose(editor, GOOD, status=409)["detail"]
    propose(editor, image("next", replicas=4))


def test_a_deliberate_step_needs_no_force(editor, run):
    run(GOOD)
    run(answer(editor.post(route("stop/")), 201))
    run(roll_back(editor))
    answer(editor.post(route("stop/")), 201)
    run(roll_back(editor, 2))
    assert propose(editor, GOOD, status=409)["code"] == "replaced"


def test_an_environment_may_waive_the_quorum_for_the_last_healthy_revision_only(editor, run, rules):
    run(image("old"))
    run(GOOD)
    run(BAD)
    assert roll_back(editor, 2)["state"] == "pending"
    rules(rollback_without_approval=True)
    assert roll_back(editor, 1)["state"] == "pending"

    change = answer(editor.post(route("rollback/"), {"revision": 2}), 201)

    assert (change["state"], change["gates"][0]["quorum_waived"]) == ("applying", True)
    assert AuditEvent.objects.filter(action="gate.quorum_waived").count() == 1
    run(change)
    assert [roll_back(editor, number)["state"] for number in (3, 1)] == ["pending", "pending"]


@pytest.mark.parametrize("how", ["in another environment", "under no quorum", "in an emergency", "before a deletion"])
def test_the_waiver_does_not_cover_what_was_not_approved_here(how, editor, run, rules, places):
    rules(rollback_without_approval=True, emergency_role="editor", approvals_required=int(how != "under no quorum"))
    if how == "in another environment":
        type(places.staging.environment).objects.filter(name="staging").update(approvals_required=1)
        Namespace.objects.update(environment=places.staging.environment)
    change = propose(editor, GOOD)
    if how == "in an emergency":
        change = answer(
            editor.post(f"changes/{change['id']}/emergency/", {"digest": change["digest"], "reason": "Now"})
        )
    run(change)
    if how == "before a deletion":
        run(answer(editor.delete(route()), 202))
    Namespace.objects.update(environment=places.production.environment)
    rules(approvals_required=1)
    run(BAD)

    assert roll_back(editor)["state"] == "pending"


def test_a_waived_rollback_waits_for_a_freeze_and_loses_the_waiver_with_the_rule(released, editor, rules, freeze):
    rules(rollback_without_approval=True)
    freeze()
    change = roll_back(editor)
    assert change["state"] == "approved"
    rules(rollback_without_approval=False)
    sweep()
    assert (reread(editor, change)["state"], reread(editor, change)["approvals_required"]) == ("pending", 1)


def test_amending_a_waived_rollback_into_other_content_needs_the_quorum(released, editor, approver, rules, freeze):
    rules(rollback_without_approval=True)
    freeze()
    body = {"manifest": image("unseen"), "clusters": ["production"]}
    change = answer(editor.patch(f"changes/{roll_back(editor)['id']}/", body))
    assert (change["state"], change["items"][0]["restores"]) == ("pending", None)
    assert approve(approver, change)["state"] == "approved"


def test_an_emergency_rollback_passes_quorum_and_freeze_in_one_step(released, editor, approver, rules, freeze):
    freeze()
    rules(emergency_role="approver")
    roll_back(editor, status=403, emergency=True, reason="Outage")
    roll_back(approver, status=400, emergency=True)
    assert Change.objects.count() == 2

    change = roll_back(approver, emergency=True, reason="Outage")

    assert (change["state"], change["gates"][0]["emergency_reason"]) == ("applying", "Outage")


def test_the_page_offers_the_emergency_path_to_its_role_and_keeps_a_refused_form(released, client, cast, rules, freeze):
    freeze()
    client.force_login(cast.editor)
    page = f"/{route('revisions/1/rollback/')}"
    assert b'name="emergency"' not in client.get(page).content
    rules(emergency_role="editor")
    refused = client.post(page, {"emergency": "on"})
    assert (refused.status_code, list(refused.context["form"].errors)) == (400, ["reason"])
    client.post(page, {"emergency": "on", "reason": "Outage"})
    assert Change.objects.first().state == "applying"
