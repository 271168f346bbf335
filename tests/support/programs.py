"""The real programs that only the tests need."""

import socket
from contextlib import suppress

import pytest
import redis

from controlplane.sandbox.installation import Installation, to_standard_error
from controlplane.sandbox.process import Process
from controlplane.sandbox.tools import KUBECTL, REDIS, cache_directory


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def _installed(tool, program):
    installation = Installation(cache_directory(), to_standard_error)
    installation.begin([tool])
    return installation.finish(tool) / "bin" / program


@pytest.fixture(scope="session")
def kubectl_program():
    return _installed(KUBECTL, "kubectl")


@pytest.fixture
def redis_url(tmp_path):
    port = str(free_port())
    command = [str(_installed(REDIS, "redis-server")), "--bind", "127.0.0.1", "--port", port]
    server, url = Process("Redis", command, log=tmp_path / "redis.log", cwd=tmp_path), f"redis://127.0.0.1:{port}"

    def is_ready():
        with suppress(redis.ConnectionError):
            return redis.Redis.from_url(url).ping()

    server.wait_until(is_ready)
    yield url
    server.stop()
