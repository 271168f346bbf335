"""Web processes share their readings through Redis."""

import json
from concurrent.futures import ThreadPoolExecutor

import redis

from apps.metrics.sharing import once_for_all_processes
from controlplane.domain.panels.answers import Answer, Reading, Series
from tests.support.programs import free_port

READING = Reading(10, 20, 5, {"up": Answer((Series({"pod": "a"}, {10: 0.5, 20: 0}),), partial=True)})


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
