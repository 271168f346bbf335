"""Each cluster's Prometheus settings."""

import base64
import ssl

import pytest

from apps.audit.models import AuditEvent
from apps.metrics.models import Source
from controlplane.sandbox.credentials import Credentials
from tests.metrics.relay import running_relay

ROUTE = "clusters/staging/prometheus/"
URL = "http://prometheus.invalid:9090"


@pytest.fixture
def admin(api, cast, places):
    return api(cast.admin)


def check(admin):
    return admin.post(f"{ROUTE}check/").json()


def test_the_login_and_tenant_are_sent_and_never_shown(relay, admin, client, cast):
    body = {"url": f"{relay.url}/mimir/", "token": "hush-hush", "headers": {"X-Scope-OrgID": "ml"}}
    client.force_login(cast.admin)

    saved = admin.put(ROUTE, body)

    assert check(admin)["answers"]
    sent = relay.seen[0]
    assert (sent.path, sent.headers["X-Scope-OrgID"]) == ("/mimir/api/v1/query_range", "ml")
    assert sent.headers["Authorization"] == "Bearer hush-hush"
    assert saved.json()["login"] == "bearer"
    stored = [*Source.objects.values(), *AuditEvent.objects.filter(action="prometheus.set").values()]
    assert "hush" not in f"{saved.text}{admin.get(ROUTE).text}{client.get(f'/{ROUTE}').text}{stored}"


def test_a_basic_login_lasts_until_the_url_changes(relay, admin):
    for body in ({"username": "ml", "password": "pässword"}, {"scrape_interval": 5}, {"url": f"{relay.url}/other"}):
        admin.put(ROUTE, {"url": relay.url, **body})
        check(admin)

    basic = f"Basic {base64.b64encode('ml:pässword'.encode()).decode()}"
    assert [request.headers["Authorization"] for request in relay.seen] == [basic, basic, None]


def test_a_private_ca_is_trusted_only_when_it_is_given(prometheus, admin, tmp_path):
    own, other = Credentials(tmp_path / "own"), Credentials(tmp_path / "other")
    own.ensure()
    other.ensure()
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(own.certificate, own.key)

    with running_relay(prometheus.url, tls) as relay:
        for ca, said in (("", "TLS"), (other.ca.read_text(), "TLS"), (own.ca.read_text(), "Prometheus answers")):
            admin.put(ROUTE, {"url": relay.url, "ca": ca})
            assert said in check(admin)["detail"]


def test_a_prometheus_outside_the_allowed_networks_is_not_called(relay, admin, settings):
    settings.ALLOWED_NETWORKS = ("10.0.0.0/8",)

    assert "outside MODELWARD_ALLOWED_NETWORKS" in check(admin)["detail"]
    assert not relay.seen


def test_a_series_label_stays_text_in_the_query(lab, admin):
    awkward = 'eu"} or up{a="\\ 🙂'
    lab.exporter({"cluster": awkward}).gauge("up", 1)

    admin.put(ROUTE, {"url": lab.prometheus.url, "series_labels": {"cluster": awkward}})

    assert check(admin)["detail"].endswith("cluster: 1.")


@pytest.mark.parametrize(
    ("second", "status"),
    [
        ({"url": "http://PROMETHEUS.invalid:9090/"}, 409),
        ({"series_labels": {"cluster": "a"}}, 409),
        ({"series_labels": {"region": "b"}}, 409),
        ({"series_labels": {"cluster": "b"}}, 200),
        ({"headers": {"X-Scope-OrgID": "b"}}, 200),
    ],
)
def test_two_clusters_share_a_prometheus_only_if_they_can_be_told_apart(admin, second, status):
    admin.put(ROUTE, {"url": URL, "series_labels": {"cluster": "a"}})

    assert admin.put("clusters/production/prometheus/", {"url": URL, **second}).status_code == status


@pytest.mark.parametrize(
    "bad",
    [
        {"url": "ftp://prometheus.invalid"},
        {"url": "http://user:word@prometheus.invalid"},
        {"url": f"{URL}/?x=1"},
        {"ca": "not a certificate"},
        {"token": "two\nlines"},
        {"token": "a", "username": "b", "password": "c"},
        {"password": "", "username": "b"},
        {"headers": {"Authorization": "Bearer x"}},
        {"headers": {"X-Scope-OrgID": "a\r\nb"}},
        {"series_labels": {"a b": "c"}},
        {"series_labels": {"namespace": "c"}},
        {"scrape_interval": 0},
    ],
    ids=str,
)
def test_bad_settings_name_their_field_and_store_nothing(admin, bad):
    answer = admin.put(ROUTE, {"url": URL, **bad})

    assert (answer.status_code, answer.json()["errors"][0]["field"]) == (400, next(iter(bad)))
    assert admin.get(ROUTE).status_code == 404


def test_only_an_admin_sees_or_changes_the_settings(admin, api, cast, client):
    admin.put(ROUTE, {"url": URL})
    owner = api(cast.owner)
    client.force_login(cast.owner)

    answers = [owner.get(ROUTE), owner.put(ROUTE, {"url": URL}), owner.delete(ROUTE), owner.post(f"{ROUTE}check/")]
    answers += [client.get(f"/{ROUTE}"), client.post(f"/{ROUTE}", {"url": URL})]
    answers += [client.get(f"/{ROUTE}check/"), client.post(f"/{ROUTE}remove/")]

    assert {answer.status_code for answer in answers} == {403}


def test_the_form_keeps_the_login_until_told_to_remove_it(admin, client, cast):
    client.force_login(cast.admin)
    form, logins = {"url": URL, "scrape_interval": 15, "series_labels": "cluster = eu=1\n"}, []

    for more in ({"token": "hush"}, {}, {"clear_login": "on"}):
        assert client.post(f"/{ROUTE}", form | more).status_code == 302
        logins.append(admin.get(ROUTE).json()["login"])

    assert logins == ["bearer", "bearer", "none"]
    assert admin.get(ROUTE).json()["series_labels"] == {"cluster": "eu=1"}
    assert "one name=value on each line" in client.post(f"/{ROUTE}", form | {"headers": "tenant"}).text
    client.post(f"/{ROUTE}remove/")
    assert admin.get(ROUTE).status_code == 404
    assert AuditEvent.objects.filter(action="prometheus.removed", actor="admin", target="staging").exists()
