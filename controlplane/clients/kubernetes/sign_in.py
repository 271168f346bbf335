"""Finding the address and credentials to use now: stored ones, the pod's own, or those of an operator's file.

The library's loader gives an exec plugin no time-out, only logs its failure, and leaves keys in temporary files.
"""

import base64
import json
import logging
import math
import os
import signal
import subprocess
import time
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from controlplane.clients.kubernetes.errors import ClusterUnreachable
from controlplane.domain.cluster_login import Credentials, Endpoint
from controlplane.domain.errors import InvalidInput
from controlplane.domain.json_types import JsonObject
from controlplane.domain.kubeconfig import Kubeconfig
from controlplane.domain.redaction import redact_text

logger = logging.getLogger(__name__)

POD_ACCOUNT = Path("/var/run/secrets/kubernetes.io/serviceaccount")
PLUGIN_SECONDS = 20
_REREAD_SECONDS = 60
_EXPIRY_MARGIN_SECONDS = 30
_FILE_KEYS = {
    "certificate-authority": "certificate-authority-data",
    "client-certificate": "client-certificate-data",
    "client-key": "client-key-data",
    "tokenFile": "token",
}
_PLUGIN_KEYS = {
    "token": "token",
    "clientCertificateData": "client-certificate-data",
    "clientKeyData": "client-key-data",
}
_OWN_SETTINGS = ("MODELWARD_", "DATABASE_URL", "REDIS_URL")


@dataclass(frozen=True)
class Connection:
    """How to reach a cluster: from the pod's own account, from a trusted kubeconfig file, or from these values."""

    server: str = ""
    ca: str = ""
    tls_server_name: str = ""
    token: str = field(default="", repr=False)
    client_certificate: str = field(default="", repr=False)
    client_key: str = field(default="", repr=False)
    in_cluster: bool = False
    kubeconfig_path: str = ""  # the files that it names are read, and its exec plugin is run: never an upload
    context: str = ""
    legacy_certificates: bool = False
    allowed_networks: tuple[str, ...] = ()


@dataclass(frozen=True)
class Login:
    endpoint: Endpoint
    credentials: Credentials
    good_until: float = math.inf


def sign_in(connection: Connection) -> Login:
    try:
        if connection.in_cluster:
            return _as_this_pod()
        if connection.kubeconfig_path:
            return _from_file(Path(connection.kubeconfig_path), connection.context)
    except OSError as error:
        raise ClusterUnreachable(f"{Path(error.filename or 'a file').name} cannot be read: {error.strerror}") from None
    except InvalidInput as error:
        raise ClusterUnreachable(error.detail) from None
    return Login(
        Endpoint(connection.server.rstrip("/"), connection.ca, connection.tls_server_name),
        Credentials(connection.token, connection.client_certificate, connection.client_key),
    )


def own_namespace() -> str | None:
    """The namespace that this process runs in, if it runs in a pod."""
    with suppress(OSError):
        return _read(POD_ACCOUNT / "namespace").strip()
    return None


def _as_this_pod() -> Login:
    host, port = os.environ.get("KUBERNETES_SERVICE_HOST"), os.environ.get("KUBERNETES_SERVICE_PORT")
    if not host or not port:
        raise ClusterUnreachable("the in-cluster login needs Modelward to run in a pod; use a token instead")
    server = f"https://[{host}]:{port}" if ":" in host else f"https://{host}:{port}"
    endpoint = Endpoint(server, _read(POD_ACCOUNT / "ca.crt")).checked()
    return Login(endpoint, Credentials(_read(POD_ACCOUNT / "token")).checked(), time.time() + _REREAD_SECONDS)


def _from_file(path: Path, context: str) -> Login:
    kubeconfig = Kubeconfig.read(path.read_bytes(), path.name)
    context = kubeconfig.choose(context)
    cluster, user = (_inlined(kubeconfig.entry(part, context), path.parent) for part in ("cluster", "user"))
    good_until = time.time() + _REREAD_SECONDS
    if plugin := user.pop("exec", None):
        given, good_until = _run_plugin(plugin, cluster, path.parent)
        user |= given
    return Login(*kubeconfig.login_from(cluster, user), good_until)


def _inlined(entry: JsonObject, folder: Path) -> JsonObject:
    inlined = {key: value for key, value in entry.items() if key not in _FILE_KEYS}
    for key in filter(entry.get, _FILE_KEYS):
        text = _read(folder / str(entry[key]))
        inlined[_FILE_KEYS[key]] = text if key == "tokenFile" else base64.b64encode(text.encode()).decode()
    return inlined


def _read(path: Path) -> str:
    return path.read_text(encoding="utf-8-sig", errors="replace")


def _run_plugin(plugin: JsonObject, cluster: JsonObject, folder: Path) -> tuple[JsonObject, float]:
    """The credentials that the plugin prints, under their kubeconfig names, and until when to use them."""
    try:
        command = [str(word) for word in (plugin["command"], *(plugin.get("args") or []))]
        environment = _plugin_environment(plugin, cluster)
    except (LookupError, TypeError, AttributeError):
        raise ClusterUnreachable("the kubeconfig's `exec` needs a command and an apiVersion") from None
    output = _output_of(command, environment, folder)
    try:
        status = json.loads(output)["status"]
        expiry = status.get("expirationTimestamp")
        until = datetime.fromisoformat(expiry).timestamp() - _EXPIRY_MARGIN_SECONDS if expiry else math.inf
    except (ValueError, LookupError, TypeError, AttributeError):
        raise ClusterUnreachable(f"the exec plugin {command[0]} printed no ExecCredential") from None
    return {ours: status[theirs] for theirs, ours in _PLUGIN_KEYS.items() if theirs in status}, until


def _plugin_environment(plugin: JsonObject, cluster: JsonObject) -> dict[str, str]:
    spec: JsonObject = {"interactive": False}
    if plugin.get("provideClusterInfo") == "true":
        extensions = {each["name"]: each["extension"] for each in cluster.get("extensions") or []}
        shared = {
            key: cluster[key] for key in cluster.keys() & {"server", "tls-server-name", "certificate-authority-data"}
        }
        spec["cluster"] = {**shared, "config": extensions.get("client.authentication.k8s.io/exec")}
    request = {"apiVersion": plugin["apiVersion"], "kind": "ExecCredential", "spec": spec}
    return {
        **{name: value for name, value in os.environ.items() if not name.startswith(_OWN_SETTINGS)},
        **{str(each["name"]): str(each["value"]) for each in plugin.get("env") or []},
        "KUBERNETES_EXEC_INFO": json.dumps(request),
    }


def _output_of(command: list[str], environment: dict[str, str], folder: Path) -> bytes:
    title = f"the exec plugin {command[0]}"
    try:
        process = subprocess.Popen(
            command,
            env=environment,
            cwd=folder,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,
        )
    except (OSError, ValueError):
        raise ClusterUnreachable(f"{title} cannot be started; install it where the web and the workers run") from None
    with process:
        try:
            output, complaint = process.communicate(timeout=PLUGIN_SECONDS)
        except subprocess.TimeoutExpired:
            # Plugins are often wrapper scripts, so their children must end too.
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            raise ClusterUnreachable(f"{title} did not finish in time") from None
    if process.returncode:
        logger.warning("%s failed: %s", title, redact_text(complaint.decode(errors="replace")[-2000:]))
        raise ClusterUnreachable(f"{title} failed with status {process.returncode}; Modelward's log has its message")
    return output
