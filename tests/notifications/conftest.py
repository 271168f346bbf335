"""Real HTTP and SMTP servers on loopback ports, and the worker's part played in the test's own thread."""

import email
import email.policy
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest
from aiosmtpd.controller import Controller

from apps.notifications import tasks
from apps.notifications.models import EVENTS


class Receiver(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.got.append(SimpleNamespace(path=self.path, headers=self.headers, body=body))
        if self.server.answer:
            return self.server.answer(self)
        self.send_response(self.server.status, "private words")
        self.send_header("Location", f"{self.server.url}/moved")
        self.end_headers()
        return self.wfile.write(b"private words")

    def log_message(self, *arguments):
        pass


@pytest.fixture
def receiver():
    with ThreadingHTTPServer(("127.0.0.1", 0), Receiver) as server:
        server.got, server.status, server.answer = [], 200, None
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


class Mailbox:
    def __init__(self):
        self.got, self.refusals = [], {}

    async def handle_RCPT(self, server, session, envelope, address, options):  # noqa: N802
        envelope.rcpt_tos.append(address)
        return self.refusals.get(address, "250 OK")

    async def handle_DATA(self, server, session, envelope):  # noqa: N802
        self.got.append((envelope.rcpt_tos, email.message_from_bytes(envelope.content, policy=email.policy.default)))
        return "250 OK"

    @property
    def recipients(self):
        return sorted(address for addresses, _ in self.got for address in addresses)


class SmtpServer(Controller):
    """Listens on a socket that is bound already, so that nobody else can take the port."""

    def __init__(self, handler):
        self.socket = socket.create_server(("127.0.0.1", 0))
        super().__init__(handler, "127.0.0.1", self.socket.getsockname()[1], server_hostname="test", ready_timeout=60)

    def _create_server(self):
        return self.loop.create_server(self._factory_invoker, sock=self.socket)


@pytest.fixture
def mail(settings):
    server = SmtpServer(Mailbox())
    server.start()
    settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    settings.EMAIL_HOST, settings.EMAIL_PORT = "127.0.0.1", server.port
    yield server.handler
    server.stop()


@pytest.fixture
def queued(monkeypatch):
    """The batches that the sweep has handed to the broker."""
    batches = []
    monkeypatch.setattr(tasks, "enqueue", lambda task, ids: batches.append(ids))
    return batches


@pytest.fixture
def work(queued):
    def sweep_and_deliver():
        tasks.sweep()
        while queued:
            tasks.deliver(queued.pop(0))

    return sweep_and_deliver


@pytest.fixture
def add_channel(api, cast, receiver):
    def post(kind="webhook", by=cast.admin, **values):
        address = {"to_approvers": True} if kind == "email" else {"url": f"{receiver.url}/hook/private-path"}
        body = {"name": "alerts", "team": "ml", "kind": kind, "events": list(EVENTS), **address, **values}
        return api(by).post("notifications/channels/", body)

    return post
