"""Sending requests to one API server, each with a time-out."""

import json
import re
import ssl
import tempfile
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import urlencode

import urllib3
from urllib3.exceptions import HTTPError
from urllib3.util import create_urllib3_context

from controlplane.clients.guard import RefusedAddress, guard
from controlplane.clients.kubernetes.errors import ClusterError, ClusterUnreachable
from controlplane.clients.kubernetes.sign_in import Connection, Login, sign_in

__all__ = ["READ_SECONDS", "Connection", "Transport", "network_errors"]

CONNECT_SECONDS = 5
READ_SECONDS = 15
_THROTTLE_RETRIES = 3


@dataclass(frozen=True)
class _Session:
    login: Login
    api: Any


class Transport:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._lock = threading.Lock()
        self._session: _Session | None = None
        self._refused: Login | None = None
        self._failure = (0.0, "")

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
            session = self._signed_in()
            with network_errors():
                response = _send_once(session, method, path, query or {}, body, content_type, read_seconds)
                if response.status < 300:
                    return response
                answer = response.data
            if response.status == 401:
                self._refused = session.login
                if signed_in_again:
                    raise ClusterUnreachable("the cluster refuses the credentials, which may have expired")
                signed_in_again = True
            elif response.status == 429 and throttled < _THROTTLE_RETRIES:
                throttled += 1
                time.sleep(throttled)
            else:
                raise ClusterError(response.status, _status_in(answer))

    def _signed_in(self) -> _Session:
        asked_at = time.monotonic()
        with self._lock:
            session = self._session
            if session and session.login is not self._refused and time.time() < session.login.good_until:
                return session
            # Those who waited behind a failing plugin share its failure, and do not each run it in turn.
            if self._failure[0] > asked_at:
                raise ClusterUnreachable(self._failure[1])
            try:
                login = sign_in(self._connection)
            except ClusterUnreachable as error:
                self._failure = (time.monotonic(), error.detail)
                raise
            api = session.api if session and _same_tls(session.login, login) else _api_client(login, self._connection)
            self._session = _Session(login, api)
            return self._session


def _send_once(
    session: _Session,
    method: str,
    path: str,
    query: Mapping[str, object],
    body: object,
    content_type: str,
    read_seconds: float,
) -> urllib3.BaseHTTPResponse:
    from kubernetes.client.exceptions import ApiException

    headers = {"Accept": "application/json, */*", "Content-Type": content_type, "User-Agent": "modelward"}
    if token := session.login.credentials.token:
        headers["Authorization"] = f"Bearer {token}"
    url = f"{session.login.endpoint.server}{path}?{urlencode({k: v for k, v in query.items() if v is not None})}"
    # As bytes, since the server reads an apply as YAML, which has no escaped surrogate pairs.
    if content_type.endswith("yaml"):
        body = json.dumps(body, ensure_ascii=False).translate(_UNPRINTABLE).encode()
    try:
        answer = session.api.call_api(method, url, headers, body, _request_timeout=(CONNECT_SECONDS, read_seconds))
    except ApiException as error:
        raise ClusterUnreachable(_tls_fault(error.reason)) from None
    response: urllib3.BaseHTTPResponse = answer.response
    return response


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
    except (ValueError, RecursionError):
        return {}
    return status if isinstance(status, dict) and status.get("kind") == "Status" else {}


def _tls_fault(reason: str) -> str:
    found = re.search(r"certificate verify failed: (.*?)\.?(?: \(_ssl|$)", reason)
    if not found:
        return "the TLS connection failed; check that the address is the API server's https port"
    if "mismatch" in found[1]:
        remedy = "use a name that it holds as the server or as tls_server_name"
    elif re.search("key identifier|key usage|not marked critical", found[1], re.IGNORECASE):
        remedy = "switch on legacy_certificates for an old CA"
    else:
        remedy = "check the cluster's CA"
    return f"the server's certificate is not trusted ({found[1]}); {remedy}"


def _same_tls(before: Login, after: Login) -> bool:
    """A new token alone leaves the open connections usable."""
    return before.endpoint == after.endpoint and replace(before.credentials, token="") == replace(
        after.credentials, token=""
    )


def _api_client(login: Login, connection: Connection) -> Any:
    # Imported late: it takes a third of a second, which commands without a cluster need not pay.
    from kubernetes import client

    settings = client.Configuration()
    settings.host, settings.tls_server_name = login.endpoint.server, login.endpoint.tls_server_name or None
    # A proxy would connect to addresses that the guard never sees, and retries would follow redirects.
    settings.proxy, settings.retries = None, False
    settings.keep_alive, settings.connection_pool_maxsize = True, 64
    api = client.ApiClient(settings)
    pools = api.rest_client.pool_manager
    guard(pools, connection.allowed_networks)
    try:
        pools.connection_pool_kw["ssl_context"] = _tls(login, connection.legacy_certificates)
    except (OSError, TypeError):
        raise ClusterUnreachable("the CA or the client certificate cannot be used; enter it again") from None
    return api


def _tls(login: Login, legacy_certificates: bool) -> ssl.SSLContext:
    context = create_urllib3_context()
    # As in kubectl, the CA need not be a root.
    context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN
    if legacy_certificates:
        context.verify_flags &= ~ssl.VERIFY_X509_STRICT
    if login.endpoint.ca:
        context.load_verify_locations(cadata=login.endpoint.ca)
    else:
        context.load_default_certs()
    if login.credentials.client_certificate:
        # OpenSSL reads keys from files only; this one is private and gone in a moment.
        with tempfile.NamedTemporaryFile("w") as pair:
            pair.write(f"{login.credentials.client_certificate}\n{login.credentials.client_key}")
            pair.flush()
            context.load_cert_chain(pair.name, password="")
    return context
