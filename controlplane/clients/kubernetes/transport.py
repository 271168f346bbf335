"""Signing in to one API server and sending it requests, each with a time-out."""

import json
import ssl
import tempfile
import threading
import time
from collections.abc import Iterator, Mapping
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlencode

import urllib3
from urllib3.exceptions import HTTPError
from urllib3.util import create_urllib3_context

from controlplane.clients.guard import RefusedAddress, guard
from controlplane.clients.kubernetes.errors import ClusterError, ClusterUnreachable

CONNECT_SECONDS = 5
READ_SECONDS = 15
_SIGN_IN_SECONDS = 20
_THROTTLE_RETRIES = 3


@dataclass(frozen=True)
class Connection:
    """How to reach a cluster: from the pod's own account, from a trusted kubeconfig file, or from these values."""

    server: str = ""
    ca: str = ""
    tls_server_name: str = ""
    token: str = field(default="", repr=False)
    client_certificate: str = field(default="", repr=False)
    client_key: str = field(default="", repr=False)
    in_cluster: bool = False
    kubeconfig_path: str = ""  # loaded as it is, exec plugins included: never an upload
    context: str = ""
    legacy_certificates: bool = False
    allowed_networks: tuple[str, ...] = ()


class Transport:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._lock = threading.Lock()
        self._api: Any = None

    def send(
        self,
        method: str,
        path: str,
        query: Mapping[str, object] | None = None,
        body: object = None,
        *,
        content_type: str = "application/json",
        read_seconds: float = READ_SECONDS,
    ) -> urllib3.BaseHTTPResponse:
        """A successful response, not yet read. Read it inside `network_errors()`."""
        signed_in_again, throttled = False, 0
        while True:
            with network_errors():
                response = self._send_once(method, path, query or {}, body, content_type, read_seconds)
                if response.status < 300:
                    return response
                answer = response.data
            if response.status == 401:
                self._api = None
                if signed_in_again:
                    raise ClusterUnreachable("the cluster refuses the credentials, which may have expired")
                signed_in_again = True
            elif response.status == 429 and throttled < _THROTTLE_RETRIES:
                throttled += 1
                time.sleep(throttled)
            else:
                raise ClusterError(response.status, _status_in(answer))

    def _send_once(
        self, method: str, path: str, query: Mapping[str, object], body: object, content_type: str, read_seconds: float
    ) -> urllib3.BaseHTTPResponse:
        from kubernetes.client.exceptions import ApiException

        api = self._signed_in()
        headers = {"Accept": "application/json, */*", "Content-Type": content_type, "User-Agent": "modelward"}
        api.update_params_for_auth(headers, [], ["BearerToken"], path, method, None)
        url = f"{api.configuration.host}{path}?{urlencode({k: v for k, v in query.items() if v is not None})}"
        # As bytes, since the server reads an apply as YAML, which has no escaped surrogate pairs.
        if content_type.endswith("yaml"):
            body = json.dumps(body, ensure_ascii=False).translate(_UNPRINTABLE).encode()
        try:
            answer = api.call_api(method, url, headers, body, _request_timeout=(CONNECT_SECONDS, read_seconds))
        except ApiException as error:
            raise ClusterUnreachable(f"TLS failed: {error.reason.splitlines()[-1]}") from None
        response: urllib3.BaseHTTPResponse = answer.response
        return response

    def _signed_in(self) -> Any:
        with self._lock:
            if self._api is None:
                self._api = _sign_in_within_limit(self._connection)
            return self._api


_UNPRINTABLE = {code: f"\\u{code:04x}" for code in (*range(0x7F, 0xA0), 0x2028, 0x2029, 0xFEFF, 0xFFFE, 0xFFFF)}


@contextmanager
def network_errors() -> Iterator[None]:
    try:
        yield
    except RefusedAddress as error:
        raise ClusterUnreachable(error.reason) from None
    except urllib3.exceptions.NameResolutionError:
        raise ClusterUnreachable("the server's name does not resolve") from None
    except urllib3.exceptions.NewConnectionError:
        raise ClusterUnreachable("the connection was refused, or there is no route") from None
    except urllib3.exceptions.TimeoutError:
        raise ClusterUnreachable("the API server did not answer in time") from None
    except (HTTPError, OSError):
        raise ClusterUnreachable("the connection broke") from None


def _status_in(answer: bytes) -> dict[str, Any]:
    """Only a Kubernetes Status is passed on: any other server's body is never shown."""
    try:
        status = json.loads(answer)
    except ValueError:
        return {}
    return status if isinstance(status, dict) and status.get("kind") == "Status" else {}


def _sign_in_within_limit(connection: Connection) -> Any:
    """The library gives an exec plugin no time-out, so it runs in a thread that can be left behind."""
    result: Future[Any] = Future()

    def work() -> None:
        try:
            result.set_result(_sign_in(connection))
        except Exception as error:
            result.set_exception(ClusterUnreachable(f"the login could not be loaded: {error}"))

    threading.Thread(target=work, name="cluster-sign-in", daemon=True).start()
    try:
        return result.result(_SIGN_IN_SECONDS)
    except TimeoutError:
        raise ClusterUnreachable("the kubeconfig's exec plugin did not finish in time") from None


def _sign_in(connection: Connection) -> Any:
    # Imported late: it takes a third of a second, which commands without a cluster need not pay.
    from kubernetes import client, config

    settings = client.Configuration()
    if connection.in_cluster:
        config.load_incluster_config(client_configuration=settings)
    elif connection.kubeconfig_path:
        config.load_kube_config(connection.kubeconfig_path, connection.context or None, settings, persist_config=False)
    else:
        settings.host = connection.server
        settings.ca_cert_data = connection.ca or None
        settings.tls_server_name = connection.tls_server_name or None
        if connection.token:
            settings.api_key = {"BearerToken": f"Bearer {connection.token}"}
    settings.host = settings.host.rstrip("/")
    # A proxy would connect to addresses that the guard never sees, and retries would follow redirects.
    settings.proxy, settings.retries = None, False
    settings.keep_alive, settings.connection_pool_maxsize = True, 64
    api = client.ApiClient(settings)
    pools = api.rest_client.pool_manager
    guard(pools, connection.allowed_networks)
    if settings.verify_ssl:
        pools.connection_pool_kw["ssl_context"] = _tls(
            connection, trust_system=not (settings.ssl_ca_cert or connection.ca)
        )
    return api


def _tls(connection: Connection, *, trust_system: bool) -> ssl.SSLContext:
    context = create_urllib3_context()
    if trust_system:
        context.load_default_certs()
    if connection.legacy_certificates:
        context.verify_flags &= ~ssl.VERIFY_X509_STRICT
    if connection.client_certificate:
        # OpenSSL reads keys from files only; this one is private and gone in a moment.
        with tempfile.NamedTemporaryFile("w") as pair:
            pair.write(f"{connection.client_certificate}\n{connection.client_key}")
            pair.flush()
            context.load_cert_chain(pair.name, password="")
    return context
