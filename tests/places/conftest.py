import base64
import socket
import uuid
from types import SimpleNamespace
from urllib.parse import urlsplit

import pytest

from controlplane.domain import rbac
from tests.places.servers import VERSION, Forwarder, TlsServer
from tests.support.waiting import wait_for


@pytest.fixture
def admin(api, cast):
    return api(cast.admin)


@pytest.fixture
def tls_server(tmp_path):
    servers = []

    def start(*answers):
        servers.append(TlsServer(tmp_path, answers or [VERSION]))
        return servers[-1]

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


@pytest.fixture
def own_port():
    """A port that this test holds. It refuses connections, or after `listen()` takes them and stays silent."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield SimpleNamespace(url=f"https://127.0.0.1:{held.getsockname()[1]}", listen=held.listen)


@pytest.fixture(scope="session")
def account(staging):
    """On the real cluster: an account made by the manifest, with rights in `granted` and none in `bare`."""
    name = f"places-{uuid.uuid4().hex[:8]}"
    granted, bare = f"{name}-granted", f"{name}-bare"
    for namespace in (granted, bare):
        staging.admin.apply({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": namespace}})
    for body in rbac.manifest([granted], account_namespace=name, name=name):
        staging.admin.apply(body)
    secret = f"/api/v1/namespaces/{name}/secrets/{name}-token"
    token = wait_for(lambda: staging.admin.get(secret).get("data", {}).get("token"), "the account's token")
    wait_for(lambda: staging.admin.find(f"/api/v1/namespaces/{granted}/configmaps/kube-root-ca.crt"), "the root CA")
    login = {"server": staging.server, "ca": staging.ca, "token": base64.b64decode(token).decode()}
    return SimpleNamespace(name=name, granted=granted, bare=bare, login=login, token=login["token"])


@pytest.fixture
def forwarded(staging):
    with Forwarder(urlsplit(staging.server).port) as forwarder:
        yield f"https://127.0.0.1:{forwarder.server_address[1]}"
        forwarder.shutdown()
