"""One pod on the node: starts its containers in order, reports its status and events, and finishes its deletion."""

import contextlib
import math
import shutil
import time
from threading import BoundedSemaphore

from controlplane.domain.json_types import JsonObject
from controlplane.sandbox.admin import Admin, ApiError, JsonObjects
from controlplane.sandbox.node.addresses import PodAddress
from controlplane.sandbox.node.clock import timestamp
from controlplane.sandbox.node.container import Container
from controlplane.sandbox.node.inputs import Inputs, Missing
from controlplane.sandbox.node.settings import NodeSettings
from controlplane.sandbox.reservations import LOOPBACK

_RETRY_SECONDS = 2


class Pod:
    """`update` may be called at any time. `step` never runs twice at once."""

    def __init__(
        self, manifest: JsonObject, address: PodAddress, admin: Admin, settings: NodeSettings, slots: BoundedSemaphore
    ) -> None:
        self.manifest = manifest
        self.address = address
        self.uid: str = manifest["metadata"]["uid"]
        self.name: str = manifest["metadata"]["name"]
        self.namespace: str = manifest["metadata"]["namespace"]
        self.changed = True
        self.gone = False
        self.due = math.inf
        self._admin = admin
        self._path = f"/api/v1/namespaces/{self.namespace}/pods/{self.name}"
        # Short, because servers put Unix sockets below it.
        self._directory = settings.directory / "pods" / self.uid[-12:]
        self._inputs = Inputs(manifest, address, admin, self._directory / "volumes", settings.volumes)
        self._mounted = False
        self._told: set[tuple[str, str]] = set()
        self._reported: JsonObject = manifest["status"]
        self._start_time = manifest["status"].get("startTime") or timestamp()
        self.containers = [
            Container(spec, self._inputs, self._directory / str(number), settings.prefixes, slots, self._tell)
            for number, spec in enumerate(
                [*manifest["spec"].get("initContainers", []), *manifest["spec"]["containers"]]
            )
        ]

    def update(self, manifest: JsonObject, *, gone: bool) -> None:
        self.manifest = manifest
        self.gone |= gone
        self.changed = True

    @property
    def ending(self) -> bool:
        return self.gone or "deletionTimestamp" in self.manifest["metadata"]

    def step(self) -> None:
        self.changed = False
        self.due = math.inf
        if self.ending:
            self._end()
        elif self.manifest["status"].get("phase") in ("Succeeded", "Failed"):
            self._stop_containers()
        else:
            delay = self._run_containers() if self._mount() else _RETRY_SECONDS
            self._report()
            self.due = time.monotonic() + delay

    def _mount(self) -> bool:
        if not self._mounted:
            try:
                self._inputs.mount_volumes()
                self._mounted = True
            except Missing as missing:
                self._tell("Warning", "FailedMount", str(missing))
        return self._mounted

    def _run_containers(self) -> float:
        delays = []
        for container in self.containers:
            delays.append(container.step())
            if container.is_init and not container.ready:
                break
        return min(delays)

    def _stop_containers(self) -> None:
        for container in self.containers:
            container.stop()

    def _end(self) -> None:
        self._stop_containers()
        shutil.rmtree(self._directory, ignore_errors=True)
        if not self.gone and self.manifest["metadata"].get("deletionGracePeriodSeconds"):
            self._admin.delete(self._path, {"gracePeriodSeconds": 0, "preconditions": {"uid": self.uid}})

    def _report(self) -> None:
        """Writes only what changed on the node, so a status that a test wrote by hand stays."""
        status = self._status()
        if status != self._reported:
            # The uid keeps this status off a newer pod of the same name.
            replace = [{"$patch": "replace"}]
            lists = {"podIPs": status["podIPs"] + replace} if "podIPs" in status else {}
            patch = {"metadata": {"uid": self.uid}, "status": status | lists}
            self._admin.patch(self._path, patch, type="strategic", subresource="status", manager="kubelet")
            self._reported = status

    def _status(self) -> JsonObject:
        init = [each for each in self.containers if each.is_init]
        main = [each for each in self.containers if not each.is_init]
        initialized = all(each.ready for each in init)
        unready = " ".join(each.name for each in main if not each.ready)
        not_ready = ("ContainersNotReady", f"containers with unready status: [{unready}]") if unready else None
        status = {
            "phase": _phase(main),
            "hostIP": LOOPBACK,
            "startTime": self._start_time,
            "conditions": [
                self._condition("Initialized", None if initialized else ("ContainersNotInitialized", None)),
                self._condition("ContainersReady", not_ready),
                self._condition("Ready", not_ready),
            ],
            "initContainerStatuses": [each.status() for each in init],
            "containerStatuses": [each.status() for each in main],
        }
        addresses = {"podIP": self.address.ip, "podIPs": [{"ip": self.address.ip}]}
        return status | addresses if self._mounted else status

    def _condition(self, kind: str, fault: tuple[str, str | None] | None) -> JsonObject:
        value = str(fault is None)
        earlier: JsonObjects = self._reported.get("conditions", [])
        since = [each["lastTransitionTime"] for each in earlier if (each["type"], each["status"]) == (kind, value)]
        reason, message = fault or (None, None)
        changed_at = since[0] if since else timestamp()
        return {"type": kind, "status": value, "reason": reason, "message": message, "lastTransitionTime": changed_at}

    def _tell(self, kind: str, reason: str, message: str) -> None:
        """Records an event, once."""
        if (reason, message) in self._told:
            return
        pod = {"apiVersion": "v1", "kind": "Pod", "namespace": self.namespace, "name": self.name, "uid": self.uid}
        event = {
            "metadata": {"name": f"{self.name[:230].rstrip('.-')}.{time.time_ns():x}"},
            "involvedObject": pod,
            "type": kind,
            "reason": reason,
            "message": message,
            "count": 1,
            "firstTimestamp": timestamp(),
            "lastTimestamp": timestamp(),
            "source": {"component": "kubelet", "host": self.manifest["spec"]["nodeName"]},
        }
        # A namespace that is being deleted refuses events.
        with contextlib.suppress(ApiError):
            self._admin.create(event, path=f"/api/v1/namespaces/{self.namespace}/events", manager="kubelet")
        self._told.add((reason, message))


def _phase(containers: list[Container]) -> str:
    if all("terminated" in each.state for each in containers):
        return "Failed" if any(each.state["terminated"]["exitCode"] for each in containers) else "Succeeded"
    return "Running" if all(each.has_started for each in containers) else "Pending"
