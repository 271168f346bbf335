"""What an approved change still waits for, and what is checked again when it is released."""

import ast
from datetime import timedelta
from pathlib import Path

import pytest
from django.apps import apps as django_apps
from django.utils import timezone

from apps.changes.models import Approval, Change
from apps.clusters.models import Cluster, Freeze, Namespace
from apps.configs.models import Service, ServiceStatus
from apps.releases.release import advance
from apps.releases.tasks import sweep
from tests.support.documents import answer, approve, gpus, preset, propose, reread, service

pytestmark = [pytest.mark.usefixtures("places"), pytest.mark.on_postgres]
HOUR = timedelta(hours=1)
PRODUCTION = {"clusters": ["production"]}


@pytest.fixture
def freeze(places, cast):
    now = timezone.now()
    return Freeze.objects.create(
        environment=places.production.environment,
        reason="Sale",
        starts_at=now - HOUR,
        ends_at=now + HOUR,
        created_by=cast.admin,
    )


def swept(client, change):
    sweep()
    return reread(client, change)


def test_an_approved_change_waits_for_the_freeze_to_end(editor, approver, freeze):
    change = approve(approver, propose(editor, service()))
    assert (swept(editor, change)["state"], Service.objects.count()) == ("approved", 0)
    assert "Sale" in change["items"][0]["waiting_for"]

    Freeze.objects.update(ends_at=timezone.now())
    assert swept(editor, change)["state"] == "applying"


def test_an_approval_that_expires_during_the_wait_sends_the_change_back_for_review(editor, approver, freeze, rules):
    rules(approval_expiry_hours=1)
    change = approve(approver, propose(editor, service()))
    Approval.objects.update(at=timezone.now() - 2 * HOUR)
    freeze.delete()
    assert (swept(editor, change)["state"], Service.objects.count()) == ("pending", 0)


def test_of_two_changes_that_waited_together_the_later_wins(editor, approver, freeze):
    older, newer = (approve(approver, propose(editor, service(deployment={"replicas": count}))) for count in (1, 2))
    freeze.delete()
    assert (swept(editor, older)["state"], reread(editor, newer)["state"]) == ("superseded", "applying")


def test_a_change_waits_for_its_chosen_time(editor):
    change = propose(editor, service(), ["staging"], not_before=(timezone.now() + HOUR).isoformat())
    assert swept(editor, change)["state"] == "approved"
    Change.objects.update(not_before=timezone.now())
    assert swept(editor, change)["state"] == "applying"


def test_a_change_waits_while_writes_to_its_cluster_are_paused(editor):
    Cluster.objects.update(writes_paused=True)
    change = propose(editor, service(), ["staging"])
    assert "paused" in swept(editor, change)["items"][0]["waiting_for"]
    Cluster.objects.update(writes_paused=False)
    assert swept(editor, change)["state"] == "applying"


def test_an_emergency_passes_quorum_and_freeze_and_stays_flagged_until_someone_else_reviews_it(
    editor, approver, api, cast, freeze, rules
):
    change, owner = propose(editor, service()), api(cast.owner)
    route, body = f"changes/{change['id']}/emergency/", {"digest": change["digest"], "reason": "Outage"}
    answer(owner.post(route, body), 403)
    rules(emergency_role="owner")
    answer(approver.post(route, body), 403)
    answer(owner.post(route, body | {"reason": " "}), 400)
    answer(owner.post(route, body | {"digest": "old"}), 409)

    released = answer(owner.post(route, body))

    assert (released["state"], released["gates"][0]["emergency_reason"]) == ("applying", "Outage")
    for view in ("inbox", "emergencies"):
        assert answer(approver.get(f"changes/?view={view}"))["count"] == 1
    answer(owner.post(f"{route}review/"), 403)
    assert answer(approver.post(f"{route}review/"))["gates"][0]["emergency_reviewed_by"] == "approver"
    assert answer(approver.get("changes/?view=emergencies"))["count"] == 0


