"""A container's readiness probe, always aimed at the pod's own address."""

import socket
import time
from http.client import HTTPConnection, HTTPException

from controlplane.domain.json_types import JsonObject

# Probes' own time-outs assume CPU that is reserved for the pod. Here everything shares one machine.
_TIMEOUT_SECONDS = 5


class Readiness:
    """Until it passes, the probe runs at every check, whatever its delay and period, so that pods come up sooner."""

    def __init__(self, container: JsonObject, ip: str) -> None:
        self._probe = container.get("readinessProbe", {})
        self._ip = ip
        # An HTTPS or gRPC probe only has its port tried. An exec probe is never run, and passes.
        action: JsonObject = next(
            (self._probe[kind] for kind in ("httpGet", "tcpSocket", "grpc") if kind in self._probe), {}
        )
        named = {port.get("name"): port["containerPort"] for port in container.get("ports", [])}
        self._port = named.get(action["port"], action["port"]) if action else None
        self._request = action if action.get("scheme") == "HTTP" else None
        self.reset()

    @property
    def http_port(self) -> int | None:
        return self._port if self._request else None

    def reset(self) -> None:
        self.complaint = ""
        self._ready = False
        self._failures = 0
        self._next = 0.0

    def check(self) -> bool:
        if self._ready and time.monotonic() < self._next:
            return True
        self._next = time.monotonic() + self._probe.get("periodSeconds", 10)
        try:
            self.complaint = self._ask()
            passed = not self.complaint
        except (OSError, HTTPException) as error:
            # A server that is still starting is not worth an event.
            self.complaint = str(error) if self._ready else ""
            passed = False
        self._failures = 0 if passed else self._failures + 1
        self._ready = passed or (self._ready and self._failures < self._probe.get("failureThreshold", 3))
        return self._ready

    def _ask(self) -> str:
        if isinstance(self._port, str):
            return f"the container has no port named {self._port}"
        if request := self._request:
            connection = HTTPConnection(self._ip, self._port, timeout=_TIMEOUT_SECONDS)
            try:
                headers = {each["name"]: each["value"] for each in request.get("httpHeaders", [])}
                connection.request("GET", request["path"], headers=headers)
                response = connection.getresponse()
                response.read()
            finally:
                connection.close()
            return "" if response.status < 400 else f"HTTP probe failed with statuscode: {response.status}"
        if self._port:
            socket.create_connection((self._ip, self._port), _TIMEOUT_SECONDS).close()
        return ""
