"""What must never be written, and what happens when a write fails."""

from datetime import timedelta

import pytest
from django.utils import timezone

from apps.changes.models import Change
from apps.clusters.models import Cluster, Freeze, Installation
from apps.configs.models import Service
from apps.delivery import batches
from apps.delivery.models import Delivery, InventoryEntry
from apps.delivery.results import write_back
from controlplane.clients.kubernetes.live_objects import LiveObjects
from tests.support.documents import answer, reread, service
from tests.support.live import server_of
from tests.support.waiting import wait_for


def deliver(site):
    while batches.deliver_batch(site.cluster.pk):
        pass


def foreign_service(site, name="resnet"):
    metadata = {"name": name, "namespace": site.name}
    return site.admin.create(
        {"apiVersion": "v1", "kind": "Service", "metadata": metadata, "spec": {"ports": [{"port": 80}]}}, manager="helm"
    )


def image(tag):
    return service(deployment={"image": f"tensorflow/serving:{tag}"})


def test_a_dry_run_names_the_line_of_what_the_cluster_refuses_and_stores_nothing(idle_site):
    broken = service(patches=[{"kind": "Deployment", "patch": {"spec": {"revisionHistoryLimit": -1}}}])
    unknown = service("other", patches=[{"kind": "Deployment", "patch": {"spec": {"nonsense": 1}}}])

    refusal = idle_site.propose(broken + unknown, 400)

    assert refusal["code"] == "dry_run_failed"
    assert [(each["document"], each["field"]) for each in refusal["errors"]] == [
        (1, "spec.patches"),
        (2, "spec.patches"),
    ]
    assert broken.splitlines()[refusal["errors"][0]["line"] - 1].strip() == "patches:"
    assert "revisionHistoryLimit" in refusal["errors"][0]["message"]
    assert "nonsense" in refusal["errors"][1]["message"]
    assert not Change.objects.exists()
    assert idle_site.live() is None


def test_a_plan_says_which_crd_the_cluster_lacks(open_site, production):
    site = open_site(production, cluster_wide=True)
    refusal = site.propose(service(routing={"gateway": {"name": "public"}}), 400)
    assert "no HTTPRoute CRD" in refusal["detail"]


def test_a_plan_refuses_an_object_that_someone_else_owns(idle_site):
    before = foreign_service(idle_site)
    refusal = idle_site.propose(service(), 400)
    assert "Service/resnet exists and belongs to someone else (field manager helm)" in refusal["detail"]
    assert idle_site.live("Service") == before


def test_an_object_that_appears_after_the_plan_fails_the_item_for_good_until_someone_retries(idle_site):
    change = idle_site.propose(service())
    before = foreign_service(idle_site)

    deliver(idle_site)

    item = reread(idle_site.client, change)["items"][0]
    assert (item["state"], idle_site.services()["resnet"]["sync"]) == ("failed", "failed")
    assert "belongs to someone else" in item["error"]
    assert Delivery.objects.get().due_at is None
    assert idle_site.live("Service") == before

    idle_site.admin.delete(before)
    answer(idle_site.client.post(idle_site.route("drift/revert/")), 202)
    deliver(idle_site)
    assert reread(idle_site.client, change)["state"] == "applied"


def test_posting_a_failed_document_again_tries_again(idle_site):
    idle_site.propose(service())
    blocker = foreign_service(idle_site)
    deliver(idle_site)
    idle_site.admin.delete(blocker)

    again = idle_site.propose(service())
    deliver(idle_site)

    assert reread(idle_site.client, again)["state"] == "applied"


def test_another_modelwards_objects_are_neither_written_nor_deleted(idle_site):
    idle_site.propose(service())
    deliver(idle_site)
    before = idle_site.live()
    Installation.objects.all().delete()

    assert "another Modelward installation" in idle_site.propose(image("2.19.0"), 400)["detail"]
    answer(idle_site.client.delete(idle_site.route()), 202)
    deliver(idle_site)

    assert idle_site.services() == {}
    assert idle_site.live()["metadata"]["uid"] == before["metadata"]["uid"]


