"""The endpoint for the kubelet's probes."""

import socket
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from controlplane.domain.errors import Unavailable


@contextmanager
def serving_probes(host: str, port: int, checks: Mapping[str, Callable[[], str | None]]) -> Iterator[None]:
    """Each path's check gives what is wrong, or None. An empty host is every address."""

    class Handler(BaseHTTPRequestHandler):
        timeout = 5

        def do_GET(self) -> None:
            check = checks.get(self.path.partition("?")[0])
            fault = check() if check else f"Try {' or '.join(checks)}."
            self.send_response(404 if check is None else 503 if fault else 200)
            self.send_header("Content-Type", "text/plain; charset=utf-8")
            self.end_headers()
            self.wfile.write(f"{fault or 'ok'}\n".encode())

        def log_message(self, *_: object) -> None:
            """Probes come every few seconds."""

    both_families = not host and socket.has_dualstack_ipv6()
    family = socket.AF_INET6 if both_families or ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, dualstack_ipv6=both_families)
    except OSError as error:
        raise Unavailable(f"Probes cannot listen on {host}:{port}: {error.strerror}. Choose another address.") from None
    with ThreadingHTTPServer((host, port), Handler, bind_and_activate=False) as server:
        server.socket.close()
        server.socket = listener
        threading.Thread(target=server.serve_forever, args=(0.1,), name="probes", daemon=True).start()
        try:
            yield
        finally:
            server.shutdown()
