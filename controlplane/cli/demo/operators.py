"""The operator of each of the demo's clusters: the real command, with only the rights that it prints."""

import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from controlplane.domain.custom_resource.definition import definition
from controlplane.domain.custom_resource.rights import manifest
from controlplane.domain.errors import Unavailable
from controlplane.domain.json_types import JsonObject
from controlplane.domain.kinds import KINDS
from controlplane.domain.spec.document import SERVICE_KIND
from controlplane.sandbox import Sandbox, SandboxCluster
from controlplane.sandbox.process import run_module

# The command's own default, so that a second operator started by hand stands by.
_LEASE_NAMESPACE = "default"
_STOP_SECONDS = 3
_ESTABLISH_SECONDS = 60


@contextmanager
def running(sandbox: Sandbox) -> Iterator[None]:
    with ExitStack() as stack:
        for local in sandbox.clusters.values():
            install_definition(local)
            kubeconfig = local.directory / "operator-kubeconfig"
            sign_up(local, manifest(None, account_namespace=_LEASE_NAMESPACE), kubeconfig)
            words = ("operator", "--kubeconfig", kubeconfig, "--cluster", local.name, "--environment", local.name)
            log = local.directory / "logs" / "operator.log"
            process = run_module(f"The operator of cluster {local.name}", "controlplane.cli", *words, log=log)
            stack.callback(process.stop, _STOP_SECONDS)
        yield


def install_definition(local: SandboxCluster) -> None:
    """Returns once the cluster serves the kind."""
    local.admin.apply(definition())
    deadline = time.monotonic() + _ESTABLISH_SECONDS
    while not local.admin.find(f"/apis/{KINDS[SERVICE_KIND].api_version}"):
        if time.monotonic() > deadline:
            raise Unavailable(f"Cluster {local.name} does not serve {SERVICE_KIND}. See {local.directory / 'logs'}.")
        time.sleep(0.05)


def sign_up(local: SandboxCluster, rights: list[JsonObject], kubeconfig: Path) -> None:
    """Applies a manifest that starts with a service account, and writes a kubeconfig for that account."""
    for body in rights:
        local.admin.apply(body)
    account = rights[0]["metadata"]
    token = local.service_account_token(account["namespace"], account["name"])
    local.write_kubeconfig(kubeconfig, account["name"], token)
