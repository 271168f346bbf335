"""Everyday work while a whole fleet is managed: one change, drift, a restart, and nothing at all."""

import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from benchmarks import rollout, usage
from benchmarks.figures import Figure, p95, poll, seconds_of
from benchmarks.fleet import HEALING, NAMESPACE, document, kubectl_apply, name_of, objects_of, writes_to
from benchmarks.rig import Embedded, Product, Production
from controlplane.domain.json_types import JsonObject
from controlplane.sandbox import SandboxCluster

_EDIT = {"spec": {"minReadySeconds": 7}}


@dataclass
class Managing:
    product: Product
    local: SandboxCluster
    services: int
    samples: int
    idle_seconds: int

    def one_change(self) -> Iterator[Figure]:
        ours, theirs = [], []
        # Its first call fills its discovery cache.
        kubectl_apply(self.local, objects_of(document(self.samples), "default"))
        with ThreadPoolExecutor(1) as pool:
            for number in range(self.samples):
                change = rollout.plan(self.product, document(number, edition=2))
                events = self._events(number)
                began = time.perf_counter()
                approving = pool.submit(rollout.approve, self.product, change)
                next(body for body in events if body["metadata"]["generation"] == 2)
                ours.append(time.perf_counter() - began)
                approving.result()
                theirs.append(seconds_of(kubectl_apply, self.local, objects_of(document(number), "default")))
        rollout.settle(self.product, change)
        work = "One change, from approval to the object on the API server, p95"
        yield Figure(work, p95(ours), "s", p95(theirs), "one kubectl call", 3 * p95(theirs))

    def restart(self) -> Iterator[Figure]:
        listing = sum(seconds_of(self.local.admin.list, self._path(kind)) for kind in _KINDS)
        self.product.stop_workers()
        writes, since, began = writes_to(self.local), datetime.now(UTC), time.perf_counter()
        self.product.start_workers()

        def all_are_confirmed() -> bool:
            (oldest,) = self._rows(ordering="checked_at", page_size=1)
            return datetime.fromisoformat(oldest["checked_at"]) > since

        poll(all_are_confirmed)
        seconds = time.perf_counter() - began
        assert rollout.count(self.product, sync="in_sync") == self.services
        yield Figure("From a worker's start to all confirmed", seconds, "s", listing, "listing the objects", 10)
        yield Figure("Writes to the cluster meanwhile", writes_to(self.local) - writes, "", writes, "before it", 0)

    def idle(self) -> Iterator[Figure]:
        writes, before = writes_to(self.local), usage.cpu_seconds(self.product)
        time.sleep(self.idle_seconds)
        share = (usage.cpu_seconds(self.product) - before) / self.idle_seconds * 100
        yield Figure(f"Idle for {self.idle_seconds} s: processor", share, "%", 100, "one core", 3)
        yield Figure("Idle: writes to the cluster", writes_to(self.local) - writes, "", writes, "before it", 0)

    def memory(self, empty: float) -> Figure:
        limit = 300 if isinstance(self.product, Embedded) else None
        return Figure("Memory after the rollout", usage.megabytes(self.product), "MB", empty, "no services", limit)

    def drift(self) -> Iterator[Figure]:
        noticed, healed, watched = [], [], []
        for number in range(self.samples):
            route = f"services/{self._rows(name=name_of(HEALING + number))[0]['id']}/drift/"
            began = time.perf_counter()
            self._edit(HEALING + number)
            poll(lambda route=route: self.product.call("editor", "GET", route)["differences"], 0.03)  # type: ignore[misc]
            noticed.append(time.perf_counter() - began)

            events, began = self._events(number), time.perf_counter()
            self._edit(number)
            next(body for body in events if body["spec"].get("minReadySeconds"))
            watched.append(time.perf_counter() - began)
            next(body for body in events if not body["spec"].get("minReadySeconds"))
            healed.append(time.perf_counter() - began)
        baseline = p95(watched), "a bare watch"
        yield Figure("From a manual edit to drift in the API, p95", p95(noticed), "s", *baseline, 1)
        yield Figure("From a manual edit to healed, p95", p95(healed), "s", *baseline, 2)

    def mass_drift(self) -> Iterator[Figure]:
        numbers = range(self.services - self.services // 2, self.services)
        wanted, began = rollout.count(self.product, sync="drifted") + len(numbers), time.perf_counter()
        with ThreadPoolExecutor(8) as pool:
            editing = seconds_of(lambda: list(pool.map(self._edit, numbers)))
        poll(lambda: rollout.count(self.product, sync="drifted") == wanted, 0.4)
        work = f"From the first of {len(numbers)} edits to all reported"
        yield Figure(work, time.perf_counter() - began, "s", editing, "making the edits", 10)

    def takeover(self) -> Iterator[Figure]:
        if isinstance(self.product, Production) and (watching := self.product.watching_worker()):
            number, began = HEALING + self.samples, time.perf_counter()
            self.product.end(watching)
            self._edit(number)
            poll(lambda: self._rows(name=name_of(number))[0]["sync"] == "drifted")
            work = "From the watching worker's death to drift reported by the other"
            yield Figure(work, time.perf_counter() - began, "s", 15, "the lease", 30)
            self.product.start_worker()

    def _rows(self, **query: object) -> Any:
        return self.product.call("editor", "GET", "services/", params=query)["results"]

    def _path(self, kind: str, name: str | None = None) -> str:
        return self.local.admin.path(_KINDS[kind], kind, NAMESPACE, name)

    def _edit(self, number: int) -> None:
        self.local.admin.patch(self._path("Deployment", name_of(number)), _EDIT, manager="kubectl-edit")

    def _events(self, number: int) -> Iterator[JsonObject]:
        """Each state of one Deployment from now on."""
        only = f"metadata.name={name_of(number)}"
        since = self.local.admin.get(self._path("Deployment"), fieldSelector=only)["metadata"]["resourceVersion"]
        return (each["object"] for each in self.local.admin.watch(self._path("Deployment"), since, fieldSelector=only))


_KINDS = {"ConfigMap": "v1", "Service": "v1", "Deployment": "apps/v1"}