def test_pod_policy_is_checked_on_the_final_objects_when_planning_and_again_on_release(editor, approver):
    host = [{"kind": "Deployment", "patch": {"spec": {"template": {"spec": {"hostNetwork": True}}}}}]
    assert "hostNetwork" in propose(editor, service(patches=host), status=400)["detail"]
    change = propose(editor, service())
    Namespace.objects.update(pod_policy={"claims": ["approved-*"]})

    (item,) = approve(approver, change)["items"]

    assert (item["state"], Service.objects.count()) == ("failed", 0)
    assert "demo-models" in item["error"]


def test_the_gpu_quota_holds_against_two_changes_that_each_fit(editor, approver):
    Namespace.objects.update(pod_policy={"gpu_quota": 4})
    scaled = gpus(1, autoscaling={"maxReplicas": 5}) | {
        "resources": {"limits": {"nvidia.com/gpu": 1}, "requests": {"cpu": 1}}
    }
    assert propose(editor, service(deployment=scaled), status=400)["code"] == "quota_exceeded"
    first, second = (propose(editor, service(name, deployment=gpus(3))) for name in "ab")

    assert [approve(approver, change)["state"] for change in (first, second)] == ["applying", "failed"]

    moved = propose(editor, service("b", deployment=gpus(3)) + service("a", deployment=gpus(1)))
    assert {item["state"] for item in approve(approver, moved)["items"]} == {"applying"}


def test_a_namespace_that_moved_to_a_stricter_environment_supersedes_what_waited(editor, places):
    change = propose(editor, service(), ["staging"], not_before=(timezone.now() + HOUR).isoformat())
    Namespace.objects.update(environment=places.production.environment)
    Change.objects.update(not_before=None)
    assert swept(editor, change)["state"] == "superseded"


def adopt(client, route):
    difference = {"kind": "Deployment", "name": "resnet", "path": "spec.replicas", "desired": 1, "live": 2}
    target = Service.objects.get()
    Service.objects.update(applied_generation=target.generation, applied_revision=target.target_revision)
    target.drift_episodes.create(generation=target.generation, differences=[difference], started_at=timezone.now())
    ServiceStatus.objects.update(sync="drifted")
    return client.post(f"{route}drift/adopt/")


def posting(manifest):
    return lambda client, route: client.post("changes/", {"manifest": manifest, **PRODUCTION})


def promote(client, route):
    (item,) = propose(client, service(preset="shared", modelId="next"), ["staging"])["items"]
    return client.post(f"services/{item['service']}/promote/", {"clusters": ["production"], "revision": 1})


WAYS = {
    "edit": posting(service(preset="shared", deployment={"replicas": 2})),
    "ignore rule": posting(service(preset="shared", drift={"ignore": [{"path": "spec.replicas"}]})),
    "preset edit": posting(preset(monitoring={"enabled": False})),
    "delete": lambda client, route: client.delete(route),
    "let go": lambda client, route: client.delete(f"{route}?keep_objects=true"),
    "stop": lambda client, route: client.post(f"{route}stop/"),
    "adopt": adopt,
    "rollback": lambda client, route: client.post(f"{route}rollback/", {"revision": 1}),
    "promotion": promote,
    "forced": lambda client, route: client.post("changes/?force=true", {"manifest": service(), **PRODUCTION}),
}


@pytest.mark.parametrize("way", WAYS)
def test_every_way_to_alter_a_service_waits_at_the_gate(editor, approver, way):
    approve(approver, propose(editor, service(modelId="first")))
    approve(approver, propose(editor, preset(monitoring={"enabled": True}) + service(preset="shared")))
    running = Service.objects.filter(namespace__cluster__name="production")

    change = WAYS[way](editor, f"services/{running.get().pk}/").json()

    assert (swept(editor, change)["state"], running.get().generation) == ("pending", 2)
    approve(approver, change)
    assert running.get().generation == 3


