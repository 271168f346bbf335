"""What goes wrong before a sandbox starts, and what the user is told."""

import socket

import pytest

from controlplane.domain.errors import InvalidInput, ModelwardError, Unavailable
from controlplane.sandbox import Sandbox
from controlplane.sandbox.reservations import Reservations
from controlplane.sandbox.tools import KUBERNETES
from tests.sandbox.pods import processes_in
from tests.support.waiting import wait_for


@pytest.fixture
def no_network(monkeypatch):
    """Sends all downloads through a proxy that refuses every connection."""
    with socket.socket() as proxy:
        proxy.bind(("127.0.0.1", 0))
        for name in ("HTTPS_PROXY", "https_proxy"):
            monkeypatch.setenv(name, f"http://127.0.0.1:{proxy.getsockname()[1]}")
        for name in ("NO_PROXY", "no_proxy"):
            monkeypatch.delenv(name, raising=False)
        yield


def test_without_a_network_the_first_start_gives_one_line_and_trusts_no_half_installation(
    no_network, monkeypatch, tmp_path
):
    cache = tmp_path / "cache"
    monkeypatch.setenv("MODELWARD_CACHE_DIR", str(cache))
    leftover = KUBERNETES.prefix(cache) / "bin"
    leftover.mkdir(parents=True)

    with pytest.raises(Unavailable, match=r"^Could not download Kubernetes.* Check the network.*kubernetes\.log\.$"):
        Sandbox(tmp_path / "sandbox", ["local"]).start()

    assert not leftover.exists()
    wait_for(lambda: not processes_in(tmp_path), "the installers to end")


def test_once_installed_a_start_downloads_nothing(empty_sandbox, no_network, tmp_path):
    said = []

    with Sandbox(tmp_path, [], progress=said.append):
        assert said == []


def test_another_platform_is_pointed_to_serve(monkeypatch, tmp_path):
    monkeypatch.setattr("platform.system", lambda: "Darwin")

    with pytest.raises(ModelwardError, match=r"needs Linux on x86-64.*Darwin.*`serve`"):
        Sandbox(tmp_path, ["local"]).start()


def test_an_unknown_extra_is_refused_with_the_known_ones(tmp_path):
    with pytest.raises(InvalidInput, match=r"cannot install vllm\. Choose from: llama\.cpp, torchserve"):
        Sandbox(tmp_path, ["local"], extras=["vllm"])


def test_a_port_and_an_address_block_are_used_again_unless_something_else_has_them(tmp_path):
    first, second = Reservations(tmp_path / "ports.json"), Reservations(tmp_path / "ports.json")
    port, block = first.port("api"), first.address_block()
    first.release()
    assert (first.port("api"), first.address_block()) == (port, block)

    assert second.address_block() != block
    first.release()
    with socket.create_server(("127.0.0.1", port)):
        assert second.port("api") != port
    second.release()
