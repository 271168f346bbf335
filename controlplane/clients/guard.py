"""Connections that check the resolved address, and then connect to that very address."""

import socket
from collections.abc import Sequence

from urllib3 import HTTPConnectionPool, HTTPSConnectionPool, PoolManager
from urllib3.connection import HTTPConnection, HTTPSConnection
from urllib3.exceptions import ConnectTimeoutError, NameResolutionError, NewConnectionError
from urllib3.util.connection import create_connection

from controlplane.domain.addresses import refusal


class RefusedAddress(NewConnectionError):
    def __init__(self, connection: HTTPConnection, reason: str) -> None:
        super().__init__(connection, reason)
        self.reason = reason


def guard(pools: PoolManager, allowed_networks: Sequence[str]) -> None:
    """Call it before the first request. A `requests` adapter has its pools in `poolmanager`."""

    class Plain(HTTPConnection):
        def _new_conn(self) -> socket.socket:
            return _connect(self, allowed_networks)

    class Secure(HTTPSConnection):
        def _new_conn(self) -> socket.socket:
            return _connect(self, allowed_networks)

    class PlainPool(HTTPConnectionPool):
        ConnectionCls = Plain

    class SecurePool(HTTPSConnectionPool):
        ConnectionCls = Secure

    pools.pool_classes_by_scheme = {"http": PlainPool, "https": SecurePool}


def _connect(connection: HTTPConnection, allowed_networks: Sequence[str]) -> socket.socket:
    try:
        resolved = socket.getaddrinfo(connection.host.strip("[]"), connection.port, type=socket.SOCK_STREAM)
    except socket.gaierror as error:
        raise NameResolutionError(connection.host, connection, error) from error
    except UnicodeError:
        raise RefusedAddress(connection, "the host name is malformed") from None
    failure: Exception = NewConnectionError(connection, "the name has no address")
    for address in dict.fromkeys(str(entry[4][0]) for entry in resolved):
        if reason := refusal(address, allowed_networks):
            failure = RefusedAddress(connection, reason)
            continue
        try:
            return create_connection(
                (address, connection.port), connection.timeout, socket_options=connection.socket_options
            )
        except TimeoutError:
            failure = ConnectTimeoutError(connection, "the connection timed out")
        except OSError as error:
            failure = NewConnectionError(connection, error.strerror or "the connection failed")
    raise failure
