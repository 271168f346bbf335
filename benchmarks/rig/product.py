"""What both forms of the product have: an address, people, and ways to ask."""

import json
import os
import secrets
import subprocess
import sys
import threading
from abc import abstractmethod
from pathlib import Path
from typing import Any

import requests

from controlplane.domain.rbac import manifest
from controlplane.sandbox import SandboxCluster
from controlplane.sandbox.admin import answers, direct_session
from controlplane.sandbox.process import Process, Running
from controlplane.sandbox.reservations import LOOPBACK, Reservations

_ROOT = Path(__file__).resolve().parents[2]
_MODELWARD = (sys.executable, "-m", "controlplane.cli")
_TIMEOUT_SECONDS = 300


class Product(Running):
    """It has the team `ml`, and the users `admin`, `editor` and `approver`."""

    def __init__(self, directory: Path) -> None:
        super().__init__()
        self.directory = directory
        self.processes: list[Process] = []
        self._sessions = threading.local()
        self._environment = {"PATH": os.environ["PATH"], "MODELWARD_ADMIN_PASSWORD": secrets.token_hex(16)}

    def send(self, user: str, method: str, path: str, **options: Any) -> requests.Response:
        """A path without a leading slash is the API's."""
        if not hasattr(self._sessions, "own"):
            self._sessions.own = direct_session()
        login = "Cookie" if path.startswith("/") else "Authorization"
        headers = {login: self._logins[user][login], **options.pop("headers", {})}
        url = self.url + (path if path.startswith("/") else f"/api/v1/{path}")
        session: requests.Session = self._sessions.own
        return session.request(method, url, headers=headers, timeout=_TIMEOUT_SECONDS, allow_redirects=False, **options)

    def call(self, user: str, method: str, route: str, body: object = None, **options: Any) -> Any:
        response = self.send(user, method, route, json=body, **options)
        if not response.ok:
            raise RuntimeError(f"{method} {route} answered {response.status_code}: {response.text[:1000]}")
        return response.json()

    def register(self, local: SandboxCluster, *namespaces: str) -> None:
        """Grants `ml` namespaces of a sandbox cluster, in an environment that needs one approval."""
        for body in manifest(None, name=namespaces[0]):
            local.admin.apply(body)
        login = {"server": local.server, "ca": local.ca}
        token = local.service_account_token("modelward", namespaces[0])
        self.call("admin", "POST", "clusters/", {"name": local.name, **login, "token": token})
        self.call("admin", "POST", "environments/", {"name": local.name, "approvals_required": 1})
        for name in namespaces:
            local.create_namespace(name)
            grant = {"name": name, "team": "ml", "environment": local.name}
            self.call("admin", "POST", f"clusters/{local.name}/namespaces/", grant)

    def run_inside(self, module: str, *arguments: object) -> str:
        """Calls a module's `main` with Django set up."""
        return self._run("manage", "shell", "-v0", "-c", f"from {module} import main; main(*{arguments!r})")

    @abstractmethod
    def stop_workers(self) -> None: ...

    @abstractmethod
    def start_workers(self) -> None:
        """Returns once the web server answers."""

    @abstractmethod
    def _start_parts(self) -> None: ...

    def _start(self) -> None:
        self.directory.mkdir(parents=True, exist_ok=True)
        reservations = Reservations(self.directory / "ports.json")
        self._cleanup.callback(reservations.release)
        self._port = str(reservations.port("web"))
        self.url = self._environment["MODELWARD_URL"] = f"http://{LOOPBACK}:{self._port}"
        self._start_parts()
        self._logins = json.loads(self.run_inside("benchmarks.rig.people"))

    def _run(self, *words: str) -> str:
        done = subprocess.run(
            [*_MODELWARD, *words],
            cwd=_ROOT,
            env=self._environment,
            capture_output=True,
            text=True,
            timeout=_TIMEOUT_SECONDS,
        )
        if done.returncode:
            raise RuntimeError(f"modelward {words[0]} failed: {done.stderr}")
        return done.stdout

    def _launch(self, *words: str) -> Process:
        log = self.directory / f"{words[0]}.log"
        process = Process(words[0], [*_MODELWARD, *words], log=log, cwd=_ROOT, env=self._environment)
        self._cleanup.callback(process.stop)
        self.processes.append(process)
        return process

    def end(self, process: Process, grace: float = 0) -> None:
        """With no `grace`, by SIGKILL."""
        process.stop(grace)
        self.processes.remove(process)

    def _wait_for_web(self, process: Process) -> None:
        with direct_session() as session:
            process.wait_until(lambda: answers(session, f"{self.url}/readyz"))
