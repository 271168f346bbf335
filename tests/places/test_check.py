"""The RBAC manifest and the check, against the real API server."""

import json

import pytest
import yaml

from apps.clusters import checking
from apps.clusters.models import Cluster
from controlplane.clients.kubernetes import Connection, KubeClient
from controlplane.domain import rbac
from controlplane.sandbox.admin import Admin, ApiError
from tests.places.kubeconfigs import kubeconfig
from tests.support.waiting import wait_for


@pytest.fixture
def real(admin, places, account):
    assert admin.post("clusters/", {"name": "real", **account.login}).status_code == 201
    assert grant(admin, "real", account.granted).status_code == 201


def grant(admin, cluster, name, team="ml"):
    return admin.post(f"clusters/{cluster}/namespaces/", {"name": name, "team": team, "environment": "staging"})


def test_the_manifest_leaves_no_right_missing(admin, real, account, staging):
    check = admin.post("clusters/real/check/").json()
    assert (check["ready"], check["warnings"], check["lists_nodes"]) == (True, [], False)
    assert check["version"] == staging.admin.get("/version")["gitVersion"]
    assert check["namespaces"] == [{"name": account.granted, "checked": True, "missing_rights": []}]
    assert {each["kind"] for each in check["custom_resources"]} >= {"PodMonitor", "LeaderWorkerSet"}
    assert not check["prometheus"]["answers"]


def test_the_account_reads_no_secret_and_nothing_outside_its_namespaces(account, staging, tmp_path):
    (tmp_path / "ca.crt").write_text(staging.ca)
    as_account = Admin(staging.server, tmp_path / "ca.crt", account.token)
    assert as_account.list(f"/api/v1/namespaces/{account.granted}/configmaps")
    for path in (f"{account.granted}/secrets", f"{account.name}/secrets", f"{account.bare}/configmaps"):
        with pytest.raises(ApiError, match="403"):
            as_account.get(f"/api/v1/namespaces/{path}")
    as_account.close()


def test_missing_rights_are_listed_for_each_namespace(admin, real, account):
    grant(admin, "real", account.bare)
    check = admin.post("clusters/real/check/").json()
    missing = {each["name"]: each["missing_rights"] for each in check["namespaces"]}
    assert (check["reachable"], check["ready"], missing[account.granted]) == (True, False, [])
    assert {"resource": "pods/log", "verbs": ["get"]} in missing[account.bare]
    assert "deployments.apps" in [each["resource"] for each in missing[account.bare]]
    alone = admin.post(f"clusters/real/check/?namespace={account.granted}").json()
    assert (check["may_read"], alone["may_read"], alone["ready"]) == (False, True, True)


def test_rights_that_there_was_no_time_for_are_not_reported_as_present(admin, real, monkeypatch):
    monkeypatch.setattr(checking, "RIGHTS_SECONDS", 0)
    check = admin.post("clusters/real/check/").json()
    assert (check["ready"], check["namespaces"][0]["checked"]) == (False, False)


def test_the_cluster_wide_manifest_works_in_any_namespace_and_may_list_nodes(admin, places, account, staging):
    name = f"{account.name}-wide"
    for body in rbac.manifest(None, account_namespace=account.bare, name=name, list_nodes=True):
        staging.admin.apply(body)
    login = {**account.login, "token": staging.service_account_token(account.bare, name)}
    wait_for(lambda: KubeClient(Connection(**login)).may("list", "", "nodes", None), "the binding")
    admin.post("clusters/", {"name": "wide", **login})
    grant(admin, "wide", account.bare)
    check = admin.post("clusters/wide/check/").json()
    assert (check["ready"], check["lists_nodes"]) == (True, True)
    [warning] = check["warnings"]
    assert f"own service account is in the granted namespace {account.bare}" in warning


def test_an_admins_kubeconfig_works_with_a_warning_and_prometheus_is_asked(admin, staging):
    upload = json.dumps(kubeconfig(server=staging.server, ca=staging.ca, user={"token": staging.admin_token}))
    admin.post("clusters/", {"name": "real", "kubeconfig": upload, "prometheus_url": staging.prometheus_url})
    check = admin.post("clusters/real/check/").json()
    assert "can read every Secret" in check["warnings"][0]
    assert (check["prometheus"]["url"], check["prometheus"]["answers"]) == (staging.prometheus_url, True)


def test_a_silent_cluster_is_a_finding(admin, own_port, monkeypatch):
    monkeypatch.setattr(checking, "FIRST_ANSWER_SECONDS", 0.2)
    own_port.listen()
    admin.post("clusters/", {"name": "silent", "server": own_port.url, "token": "t"})
    answer = admin.post("clusters/silent/check/")
    assert (answer.status_code, answer.json()["ready"]) == (200, False)
    assert answer.json()["problem"] == "the API server did not answer in time"


def test_one_server_under_another_address_cannot_grant_the_same_namespace(admin, real, account, forwarded):
    admin.post("clusters/", {**account.login, "name": "twin", "server": forwarded})
    answer = grant(admin, "twin", account.granted, team="other")
    assert (answer.status_code, answer.json()["code"]) == (409, "already_granted")
    assert grant(admin, "twin", account.bare, team="other").status_code == 201


def test_a_twin_that_could_not_be_seen_at_the_grant_is_found_later(admin, real, account, forwarded):
    admin.post("clusters/", {**account.login, "name": "twin", "server": forwarded, "token": "wrong"})
    assert grant(admin, "twin", account.granted, team="other").status_code == 201
    assert admin.patch("clusters/twin/", {"token": account.token}).status_code == 409

    Cluster.objects.filter(name="twin").update(credentials=Cluster.objects.get(name="real").credentials)
    assert "Cluster real is the same API server" in admin.post("clusters/twin/check/").json()["warnings"][0]


def test_the_route_and_the_download_give_the_manifest_of_the_granted_namespaces(admin, cast, places, client):
    grant(admin, "staging", "no")
    expected = rbac.manifest(["models", "no", "other"])
    assert admin.get("clusters/staging/rbac/").json() == {"apiVersion": "v1", "kind": "List", "items": expected}
    assert admin.get("rbac/?cluster_wide=true&list_nodes=true").json()["items"] == rbac.manifest(None, list_nodes=True)
    client.force_login(cast.admin)
    download = client.get("/clusters/staging/rbac/?download=1")
    assert "attachment" in download["Content-Disposition"]
    assert list(yaml.safe_load_all(download.content)) == expected
