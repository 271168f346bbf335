"""A real Redis that a test can flush and restart."""

from contextlib import suppress

import pytest
import redis

from controlplane.sandbox.process import Process
from controlplane.sandbox.tools import REDIS
from tests.support.programs import free_port, installed


class Redis:
    def __init__(self, folder):
        self._folder, self._port = folder, str(free_port())
        self.url = f"redis://127.0.0.1:{self._port}"

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()

    def start(self):
        command = [installed(REDIS, "redis-server"), "--bind", "127.0.0.1", "--port", self._port, "--save", ""]
        self._process = Process("Redis", command, log=self._folder / "redis.log", cwd=self._folder)
        self._process.wait_until(self._answers)

    def stop(self):
        self._process.stop()

    def flush(self):
        with redis.Redis.from_url(self.url, socket_timeout=30) as client:
            client.flushall()

    def _answers(self):
        with suppress(redis.ConnectionError), redis.Redis.from_url(self.url, socket_timeout=30) as client:
            return client.ping()


@pytest.fixture
def redis_url(tmp_path):
    with Redis(tmp_path) as server:
        yield server.url
