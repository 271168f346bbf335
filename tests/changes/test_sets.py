"""Named sets, and pruning within them."""

import pytest

from apps.audit.models import AuditEvent
from apps.clusters.models import Namespace
from apps.configs.models import Service
from tests.support.documents import answer, approve, gpus, preset, propose, reread, service

pytestmark = pytest.mark.usefixtures("places")


def folder(names, **spec):
    return "".join(service(name, **spec) for name in names)


def sync(client, manifest, clusters=("staging",), status=201, **fields):
    __tracebackhide__ = True
    return propose(client, manifest, clusters, status, **{"set": "shop", "prune": True, **fields})


def work(change):
    return {item["name"]: item["action"] for item in change["items"] if item["action"] != "none"}


def members(name="shop"):
    return sorted(Service.objects.filter(set_name=name, removal="").values_list("name", flat=True))


def test_updates_and_deletions_are_one_change_at_one_gate(editor, approver):
    approve(approver, sync(editor, folder("abcd"), ["production"]))
    manifest = folder("ab") + folder("ce", deployment={"replicas": 2})
    assert work(sync(editor, manifest, ["production"], 200, prune=False, dry_run=True)) == {
        "c": "update",
        "e": "create",
    }
    change = sync(editor, manifest, ["production"])
    assert work(change) == {"c": "update", "e": "create", "d": "delete"}
    assert (change["state"], len(change["gates"]), members()) == ("pending", 1, list("abcd"))
    assert sync(editor, manifest, ["production"], 200)["id"] == change["id"]
    approve(approver, change)
    assert members() == list("abce")
    assert sync(editor, manifest, ["production"], 200)["id"] == change["id"]
    rows = answer(editor.get("services/", {"set": "shop", "name": "e"}))["results"]
    assert [row["set"] for row in rows] == ["shop"]


def test_pruning_stays_within_its_set_its_team_and_its_clusters(api, cast, editor, approver):
    approve(approver, sync(editor, folder("abc"), ["staging", "production"]))
    propose(editor, folder("h"), ["staging"])
    sync(editor, folder("k"), set="kiosk")
    sync(api(cast.outsider), folder("xyz"))
    for client in (editor, api(cast.admin)):
        items = sync(client, folder("ab", namespace="models"), status=200, dry_run=True)["items"]
        deleted = [(item["cluster"], item["name"]) for item in items if item["action"] == "delete"]
        assert deleted == [("staging", "c")]
    both = sync(api(cast.admin), service("a", "models") + service("x", "other"), status=400)
    assert "A set is one team's" in both["detail"]


def test_the_wrong_documents_do_not_wipe_a_set(editor):
    sync(editor, folder("abcd"))
    for manifest, fields, code, field in [
        (folder("a"), {}, "too_many_deletions", "max_deletions"),
        (folder("tuvwxyz"), {}, "too_many_deletions", "max_deletions"),
        (folder("abc"), {"max_deletions": 0}, "too_many_deletions", "max_deletions"),
        ("# Nothing.", {"max_deletions": 9}, "invalid", None),
        (preset(team="ml"), {"max_deletions": 9}, "invalid", "set"),
        (folder("abc"), {"set": ""}, "invalid", "set"),
    ]:
        refusal = sync(editor, manifest, status=400, **fields)
        assert (refusal["code"], refusal["errors"][0]["field"]) == (code, field)
    assert propose(editor, folder("abc"), ["staging"], 400, prune=True)["errors"][0]["field"] == "prune"
    assert members() == list("abcd")
    sync(editor, folder("a"), max_deletions=3)
    assert members() == ["a"]


def test_a_service_joins_only_by_being_applied_with_the_set(editor, approver, land):
    approve(approver, propose(editor, folder("ab")))
    land()
    sync(editor, folder("a"), ["production"], 200, dry_run=True)
    rejected = sync(editor, folder("b", deployment={"replicas": 2}), ["production"])
    answer(approver.post(f"changes/{rejected['id']}/reject/"))
    assert members() == []

    assert sync(editor, folder("a"), ["production"], 200)["id"] is None
    assert (members(), AuditEvent.objects.filter(action="service.joined_set").count()) == (["a"], 1)
    approve(approver, propose(editor, folder("a", deployment={"replicas": 3})))
    assert members() == ["a"]
    moved = sync(editor, folder("a", deployment={"replicas": 3}), ["production"], 200, set="kiosk", dry_run=True)
    assert moved["items"][0]["warnings"] == ["It moves from the set shop to the set kiosk."]


def test_a_namesake_of_a_pruned_service_is_in_no_set(editor):
    sync(editor, folder("ab"))
    sync(editor, folder("a"))
    propose(editor, folder("b"), ["staging"])
    assert members() == ["a"]


@pytest.mark.parametrize(("edit", "status"), [({}, 200), ({"deployment": {"replicas": 2}}, 201)])
def test_a_document_that_comes_back_ends_the_deletion_that_waits(editor, approver, edit, status):
    approve(approver, sync(editor, folder("ab"), ["production"]))
    pruning = sync(editor, folder("a"), ["production"])
    sync(editor, folder("a") + folder("b", **edit), ["production"], status)
    assert reread(editor, pruning)["state"] == "superseded"
    approve(approver, pruning, 409)


def test_planning_again_and_amending_delete_nothing_that_has_joined_since(editor, approver):
    approve(approver, sync(editor, folder("abc"), ["production"]))
    old = sync(editor, folder("ab"), ["production"])
    approve(approver, sync(editor, folder("n"), ["production"], prune=False))
    edit = {"manifest": folder("a", deployment={"replicas": 2})}
    assert work(answer(editor.patch(f"changes/{old['id']}/", edit))) == {"a": "update", "c": "delete"}
    answer(editor.post(f"changes/{old['id']}/withdraw/"))
    assert work(answer(editor.post(f"changes/{old['id']}/replan/"), 201)) == {"a": "update", "c": "delete"}


def test_a_preset_edit_neither_enrols_its_users_nor_updates_what_is_pruned(editor):
    sync(editor, preset(team="ml") + folder("ab", preset="shared"))
    propose(editor, folder("h", preset="shared"), ["staging"])
    change = sync(editor, preset(team="ml", deployment={"replicas": 2}) + folder("a", preset="shared"))
    assert sorted((item["name"], item["action"]) for item in change["items"]) == [
        ("a", "update"),
        ("b", "delete"),
        ("h", "update"),
    ]
    assert members() == ["a"]


def test_a_pruned_service_leaves_its_gpus_to_its_successor(editor):
    Namespace.objects.update(pod_policy={"gpu_quota": 1})
    sync(editor, service("old", deployment=gpus(1)))
    sync(editor, service("new", deployment=gpus(1)), max_deletions=1)
    assert members() == ["new"]