def test_a_passing_error_is_retried_with_growing_waits(idle_site):
    change = idle_site.propose(service())
    quota = {"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "none", "namespace": idle_site.name}}
    limits = {"hard": {"services": "0"}}
    idle_site.admin.create(quota | {"spec": limits})
    idle_site.admin.patch(quota, {"status": {**limits, "used": {"services": "0"}}}, subresource="status")

    waits = []
    for _ in range(3):
        Delivery.objects.update(due_at=timezone.now())
        batches.deliver_batch(idle_site.cluster.pk)
        delivery = Delivery.objects.get()
        waits.append((delivery.due_at - delivery.finished_at).total_seconds())

    assert waits == [1, 2, 4]
    item = reread(idle_site.client, change)["items"][0]
    assert item["state"] == "applying"
    assert "exceeded quota" in item["waiting_for"]
    idle_site.admin.delete(quota)
    Delivery.objects.update(due_at=timezone.now())
    deliver(idle_site)
    assert reread(idle_site.client, change)["state"] == "applied"


@pytest.mark.parametrize("newer", ["2.17.0", "2.18.0"], ids=["back to what is live", "something else"])
def test_a_worker_that_wakes_after_its_lease_never_applies_an_older_revision(idle_site, newer):
    idle_site.propose(image("2.17.0"))
    deliver(idle_site)
    passed_over = idle_site.propose(image("2.16.0"))
    (late,) = batches.claim(idle_site.cluster.pk, "late")
    seen = LiveObjects(batches.client_for(idle_site.cluster), idle_site.name, ["resnet"])
    for kind in ("ConfigMap", "Deployment", "Service"):
        seen.listed(kind)

    Delivery.objects.update(lease_expires_at=timezone.now() - timedelta(seconds=1))
    idle_site.propose(image(newer))
    deliver(idle_site)
    late.run(seen)
    write_back([late], "late")

    assert "newer than" in late.error
    assert server_of(idle_site.live())["image"] == f"tensorflow/serving:{newer}"
    row = idle_site.services()["resnet"]
    assert (row["revision"], row["sync"]) == (3, "in_sync")
    assert reread(idle_site.client, passed_over)["state"] == "superseded"


def test_a_repeated_message_writes_nothing(idle_site):
    idle_site.propose(service())
    deliver(idle_site)
    idle_site.edit({"spec": {"replicas": 3}})

    Delivery.objects.update(due_at=timezone.now())
    deliver(idle_site)

    assert idle_site.live()["spec"]["replicas"] == 3


def test_a_restored_backup_does_not_roll_the_cluster_back(idle_site):
    idle_site.propose(image("2.17.0"))
    deliver(idle_site)
    backup = [Service.objects.get(), *InventoryEntry.objects.all()]
    idle_site.propose(image("2.18.0"))
    deliver(idle_site)
    for row in backup:
        row.save()

    answer(idle_site.client.post(idle_site.route("drift/revert/")), 202)
    deliver(idle_site)

    assert server_of(idle_site.live())["image"] == "tensorflow/serving:2.18.0"
    assert "restoring a backup" in idle_site.services()["resnet"]["sync_reason"]


def test_the_pause_switch_stops_a_change_that_is_already_on_its_way(idle_site):
    idle_site.propose(service())
    attempts = batches.claim(idle_site.cluster.pk, "mine")
    Cluster.objects.update(writes_paused=True)

    batches.run(attempts, "mine")
    write_back(attempts, "mine")
    deliver(idle_site)
    assert idle_site.live() is None

    Cluster.objects.update(writes_paused=False)
    deliver(idle_site)
    assert idle_site.live()


def test_a_released_change_does_not_land_in_a_freeze_that_began_meanwhile(idle_site, cast):
    change, now = idle_site.propose(service()), timezone.now()
    Freeze.objects.create(
        environment=idle_site.environment,
        reason="Sale",
        starts_at=now,
        ends_at=now + timedelta(hours=1),
        created_by=cast.admin,
    )

    deliver(idle_site)

    assert idle_site.live() is None
    assert "frozen" in reread(idle_site.client, change)["items"][0]["waiting_for"]
    idle_site.environment.emergency_role = "editor"
    idle_site.environment.save()
    answer(idle_site.client.post(f"changes/{change['id']}/emergency/", {"digest": change["digest"], "reason": "Down"}))
    Delivery.objects.update(due_at=now)
    deliver(idle_site)
    assert idle_site.live()


def test_a_recreate_whose_new_object_is_invalid_is_refused_before_anything_is_deleted(idle_site):
    idle_site.propose(service())
    deliver(idle_site)
    impossible = [{"kind": "Service", "patch": {"spec": {"clusterIP": "None", "type": "NodePort"}}}]
    assert idle_site.propose(service(patches=impossible), 400)["code"] == "dry_run_failed"


def test_an_object_that_cannot_be_pruned_is_named_and_tried_again(idle_site):
    idle_site.propose(service(deployment={"replicas": 2}))
    deliver(idle_site)
    change = idle_site.propose(service())
    path = idle_site.admin.path("rbac.authorization.k8s.io/v1", "Role", idle_site.name, idle_site.name)
    rules = idle_site.admin.get(path)["rules"]
    client = batches.client_for(idle_site.cluster)

    def allow_deleting(allowed):
        verbs = [[verb for verb in rule["verbs"] if allowed or verb != "delete"] for rule in rules]
        idle_site.admin.patch(path, {"rules": [rule | {"verbs": own} for rule, own in zip(rules, verbs, strict=True)]})
        wait_for(
            lambda: client.may("delete", "policy", "poddisruptionbudgets", idle_site.name) == allowed, "the rights"
        )

    allow_deleting(False)
    deliver(idle_site)
    assert reread(idle_site.client, change)["state"] == "applied"
    assert "PodDisruptionBudget/resnet could not be removed" in idle_site.services()["resnet"]["sync_reason"]

    allow_deleting(True)
    assert Delivery.objects.exclude(due_at=None).update(due_at=timezone.now()) == 1
    deliver(idle_site)
    assert idle_site.live("PodDisruptionBudget") is None


def test_a_slow_batch_keeps_its_lease(idle_site, monkeypatch):
    monkeypatch.setattr(batches, "LEASE", timedelta(seconds=1))
    run = batches.run

    def slowly(attempts, lease):
        first = Delivery.objects.get().lease_expires_at
        wait_for(lambda: Delivery.objects.get().lease_expires_at > first + batches.LEASE, "the lease to be renewed")
        return run(attempts, lease)

    monkeypatch.setattr(batches, "run", slowly)
    change = idle_site.propose(service())
    deliver(idle_site)
    assert reread(idle_site.client, change)["state"] == "applied"
