"""One change that creates a whole fleet."""

import time
from dataclasses import dataclass

from benchmarks.figures import poll, seconds_of
from benchmarks.fleet import NAMESPACE, manifest_of
from benchmarks.rig import Product
from controlplane.domain.json_types import JsonObject


@dataclass(frozen=True)
class Rollout:
    planning: float
    applying: float


def count(product: Product, **filters: str) -> int:
    return int(product.call("editor", "GET", "services/", params={**filters, "page_size": 1})["count"])


def plan(product: Product, manifest: str) -> JsonObject:
    body = {"manifest": manifest, "clusters": ["bench"], "namespace": NAMESPACE}
    job: JsonObject = product.call("editor", "POST", "changes/", body, headers={"Prefer": "respond-async"})
    while job["state"] == "planning":
        time.sleep(0.2)
        job = product.call("editor", "GET", f"plans/{job['id']}/")
    if job["error"]:
        raise RuntimeError(job["error"])
    change: JsonObject = job["change"]
    return change


def approve(product: Product, change: JsonObject) -> None:
    product.call("approver", "POST", f"changes/{change['id']}/approve/", {"digest": change["digest"]})


def land(product: Product, change: JsonObject) -> None:
    def is_applied() -> bool:
        state = _row(product, change)["state"]
        if state not in ("approved", "applying", "applied"):
            raise RuntimeError(f"The change is {state}.")
        return bool(state == "applied")

    approve(product, change)
    poll(is_applied, 0.4)


def settle(product: Product, change: JsonObject) -> None:
    poll(lambda: _row(product, change)["outcome"] == "healthy")


def measure(product: Product, services: int) -> Rollout:
    manifest, began = manifest_of(services), time.perf_counter()
    change = plan(product, manifest)
    planning = time.perf_counter() - began
    applying = seconds_of(land, product, change)
    settle(product, change)
    assert count(product, sync="in_sync") == services
    return Rollout(planning, applying)


def _row(product: Product, change: JsonObject) -> JsonObject:
    rows = product.call("editor", "GET", "changes/", params={"page_size": 5})["results"]
    found: JsonObject = next(row for row in rows if row["id"] == change["id"])
    return found
