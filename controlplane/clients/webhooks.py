"""Posting to a webhook: to a checked address, within a deadline, following no redirect and reading no body."""

import contextlib
import socket
import threading
from collections.abc import Mapping, Sequence
from http.client import HTTPException
from ssl import SSLError

from urllib3 import PoolManager
from urllib3.connection import HTTPConnection
from urllib3.exceptions import HTTPError, NameResolutionError
from urllib3.util import parse_url

from controlplane.clients.guard import RefusedAddress, guard
from controlplane.domain.notices import Undelivered

TIMEOUT = 10.0


def post(url: str, body: bytes, headers: Mapping[str, str], allowed_networks: Sequence[str]) -> None:
    """Raises Undelivered. The libraries' messages are never passed on, since the URL is a credential."""
    try:
        status = _status_of(url, body, headers, allowed_networks)
    except RefusedAddress:
        detail = "Modelward may not call this address: it is special, or outside MODELWARD_ALLOWED_NETWORKS."
        raise Undelivered(detail, permanent=True) from None
    except NameResolutionError:
        raise Undelivered("The receiver's host name is unknown.") from None
    except SSLError:
        raise Undelivered("TLS failed. Check the receiver's certificate.") from None
    except (HTTPError, HTTPException, OSError, ValueError):
        raise Undelivered("The receiver could not be reached, or did not answer in time.") from None
    if 300 <= status < 400:
        raise Undelivered(f"The receiver redirected (HTTP {status}). Set the final URL.", permanent=True)
    if not 200 <= status < 300:
        raise Undelivered(f"The receiver answered HTTP {status}.", permanent=status < 500 and status not in (408, 429))


def _status_of(url: str, body: bytes, headers: Mapping[str, str], allowed_networks: Sequence[str]) -> int:
    pools = PoolManager()
    guard(pools, allowed_networks)
    pool = pools.connection_from_url(url)
    connection = pool.ConnectionCls(pool.host, pool.port, timeout=TIMEOUT)
    assert isinstance(connection, HTTPConnection)
    with contextlib.closing(connection):
        connection.connect()
        # A socket's time-out starts again with each byte, so it alone would not stop a receiver that drips.
        deadline = threading.Timer(TIMEOUT, _hang_up, [connection.sock])
        deadline.start()
        try:
            sent = {"Content-Type": "application/json", "User-Agent": "Modelward", **headers}
            connection.request("POST", parse_url(url).request_uri, body, sent, preload_content=False)
            with contextlib.closing(connection.getresponse()) as response:
                return response.status
        finally:
            deadline.cancel()


def _hang_up(open_socket: socket.socket) -> None:
    with contextlib.suppress(OSError):
        open_socket.shutdown(socket.SHUT_RDWR)
