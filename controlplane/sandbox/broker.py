"""A real Redis for tests and benchmarks. It stores nothing, so a restart loses every message."""

from contextlib import suppress
from pathlib import Path

import redis

from controlplane.sandbox.installation import program
from controlplane.sandbox.process import Process, Running
from controlplane.sandbox.reservations import LOOPBACK, Reservations
from controlplane.sandbox.tools import REDIS


class Redis(Running):
    """It comes back on the same port after a stop."""

    def __init__(self, directory: Path) -> None:
        super().__init__()
        self.directory = directory
        self.url = ""

    def flush(self) -> None:
        with self._client() as client:
            client.flushall()

    def _start(self) -> None:
        self.directory.mkdir(parents=True, exist_ok=True)
        reservations = Reservations(self.directory / "ports.json")
        self._cleanup.callback(reservations.release)
        port = reservations.port("redis")
        self.url = f"redis://{LOOPBACK}:{port}"
        options = ["--bind", LOOPBACK, "--port", str(port), "--save", ""]
        log = self.directory / "redis.log"
        server = Process("Redis", [program(REDIS, "redis-server"), *options], log=log, cwd=self.directory)
        self._cleanup.callback(server.stop)
        server.wait_until(self._answers)

    def _client(self) -> redis.Redis:
        return redis.Redis.from_url(self.url, socket_timeout=30)

    def _answers(self) -> bool:
        with suppress(redis.ConnectionError), self._client() as client:
            return bool(client.ping())
        return False
