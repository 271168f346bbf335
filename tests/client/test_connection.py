"""The way to the server: the token, TLS, retries, and answers that are not Modelward's."""

import os
import re
import ssl
import subprocess
import sys

import pytest

from controlplane.clients import modelward
from controlplane.version import VERSION
from tests.places.servers import Pair
from tests.support.documents import service
from tests.support.programs import free_port

EMPTY = {"next": None, "results": []}
NOTHING_TO_DO = {"id": None, "state": "applied", "outcome": None, "items": [], "rollout": None}


@pytest.mark.parametrize("command", ["apply", "diff", "get", "approve", "rollback", "export"])
def test_a_command_starts_without_the_servers_libraries(command):
    code = f"import sys, controlplane.cli.main, controlplane.cli.{command}; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    heavy = {"django", "apps", "celery", "kubernetes", "psycopg", "plotly"}
    assert not {name.partition(".")[0] for name in loaded} & heavy


def test_a_write_is_repeated_under_one_key_until_it_is_answered(run, write, scripted):
    write("a.yaml", service())
    server = scripted(None, (502, "<html>"), (429, ""), NOTHING_TO_DO)
    assert run("apply -f a.yaml -c staging").code == run("apply -f a.yaml -c staging").code == 0
    *repeats, second = (request.headers["Idempotency-Key"] for request in server.seen)
    assert len(repeats) == 4
    assert len(set(repeats)) == 1
    assert second not in repeats


@pytest.mark.parametrize(
    ("answer", "code", "calls", "message"),
    [
        (None, 3, 5, "does not answer"),
        ((503, "<html>"), 3, 5, "answered HTTP 503"),
        ((401, {"code": "x", "detail": "Revoked.", "errors": []}), 1, 1, "modelward: Revoked."),
        ((200, "<html>Log in</html>"), 1, 1, "not as Modelward does"),
        ((404, {"message": "No route."}), 1, 1, "not as Modelward does"),
        ((413, "<html>"), 2, 1, "too large"),
        ((302, "", ("Location", "/elsewhere")), 1, 1, "The token is not sent on"),
    ],
)
def test_a_bad_answer_has_its_code_and_message(run, scripted, answer, code, calls, message):
    for command in ("get services", "export"):
        server = scripted(answer)
        done = run(command)
        assert (done.code, len(server.seen), done.out) == (code, calls, "")
        assert message in done.err


def test_a_server_that_is_down_or_silent_is_unavailable(run, scripted, monkeypatch):
    scripted(EMPTY).shutdown()
    monkeypatch.setitem(modelward.TIMEOUTS, "GET", (1, 0.02))
    assert run("get services").code == run(f"get services --url http://127.0.0.1:{free_port()}").code == 3


def test_pages_are_asked_of_the_same_server(run, scripted):
    row = {"name": "a", "team": "ml", "version": 1}
    server = scripted({"next": "/elsewhere", "results": [row]}, {"next": None, "results": [{**row, "name": "b"}]})
    assert run("get presets").out == "NAME  TEAM  VERSION\na     ml    1\nb     ml    1\n"
    assert server.seen[1].path.startswith("/api/v1/presets/?page=2")


def test_the_token_comes_from_a_file_and_is_never_shown(run, write, scripted, monkeypatch):
    server = scripted(EMPTY)
    monkeypatch.setenv("NETRC", str(write("netrc", "machine 127.0.0.1 login a password b")))
    write("token", "\ufeffmw_secret\r\n")
    assert run("get services --token-file token").code == 0
    assert server.seen.pop().headers["Authorization"] == "Bearer mw_secret"

    write("two", "mw_secret\nmw_secret")
    address = os.environ["MODELWARD_URL"].replace("//", "//ci:mw_secret@")
    for mistake in ("--token mw_secret", "--token-file mw_secret", "--token-file two", f"--url {address}"):
        done = run(f"get services {mistake}")
        assert (done.code, server.seen) == (2, [])
        assert "mw_secret" not in done.err
    monkeypatch.delenv("MODELWARD_TOKEN")
    assert "MODELWARD_TOKEN must hold one token" in run("get services").err


def test_only_a_named_authority_vouches_for_a_private_certificate(run, write, scripted, monkeypatch):
    pair, tls = Pair.make("modelward"), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(write("server.pem", pair.certificate + pair.key))
    server, authority = scripted(EMPTY, tls=tls), write("ca.pem", pair.certificate)
    assert re.search("is not trusted: self.signed certificate.*--ca-file", run("get services").err)
    assert run("get services --ca-file missing.pem").code == 2
    assert not server.seen
    assert run("get services --ca-file", str(authority)).code == 0
    monkeypatch.setenv("MODELWARD_CA_FILE", str(authority))
    assert run("get services").code == 0


def test_the_version_is_printed_and_no_option_may_be_abbreviated(run):
    assert run("--version").out == f"modelward {VERSION}\n"
    refused = run("get services --clus staging")
    assert (refused.code, "unrecognized arguments: --clus" in refused.err) == (2, True)
