"""Web processes share their readings through Redis."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
import redis

from apps.metrics.sharing import once_for_all_processes
from controlplane.domain.panels.answers import Answer, Reading, Series
from controlplane.sandbox.process import Process
from tests.metrics.series import free_port

READING = Reading(10, 20, 5, {"up": Answer((Series({"pod": "a"}, {10: 0.5, 20: 0}),), partial=True)})


@pytest.fixture
def redis_url(tmp_path):
    program, port = shutil.which("redis-server"), str(free_port())
    if program is None:
        pytest.skip("put redis-server on the PATH to test sharing between processes")
    server = Process("Redis", [program, "--bind", "127.0.0.1", "--port", port], log=tmp_path / "log", cwd=tmp_path)
    url = f"redis://127.0.0.1:{port}"

    def is_ready():
        with suppress(redis.ConnectionError):
            return redis.Redis.from_url(url).ping()

    server.wait_until(is_ready)
    yield url
    server.stop()


def test_one_caller_asks_and_the_others_read_its_json(redis_url):
    asked = []

    def ask():
        asked.append(True)
        return READING

    with ThreadPoolExecutor(8) as callers:
        readings = list(callers.map(lambda _: once_for_all_processes(redis_url, "key", 60, ask), range(8)))

    assert (len(asked), readings) == (1, [READING] * 8)
    assert json.loads(redis.Redis.from_url(redis_url).get("modelward:reading:key"))["step"] == 5


def test_charts_work_while_redis_is_down():
    assert once_for_all_processes(f"redis://127.0.0.1:{free_port()}", "key", 60, lambda: READING) == READING
