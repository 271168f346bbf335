"""Watches the pods bound to the sandbox's nodes, and steps each one whenever it has something to do."""

import logging
import time
from concurrent.futures import ThreadPoolExecutor
from threading import BoundedSemaphore, Event, Thread

import requests

from controlplane.domain.json_types import JsonObject
from controlplane.sandbox.admin import Admin, ApiError
from controlplane.sandbox.node.addresses import AddressPool
from controlplane.sandbox.node.pod import Pod
from controlplane.sandbox.node.registration import NODES
from controlplane.sandbox.node.settings import NodeSettings

logger = logging.getLogger(__name__)

_PODS = "/api/v1/pods"
# A model server takes hundreds of megabytes, and one edit can ask for a thousand replicas.
_MAX_REAL_SERVERS = 16
_TICK_SECONDS = 0.2
_RETRY_SECONDS = 1


class Kubelet:
    def __init__(self, admin: Admin, settings: NodeSettings) -> None:
        self._admin = admin
        self._settings = settings
        self._pods: dict[str, Pod] = {}
        self._addresses = AddressPool(settings.address_block)
        self._server_slots = BoundedSemaphore(_MAX_REAL_SERVERS)
        self._busy: set[Pod] = set()
        self._wake = Event()

    def pods(self) -> list[Pod]:
        return list(self._pods.values())

    def run(self) -> None:
        version = self._list()
        with ThreadPoolExecutor(8) as pool:
            list(pool.map(self._step, self.pods()))
            self._settings.ready_file.touch()
            Thread(target=self._follow, args=(version,), daemon=True).start()
            while True:
                self._wake.wait(_TICK_SECONDS)
                self._wake.clear()
                now = time.monotonic()
                for pod in self.pods():
                    if pod not in self._busy and (pod.changed or pod.due <= now):
                        self._busy.add(pod)
                        pool.submit(self._step, pod)

    def _follow(self, version: str | None) -> None:
        while True:
            try:
                for event in self._admin.watch(_PODS, version or self._list()):
                    self._observe(event["object"], gone=event["type"] == "DELETED")
            except Exception as error:
                _log_failure("The watch of pods", error)
                time.sleep(_RETRY_SECONDS)
            version = None

    def _list(self) -> str:
        found = self._admin.get(_PODS)
        present = {item["metadata"]["uid"] for item in found["items"]}
        for pod in self.pods():
            if pod.uid not in present:
                self._observe(pod.manifest, gone=True)
        # Pods that have an address come first, so that they keep it.
        for item in sorted(found["items"], key=lambda item: "podIP" not in item["status"]):
            self._observe(item, gone=False)
        return str(found["metadata"]["resourceVersion"])

    def _observe(self, manifest: JsonObject, *, gone: bool) -> None:
        uid = manifest["metadata"]["uid"]
        if pod := self._pods.get(uid):
            pod.update(manifest, gone=gone)
        elif not gone and manifest["spec"].get("nodeName") in NODES:
            address = self._addresses.take(manifest["status"].get("podIP"))
            self._pods[uid] = Pod(manifest, address, self._admin, self._settings, self._server_slots)
        self._wake.set()

    def _step(self, pod: Pod) -> None:
        try:
            gone = pod.gone
            pod.step()
            if gone:
                del self._pods[pod.uid]
                self._addresses.give_back(pod.address)
        except Exception as error:
            _log_failure(f"Pod {pod.namespace}/{pod.name}", error)
            pod.due = time.monotonic() + _RETRY_SECONDS
        finally:
            self._busy.discard(pod)


def _log_failure(subject: str, error: Exception) -> None:
    """An API server that is away or refuses is routine. Anything else is a fault here, and gets its traceback."""
    logger.warning("%s: %s", subject, error, exc_info=not isinstance(error, ApiError | requests.RequestException))
