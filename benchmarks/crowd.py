"""People on the dashboard during a rollout. Each opens a page, lets its live parts poll, and moves on."""

import html
import random
import re
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import requests

from benchmarks import rollout
from benchmarks.figures import Figure, p95
from benchmarks.fleet import document
from benchmarks.rig import Product

_PEOPLE = 50
_STAY_SECONDS = (8, 16)
_LIVE_PART = re.compile(r'hx-get="([^"]+)"[^>]*hx-trigger="every (\d+)s"')


class _Crowd:
    def __init__(self, product: Product, pages: list[str]) -> None:
        self._product, self._pages = product, pages
        self._done = threading.Event()
        self.seconds: list[float] = []
        self.errors: list[str] = []

    def during(self, work: Callable[[], None]) -> "_Crowd":
        with ThreadPoolExecutor(_PEOPLE) as pool:
            visits = [pool.submit(self._browse, random.Random(number)) for number in range(_PEOPLE)]
            try:
                work()
            finally:
                self._done.set()
        for visit in visits:
            visit.result()
        return self

    def _browse(self, chance: random.Random) -> None:
        self._done.wait(chance.uniform(0, 5))
        while not self._done.is_set():
            page = self._get(chance.choice(self._pages), {})
            parts = {html.unescape(path): int(every) for path, every in _LIVE_PART.findall(page.text)}
            versions: dict[str, str] = {}
            for second in range(1, chance.randint(*_STAY_SECONDS)):
                if self._done.wait(1):
                    return
                for path in (path for path, every in parts.items() if second % every == 0):
                    part = self._get(path, {"HX-Request": "true", "X-Live-Version": versions.get(path, "")})
                    versions[path] = part.headers.get("X-Live-Version") or versions.get(path, "")

    def _get(self, path: str, headers: dict[str, str]) -> requests.Response:
        began, response = time.perf_counter(), requests.Response()
        with suppress(requests.RequestException):
            response = self._product.send("approver", "GET", path, headers=headers)
        self.seconds.append(time.perf_counter() - began)
        if response.status_code not in (200, 204):
            self.errors.append(f"{path}: {response.status_code}")
        return response


def measure(product: Product, services: int, calm_seconds: int) -> Iterator[Figure]:
    first = rollout.plan(product, document(services))
    rollout.land(product, first)
    (known,) = product.call("editor", "GET", "services/")["results"]
    change = rollout.plan(product, "".join(map(document, range(services))))
    service = f"/services/{known['id']}/"
    pages = ["/", "/services/", "/services/?sync=applying", "/changes/", f"/changes/{change['id']}/", service]
    pages += [f"{service}config/", f"{service}timeline/"]
    calm = _Crowd(product, pages).during(lambda: time.sleep(calm_seconds))
    busy = _Crowd(product, pages).during(lambda: rollout.land(product, change))
    work = f"{_PEOPLE} people on the dashboard during the rollout, p95"
    yield Figure(work, p95(busy.seconds), "s", p95(calm.seconds), "before it", 0.5)
    yield Figure(
        f"Errors in their {len(busy.seconds)} requests", len(busy.errors), "", len(calm.errors), "before it", 0
    )
