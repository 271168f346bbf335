import json

import pytest
from django.utils import timezone

from apps.audit.models import AuditEvent
from apps.clusters.actions import update_cluster
from apps.clusters.connections import connection_of
from apps.clusters.models import Cluster
from tests.places.kubeconfigs import SERVER, TOKEN, kubeconfig
from tests.places.servers import AUTHORITY, CLIENT

LOGIN = {"server": SERVER, "ca": AUTHORITY.certificate, "token": TOKEN}


@pytest.fixture
def registered(admin):
    answer = admin.post("clusters/", {"name": "east", **LOGIN})
    assert answer.status_code == 201
    return answer


def stored():
    return connection_of(Cluster.objects.get(name="east"))


def test_credentials_are_stored_encrypted_and_never_come_back(admin, registered, cast, client):
    assert stored().token == TOKEN
    changed = admin.patch("clusters/east/", {"client_certificate": CLIENT.certificate, "client_key": CLIENT.key})
    assert (stored().token, stored().client_key) == ("", CLIENT.key)
    client.force_login(cast.admin)
    typed = {"name": "Bad Name", **LOGIN, "client_certificate": CLIENT.certificate, "client_key": CLIENT.key}
    answers = [
        *(registered, changed, admin.get("clusters/"), client.get("/clusters/east/")),
        *(client.get(f"/clusters/east/login/?way={way}") for way in ("token", "certificate")),
        *(client.post(f"/clusters/-/register/?way={way}", typed) for way in ("token", "certificate")),
    ]
    rows = [*Cluster.objects.values(), *AuditEvent.objects.values()]
    everything = " ".join([*(answer.text for answer in answers), str(rows)])
    assert TOKEN not in everything
    assert CLIENT.key.splitlines()[1][-30:] not in everything
    assert Cluster.objects.get().credentials not in str(list(AuditEvent.objects.values()))


@pytest.mark.parametrize(
    "change", [{"server": "https://elsewhere.invalid"}, {"ca": CLIENT.certificate}, {"tls_server_name": "elsewhere"}]
)
def test_another_endpoint_clears_the_credentials_unless_they_are_given_again(admin, registered, change):
    assert admin.patch("clusters/east/", change).json()["has_credentials"] is False
    assert stored().token == ""
    assert AuditEvent.objects.first().detail["cleared"] == ["credentials"]
    assert "no credentials" in admin.post("clusters/east/check/").json()["problem"]

    assert admin.patch("clusters/east/", {**LOGIN, "tls_server_name": "", "token": "new"}).json()["has_credentials"]
    assert stored().token == "new"


def test_sending_back_what_was_read_changes_nothing(admin, registered):
    respelt = {**registered.json(), "server": f"{SERVER}/", "ca": AUTHORITY.certificate.replace("\n", "\r\n")}
    assert admin.patch("clusters/east/", respelt).json() == registered.json()
    assert stored().token == TOKEN
    assert not AuditEvent.objects.filter(action="cluster.updated").exists()


@pytest.mark.parametrize(
    ("change", "field"),
    [
        ({"name": "East_1"}, "name"),
        ({"name": "-"}, "name"),
        ({"server": "http://cluster.invalid"}, "server"),
        ({"server": "https://cluster.invalid/?a=b"}, "server"),
        ({"server": "https://me:secret@cluster.invalid"}, "server"),
        ({"ca": "not a certificate"}, "ca"),
        ({"token": ""}, "token"),
        ({"token": "two\nlines"}, "token"),
        ({"token": "a\0b"}, "token"),
        ({"client_key": CLIENT.key}, "client_certificate"),
        ({"kubeconfig": json.dumps(kubeconfig())}, "server"),
        ({"login": "in_cluster"}, "server"),
        ({"monitor_labels": {"two words": "x"}}, "monitor_labels"),
        ({"write_paused": True}, "write_paused"),
        ({"prometheus_url": "prometheus:9090"}, "prometheus_url"),
    ],
)
def test_bad_input_names_its_field_and_registers_nothing(admin, change, field):
    answer = admin.post("clusters/", {"name": "east", **LOGIN, **change})
    assert (answer.status_code, answer.json()["errors"][0]["field"]) == (400, field)
    assert not Cluster.objects.exists()
    assert not AuditEvent.objects.filter(action__startswith="cluster.").exists()


def test_a_name_is_taken_once_and_never_changes(admin, registered):
    assert admin.post("clusters/", {"name": "east", **LOGIN}).status_code == 409
    assert admin.patch("clusters/east/", {"name": "west"}).status_code == 400


def test_another_way_to_log_in_leaves_nothing_of_the_old_one(admin, registered):
    assert admin.patch("clusters/east/", {"login": "in_cluster"}).json()["server"] == ""
    assert Cluster.objects.get().credentials == ""
    assert admin.patch("clusters/east/", {"kubeconfig": json.dumps(kubeconfig())}).json()["login"] == "stored"
    assert stored().token == TOKEN


def test_an_edit_leaves_what_the_watcher_wrote_meanwhile(cast, places):
    stale, seen = places.staging.cluster, timezone.now()
    Cluster.objects.filter(pk=stale.pk).update(reachable=True, last_seen_at=seen, problem="slow")
    update_cluster(actor=cast.admin, cluster=stale, scrape="podmonitor", monitor_labels={"release": "prometheus"})
    fresh = Cluster.objects.get(pk=stale.pk)
    assert (fresh.reachable, fresh.last_seen_at, fresh.problem) == (True, seen, "slow")
    assert fresh.namespaces.first().place.monitor_labels == {"release": "prometheus"}


def test_pausing_writes_is_audited_once_and_shown_to_the_teams(admin, cast, places, client):
    client.force_login(cast.viewer)
    for paused in (True, True, False):
        assert admin.patch("clusters/staging/", {"writes_paused": paused}).json()["writes_paused"] is paused
        for page in ("/clusters/staging/", "/clusters/staging/namespaces/models/"):
            assert ("are paused" in client.get(page).text) is paused
    events = AuditEvent.objects.filter(target="staging").values_list("actor", "action")
    assert list(events) == [("admin", "cluster.writes_resumed"), ("admin", "cluster.writes_paused")]


def test_a_cluster_is_removed_only_after_its_grants(admin, places):
    answer = admin.delete("clusters/staging/")
    assert (answer.status_code, "models, other" in answer.json()["detail"]) == (409, True)
    for name in ("models", "other"):
        assert admin.delete(f"clusters/staging/namespaces/{name}/").status_code == 204
    assert admin.delete("clusters/staging/").status_code == 204
    assert admin.get("clusters/staging/").status_code == 404
    assert AuditEvent.objects.first().action == "cluster.removed"
