"""Stored presets, and the one change that an edit makes."""

import pytest

from apps.clusters.models import Namespace
from apps.configs.models import Service
from tests.support.documents import answer, approve, preset, propose, reread, service

pytestmark = pytest.mark.usefixtures("places")
SPOT = {"tolerations": [{"key": "spot", "operator": "Exists"}]}


def presets(client):
    return {(row["team"], row["name"]): row for row in answer(client.get("presets/"))["results"]}


def detail(client, name="resnet", cluster="staging"):
    return answer(client.get(f"services/{Service.objects.get(name=name, namespace__cluster__name=cluster).pk}/"))


def image(tag):
    return {"image": f"tensorflow/serving:{tag}"}


def test_a_preset_belongs_to_its_authors_team_or_for_an_admin_to_everyone(editor, api, cast):
    assert propose(editor, preset("ours", deployment=SPOT), [])["state"] == "applied"
    propose(api(cast.admin), preset("all", deployment=SPOT) + preset("theirs", team="other", deployment=SPOT), [])

    assert set(presets(editor)) == {("ml", "ours"), (None, "all")}
    assert set(presets(api(cast.outsider))) == {("other", "theirs"), (None, "all")}
    propose(editor, preset("all", deployment=image("1")), [], 403)
    propose(editor, preset("theirs", team="other"), [], 400)
    propose(api(cast.viewer), preset("ours", team="ml", deployment=image("1")), [], 403)
    assert propose(editor, service(preset="theirs"), status=400)["errors"][0]["field"] == "spec.preset"
    assert propose(editor, preset("ours", deployment=SPOT), [], 200)["id"] is None


def test_one_edit_reaches_every_place_through_a_gate_for_each_team_and_environment(editor, approver, api, cast):
    admin = api(cast.admin)
    propose(admin, preset(deployment=image("1")), [])
    approve(approver, propose(editor, service(preset="shared"), ["staging", "production"]))
    propose(editor, service("own", preset="shared", deployment=image("9")), ["staging"])
    propose(api(cast.outsider), service("theirs", preset="shared"), ["staging"])

    edit = propose(admin, preset(deployment=image("2")), [])

    assert {(gate["team"], gate["environment"], gate["open"]) for gate in edit["gates"]} == {
        ("ml", "staging", True),
        ("ml", "production", False),
        ("other", "staging", True),
    }
    assert {(item["name"], item["action"], item["restarts"], *item["preset_overrides"]) for item in edit["items"]} == {
        ("resnet", "update", True),
        ("theirs", "update", True),
        ("own", "none", False, "deployment.image"),
    }
    assert (presets(editor)[None, "shared"]["version"], detail(editor, cluster="production")["preset_version"]) == (
        1,
        1,
    )
    assert propose(admin, preset(deployment=image("2")), [], 200)["id"] == edit["id"]
    assert "theirs" not in str(reread(editor, edit))

    assert approve(approver, edit)["presets"][0]["published"]
    assert (presets(editor)[None, "shared"]["version"], detail(editor, cluster="production")["preset_version"]) == (
        2,
        2,
    )
    users = answer(editor.get(f"presets/{presets(editor)[None, 'shared']['id']}/services/"))["results"]
    assert {row["name"] for row in users} == {"resnet", "own"}


def test_each_effective_value_names_its_layer(editor):
    overrides = [{"environment": "staging", "spec": {"deployment": {"replicas": 3}}}]
    propose(editor, preset(deployment=image("1")) + service(preset="shared", overrides=overrides), ["staging"])
    layers = {each["path"]: each["layer"] for each in detail(editor)["values"]}
    assert [layers[path] for path in ("monitoring.enabled", "deployment.image", "modelUri", "deployment.replicas")] == [
        "defaults",
        "preset",
        "document",
        "override",
    ]


def test_an_edit_of_a_service_keeps_its_preset_version_until_a_change_raises_it(editor, approver):
    propose(editor, preset(deployment=image("1")), [])
    waiting = propose(editor, service(preset="shared"))
    propose(editor, preset(deployment=image("2")), [])
    approve(approver, waiting)

    scaled = service(preset="shared", deployment={"replicas": 2})
    assert "Image" not in str(approve(approver, propose(editor, scaled))["items"][0]["summary"])
    assert "serving:1 → tensorflow/serving:2" in str(propose(editor, scaled, upgrade=True)["items"][0]["summary"])


def test_a_service_that_a_preset_edit_passed_by_gets_the_new_value_when_it_drops_its_own(editor):
    propose(editor, preset(deployment=image("1")) + service(preset="shared", deployment=image("9")), ["staging"])
    propose(editor, preset(deployment=image("2")), [])
    propose(editor, service(preset="shared"), ["staging"])
    assert detail(editor)["effective_spec"]["deployment"]["image"] == "tensorflow/serving:2"


