"""Steady, real requests to the real servers of chosen namespaces, so that their charts have something true to show."""

import logging
import random
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from threading import Semaphore

import requests

from controlplane.domain.json_types import JsonObject
from controlplane.domain.rendering import SERVICE_LABEL
from controlplane.sandbox.admin import direct_session
from controlplane.sandbox.node.kubelet import Kubelet
from controlplane.sandbox.node.servers import Server

logger = logging.getLogger(__name__)

_TICK_SECONDS = 0.2
_TIMEOUT_SECONDS = 10
_MAX_IN_FLIGHT = 32


@dataclass(frozen=True)
class _Endpoint:
    server: Server
    url: str
    home: Path


def send_traffic(kubelet: Kubelet, wanted: Path) -> None:
    """Runs for good. `wanted` holds a file for each namespace. The pods of one service take turns."""
    pool = ThreadPoolExecutor(_MAX_IN_FLIGHT)
    room = Semaphore(_MAX_IN_FLIGHT)
    models: dict[_Endpoint, list[str]] = {}
    while True:
        # Ticks are counted on the clock, so that the time taken by this loop does not lower the rate.
        tick = int(time.monotonic() / _TICK_SECONDS) + 1
        time.sleep(max(0, tick * _TICK_SECONDS - time.monotonic()))
        services = _services(kubelet, {file.name for file in wanted.iterdir()})
        models = {endpoint: models.get(endpoint, []) for endpoints in services for endpoint in endpoints}
        for endpoints in services:
            turn, wait = divmod(tick, round(endpoints[0].server.seconds_between_requests / _TICK_SECONDS))
            if not wait and room.acquire(blocking=False):
                endpoint = endpoints[turn % len(endpoints)]
                pool.submit(_send, endpoint, models[endpoint]).add_done_callback(lambda _: room.release())


def _services(kubelet: Kubelet, namespaces: set[str]) -> list[list[_Endpoint]]:
    services = defaultdict(list)
    for pod in kubelet.pods() if namespaces else []:
        if pod.namespace in namespaces and not pod.ending:
            service = pod.manifest["metadata"].get("labels", {}).get(SERVICE_LABEL, pod.name)
            for container in pod.containers:
                if (server := container.server) and container.ready:
                    url = f"http://{pod.address.ip}:{container.readiness.http_port or server.port}"
                    services[pod.namespace, service].append(_Endpoint(server, url, container.home))
    return list(services.values())


def _send(endpoint: _Endpoint, models: list[str]) -> None:
    """`models` is filled at the first request, by asking the server."""
    if not models:
        models[:] = endpoint.server.models(_ask, endpoint.url, endpoint.home)
    if models:
        path, body = endpoint.server.request(random.choice(models))
        _ask("POST", endpoint.url + path, body)


def _ask(method: str, url: str, body: JsonObject | None = None) -> object:
    try:
        with direct_session() as session:
            payload = (body or {}) if method == "POST" else None
            response = session.request(method, url, json=payload, timeout=_TIMEOUT_SECONDS, allow_redirects=False)
            response.raise_for_status()
            return response.json()
    except requests.RequestException as error:
        logger.warning("A request to %s failed: %s", url, error)
        return None
