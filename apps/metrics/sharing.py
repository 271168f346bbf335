"""One set of queries for everyone who looks at the same charts, in this process and, through Redis, in all."""

import contextlib
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from functools import lru_cache

import redis
from django.conf import settings
from pydantic import TypeAdapter, ValidationError

from apps.metrics import sources
from apps.metrics.models import Source
from controlplane.domain.digests import digest_of
from controlplane.domain.panels.answers import Reading
from controlplane.domain.panels.timing import Timing

_SHORTEST_LIFE, _LONGEST_LIFE = 2, 30
MOST_AT_ONCE = 32
_BUSY = "Prometheus has too many of Modelward's queries still to answer. It should recover by itself."
_SOON = 2
_long_waits = threading.Semaphore(6)
_AS_JSON = TypeAdapter(Reading)


class StillReading(Exception):
    """Prometheus has not answered yet. The queries go on, and a later call gets their answers."""


@dataclass
class SharedReading:
    source_id: int
    refusal: Callable[[], Reading]
    started: float = field(default_factory=time.monotonic)
    finished: float | None = None
    future: Future[Reading] = field(default_factory=Future)

    def result(self, patience: float | None) -> Reading:
        """`patience` counts from the start of the queries, so a slow Prometheus holds hardly any web thread."""
        if patience is None:
            return self._wait()
        try:
            return self.future.result(max(self.started + patience - time.monotonic(), 0))
        except TimeoutError:
            raise StillReading from None

    def _wait(self) -> Reading:
        """Only a few callers at a time wait for long, so that the other web threads are left for pages."""
        with contextlib.suppress(StillReading):
            return self.result(_SOON)
        if not _long_waits.acquire(blocking=False):
            return self.refusal()
        try:
            return self.future.result()
        finally:
            _long_waits.release()

    def outlived(self, life: float) -> bool:
        """What was slow to get is kept for as long again, which also spares a Prometheus in trouble."""
        return self.finished is not None and time.monotonic() - self.finished > max(life, self.finished - self.started)


_readings: dict[str, SharedReading] = {}
_lock = threading.Lock()


def begin_reading(source: Source, queries: Sequence[str], timing: Timing) -> SharedReading:
    """Starts the queries, unless the same ones are under way or were answered a moment ago."""
    key = digest_of([source.url, source.credentials, source.ca, source.headers, queries, timing.length, timing.step])
    life = min(max(timing.step, _SHORTEST_LIFE), _LONGEST_LIFE)

    def ask() -> Reading:
        return sources.read(source, queries, timing.moments(time.time()), sources.QUERY_SECONDS)

    with _lock:
        for old in [old for old, each in _readings.items() if each.outlived(_LONGEST_LIFE)]:
            del _readings[old]
        shared = _readings.get(key)
        if shared is None or shared.outlived(life):
            shared = SharedReading(source.pk, lambda: Reading.failed(queries, timing.moments(time.time()), _BUSY))
            if sum(each.source_id == source.pk and not each.finished for each in _readings.values()) >= MOST_AT_ONCE:
                shared.future.set_result(shared.refusal())
                return shared
            _readings[key] = shared
            threading.Thread(target=_fill, args=(shared, key, life, ask), name="reading", daemon=True).start()
        return shared


def _fill(shared: SharedReading, key: str, life: int, ask: Callable[[], Reading]) -> None:
    try:
        in_redis = settings.BROKER_URL.startswith("redis")
        shared.future.set_result(once_for_all_processes(settings.BROKER_URL, key, life, ask) if in_redis else ask())
    except Exception as error:
        shared.future.set_exception(error)
    finally:
        shared.finished = time.monotonic()


def once_for_all_processes(redis_url: str, key: str, life: int, ask: Callable[[], Reading]) -> Reading:
    """Stores JSON, never a pickle. Without Redis, each process asks for itself."""
    store, name, reading = _redis(redis_url), f"modelward:reading:{key}", None
    turn = sources.QUERY_SECONDS + 2
    with contextlib.suppress(redis.RedisError, ValidationError), store.lock(f"{name}:lock", turn, 0.02, True, turn):
        if stored := store.get(name):
            return _AS_JSON.validate_json(stored)
        reading = ask()
        store.set(name, _AS_JSON.dump_json(reading), ex=life)
    return reading or ask()


@lru_cache
def _redis(url: str) -> redis.Redis:
    return redis.Redis.from_url(url, socket_timeout=1, socket_connect_timeout=1, retry=None)