def test_a_rejected_edit_never_becomes_current_and_posting_the_old_one_undoes_it(editor, approver):
    approve(
        approver, propose(editor, preset(deployment=image("1")) + service(preset="shared"), ["staging", "production"])
    )
    edit = propose(editor, preset(deployment=image("2")), [])
    answer(approver.post(f"changes/{edit['id']}/reject/"))
    assert (presets(editor)["ml", "shared"]["version"], detail(editor)["preset_version"]) == (1, 2)

    propose(editor, preset(deployment=image("1")), [])

    assert detail(editor)["preset_version"] == 1


def test_an_edit_of_an_earlier_version_does_not_overwrite_a_later_one(editor, client, cast):
    propose(editor, preset(deployment=image("1")), [], base_revision=0)
    client.force_login(cast.editor)
    page = f"/presets/{presets(editor)['ml', 'shared']['id']}/edit/"
    assert 'name="base_revision" value="1"' in client.get(page).text
    propose(editor, preset(deployment=image("2")), [], base_revision=1)

    stale = {"manifest": preset(deployment=image("3")), "base_revision": 1}
    assert answer(editor.post("changes/", stale), 409)["code"] == "outdated_base"
    refused = client.post(page, stale)
    assert (refused.status_code, "serving:3" in refused.text) == (400, True)
    assert "is now at version 2" in refused.text
    assert client.post(page, {**stale, "base_revision": 2}).status_code == 302


def test_an_edit_that_breaks_a_service_is_refused_with_its_name(editor):
    small = {"resources": {"limits": {"memory": "1Gi"}}}
    propose(editor, preset(deployment=SPOT) + service(preset="shared", deployment=small), ["staging"])
    refusal = propose(editor, preset(deployment={"resources": {"requests": {"memory": "2Gi"}}}), [], 400)
    assert "For staging/models/resnet" in refusal["detail"]


def test_a_namespaces_default_preset_serves_new_services_and_stays_with_them(editor):
    propose(editor, preset(deployment=SPOT) + service("earlier"), ["staging"])
    Namespace.objects.update(default_preset="shared")
    propose(editor, service() + service("earlier"), ["staging"])
    assert (detail(editor)["preset"], detail(editor, "earlier")["preset"]) == ("shared", None)

    Namespace.objects.update(default_preset="")
    assert [item["name"] for item in propose(editor, preset(deployment=image("2")), [])["items"]] == ["resnet"]


def test_a_new_preset_can_be_used_in_staging_while_production_has_not_approved_it(editor):
    propose(editor, preset(deployment=image("1")) + service(preset="shared"), ["staging", "production"])
    propose(editor, service("second", preset="shared"), ["staging"])
    assert detail(editor, "second")["preset_version"] == 1


def test_writing_a_presets_value_into_the_document_keeps_the_next_edit_out(editor):
    propose(editor, preset(deployment=image("1")) + service(preset="shared"), ["staging"])
    assert propose(editor, service(preset="shared", deployment=image("1")), ["staging"])["items"][0]["diff"] == ""

    propose(editor, preset(deployment=image("2")), [])

    assert detail(editor)["effective_spec"]["deployment"]["image"] == "tensorflow/serving:1"


def test_planning_an_edit_again_brings_up_the_service_that_it_missed(editor, approver):
    services = service(preset="shared") + service("second", preset="shared")
    approve(approver, propose(editor, preset(deployment=image("1")) + services))
    edit = propose(editor, preset(deployment=image("2")), [])
    approve(approver, propose(editor, service(preset="shared", deployment={"replicas": 2})))
    approve(approver, edit)

    approve(approver, answer(editor.post(f"changes/{edit['id']}/replan/"), 201))

    assert detail(editor, cluster="production")["preset_version"] == 2


def test_a_deleted_preset_leaves_its_revisions_restorable_and_its_numbers_to_a_namesake(editor):
    propose(editor, preset(deployment=SPOT) + service(preset="shared"), ["staging"])
    route = f"presets/{presets(editor)['ml', 'shared']['id']}/"
    assert answer(editor.delete(route), 409)["code"] == "in_use"
    propose(editor, service(), ["staging"])

    assert editor.delete(route).status_code == 204

    answer(editor.get(route), 404)
    answer(editor.post(f"services/{detail(editor)['id']}/rollback/", {"revision": 1}), 201)
    answer(editor.post(f"services/{detail(editor)['id']}/restart/"), 201)
    assert detail(editor)["preset_version"] == 1
    propose(editor, preset(deployment=image("2.19.0")))
    assert presets(editor)["ml", "shared"]["version"] == 2


def test_a_search_gives_a_presets_id_and_page_and_no_id_for_what_goes_by_name(editor):
    propose(editor, preset("ml-base", deployment=SPOT))
    number = presets(editor)["ml", "ml-base"]["id"]

    assert answer(editor.get("search/?search=ml"))["results"][-2:] == [
        {"kind": "preset", "id": number, "name": "ml-base", "detail": "ml", "dashboard_path": f"/presets/{number}/"},
        {"kind": "team", "id": None, "name": "ml", "detail": None, "dashboard_path": "/teams/ml/"},
    ]
