"""One container: a real model server in a local process, or else a stand-in that only reports itself ready."""

import math
import shutil
import time
from collections import deque
from collections.abc import Callable, Mapping
from pathlib import Path
from threading import BoundedSemaphore

from controlplane.domain.json_types import JsonObject
from controlplane.sandbox.node.clock import timestamp
from controlplane.sandbox.node.inputs import Inputs, Missing, expand
from controlplane.sandbox.node.probe import Readiness
from controlplane.sandbox.node.servers import Server, server_for
from controlplane.sandbox.process import Process

_POLL_SECONDS = 0.4
_RETRY_SECONDS = 2
_MAX_BACK_OFF_SECONDS = 300
_MAX_LOG_BYTES = 10 * 2**20
# A kubelet's limits on a termination message taken from the log.
_MESSAGE_LINES, _MESSAGE_LENGTH = 80, 2048


class Container:
    def __init__(
        self,
        spec: JsonObject,
        inputs: Inputs,
        directory: Path,
        prefixes: Mapping[str, Path],
        slots: BoundedSemaphore,
        tell: Callable[[str, str, str], None],
    ) -> None:
        pod = inputs.pod
        self.name: str = spec["name"]
        self.is_init = spec in pod["spec"].get("initContainers", [])
        self.state = _waiting("PodInitializing" if pod["spec"].get("initContainers") else "ContainerCreating")
        self.has_started = False
        self.ready = False
        self.server: Server | None = None
        self.readiness = Readiness(spec, inputs.address.ip)
        self.home = directory / "home"
        self._spec = spec
        self._inputs = inputs
        self._logs = directory
        self._prefixes = prefixes
        self._slots = slots
        self._tell = tell
        self._process: Process | None = None
        self._stand_in_note = ""
        self._last_state: JsonObject = {}
        self._restarts = 0
        self._crashes_in_a_row = 0
        self._not_before = 0.0

    def step(self) -> float:
        """Does what is due, and returns the seconds until there may be more to do."""
        if "waiting" in self.state:
            if time.monotonic() >= self._not_before:
                self._start()
        elif self._process:
            self._supervise(self._process)
        if "waiting" in self.state:
            return self._not_before - time.monotonic()
        return _POLL_SECONDS if self._process else math.inf

    def stop(self) -> None:
        self.ready = False
        if self._process:
            self._process.stop()
            self._process = None
        if self.server:
            self.server = None
            self._slots.release()

    def status(self) -> JsonObject:
        return {
            "name": self.name,
            "image": self._spec["image"],
            "imageID": "",
            "ready": self.ready,
            "started": "running" in self.state,
            "restartCount": self._restarts,
            "state": self.state,
            "lastState": self._last_state,
        }

    def log(self, *, previous: bool, lines: int | None) -> bytes | None:
        """None where there is no such run. Between restarts, as on a real node, both runs are the one that crashed."""
        if not self.has_started or (previous and not self._last_state):
            return None
        if self._stand_in_note:
            return f"{self._stand_in_note}\n".encode()
        with self._log_file(self._restarts - (previous and "waiting" not in self.state)).open("rb") as file:
            return b"".join(deque(file, lines))

    def _log_file(self, run: int) -> Path:
        return self._logs / f"{run}.log"

    def _start(self) -> None:
        self._not_before = time.monotonic() + _RETRY_SECONDS
        image = self._spec["image"]
        registry = image.partition("/")[0].partition(":")[0]
        if registry.endswith(".invalid"):
            self._fail_to_pull(image, registry)
            return
        try:
            env = self._inputs.environment(self._spec)
        except Missing as missing:
            self.state = _waiting("CreateContainerConfigError", str(missing))
            self._tell("Warning", "Failed", f"Error: {missing}")
            return
        if self.server is None and not self._stand_in_note:
            self._choose_server()
        if self.server is None:
            self._stand_in()
            return
        try:
            self._launch(self.server, env)
        except (OSError, ValueError) as error:
            self.state = _waiting("CreateContainerError", str(error))
        else:
            self._tell("Normal", "Started", f"Started container {self.name}")

    def _fail_to_pull(self, image: str, registry: str) -> None:
        if self.state["waiting"]["reason"] in ("ErrImagePull", "ImagePullBackOff"):
            self.state = _waiting("ImagePullBackOff", f'Back-off pulling image "{image}"')
            self._tell("Normal", "BackOff", self.state["waiting"]["message"])
            self._not_before = math.inf
        else:
            self.state = _waiting("ErrImagePull", f'failed to pull image "{image}": lookup {registry}: no such host')
            self._tell("Warning", "Failed", f'Failed to pull image "{image}": lookup {registry}: no such host')

    def _choose_server(self) -> None:
        server = server_for(self._spec["image"])
        pod = self._inputs.pod["spec"]
        if self.is_init or server is None or server.tool not in self._prefixes:
            why = f"the sandbox does not have {self._spec['image']}"
        elif server.arguments(self._spec) is None:
            why = f"the sandbox runs no command of this image but {server.program}"
        elif any(each.get("restartPolicy") != "Always" for each in pod.get("initContainers", [])):
            why = "it depends on an init container, and the sandbox runs none"
        elif any("image" in volume for volume in pod.get("volumes", [])):
            why = "it mounts an image, and the sandbox pulls none"
        elif not self._slots.acquire(blocking=False):
            why = "this cluster already runs as many real servers as the sandbox allows"
        else:
            self.server = server
            return
        self._stand_in_note = (
            f"Container {self.name} is only marked ready, and nothing runs in it: {why}. "
            "It exports no metrics, so its charts stay empty."
        )

    def _stand_in(self) -> None:
        self._tell("Normal", "SandboxStandIn", self._stand_in_note)
        self.has_started = self.ready = True
        self.state = {"running": {"startedAt": timestamp()}}
        if self.is_init and self._spec.get("restartPolicy") != "Always":
            self.state = self._terminated(0)

    def _launch(self, server: Server, env: dict[str, str]) -> None:
        localize = self._inputs.lay_out(self._spec)
        arguments = [localize(expand(each, env)) for each in server.arguments(self._spec) or []]
        env = {name: localize(value) for name, value in {**server.image_env, **env}.items()}
        prefix = self._prefixes[server.tool]
        # A restarted container has lost its files, and with them MLServer's counters.
        shutil.rmtree(self.home, ignore_errors=True)
        (self.home / "tmp").mkdir(parents=True, exist_ok=True)
        env |= {"PATH": f"{prefix}/bin:/usr/bin:/bin", "HOME": str(self.home), "TMPDIR": f"{self.home}/tmp"}
        command = server.prepare(prefix, arguments, env, self.home, localize)
        run = self._restarts + self.has_started
        self._log_file(run - 2).unlink(missing_ok=True)
        self._process = Process(self.name, command, log=self._log_file(run), cwd=self.home, env=env)
        self._restarts = run
        self.has_started = True
        self.state = {"running": {"startedAt": timestamp()}}
        self.readiness.reset()

    def _supervise(self, process: Process) -> None:
        code = process.exit_code
        if code is None:
            if process.log.stat().st_size > _MAX_LOG_BYTES:
                process.log.write_bytes(b"")
            self.ready = self.readiness.check()
            if self.ready:
                self._crashes_in_a_row = 0
            elif self.readiness.complaint:
                self._tell("Warning", "Unhealthy", f"Readiness probe failed: {self.readiness.complaint}")
            return
        process.stop()
        self._process = None
        self.ready = False
        policy = self._inputs.pod["spec"]["restartPolicy"]
        if policy == "Never" or (policy == "OnFailure" and code == 0):
            self.state = self._terminated(code)
            return
        self._crashes_in_a_row += 1
        delay = min(2**self._crashes_in_a_row, _MAX_BACK_OFF_SECONDS)
        self._not_before = time.monotonic() + delay
        self._last_state = self._terminated(code)
        self.state = _waiting("CrashLoopBackOff", f"back-off {delay}s restarting failed container={self.name}")
        self._tell("Warning", "BackOff", f"Back-off restarting failed container {self.name}")

    def _terminated(self, code: int) -> JsonObject:
        reason = "Error" if code else "Completed"
        ending = {"exitCode": code, "reason": reason, "finishedAt": timestamp(), **self.state["running"]}
        if code and self._spec.get("terminationMessagePolicy") == "FallbackToLogsOnError":
            tail = self.log(previous=False, lines=_MESSAGE_LINES) or b""
            ending["message"] = tail[-_MESSAGE_LENGTH:].decode(errors="replace")
        return {"terminated": ending}


def _waiting(reason: str, message: str | None = None) -> JsonObject:
    return {"waiting": {"reason": reason} | ({"message": message} if message else {})}
