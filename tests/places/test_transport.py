import ssl

import pytest
from urllib3.util import create_urllib3_context

from controlplane.clients.kubernetes import ClusterError, ClusterUnreachable, Connection, KubeClient, transport
from tests.places.servers import AUTHORITY, CLIENT, VERSION, Pair


def client(server, **options):
    return KubeClient(Connection(server.url, **{"ca": AUTHORITY.certificate, "legacy_certificates": True, **options}))


def test_a_client_certificate_is_shown_to_the_server(tls_server):
    server = tls_server()
    assert client(server, client_certificate=CLIENT.certificate, client_key=CLIENT.key).version() == "v1.0.0"
    [(authorization, certificate)] = server.seen
    assert authorization is None
    assert certificate["subject"] == ((("commonName", "modelward"),),)


@pytest.mark.parametrize(
    ("options", "remedy"),
    [
        ({"ca": Pair.make("another").certificate}, "check the cluster's CA"),
        ({"ca": ""}, "check the cluster's CA"),
        ({"ca": "no PEM"}, "enter it again"),
        ({"tls_server_name": "elsewhere"}, "tls_server_name"),
    ],
)
def test_the_token_never_reaches_a_server_that_is_not_trusted(tls_server, options, remedy):
    server = tls_server()
    with pytest.raises(ClusterUnreachable, match=remedy):
        client(server, token="t", **options).version()
    assert server.seen == []


def test_the_certificate_may_hold_another_name_than_the_url(tls_server):
    assert client(tls_server(), tls_server_name="kubernetes").version() == "v1.0.0"


def test_an_old_certificate_needs_the_switch_where_python_is_strict(tls_server, monkeypatch):
    strict = ssl.VERIFY_X509_STRICT  # the default from Python 3.13
    monkeypatch.setattr(transport, "create_urllib3_context", lambda: create_urllib3_context(verify_flags=strict))
    server = tls_server()
    with pytest.raises(ClusterUnreachable, match="switch on legacy_certificates"):
        client(server, legacy_certificates=False).version()
    assert client(server, legacy_certificates=True).version() == "v1.0.0"


def test_a_redirect_is_not_followed(tls_server):
    elsewhere = tls_server()
    with pytest.raises(ClusterError, match="HTTP 307"):
        client(tls_server((307, {"Location": f"{elsewhere.url}/version"}, "")), token="t").version()
    assert elsewhere.seen == []


def test_a_proxy_in_the_environment_is_not_used(tls_server, own_port, monkeypatch):
    for name in ("HTTPS_PROXY", "https_proxy"):
        monkeypatch.setenv(name, own_port.url)
    for name in ("NO_PROXY", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
    assert client(tls_server()).version() == "v1.0.0"


@pytest.mark.parametrize("status", [200, 500])
def test_the_body_of_another_kind_of_server_is_never_shown(tls_server, status):
    with pytest.raises(ClusterError) as caught:
        client(tls_server((status, {}, "<h1>Payroll</h1>"))).version()
    assert "Payroll" not in caught.value.detail


def test_a_throttled_call_is_tried_again(tls_server, monkeypatch):
    monkeypatch.setattr(transport.time, "sleep", lambda seconds: None)
    assert client(tls_server((429, {}, ""), VERSION)).version() == "v1.0.0"
    always = tls_server((429, {}, ""))
    with pytest.raises(ClusterError, match="HTTP 429"):
        client(always).version()
    assert len(always.seen) == 4


def test_a_server_outside_the_allowed_networks_is_not_called(tls_server):
    server = tls_server()
    with pytest.raises(ClusterUnreachable, match="outside MODELWARD_ALLOWED_NETWORKS"):
        client(server, allowed_networks=("10.0.0.0/8",)).version()
    assert server.seen == []
    assert client(server, allowed_networks=("127.0.0.0/8",)).version() == "v1.0.0"


def test_a_closed_port_and_a_silent_server_are_told_apart(own_port, monkeypatch):
    with pytest.raises(ClusterUnreachable, match="refused"):
        client(own_port).version()
    own_port.listen()
    monkeypatch.setattr(transport, "CONNECT_SECONDS", 0.1)
    with pytest.raises(ClusterUnreachable, match="did not answer in time"):
        client(own_port).version()


def test_the_real_server_refuses_a_wrong_token(staging):
    with pytest.raises(ClusterUnreachable, match="refuses the credentials"):
        KubeClient(Connection(staging.server, staging.ca, token="wrong")).probe()


def test_any_text_survives_an_apply(account):
    data = {"text": 'naïve 模型 🙂 \x7f \x85 \u2028 \ufeff \\u0041 "quoted"\n'}
    metadata = {"name": "text", "namespace": account.granted}
    body = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": data}
    assert KubeClient(Connection(**account.login)).apply(body, dry_run=True)["data"] == data