def test_only_the_release_moves_a_target_and_there_is_no_django_admin():
    pointers, writers = {"target_revision", "removal"}, set()
    for path in (*Path("apps").rglob("*.py"), *Path("controlplane").rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_text())):
            assigns = isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store) and node.attr in pointers
            saves = isinstance(node, ast.Call) and getattr(node.func, "attr", "") in ("update", "create")
            if assigns or (saves and pointers & {keyword.arg for keyword in node.keywords}):
                writers.add(str(path))
    # Retention clears the pointers of a long-deleted service, just before it removes the row.
    assert writers == {"apps/releases/release.py", "apps/operations/retention.py"}
    assert not django_apps.is_installed("django.contrib.admin")


def test_an_approver_who_gets_their_role_back_is_asked_again(editor, approver, cast, freeze):
    change = approve(approver, propose(editor, service()))
    cast.approver.memberships.update(role="viewer")
    sweep()
    cast.approver.memberships.update(role="approver")
    assert (swept(editor, change)["state"], answer(approver.get("changes/?view=inbox"))["count"]) == ("pending", 1)


def test_a_change_that_goes_on_waiting_costs_the_sweep_no_write(
    editor, approver, freeze, django_assert_max_num_queries
):
    approve(approver, propose(editor, service()))
    with django_assert_max_num_queries(16) as queries:
        sweep()
    assert all(query["sql"].startswith("SELECT") for query in queries)


def test_a_preset_edit_that_was_approved_and_then_withdrawn_is_never_published(editor, approver, freeze):
    propose(editor, preset(deployment={"replicas": 1}) + service(preset="shared"), ["staging"])
    Freeze.objects.update(environment=Namespace.objects.filter(cluster__name="staging")[0].environment)
    edit = propose(editor, preset(deployment={"replicas": 2}), [])
    answer(editor.post(f"changes/{edit['id']}/withdraw/"))

    advance(Change.objects.get(pk=edit["id"]))

    assert not reread(editor, edit)["presets"][0]["published"]


def test_a_stricter_quorum_reaches_a_change_while_it_waits_and_not_only_at_its_time(editor, approver, freeze, rules):
    change = approve(approver, propose(editor, service()))
    rules(approvals_required=2)
    assert swept(editor, change)["state"] == "pending"


def patched(kind, patch, **spec):
    return service(patches=[{"kind": kind, "patch": patch}], **spec)


QUEUE = {"maxReplicas": 1, "targetQueueLength": 5, "prometheusUrl": "http://prometheus.monitoring:9090"}
FORGED = [{"port": "http", "relabelings": [{"targetLabel": "namespace", "replacement": "other"}]}]


@pytest.mark.parametrize(
    ("document", "named"),
    [
        (service(deployment={"priorityClassName": "system-node-critical"}), "priorityClassName"),
        (patched("PodMonitor", {"spec": {"podMetricsEndpoints": FORGED}}), "relabelings"),
        (
            patched("Deployment", {"spec": {"template": {"spec": {"resourceClaims": [{"name": "a"}]}}}}),
            "resourceClaims",
        ),
        (
            patched(
                "ScaledObject",
                {"metadata": {"annotations": {"autoscaling.keda.sh/paused-replicas": "40"}}},
                runtime="vllm",
                deployment={"autoscaling": QUEUE},
            ),
            "paused-replicas",
        ),
    ],
)
def test_what_reaches_past_the_team_or_its_quota_is_refused(editor, document, named):
    Cluster.objects.update(scrape="podmonitor")
    Namespace.objects.update(pod_policy={"gpu_quota": 4})
    propose(editor, service("plain"))
    assert named in propose(editor, document, status=400)["detail"]


def test_letting_go_of_running_gpus_does_not_free_the_quota(editor):
    Namespace.objects.update(pod_policy={"gpu_quota": 4})
    route = f"services/{propose(editor, service(deployment=gpus(4)), ['staging'])['items'][0]['service']}/"
    assert "quota" in answer(editor.delete(f"{route}?keep_objects=true"), 400)["detail"]
