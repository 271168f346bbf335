"""One local cluster: etcd, API server, controller manager, scheduler, Prometheus and the stand-in node."""

import base64
import json
import os
import secrets
import shutil
import signal
from collections.abc import Mapping
from pathlib import Path

from controlplane.domain.json_types import JsonObject
from controlplane.sandbox import commands
from controlplane.sandbox.admin import Admin, answers, direct_session
from controlplane.sandbox.credentials import Credentials
from controlplane.sandbox.node.settings import NodeSettings
from controlplane.sandbox.private_files import write_private
from controlplane.sandbox.process import Process, run_module
from controlplane.sandbox.reservations import LOOPBACK, Reservations

MODEL_CLAIM = "demo-models"
_API_SERVER = "kube-apiserver"
_CONTROLLERS = "kube-controller-manager"
_ETCD = "etcd"
_NODE = "node"
_PROMETHEUS = "prometheus"
_GO_VARIABLES = ("GOGC", "GOMEMLIMIT")
# Only these two hold data, so only they are given time to finish.
_GRACE_SECONDS = {_ETCD: 1, _PROMETHEUS: 1}


class SandboxCluster:
    """Made and started by `Sandbox`. Its logs are in `directory / "logs"`."""

    def __init__(self, name: str, directory: Path, programs: Path, volumes: Path) -> None:
        self.name = name
        self.directory = directory
        self.kubeconfig = directory / "kubeconfig"
        self._programs = programs
        self._processes: dict[str, Process] = {}
        (directory / "logs").mkdir(parents=True, exist_ok=True)
        directory.chmod(0o700)

        self._credentials = Credentials(directory / "credentials")
        self._credentials.ensure()
        self.ca = self._credentials.ca.read_text()
        self.admin_token = self._credentials.admin_token

        self._reservations = Reservations(directory / "ports.json")
        self._api_port = self._reservations.port("api-server")
        self._prometheus_port = self._reservations.port("prometheus")
        self.server = f"https://{LOOPBACK}:{self._api_port}"
        self.prometheus_url = f"http://{LOOPBACK}:{self._prometheus_port}"
        self.write_kubeconfig(self.kubeconfig, f"{name}-admin", self.admin_token)
        self.admin = Admin(self.server, self._credentials.ca, self.admin_token)
        self._node = NodeSettings(
            directory=directory / "node",
            credentials=directory / "credentials",
            volumes=volumes,
            server=self.server,
            port=self._reservations.port("node"),
            address_block=self._reservations.address_block(),
            prefixes={},
        )

    # Starting has three steps, so that several clusters can take each one side by side.

    def launch_storage(self) -> None:
        # A killed etcd leaves its sockets behind, and the next one would not listen on them.
        for stale in self.directory.glob(f"{commands.ETCD_SOCKET}:*"):
            stale.unlink()
        self._launch(commands.etcd())
        self._launch(commands.api_server(self._credentials, self._api_port))

    def launch_controllers(self, servers: Mapping[str, Path]) -> None:
        """`servers` gives the prefix of each model server that is installed."""
        self._processes[_API_SERVER].wait_until(self._api_server_is_ready)
        self._launch(commands.controller_manager(self._credentials, self.kubeconfig))
        self._launch(commands.scheduler(self.kubeconfig))
        self._launch_prometheus()
        shutil.rmtree(self._node.directory, ignore_errors=True)
        self._node.traffic.mkdir(parents=True)
        settings = self._node.model_copy(update={"prefixes": dict(servers)}).model_dump_json()
        title, log = f"The node of cluster {self.name}", self.directory / "logs" / "node.log"
        self._processes[_NODE] = run_module(title, "controlplane.sandbox.node", settings, log=log)

    def wait_until_ready(self) -> None:
        self._processes[_NODE].wait_until(self._node.ready_file.exists)
        self._wait_for_prometheus()
        self._wait_for_service_account("default")
        for process in self._processes.values():
            process.require_running()

    def stop(self) -> None:
        for name in reversed(list(self._processes)):
            self._stop(name)
        self.admin.close()
        self._reservations.release()

    def create_namespace(self, name: str) -> None:
        """Returns once pods can run there and mount the demo models. A namespace that exists is kept."""
        self.admin.apply({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}})
        claim = _object("PersistentVolumeClaim", MODEL_CLAIM, name)
        if not self.admin.find(claim):
            storage = {"accessModes": ["ReadOnlyMany", "ReadWriteMany"], "storageClassName": ""}
            size = {"storage": "1Gi"}
            # A volume serves one claim for good, so a namespace that is made again needs a new one.
            volume = _object("PersistentVolume", f"{MODEL_CLAIM}-{name}-{secrets.token_hex(3)}")
            source = {"hostPath": {"path": f"/{MODEL_CLAIM}"}, "claimRef": claim["metadata"]}
            self.admin.create(volume | {"spec": {**storage, **source, "capacity": size}})
            wanted = {"volumeName": volume["metadata"]["name"], "resources": {"requests": size}}
            self.admin.create(claim | {"spec": storage | wanted})
        self._processes[_CONTROLLERS].wait_until(lambda: self._is_bound(claim))
        self._wait_for_service_account(name)

    def service_account_token(self, namespace: str, name: str) -> str:
        """A token that lasts as long as the service account, which is created if it is missing."""
        account = _object("ServiceAccount", name, namespace)
        uid = (self.admin.find(account) or self.admin.create(account))["metadata"]["uid"]
        secret = _object("Secret", f"{name}-token-{uid[:8]}", namespace)
        secret["metadata"]["annotations"] = {"kubernetes.io/service-account.name": name}
        self.admin.apply(secret | {"type": "kubernetes.io/service-account-token"})
        self._processes[_CONTROLLERS].wait_until(lambda: "token" in self.admin.get(secret).get("data", {}))
        return base64.b64decode(self.admin.get(secret)["data"]["token"]).decode()

    def write_kubeconfig(self, file: Path, user: str, token: str) -> None:
        cluster = {"server": self.server, "certificate-authority-data": base64.b64encode(self.ca.encode()).decode()}
        config = {
            "apiVersion": "v1",
            "kind": "Config",
            "clusters": [{"name": self.name, "cluster": cluster}],
            "users": [{"name": user, "user": {"token": token}}],
            "contexts": [{"name": self.name, "context": {"cluster": self.name, "user": user}}],
            "current-context": self.name,
        }
        write_private(file, json.dumps(config, indent=2))

    def start_traffic(self, namespace: str) -> None:
        (self._node.traffic / namespace).touch()

    def stop_traffic(self, namespace: str) -> None:
        (self._node.traffic / namespace).unlink(missing_ok=True)

    def freeze(self) -> None:
        """The API server keeps accepting connections and answers none."""
        self._processes[_API_SERVER].send(signal.SIGSTOP)

    def thaw(self) -> None:
        self._processes[_API_SERVER].send(signal.SIGCONT)
        self._processes[_API_SERVER].wait_until(self._api_server_is_ready)

    def stop_api_server(self) -> None:
        self._stop(_API_SERVER)

    def start_api_server(self) -> None:
        self._launch(commands.api_server(self._credentials, self._api_port))
        self._processes[_API_SERVER].wait_until(self._api_server_is_ready)

    def stop_prometheus(self) -> None:
        self._stop(_PROMETHEUS)

    def start_prometheus(self) -> None:
        self._launch_prometheus()
        self._wait_for_prometheus()

    def _launch(self, command: list[str]) -> None:
        name, *arguments = command
        if name not in self._processes:
            self._processes[name] = Process(
                f"{name} of cluster {self.name}",
                [self._programs / name, *arguments],
                log=self.directory / "logs" / f"{name}.log",
                cwd=self.directory,
                env={variable: os.environ[variable] for variable in _GO_VARIABLES if variable in os.environ},
            )

    def _stop(self, name: str) -> None:
        if process := self._processes.get(name):
            process.stop(_GRACE_SECONDS.get(name, 0))
            del self._processes[name]

    def _api_server_is_ready(self) -> bool:
        self._processes[_ETCD].require_running()
        return self.admin.is_ready()

    def _launch_prometheus(self) -> None:
        config = self.directory / "prometheus.json"
        config.write_text(json.dumps(commands.prometheus_config(self.kubeconfig), indent=2))
        self._launch(commands.prometheus(config, self._prometheus_port))

    def _wait_for_prometheus(self) -> None:
        with direct_session() as session:
            self._processes[_PROMETHEUS].wait_until(lambda: answers(session, f"{self.prometheus_url}/-/ready"))

    def _wait_for_service_account(self, namespace: str) -> None:
        self._processes[_CONTROLLERS].wait_until(
            lambda: self.admin.find(_object("ServiceAccount", "default", namespace))
        )

    def _is_bound(self, claim: JsonObject) -> bool:
        if self.admin.get(claim)["status"].get("phase") == "Bound":
            return True
        # When the controller loses a race with its own cache, it tries again in 15 s, or when the claim changes.
        self.admin.patch(claim, {"metadata": {"annotations": {"modelward.dev/sandbox-nudge": secrets.token_hex(4)}}})
        return False


def _object(kind: str, name: str, namespace: str | None = None) -> JsonObject:
    return {
        "apiVersion": "v1",
        "kind": kind,
        "metadata": {"name": name} | ({"namespace": namespace} if namespace else {}),
    }
