"""The two forms of the product."""

import base64
import secrets
from typing import Any

import psycopg

from benchmarks.rig.product import Product
from controlplane.sandbox import Postgres, Redis
from controlplane.sandbox.process import Process

_GRACE_SECONDS = 30


class Embedded(Product):
    """`modelward serve`: one process, on SQLite."""

    def stop_workers(self) -> None:
        self.end(self.processes[0], _GRACE_SECONDS)

    def start_workers(self) -> None:
        self._wait_for_web(self._launch("serve", "--port", self._port))

    def _start_parts(self) -> None:
        self._environment["MODELWARD_DATA_DIR"] = str(self.directory / "data")
        self.start_workers()


class Production(Product):
    """PostgreSQL, Redis, gunicorn and two workers."""

    @property
    def workers(self) -> list[Process]:
        return [process for process in self.processes if process.title == "worker"]

    def watching_worker(self) -> Process | None:
        """The one that holds the lease of the only cluster, if it is alive."""
        holders = self.column("SELECT holder FROM drift_watchlease WHERE expires_at > now()")
        return next((each for each in self.workers if any(name.endswith(f":{each.pid}") for name in holders)), None)

    def column(self, query: str) -> list[Any]:
        with psycopg.connect(self.postgres.url, connect_timeout=30) as connection:
            return [row[0] for row in connection.execute(query.encode())]

    def start_worker(self) -> None:
        self._launch("worker", "--wait", "120")

    def stop_workers(self) -> None:
        for worker in self.workers:
            self.end(worker, _GRACE_SECONDS)

    def start_workers(self) -> None:
        self.start_worker()
        self.start_worker()

    def _start_parts(self) -> None:
        self.postgres = self._cleanup.enter_context(Postgres(self.directory / "postgres"))
        self.redis = self._cleanup.enter_context(Redis(self.directory / "redis"))
        self._environment |= {
            "DATABASE_URL": self.postgres.url,
            "REDIS_URL": self.redis.url,
            "MODELWARD_SECRET_KEY": secrets.token_hex(32),
            "MODELWARD_ENCRYPTION_KEYS": base64.urlsafe_b64encode(secrets.token_bytes(32)).decode(),
        }
        self._run("migrate")
        web = self._launch("web", "--port", self._port)
        self.start_workers()
        self._wait_for_web(web)
