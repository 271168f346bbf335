"""`modelward operator`: runs the controller of ModelServiceConfig resources."""

import argparse
import logging
import os
import re
import signal
import threading
from contextlib import ExitStack
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from controlplane.cli.names import kubernetes_name
from controlplane.clients.kubernetes import Connection, KubeClient
from controlplane.clients.kubernetes.sign_in import own_namespace
from controlplane.domain.custom_resource.rights import OPERATOR_NAME, manifest
from controlplane.domain.documents import MAX_BYTES, dump_yaml
from controlplane.domain.errors import InvalidInput
from controlplane.domain.pod_policy import PodPolicy
from controlplane.domain.rendering import Place
from controlplane.domain.spec.scalars import Key, LabelValue
from controlplane.operator.probes import serving_probes
from controlplane.operator.process import Operator
from controlplane.operator.settings import DEFAULT_POLICY, Settings, read_policy


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--kubeconfig", metavar="FILE", help="default: $KUBECONFIG, then the pod's account, then ~/.kube/config")
    add("--context", default="", help="needed if the kubeconfig has several")
    add("-n", "--namespace", type=kubernetes_name, action="append", help="watch this one; repeatable; default: all")
    add("--policy", type=Path, metavar="FILE", help="what pods may use, as YAML; by default no Secret or host access")
    add("--environment", help="apply the overrides for this environment")
    add("--cluster", help="apply the overrides for this cluster")
    add("--scrape", choices=("annotations", "podmonitor"), default="annotations")
    add("--monitor-label", type=_label, action="append", metavar="KEY=VALUE", help="for PodMonitors; repeatable")
    add(
        "--lease-namespace",
        type=kubernetes_name,
        help="default: the pod's own, then the first --namespace, then `default`",
    )
    add("--lease-name", type=kubernetes_name, default=OPERATOR_NAME, help="operators that share it elect one leader")
    add("--probe-address", type=_address, metavar="[HOST]:PORT", help="serve /healthz and /readyz here")
    add("--print-rbac", action="store_true", help="print an account with the rights for these options, and exit")


def run(arguments: argparse.Namespace) -> int:
    namespaces = list(dict.fromkeys(arguments.namespace or ()))
    lease_namespace = arguments.lease_namespace or own_namespace() or next(iter(namespaces), "default")
    if arguments.print_rbac:
        objects = manifest(namespaces or None, account_namespace=lease_namespace, name=arguments.lease_name)
        print(*map(dump_yaml, objects), sep="---\n", end="")
        return 0
    labels = dict(arguments.monitor_label or ())
    settings = Settings(
        namespaces=tuple(namespaces) or (None,),
        policy=_policy(arguments.policy) if arguments.policy else DEFAULT_POLICY,
        place=Place(arguments.cluster, arguments.environment, None, arguments.scrape, labels),
        lease_namespace=lease_namespace,
        lease_name=arguments.lease_name,
    )
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(levelname)s %(message)s")
    operator, stopping = Operator(KubeClient(_connection(arguments)), settings), threading.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: stopping.set())
    with ExitStack() as stack:
        if arguments.probe_address:
            host, port = arguments.probe_address
            checks = {"/healthz": operator.why_dead, "/readyz": operator.why_unready}
            stack.enter_context(serving_probes(host, port, checks))
        operator.run(stopping)
    return 0


def _connection(arguments: argparse.Namespace) -> Connection:
    path = arguments.kubeconfig or os.environ.get("KUBECONFIG")
    if not path and os.environ.get("KUBERNETES_SERVICE_HOST"):
        return Connection(in_cluster=True)
    if path and not arguments.kubeconfig and os.pathsep in path.strip(os.pathsep):
        raise InvalidInput("KUBECONFIG names several files. Choose one with --kubeconfig.")
    file = Path(path.strip(os.pathsep) if path else "~/.kube/config").expanduser()
    if not file.is_file():
        raise InvalidInput(f"There is no kubeconfig at {file}. Name one with --kubeconfig.")
    return Connection(kubeconfig_path=str(file.absolute()), context=arguments.context)


def _policy(path: Path) -> PodPolicy:
    try:
        with path.open("rb") as file:
            return read_policy(file.read(MAX_BYTES + 1))
    except OSError as error:
        raise InvalidInput(f"{path} cannot be read: {error.strerror}; check the path") from None
    except InvalidInput as error:
        raise InvalidInput(f"{path}: {error.detail}") from None


def _label(text: str) -> tuple[str, str]:
    try:
        return TypeAdapter(tuple[Key, LabelValue]).validate_python(text.split("=", 1))
    except ValidationError:
        raise argparse.ArgumentTypeError("write a Kubernetes label, such as release=prometheus") from None


def _address(text: str) -> tuple[str, int]:
    host, _, port = text.rpartition(":")
    if not re.fullmatch(r"[0-9]{1,5}", port) or not 1 <= int(port) <= 65535:
        raise argparse.ArgumentTypeError("write :8081 or 127.0.0.1:8081")
    return host.strip("[]"), int(port)
