import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import pytest
from django.db import connection

from apps.audit.models import AuditEvent
from apps.clusters.actions import grant_namespace
from apps.clusters.models import Cluster, Namespace
from apps.configs.models import Preset, PresetVersion, Service
from controlplane.domain.errors import Conflict

GRANTS = "clusters/staging/namespaces/"
MODELS = f"{GRANTS}models/"
GRANT = {"name": "fraud", "team": "ml", "environment": "production"}


def test_a_grant_starts_with_the_default_policy_and_its_team_sees_it(admin, api, cast, places):
    assert admin.post(GRANTS, {**GRANT, "pod_policy": {"gpu_quota": 0}}).status_code == 201
    seen = api(cast.viewer).get(f"{GRANTS}fraud/").json()
    assert seen.items() >= {**GRANT, "cluster": "staging"}.items()
    assert seen["pod_policy"].items() >= {"gpu_quota": 0, "secrets": ["*"], "allow_privileged": False}.items()
    event = AuditEvent.objects.get(action="namespace.granted")
    assert (event.target, event.team) == ("staging/fraud", "ml")


@pytest.mark.parametrize(
    ("change", "field"),
    [
        *(({"name": name}, "name") for name in ("kube-system", "kube-public", "openshift-etcd", "modelward", "A_b")),
        ({"team": "nobody"}, "team"),
        ({"team": "a\0"}, "team"),
        ({"environment": 1}, "environment"),
        ({"default_preset": "absent"}, "default_preset"),
        ({"pod_policy": {"privileged": True}}, "pod_policy.privileged"),
        ({"pod_policy": {"allow_privileged": "no"}}, "pod_policy.allow_privileged"),
        ({"pod_policy": {"gpu_quota": -1}}, "pod_policy.gpu_quota"),
        ({"pod_policy": {"secrets": "team-*"}}, "pod_policy.secrets"),
        ({"pod_policy": {"secrets": ["a\0"]}}, "pod_policy.secrets"),
    ],
)
def test_a_bad_grant_names_its_field(admin, places, change, field):
    answer = admin.post(GRANTS, {**GRANT, **change})
    assert (answer.status_code, answer.json()["errors"][0]["field"]) == (400, field)


def test_a_namespace_has_one_holder_however_often_its_server_is_registered(admin, places):
    assert admin.post(GRANTS, {**GRANT, "name": "models"}).status_code == 409
    admin.post("clusters/", {"name": "again", "server": "https://STAGING.invalid:443/", "token": "t"})
    answer = admin.post("clusters/again/namespaces/", {**GRANT, "name": "models"})
    assert (answer.status_code, "Cluster staging is the same API server" in answer.json()["detail"]) == (409, True)
    assert admin.post("clusters/again/namespaces/", GRANT).status_code == 201


def test_a_cluster_cannot_be_pointed_at_a_server_whose_namespaces_are_held(admin, places):
    assert admin.patch("clusters/production/", {"server": "https://staging.invalid"}).status_code == 409
    assert Cluster.objects.get(name="production").server == "https://production.invalid"


def test_changing_one_setting_of_the_policy_keeps_the_others(admin, places):
    admin.patch(MODELS, {"pod_policy": {"secrets": ["team-*"], "gpu_quota": 4}})
    policy = admin.patch(MODELS, {"pod_policy": {"gpu_quota": None}}).json()["pod_policy"]
    assert (policy["secrets"], policy["gpu_quota"]) == (["team-*"], None)
    assert AuditEvent.objects.first().detail["pod_policy"]["from"]["gpu_quota"] == 4


def test_the_default_preset_is_the_teams_own_or_a_shared_one(admin, cast, places):
    for name, team in [("ours", cast.ml), ("shared", None), ("theirs", cast.other)]:
        preset = Preset.objects.create(name=name, team=team)
        preset.current = PresetVersion.objects.create(preset=preset, number=1, spec={}, author=cast.admin)
        preset.save()
    statuses = [admin.patch(MODELS, {"default_preset": name}).status_code for name in ("shared", "ours", "theirs")]
    assert statuses == [200, 200, 400]
    assert admin.patch(MODELS, {"team": "other"}).status_code == 400


def test_an_unused_grant_can_move(admin, api, cast, places):
    assert admin.patch(MODELS, {"team": "other", "environment": "production"}).status_code == 200
    assert api(cast.viewer).get(MODELS).status_code == 404
    assert api(cast.outsider).get(MODELS).json()["environment"] == "production"
    assert AuditEvent.objects.get(action="namespace.revoked").team == "ml"


def test_a_grant_with_services_can_neither_move_nor_be_revoked(admin, places):
    Service.objects.create(namespace=places.staging.models, name="iris", runtime="mlserver")
    answers = [admin.patch(MODELS, {"team": "other"}), admin.patch(MODELS, {"environment": "production"})]
    for answer in [*answers, admin.delete(MODELS)]:
        assert (answer.status_code, answer.json()["code"]) == (409, "in_use")
    kept = Namespace.objects.get(pk=places.staging.models.pk)
    assert (kept.team.name, kept.environment.name) == ("ml", "staging")
    assert admin.patch(MODELS, {"team": "ml", "pod_policy": {"gpu_quota": 1}}).status_code == 200


def test_of_two_rival_grants_through_twin_registrations_one_wins(transactional_db, cast, places):
    twin = Cluster.objects.create(name="twin", server="https://staging.invalid", reachable=False)
    start = threading.Barrier(2)

    def attempt(cluster):
        start.wait()
        with closing(connection), suppress(Conflict):
            grant_namespace(
                actor=cast.admin, cluster=cluster, name="fraud", team=cast.ml, environment=places.staging.environment
            )

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(attempt, [places.staging.cluster, twin]))
    assert Namespace.objects.filter(name="fraud").count() == 1
