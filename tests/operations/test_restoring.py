"""An old backup against a cluster that has moved on."""

import io
from datetime import timedelta

import pytest
from django.utils import timezone
from playwright.sync_api import expect

from apps.changes.models import Change
from apps.configs.models import Service
from apps.delivery import batches
from apps.delivery.models import InventoryEntry
from apps.operations import backups
from apps.operations.restores import holds, noticing
from controlplane.domain.backup_file import Reader
from controlplane.worker import embedded_worker
from tests.support.browser import screenshot
from tests.support.documents import answer, reread, service
from tests.support.live import server_of
from tests.support.waiting import wait_for

pytestmark = pytest.mark.on_sqlite
HEAL = {"drift": {"policy": "heal"}}
NAMES = ["same", "back", "forth", "deleted", "let-go", "underway"]


def version(name, tag, **more):
    return service(name, deployment={"image": f"tensorflow/serving:{tag}", **more}, **HEAL)


def land(site, documents=None):
    if documents:
        site.propose(documents)
    while batches.deliver_batch(site.cluster.pk):
        pass


def tag_of(site, name):
    live = site.live(name=name)
    return live and server_of(live)["image"].partition(":")[2]


def test_nothing_rolls_back_until_an_admin_decides(idle_site, cast, api, live_server, visit):
    site, admin, backup = idle_site, api(cast.admin), io.BytesIO()
    land(site, "".join(version(name, "1") for name in NAMES))
    ids = {name: row["id"] for name, row in site.services().items()}
    scheduled = site.propose(version("same", "9"), not_before=(timezone.now() + timedelta(hours=1)).isoformat())
    site.propose(version("underway", "2"))
    backups.back_up(backup)

    answer(site.client.post(f"changes/{scheduled['id']}/withdraw/"))
    for tag in ("2", "1"):
        land(site, version("same", tag) + version("underway", f"{tag}.5"))
    land(
        site,
        version("back", "2", replicas=2, disruptionBudget={"maxUnavailable": 1})
        + version("forth", "2")
        + version("new", "1"),
    )
    answer(site.client.delete(f"services/{ids['deleted']}/"), 202)
    answer(site.client.delete(f"services/{ids['let-go']}/?keep_objects=true"), 202)
    land(site)
    moved_on = {"same": "1", "back": "2", "forth": "2", "deleted": None, "let-go": "1", "underway": "1.5", "new": "1"}
    assert site.live("PodDisruptionBudget", "back")

    backups.restore(Reader(io.BufferedReader(io.BytesIO(backup.getvalue()))), replace=True, forget_lost=False)
    Change.objects.filter(pk=scheduled["id"]).update(not_before=timezone.now())

    def findings():
        return {row["name"]: row["finding"] for row in answer(admin.get("restore/services/"))["results"]}

    with embedded_worker("tests"):
        expected = {"back": "different", "forth": "different", "underway": "different"}
        wait_for(lambda: findings() == {**expected, "deleted": "absent", "let-go": "unmanaged"}, "the comparisons")
        unknown = wait_for(lambda: answer(admin.get("restore/"))["unknown_services"], "the census")
        assert unknown == [{"cluster": site.cluster.name, "namespace": site.name, "name": "new"}]
        wait_for(lambda: "restored" in reread(site.client, scheduled)["items"][0]["waiting_for"], "the change to wait")
        site.check_again()
        assert answer(site.client.post(f"services/{ids['deleted']}/drift/revert/"), 409)["code"] == "held"
        assert [each["code"] for each in answer(site.client.get("status/"))["warnings"]] == ["restored"]
        assert answer(api(cast.outsider).get("status/"))["warnings"] == []
        assert {name: tag_of(site, name) for name in moved_on} == moved_on

        page = visit(live_server.url, "admin")
        page.on("dialog", lambda dialog: dialog.accept())
        page.get_by_role("link", name="Review them").click()
        back = page.get_by_role("region", name=f"{site.namespace}/back")
        expect(back).to_contain_text("tensorflow/serving:2")
        screenshot(page, "restore")
        back.get_by_role("button", name="Keep the database's state").click()
        expect(back).to_be_hidden()
        page.get_by_role("button", name="Withdraw").click()
        for name in ("forth", "deleted", "let-go", "underway"):
            site.wait_for_change(answer(admin.post(f"restore/services/{ids[name]}/keep-cluster/"), 201))
        expect(page.get_by_text("Nothing is held.")).to_be_visible(timeout=60_000)

        wait_for(lambda: not site.live("PodDisruptionBudget", "back"), "what was added since to be pruned")
        assert {name: tag_of(site, name) for name in moved_on} == {**moved_on, "back": "1"}
        assert "serving:2" in Service.objects.get(name="forth").rendering.document
        assert reread(site.client, scheduled)["state"] == "withdrawn"
        site.deploy(version("same", "3") + version("new", "1"))
        assert tag_of(site, "same") == "3"
        assert answer(admin.get("restore/"))["unknown_services"] == []


def test_a_deletion_that_was_under_way_waits_for_a_decision(idle_site, cast, api):
    site, admin = idle_site, api(cast.admin)
    land(site, version("kept", "1") + version("doomed", "1"))
    ids = {name: row["id"] for name, row in site.services().items()}
    for each in ids.values():
        answer(site.client.delete(f"services/{each}/"), 202)
    noticing.declare_restore("It was restored.")

    def compare_and_land():
        holds.compare_batch(site.cluster.pk)
        land(site)
        return [row["finding"] for row in answer(admin.get("restore/services/"))["results"]]

    assert compare_and_land() == ["present", "present"]
    assert [tag_of(site, name) for name in ("kept", "doomed")] == ["1", "1"]
    answer(admin.post(f"restore/services/{ids['kept']}/keep-cluster/"), 201)
    assert admin.post(f"restore/services/{ids['doomed']}/keep-database/").status_code == 202
    assert compare_and_land() == []
    assert tag_of(site, "kept") == "1"
    assert Service.objects.get(name="kept").applied_revision.number == 2
    wait_for(lambda: not site.live(name="doomed"), "the deletion")


def test_a_newer_stamp_holds_a_service_after_a_restore_that_left_no_trace(idle_site, cast, api):
    site, admin = idle_site, api(cast.admin)
    land(site, version("resnet", "1"))
    old_rows = [Service.objects.get(), *InventoryEntry.objects.all()]
    land(site, version("resnet", "2"))
    for row in old_rows:
        row.save()
    answer(site.client.post(site.route("drift/revert/")), 202)
    land(site)
    noticing.open_holds()
    keep_database = f"restore/services/{old_rows[0].pk}/keep-database/"

    assert answer(admin.post(keep_database), 409)["code"] == "not_compared"
    holds.compare_batch(site.cluster.pk)
    land(site)
    assert tag_of(site, "resnet") == "2"
    assert admin.post(keep_database).status_code == 202
    land(site)
    assert tag_of(site, "resnet") == "1"
