"""The client commands, run in this process against the real server or a scripted one."""

import json
import os
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

from controlplane.cli.main import main
from controlplane.clients import modelward

TOKEN = "mw_a-token-for-the-scripted-server"


@pytest.fixture
def run(capsys, monkeypatch, tmp_path):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    monkeypatch.setattr(modelward, "RETRY", modelward.RETRY.new(backoff_factor=0))
    monkeypatch.chdir(tmp_path)

    def run_line(line, *more):
        capsys.readouterr()
        try:
            code = main([*line.split(), *more])
        except SystemExit as stop:
            code = stop.code
        out, err = capsys.readouterr()
        return SimpleNamespace(code=code, out=out, err=err)

    return run_line


@pytest.fixture
def write(tmp_path):
    def write_file(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write_file


@pytest.fixture
def sign_in(live_server, cast, places, monkeypatch):
    """Points the commands at the real server, as the editor until it is called with someone else."""
    from apps.accounts.tokens import create_token

    def become(user):
        monkeypatch.setenv("MODELWARD_TOKEN", create_token(actor=user, name="client")[1])

    monkeypatch.setenv("MODELWARD_URL", live_server.url.replace("localhost", "127.0.0.1"))
    become(cast.editor)
    return become


class _Scripted(BaseHTTPRequestHandler):
    def do_GET(self):
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.seen.append(SimpleNamespace(path=self.path, headers=self.headers))
        answers = self.server.answers
        answer = answers.pop(0) if len(answers) > 1 else answers[0]
        if answer is None:
            return
        status, body, *headers = answer if isinstance(answer, tuple) else (200, answer)
        self.send_response(status)
        for header in headers:
            self.send_header(*header)
        self.end_headers()
        self.wfile.write((body if isinstance(body, str) else json.dumps(body)).encode())

    def do_POST(self):
        self.do_GET()

    def log_message(self, *_):
        pass


@pytest.fixture
def scripted(monkeypatch):
    """For what the real server cannot be made to do. It gives its answers in turn, and repeats the last.

    An answer is a body, or (status, body, header...), or None to hang up.
    """
    servers = []

    def start(*answers, tls=None):
        server = ThreadingHTTPServer(("127.0.0.1", 0), _Scripted)
        server.answers, server.seen = list(answers), []
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        servers.append(server)
        monkeypatch.setenv("MODELWARD_URL", f"{'https' if tls else 'http'}://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("MODELWARD_TOKEN", TOKEN)
        return server

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()
