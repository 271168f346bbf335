"""A service's panels, beside the same queries sent straight to Prometheus."""

import statistics
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import urllib3

from benchmarks import rollout
from benchmarks.figures import Figure, poll, seconds_of
from benchmarks.fleet import NAMESPACE
from benchmarks.rig import Product
from controlplane.sandbox import SandboxCluster

_DOCUMENT = """
apiVersion: modelward.dev/v1
kind: ModelServiceConfig
metadata: {name: iris}
spec: {runtime: mlserver, modelUri: "pvc://demo-models/iris"}
"""
# Viewers share an answer for a moment. Each sample waits that out, so that Prometheus is really asked.
_SHARED_SECONDS = 2.5
_FORM = {"Content-Type": "application/x-www-form-urlencoded"}
_Query = tuple[str, str, bytes]


def measure(product: Product, local: SandboxCluster, samples: int) -> Iterator[Figure]:
    local.start_traffic(NAMESPACE)
    change = rollout.plan(product, _DOCUMENT)
    rollout.land(product, change)
    service = product.call("editor", "GET", "services/?name=iris")["results"][0]["id"]
    http = urllib3.PoolManager(maxsize=16, timeout=60)

    def use(url: str) -> None:
        product.call("admin", "PUT", "clusters/bench/prometheus/", {"url": url, "scrape_interval": 2})

    def has_data() -> bool:
        panels = product.call("editor", "GET", f"services/{service}/metrics/?range=5m")["panels"]
        return any(panel["id"] == "requests" and panel["state"] == "ok" for panel in panels)

    def ask(query: _Query) -> bytes:
        method, path, body = query
        return http.request(method, local.prometheus_url + path, body=body, headers=_FORM).data

    use(local.prometheus_url)
    poll(has_data, 1)
    with _recorder(ask) as (url, queries):
        use(url)
        has_data()
    use(local.prometheus_url)
    queries = [query for query in queries if "query_range" in query[1]]
    ours, theirs = [], []
    with ThreadPoolExecutor(8) as pool:
        for _ in range(samples):
            time.sleep(_SHARED_SECONDS)
            ours.append(seconds_of(has_data))
            theirs.append(seconds_of(lambda: list(pool.map(ask, queries))))
    local.stop_traffic(NAMESPACE)
    straight = statistics.median(theirs)
    what = f"its {len(queries)} queries, side by side"
    yield Figure("A service's panels, median", statistics.median(ours), "s", straight, what, 1.5 * straight + 0.02)


@contextmanager
def _recorder(ask: Callable[[_Query], bytes]) -> Iterator[tuple[str, list[_Query]]]:
    """Passes requests on, and keeps them."""
    queries: list[_Query] = []

    class Relay(BaseHTTPRequestHandler):
        def relay(self) -> None:
            query = self.command, self.path, self.rfile.read(int(self.headers.get("Content-Length", 0)))
            queries.append(query)
            self.send_response_only(200)
            self.end_headers()
            self.wfile.write(ask(query))

        do_GET = do_POST = relay  # noqa: N815

    with ThreadingHTTPServer(("127.0.0.1", 0), Relay) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", queries
        server.shutdown()
