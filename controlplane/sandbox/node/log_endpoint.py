"""The one route of a kubelet's HTTPS endpoint that the sandbox has: the API server reads pod logs from it."""

import ssl
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from controlplane.sandbox.credentials import Credentials
from controlplane.sandbox.node.kubelet import Kubelet
from controlplane.sandbox.reservations import LOOPBACK


class LogEndpoint(ThreadingHTTPServer):
    """Answers only a client whose certificate comes from the cluster's own authority."""

    def __init__(self, kubelet: Kubelet, credentials: Credentials, port: int) -> None:
        super().__init__((LOOPBACK, port), _Handler)
        context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH, cafile=credentials.ca)
        context.verify_mode = ssl.CERT_REQUIRED
        context.load_cert_chain(credentials.certificate, credentials.key)
        self.socket = context.wrap_socket(self.socket, server_side=True, do_handshake_on_connect=False)
        self._kubelet = kubelet

    def answer(self, path: str, query: dict[str, str]) -> tuple[HTTPStatus, bytes]:
        for pod in self._kubelet.pods():
            for container in pod.containers:
                if path != f"/containerLogs/{pod.namespace}/{pod.name}/{container.name}" or pod.ending:
                    continue
                previous = query.get("previous") == "true"
                lines, limit = (int(query[name]) if name in query else None for name in ("tailLines", "limitBytes"))
                if (log := container.log(previous=previous, lines=lines)) is not None:
                    return HTTPStatus.OK, log[:limit]
                subject = f'container "{container.name}" in pod "{pod.name}"'
                if previous:
                    return HTTPStatus.BAD_REQUEST, f"previous terminated {subject} not found".encode()
                reason = container.state.get("waiting", {}).get("reason")
                return HTTPStatus.BAD_REQUEST, f"{subject} is waiting to start: {reason}".encode()
        return HTTPStatus.NOT_FOUND, b"The sandbox node serves only the logs of its pods."


class _Handler(BaseHTTPRequestHandler):
    server: LogEndpoint
    timeout = 30

    def do_GET(self) -> None:
        url = urlsplit(self.path)
        status, body = self.server.answer(url.path, dict(parse_qsl(url.query)))
        self.send_response(status)
        self.send_header("Content-Type", "text/plain")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)
