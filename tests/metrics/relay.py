"""A server in front of the real Prometheus, to see what is sent and to cause what it would not do by itself."""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from urllib.parse import parse_qsl

from controlplane.sandbox.admin import direct_session


@contextmanager
def running_relay(upstream, tls=None):
    """Clear `open` to hold every request. Set `reply` to (status, headers, body), or `warnings` to a list."""
    relay = SimpleNamespace(seen=[], open=threading.Event(), reply=None, warnings=[])
    relay.open.set()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
            relay.seen.append(SimpleNamespace(path=self.path, headers=self.headers, form=form))
            relay.open.wait()
            status, headers, body = relay.reply or self.forward(form)
            with suppress(OSError):
                self.send_response(status)
                for header in {**headers, "Content-Length": len(body)}.items():
                    self.send_header(*header)
                self.end_headers()
                self.wfile.write(body)

        def forward(self, form):
            with direct_session() as session:
                answer = session.post(f"{upstream}/api/v1/query_range", data=form, timeout=30)
            return answer.status_code, {}, json.dumps({**answer.json(), "warnings": relay.warnings}).encode()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        relay.url = f"{'https' if tls else 'http'}://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield relay
        finally:
            relay.open.set()
            server.shutdown()
